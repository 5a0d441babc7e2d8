package dev.dovetail.planner.decide;

import dev.dovetail.cost.JoinSizes;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.logical.MarkJoin;
import dev.dovetail.planner.logical.NearestJoin;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinKind;
import org.apache.calcite.rel.core.Join;
import org.jspecify.annotations.Nullable;

/**
 * All that the distribution and the cost of a join depend on.
 *
 * @param hashed whether there is an equality between the inputs
 * @param nullAware whether a NULL key on the build side can concern any probe row
 * @param known whether both sizes are known, and {@code buildKnown} whether the build side's is
 * @param hint the hint on the build side
 */
public record JoinFacts(
    JoinKind kind,
    boolean hashed,
    boolean nullAware,
    JoinSizes sizes,
    JoinAlgorithm.RowCounts rows,
    boolean known,
    boolean buildKnown,
    @Nullable JoinHint hint) {

  /** The kind of a logical join whose right input builds, whatever its condition. */
  public static JoinKind kindOf(Join join) {
    if (MarkJoin.is(join)) {
      return JoinKind.LEFT_MARK;
    } else if (join instanceof NearestJoin) {
      return join.getJoinType().generatesNullsOnRight() ? JoinKind.LEFT_OUTER : JoinKind.INNER;
    }
    return switch (join.getJoinType()) {
      case INNER -> JoinKind.INNER;
      case LEFT -> JoinKind.LEFT_OUTER;
      case RIGHT -> JoinKind.RIGHT_OUTER;
      case FULL -> JoinKind.FULL_OUTER;
      case SEMI -> JoinKind.LEFT_SEMI;
      case ANTI -> JoinKind.LEFT_ANTI;
      default -> throw new IllegalArgumentException("No operator for " + join.getJoinType());
    };
  }

  /** The first of a join's hints for one of its inputs, if any. */
  public static @Nullable JoinHint hintOn(Join join, JoinHint.Side side) {
    for (JoinHint hint : JoinHint.of(join)) {
      if (hint.side() == side) {
        return hint;
      }
    }
    return null;
  }

  /** That kind, once it is known whether the condition is null-aware. */
  public static JoinKind kindOf(JoinKind written, boolean nullAware) {
    return nullAware && written == JoinKind.LEFT_ANTI ? JoinKind.NULL_AWARE_LEFT_ANTI : written;
  }
}
