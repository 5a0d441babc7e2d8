package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.Arrays;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Rewrites the clauses that Calcite would not validate as they are written. */
final class ClauseRepairs {
  private ClauseRepairs() {}

  static void rewrite(SqlSelect select) {
    if (select.getGroup() != null) {
      GroupingSets.checkCount(select.getGroup());
      select.getGroup().forEach(ClauseRepairs::refuseGroupedWindow);
    } else if (select.getHaving() == null
        && !hasAggregate(select.getSelectList(), false)
        && Each.any(
            Arrays.asList(select.getSelectList(), select.getQualify(), select.getOrderList()),
            clause -> clause != null && hasAggregate(clause, true))) {
      // Calcite looks for aggregates only in the select list, and not inside its window calls.
      SqlParserPos pos = select.getParserPosition();
      select.setGroupBy(SqlNodeList.of(new SqlNodeList(pos)));
    }
    if (select.getOrderList() != null) {
      hideWith(select.getOrderList());
    }
  }

  /** Calcite validates these, and has no code to run them. */
  private static void refuseGroupedWindow(SqlNode key) {
    if (key instanceof SqlCall call && call.getOperator().isGroup()) {
      throw new SqlTextException(
          "GROUP BY %1$s is not supported. Read FROM TABLE(%1$s(TABLE t, DESCRIPTOR(c), ...)), and group by window_start and window_end"
              .formatted(call.getKind()),
          call.getParserPosition());
    }
  }

  /**
   * In DEFINE, Calcite turns PREV of a bare column into LAST, which cannot leave the match. With
   * the name of the variable that is being defined, the column means the same and PREV stays.
   */
  static void rewrite(SqlMatchRecognize match) {
    for (SqlNode definition : match.getPatternDefList()) {
      qualifyPrevious(definition, ((SqlCall) definition).operand(1));
    }
  }

  private static void qualifyPrevious(SqlNode node, SqlIdentifier variable) {
    if (node instanceof SqlCall call
        && call.getKind() == SqlKind.PREV
        && call.operand(0) instanceof SqlIdentifier column
        && column.isSimple()) {
      call.setOperand(0, variable.plus(column.getSimple(), column.getParserPosition()));
    }
    SqlTrees.children(node).forEach(child -> qualifyPrevious(child, variable));
  }

  /** Calcite fails on a condition that is nothing but a subquery. */
  static void rewrite(SqlJoin join) {
    for (int i = VisibleColumns.CONDITION_OPERAND; i < join.operandCount(); i++) {
      if (join.operand(i) instanceof SqlCall query && query.isA(SqlKind.QUERY)) {
        join.setOperand(
            i, SqlStdOperatorTable.SCALAR_QUERY.createCall(query.getParserPosition(), query));
      }
    }
  }

  /** Calcite refuses a window in HAVING, even if it is a subquery's. */
  static void hideWindowsInHaving(SqlSelect select) {
    SqlNode having = select.getHaving();
    if (having != null && hasWindow(having, true) && !hasWindow(having, false)) {
      select.setHaving(OuterValues.CHECKED_HAVING.createCall(having.getParserPosition(), having));
    }
  }

  private static boolean hasWindow(SqlNode node, boolean inSubqueries) {
    return node.getKind() == SqlKind.OVER
        || ((inSubqueries || !node.isA(SqlKind.QUERY))
            && Each.any(SqlTrees.children(node), child -> hasWindow(child, inSubqueries)));
  }

  private static boolean hasAggregate(SqlNode node, boolean inWindows) {
    if (node.isA(SqlKind.QUERY) || node.getKind() == SqlKind.MEASURE) {
      return false;
    }
    if (node instanceof SqlCall over && over.getKind() == SqlKind.OVER) {
      return inWindows
          && SqlTrees.children(over).stream()
              .flatMap(part -> SqlTrees.children(part).stream())
              .anyMatch(operand -> hasAggregate(operand, true));
    }
    return (node instanceof SqlCall call && OuterValues.isAggregate(call))
        || Each.any(SqlTrees.children(node), child -> hasAggregate(child, inWindows));
  }

  /** In ORDER BY, Calcite takes the name of a WITH item for a column, unless a SELECT hides it. */
  private static SqlNode hideWith(SqlNode node) {
    SqlParserPos pos = node.getParserPosition();
    if (node instanceof SqlWith) {
      return SqlTrees.select(SqlNodeList.of(SqlIdentifier.star(pos)), node, pos);
    }
    return node instanceof SqlSelect
        ? node
        : SqlTrees.replaceChildren(node, ClauseRepairs::hideWith);
  }
}
