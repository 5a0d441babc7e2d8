package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Frequencies.Moments;
import dev.dovetail.stats.Bucket;
import dev.dovetail.stats.ColumnStatistics;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.core.AggregateCall;

/**
 * Estimates the column that an aggregate function computes, so that HAVING need not be a guess.
 *
 * <p>The mean and variance of a COUNT or SUM follow from those of the groups' sizes and of the
 * summed column. A log-normal histogram is fitted to them, which has the long upper tail that such
 * conditions usually ask about.
 */
final class AggregateResults {
  /**
   * Bucket boundaries in standard deviations. The last is far out, for tails that are longer yet.
   */
  private static final double[] DEVIATIONS = {-4, -2, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3, 12};

  /** The normal distribution's share below each boundary. */
  private static final double[] SHARES = {
    0, 0.023, 0.159, 0.309, 0.5, 0.691, 0.841, 0.933, 0.977, 0.994, 0.999, 1
  };

  private final Estimate input;
  private final double groups;
  private final Moments groupSize;

  AggregateResults(Estimate input, List<ColumnEstimate> keys, double groups) {
    this.input = input;
    this.groups = groups;
    double mean = input.rows() / Math.max(1, groups);
    Frequencies key = keys.size() == 1 ? Frequencies.of(keys.get(0).values().statistics()) : null;
    boolean counted =
        input.known() && !keys.isEmpty() && Each.none(keys, column -> column.values().guessed());
    groupSize =
        new Moments(
            counted ? mean : 0, Math.max(mean, key == null ? 0 : mean * mean * (key.skew() - 1)));
  }

  ColumnEstimate of(AggregateCall call) {
    ColumnEstimate guess = ColumnEstimate.guess(call.getType(), groups);
    boolean ofAllRows = !call.isDistinct() && !call.hasFilter();
    return switch (call.getAggregation().getKind()) {
      case MIN, MAX, ANY_VALUE -> oneOf(input.columns().get(call.getArgList().get(0)), guess);
      case COUNT -> ofAllRows ? total(guess, call, new Moments(1, 0)) : guess;
      case SUM, SUM0 -> {
        Frequencies values =
            Frequencies.of(input.columns().get(call.getArgList().get(0)).values().statistics());
        yield ofAllRows && values != null ? total(guess, call, values.moments()) : guess;
      }
      default -> guess;
    };
  }

  /** If the rows have only a short stretch of a column's values, the result lies in it. */
  private static ColumnEstimate oneOf(ColumnEstimate column, ColumnEstimate guess) {
    ValueDistribution stretch = KeyStretch.narrow(column).values();
    // A grouping key was narrowed when it was grouped.
    boolean isNarrow =
        stretch != column.values() || column.tableColumn() == ColumnEstimate.COMPUTED;
    return guess.derived(
        column.width(),
        isNarrow ? guess.values().between(stretch.low(), stretch.high()) : guess.values());
  }

  private ColumnEstimate total(ColumnEstimate guess, AggregateCall call, Moments each) {
    double present = 1;
    for (int argument : call.getArgList()) {
      present *= 1 - input.columns().get(argument).values().nullFraction();
    }
    double mean = groupSize.mean() * each.mean();
    double variance =
        groupSize.mean() * each.variance() + groupSize.variance() * each.mean() * each.mean();
    if (!(mean > 0 && Double.isFinite(variance)) || present < 1) {
      return guess;
    }
    double logVariance = StrictMath.log1p(variance / (mean * mean));
    List<Bucket> buckets = new ArrayList<>();
    double low = 0;
    for (int i = 0; i < DEVIATIONS.length; i++) {
      double high = mean * StrictMath.exp(DEVIATIONS[i] * Math.sqrt(logVariance) - logVariance / 2);
      if (i > 0) {
        buckets.add(new Bucket(low, high, SHARES[i] - SHARES[i - 1], 1, 1));
      }
      low = high;
    }
    ColumnStatistics statistics = ColumnStatistics.UNKNOWN.withFrequencies(List.of(), buckets);
    return ColumnEstimate.of(
        guess.width(), ValueDistribution.of(call.getType(), statistics, groups), groups);
  }
}
