package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import dev.dovetail.stats.Datum;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** Estimates the column that an expression computes. */
final class ExpressionEstimator {
  private static final double DAYS_PER_YEAR = 365.25;

  private static final Set<SqlKind> KEEPING_VALUES_APART =
      EnumSet.of(
          SqlKind.PLUS,
          SqlKind.MINUS,
          SqlKind.TIMES,
          SqlKind.MINUS_PREFIX,
          SqlKind.COALESCE,
          SqlKind.CASE);

  private static final Set<SqlKind> RANKS =
      EnumSet.of(SqlKind.ROW_NUMBER, SqlKind.RANK, SqlKind.DENSE_RANK, SqlKind.NTILE);

  private ExpressionEstimator() {}

  static Estimate project(Estimate input, List<RexNode> expressions) {
    List<ColumnEstimate> columns = new ArrayList<>(expressions.size());
    for (RexNode expression : expressions) {
      columns.add(estimate(expression, input.columns(), input.rows()));
    }
    return new Estimate(input.known(), input.rows(), columns);
  }

  static ColumnEstimate estimate(RexNode expression, List<ColumnEstimate> columns, double rows) {
    if (expression instanceof RexInputRef reference) {
      return columns.get(reference.getIndex());
    }
    RexNode checked = ScalarChecks.checkedValue(expression);
    if (checked != null) {
      return estimate(checked, columns, rows);
    }
    double width = Widths.of(expression.getType());
    boolean text = SqlTypeUtil.inCharFamily(expression.getType());
    int index = ColumnTest.columnOf(expression);
    if (index >= 0) {
      return text ? columns.get(index) : columns.get(index).withWidth(width);
    }
    if (ColumnTest.withoutCasts(expression) instanceof RexOver over
        && RANKS.contains(over.getKind())) {
      return rank(over, columns, rows).withWidth(width);
    } else if (RexOver.containsOver(expression)) {
      return ColumnEstimate.guess(expression.getType(), rows);
    }
    ImmutableBitSet inputs = RelOptUtil.InputFinder.bits(expression);
    if (inputs.isEmpty()) {
      Datum constant = Constants.valueOf(expression);
      return ColumnEstimate.of(
          constant != null && constant.text() != null ? constant.text().length() : width,
          ValueDistribution.uniform(RexLiteral.isNullLiteral(expression) ? 1 : 0, 1, false),
          rows);
    }
    double distinct = 1;
    double present = 1;
    // Most functions map many values to one, so their input's count is only an upper bound.
    boolean guessed = !KEEPING_VALUES_APART.contains(Kinds.unchecked(expression));
    for (int input : inputs) {
      ValueDistribution values = columns.get(input).values();
      distinct =
          Math.min(
              distinct * values.distinct(), inputs.cardinality() == 1 ? Double.MAX_VALUE : rows);
      present *= 1 - values.nullFraction();
      guessed |= values.guessed();
    }
    double bound = mostValues(expression, columns);
    ValueDistribution values =
        ValueDistribution.uniform(
            1 - present, Math.min(distinct, bound), guessed && bound >= distinct);
    return inputs.cardinality() == 1
        ? columns.get(inputs.nth(0)).derived(width, values)
        : ColumnEstimate.of(width, values, rows);
  }

  /**
   * Each partition is taken to be as large as the mean, and has each of its ranks equally often.
   */
  private static ColumnEstimate rank(RexOver over, List<ColumnEstimate> columns, double rows) {
    List<ColumnEstimate> keys = new ArrayList<>();
    over.getWindow()
        .partitionKeys
        .forEach(key -> keys.add(KeyStretch.narrow(estimate(key, columns, rows))));
    double partitions = Math.max(1, GroupEstimator.count(keys, rows));
    double highest = Math.max(1, Math.rint(rows / partitions));
    double distinct = highest;
    if (over.isA(SqlKind.NTILE)) {
      Datum tiles = Constants.valueOf(over.operands.get(0));
      distinct = tiles == null ? highest : Math.max(1, Math.min(highest, tiles.number()));
    } else if (!over.isA(SqlKind.ROW_NUMBER)) {
      List<ColumnEstimate> order = new ArrayList<>();
      over.getWindow().orderKeys.forEach(key -> order.add(estimate(key.getKey(), columns, rows)));
      if (Each.none(order, column -> column.values().guessed())) {
        distinct = Math.max(1, Math.rint(GroupEstimator.count(order, highest)));
      }
    }
    boolean hasGaps = over.isA(SqlKind.RANK);
    return ColumnEstimate.of(
            Widths.of(over.getType()),
            ValueDistribution.uniform(0, distinct, false).between(1, hasGaps ? highest : distinct),
            rows)
        .withOrigin(Origin.ofRank(over.getType(), rows));
  }

  /** How many values an expression can have because of its form. */
  private static double mostValues(RexNode expression, List<ColumnEstimate> columns) {
    if (expression instanceof RexLiteral) {
      return 1;
    } else if (SqlTypeUtil.isBoolean(expression.getType())) {
      return 2;
    }
    if (!(expression instanceof RexCall call)) {
      return Double.POSITIVE_INFINITY;
    }
    List<RexNode> operands = call.operands;
    if (call.isA(SqlKind.CAST)) {
      return mostValues(operands.get(0), columns);
    } else if (call.isA(SqlKind.CASE)) {
      double sum = mostValues(operands.get(operands.size() - 1), columns);
      for (int i = 1; i < operands.size(); i += 2) {
        sum += mostValues(operands.get(i), columns);
      }
      return sum;
    } else if (call.isA(SqlKind.MOD)) {
      Datum divisor = Constants.valueOf(operands.get(1));
      return divisor == null || Double.isNaN(divisor.number())
          ? Double.POSITIVE_INFINITY
          : Math.max(1, Math.abs(divisor.number()));
    } else if (call.isA(SqlKind.EXTRACT)
        && operands.get(0) instanceof RexLiteral flag
        && flag.getValue() instanceof TimeUnitRange unit) {
      return switch (unit) {
        case YEAR -> years(operands.get(1), columns);
        case QUARTER -> 4;
        case MONTH -> 12;
        case WEEK -> 53;
        case DAY -> 31;
        case DOW, ISODOW -> 7;
        case HOUR -> 24;
        case MINUTE, SECOND -> 60;
        default -> Double.POSITIVE_INFINITY;
      };
    }
    return Double.POSITIVE_INFINITY;
  }

  private static double years(RexNode time, List<ColumnEstimate> columns) {
    ValueDistribution values = estimate(time, columns, Double.MAX_VALUE).values();
    double days =
        (values.high() - values.low())
            / (SqlTypeUtil.isDate(time.getType()) ? 1 : DateTimeUtils.MILLIS_PER_DAY);
    return Double.isFinite(days)
        ? Math.max(1, Math.ceil(days / DAYS_PER_YEAR))
        : 1 / Guesses.EQUALS;
  }
}
