package dev.dovetail.planner.logical;

import dev.dovetail.estimate.Kinds;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a filter such as {@code n <= 3} says of a ROW_NUMBER, RANK or DENSE_RANK right below it:
 * that only the first rows of each partition are wanted. Any later rows may be dropped before the
 * window.
 *
 * @param rank the call, over the input of the projection below the filter
 * @param rows the highest rank that can pass
 */
public record RankLimit(RexOver rank, int rows) {
  /** Null unless the filter has such a limit, and no window beside it needs the later rows. */
  public static @Nullable RankLimit of(RelNode node) {
    if (!(node instanceof Filter filter && filter.getInput() instanceof Project project)) {
      return null;
    }
    for (RexNode term : Expressions.conjuncts(filter.getCondition())) {
      RankLimit limit =
          switch (term.getKind()) {
            case EQUALS -> {
              RankLimit written = of(project, term, 0, 0);
              yield written == null ? of(project, term, 1, 0) : written;
            }
            case LESS_THAN_OR_EQUAL -> of(project, term, 0, 0);
            case LESS_THAN -> of(project, term, 0, -1);
            case GREATER_THAN_OR_EQUAL -> of(project, term, 1, 0);
            case GREATER_THAN -> of(project, term, 1, -1);
            default -> null;
          };
      if (limit != null && project.getProjects().stream().allMatch(limit::keepsValueOf)) {
        return limit;
      }
    }
    return null;
  }

  private static @Nullable RankLimit of(Project project, RexNode term, int side, int adjustment) {
    RexNode value = Expressions.operand(term, side);
    double rows = Math.ceil(number(Expressions.operand(term, 1 - side))) + adjustment;
    if (Kinds.unchecked(value) == SqlKind.MINUS) {
      // An OFFSET.
      rows += Math.ceil(number(Expressions.operand(value, 1)));
      value = Expressions.operand(value, 0);
    }
    return rows >= 1
            && rows <= Integer.MAX_VALUE
            && value instanceof RexInputRef column
            && project.getProjects().get(column.getIndex()) instanceof RexOver rank
            && isRank(rank)
            && !rank.getWindow().orderKeys.isEmpty()
            && !Expressions.contains(rank, Effects::isRandom)
        ? new RankLimit(rank, (int) rows)
        : null;
  }

  /** The value of an exact literal, or else NaN. */
  private static double number(RexNode node) {
    return SqlTypeUtil.isExactNumeric(node.getType()) ? Expressions.number(node) : Double.NaN;
  }

  private static boolean isRank(RexOver over) {
    return over.isA(SqlKind.ROW_NUMBER) || over.isA(SqlKind.RANK) || over.isA(SqlKind.DENSE_RANK);
  }

  /** Whether {@link #rows} counts distinct values of the sort keys. */
  public boolean isDense() {
    return rank.isA(SqlKind.DENSE_RANK);
  }

  private boolean keepsValueOf(RexNode value) {
    return !Expressions.contains(value, call -> call instanceof RexOver over && !ranksAlike(over));
  }

  private boolean ranksAlike(RexOver over) {
    return isRank(over)
        && over.getWindow().partitionKeys.equals(rank.getWindow().partitionKeys)
        && over.getWindow().orderKeys.equals(rank.getWindow().orderKeys);
  }
}
