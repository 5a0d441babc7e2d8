package dev.dovetail.planner.subquery;

import dev.dovetail.collect.Each;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** The comparison that IN or ANY makes between its operands and each row of its subquery. */
final class Quantifier {
  private final ExpressionBuilder expressions;
  private final SqlKind comparison;
  private final List<RexNode> operands;

  /** EXISTS is a quantifier without operands, which every row satisfies. */
  Quantifier(ExpressionBuilder expressions, RexSubQuery subquery, List<RexNode> operands) {
    this.expressions = expressions;
    this.comparison =
        subquery.getOperator() instanceof SqlQuantifyOperator some
            ? some.comparisonKind
            : SqlKind.EQUALS;
    this.operands = operands;
  }

  static boolean isQuantified(RexNode expression) {
    return expression instanceof RexSubQuery
        && expression.isA(Set.of(SqlKind.IN, SqlKind.SOME, SqlKind.EXISTS));
  }

  /** Conditions whose three-valued AND compares the operands with a row. */
  List<RexNode> conjuncts(List<RexNode> row) {
    List<RexNode> pairs = Each.map(Util.range(operands.size()), i -> compare(comparison, i, row));
    return switch (comparison) {
      case EQUALS -> pairs;
      case NOT_EQUALS -> List.of(expressions.or(pairs.toArray(RexNode[]::new)));
      default -> List.of(ordered(row, 0));
    };
  }

  /** Whether the lowest and highest value of a subquery decide this, saving a nested loop. */
  boolean isDecidedByExtremes(List<RexNode> row) {
    return comparison != SqlKind.EQUALS
        && operands.size() == 1
        && SqlTypeUtil.isAtomic(row.get(0).getType())
        && SqlTypeUtil.inSameFamily(operands.get(0).getType(), row.get(0).getType());
  }

  /** The result, from the subquery's numbers of rows and of values, and its extremes. */
  RexNode fromExtremes(RexNode rows, RexNode values, RexNode lowest, RexNode highest) {
    RexNode withLowest = compare(comparison, 0, List.of(lowest));
    RexNode withHighest = compare(comparison, 0, List.of(highest));
    RexNode any =
        switch (comparison) {
          case GREATER_THAN, GREATER_THAN_OR_EQUAL -> withLowest;
          case LESS_THAN, LESS_THAN_OR_EQUAL -> withHighest;
          default -> expressions.or(withLowest, withHighest);
        };
    RexNode hasNull = expressions.call(SqlStdOperatorTable.GREATER_THAN, rows, values);
    RexNode unknownIfHasNull =
        expressions.choose(hasNull, expressions.nullOf(any.getType()), expressions.literal(false));
    RexNode hasRows =
        expressions.call(SqlStdOperatorTable.GREATER_THAN, rows, expressions.count(0));
    return expressions.and(List.of(hasRows, expressions.or(any, unknownIfHasNull)));
  }

  /** Rows are ordered by their first column that differs. */
  private RexNode ordered(List<RexNode> row, int column) {
    if (column == operands.size() - 1) {
      return compare(comparison, column, row);
    }
    boolean less = comparison == SqlKind.LESS_THAN || comparison == SqlKind.LESS_THAN_OR_EQUAL;
    return expressions.or(
        compare(less ? SqlKind.LESS_THAN : SqlKind.GREATER_THAN, column, row),
        expressions.and(List.of(compare(SqlKind.EQUALS, column, row), ordered(row, column + 1))));
  }

  private RexNode compare(SqlKind kind, int column, List<RexNode> row) {
    return expressions.compare(
        RelOptUtil.op(kind, SqlStdOperatorTable.EQUALS), operands.get(column), row.get(column));
  }
}
