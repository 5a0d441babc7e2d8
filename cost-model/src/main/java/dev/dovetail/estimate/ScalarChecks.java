package dev.dovetail.estimate;

import com.google.common.collect.Range;
import dev.dovetail.stats.Datum;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlInternalOperators;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the checks that a scalar subquery has just one row, which change no row count.
 *
 * <p>{@code x = (SELECT ...)}, if not correlated, is planned twice: early as {@code count > 1 OR x
 * = value}, so that the error for a second row is not filtered away, and late with that error.
 */
final class ScalarChecks {
  private ScalarChecks() {}

  /** The value in {@code CASE WHEN check THEN value END}; null for any other expression. */
  static @Nullable RexNode checkedValue(RexNode node) {
    return node instanceof RexCall call
            && call.isA(SqlKind.CASE)
            && call.operands.get(0) instanceof RexCall check
            && check.getOperator() == SqlInternalOperators.THROW_UNLESS
        ? call.operands.get(1)
        : null;
  }

  /** Whether a disjunct is the early {@code count > 1}. In a query that succeeds it is false. */
  static boolean isSecondRow(List<ColumnEstimate> columns, RexNode disjunct) {
    ColumnTest test = ColumnTest.of(disjunct);
    return test != null
        && columns.get(test.column()).origin() == null
        && test.values().ranges().equals(List.of(Range.greaterThan(Datum.of(1))));
  }

  /** The comparison in the early copy; any other conjunct as it is. */
  static RexNode withoutSecondRow(List<ColumnEstimate> columns, RexNode conjunct) {
    return conjunct instanceof RexCall call
            && call.isA(SqlKind.OR)
            && call.operands.size() == 2
            && isSecondRow(columns, call.operands.get(0))
        ? call.operands.get(1)
        : conjunct;
  }

  /** Whether a conjunct is the late copy, which passes all rows that reach it. */
  static boolean isRepeatedComparison(List<ColumnEstimate> columns, RexNode conjunct) {
    RexCall check = RexUtil.findOperatorCall(SqlInternalOperators.THROW_UNLESS, conjunct);
    return check != null
        && RelOptUtil.InputFinder.bits(check).asList().stream()
            .allMatch(count -> columns.get(count).population() <= 1);
  }
}
