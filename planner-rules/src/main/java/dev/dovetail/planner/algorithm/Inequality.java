package dev.dovetail.planner.algorithm;

import com.google.common.collect.Sets;
import dev.dovetail.planner.logical.Expressions;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * Says that a value of the build row is lower, or higher, than one of the probe row, held alike.
 *
 * @param nullProbePasses whether a NULL of the probe row stands for no limit
 * @param nullBuildPasses the same for the build row
 */
public record Inequality(
    RexNode probe,
    RexNode build,
    boolean buildIsLower,
    boolean isStrict,
    boolean nullProbePasses,
    boolean nullBuildPasses) {
  public static final Set<SqlKind> KINDS =
      Sets.immutableEnumSet(
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL);

  Inequality(RexNode probe, RexNode build, boolean buildIsLower, boolean isStrict) {
    this(probe, build, buildIsLower, isStrict, false, false);
  }

  /**
   * Reads {@code <}, {@code <=}, {@code >} or {@code >=}; null unless it has a value of each side.
   */
  public static @Nullable Inequality of(RexBuilder rex, RexNode comparison, IntPredicate isProbe) {
    for (int i = 0; i < 2 && comparison.isA(KINDS); i++) {
      RexNode probe = Expressions.operand(comparison, i);
      RexNode build = Expressions.operand(comparison, 1 - i);
      if (new Sides(rex, isProbe).areProbeAndBuild(probe, build)
          && KeyTypes.canHash(probe.getType(), build.getType())) {
        return new Inequality(
            KeyTypes.alike(rex, probe, build),
            KeyTypes.alike(rex, build, probe),
            i != lowerOperand(comparison),
            isStrict(comparison));
      }
    }
    return null;
  }

  /** Which operand of a comparison is the lower. */
  public static int lowerOperand(RexNode comparison) {
    return comparison.isA(SqlKind.LESS_THAN) || comparison.isA(SqlKind.LESS_THAN_OR_EQUAL) ? 0 : 1;
  }

  static boolean isStrict(RexNode comparison) {
    return comparison.isA(SqlKind.LESS_THAN) || comparison.isA(SqlKind.GREATER_THAN);
  }
}
