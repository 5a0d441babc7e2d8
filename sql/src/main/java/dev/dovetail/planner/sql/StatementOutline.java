package dev.dovetail.planner.sql;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;

/** What one walk finds in a parsed statement, so that a pass without a subject can be skipped. */
final class StatementOutline {
  private final Set<SqlKind> kinds = EnumSet.noneOf(SqlKind.class);
  private final List<SqlCall> functions = new ArrayList<>();
  private boolean hasNestedFunction;

  StatementOutline(SqlNode statement) {
    walk(statement, 0);
  }

  private void walk(SqlNode node, int selects) {
    kinds.add(node.getKind());
    if (node instanceof SqlOrderBy sorted) {
      walk(sorted.query, selects);
      walk(sorted.orderList, selects + 1);
      return;
    }
    int depth = selects + (node instanceof SqlSelect ? 1 : 0);
    if (node instanceof SqlCall call && call.getOperator() instanceof SqlFunction) {
      functions.add(call);
      hasNestedFunction |= depth > 1;
    }
    List<SqlNode> children = SqlTrees.children(node);
    for (int i = 0; i < children.size(); i++) {
      if (!SqlTrees.isLeaf(children.get(i))) {
        walk(children.get(i), depth);
      }
    }
  }

  /** Whether there is a call of any of these kinds. */
  boolean has(SqlKind... wanted) {
    for (SqlKind kind : wanted) {
      if (kinds.contains(kind)) {
        return true;
      }
    }
    return false;
  }

  /** The calls of functions, each before those in its operands. */
  List<SqlCall> functions() {
    return functions;
  }

  /** Whether a subquery calls a function. Any may be an aggregate, until it is resolved. */
  boolean hasNestedFunction() {
    return hasNestedFunction;
  }
}
