package dev.dovetail.estimate;

import dev.dovetail.collect.ValueSet;
import dev.dovetail.stats.Bucket;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.Datum;
import dev.dovetail.stats.SampleEvaluator;
import dev.dovetail.stats.SortedColumn;
import java.util.BitSet;
import java.util.List;
import org.apache.calcite.rex.RexUnknownAs;

/**
 * Recognises a table of which the others use only one stretch of keys, as sales use five years of a
 * date table that holds two centuries. Whoever picks a few of its rows picks them from that
 * stretch, so they join to many more rows than a random choice would.
 *
 * <p>The table's other columns may follow its key, as the number of the week follows the date. Then
 * sales that are grouped by week have five years of weeks, and not some from each century.
 */
final class KeyStretch {
  /** The others must use no more than this share of the key's range. */
  private static final double MAX_SHARE = 0.25;

  /** With fewer sample rows than this, a stretch may be chance. */
  private static final int MIN_ROWS = 10;

  private KeyStretch() {}

  /** The share of a key's values among which its remaining rows are taken to lie: usually 1. */
  static double share(JoinConjuncts.JoinKey key, List<JoinConjuncts.JoinKey> all) {
    ColumnEstimate column = key.column();
    ValueDistribution values = column.values();
    if (column.kept() > MAX_SHARE || values.guessed() || values.isRestricted()) {
      return 1;
    }
    double low = Double.POSITIVE_INFINITY;
    double high = Double.NEGATIVE_INFINITY;
    boolean onGrid = false;
    for (JoinConjuncts.JoinKey other : all) {
      if (other != key) {
        low = Math.min(low, other.column().values().low());
        high = Math.max(high, other.column().values().high());
        onGrid |= KeyGrid.accepts(other.column());
      }
    }
    Origin origin = column.origin();
    boolean sampleKnows =
        onGrid
            && column.ordinal() != ColumnEstimate.UNSAMPLED
            && origin != null
            && origin.isFiltered();
    double share = overlap(values, low, high);
    return !sampleKnows && share <= MAX_SHARE && column.distinct() <= share * column.domain()
        ? share
        : 1;
  }

  /** Those of a key's selected sample rows that lie in the stretch of a partner, if it is short. */
  static BitSet rowsWithin(ColumnEstimate key, ColumnEstimate partner) {
    Origin origin = key.origin();
    double low = partner.values().low();
    double high = partner.values().high();
    double share = overlap(key.values(), low, high);
    if (origin == null || !(share > 0 && share <= MAX_SHARE)) {
      return new BitSet();
    }
    BitSet rows =
        new SampleMatcher(origin, List.of(key), SampleEvaluator.DEFAULT)
            .matches(between(low, high));
    rows.and(origin.selected());
    return rows;
  }

  /**
   * A column with just the stretch of values that its selected sample rows have, if it is short.
   */
  static ColumnEstimate narrow(ColumnEstimate column) {
    Origin origin = column.origin();
    ValueDistribution values = column.values();
    SortedColumn sample =
        origin != null && origin.isFiltered() && !values.isRestricted() ? column.sample() : null;
    if (origin == null || sample == null) {
      return column;
    }
    int first = Integer.MAX_VALUE;
    int last = 0;
    int count = 0;
    BitSet rows = origin.selected();
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      int code = sample.code(row);
      if (code != SortedColumn.NULL) {
        first = Math.min(first, code);
        last = Math.max(last, code);
        count++;
        if (last - first >= MAX_SHARE * sample.distinctValues()) {
          return column;
        }
      }
    }
    return count >= MIN_ROWS && sample.value(first).isIntegral() && sample.value(last).isIntegral()
        ? within(column, sample.value(first).number(), sample.value(last).number())
        : column;
  }

  private static ColumnEstimate within(ColumnEstimate column, double low, double high) {
    ColumnTest test = between(low, high);
    double share = column.values().selectivity(test);
    if (!(share > 0 && share <= MAX_SHARE)) {
      return column;
    }
    double distinct = column.values().restrict(test).distinct();
    ColumnStatistics statistics =
        ColumnStatistics.UNKNOWN
            .withDistinctValues(distinct)
            .withLow(low)
            .withHigh(high)
            .withFrequencies(List.of(), List.of(new Bucket(low, high, 1, distinct, 1)));
    return new ColumnEstimate(
        column.width(),
        new ValueDistribution(
            column.values().nullFraction(), distinct, false, statistics, ValueSet.all()),
        column.population() * share,
        Math.min(1, column.kept() / share),
        column.origin(),
        ColumnEstimate.UNSAMPLED,
        column.tableColumn(),
        column.peers());
  }

  /** The share of a column's range that lies between two values; NaN if it has no bounds. */
  private static double overlap(ValueDistribution values, double low, double high) {
    return (Math.min(high, values.high()) - Math.max(low, values.low()))
        / (values.high() - values.low());
  }

  private static ColumnTest between(double low, double high) {
    return new ColumnTest(0, ValueSet.between(Datum.of(low), Datum.of(high)), RexUnknownAs.UNKNOWN);
  }
}
