package dev.dovetail.estimate;

import java.util.List;

/**
 * Recognises a table of which the others use only one stretch of keys, as sales use five years of a
 * date table that holds two centuries. Whoever picks a few of its rows picks them from that
 * stretch, so they join to many more rows than a random choice would.
 */
final class KeyStretch {
  /** The others must use no more than this share of the key's range. */
  private static final double MAX_SHARE = 0.25;

  private KeyStretch() {}

  /** The share of a key's values among which its remaining rows are taken to lie: usually 1. */
  static double share(JoinGraph.JoinKey key, List<JoinGraph.JoinKey> all) {
    ColumnEstimate column = key.column();
    ValueDistribution values = column.values();
    if (column.kept() > MAX_SHARE || values.guessed() || values.isRestricted()) {
      return 1;
    }
    double low = Double.POSITIVE_INFINITY;
    double high = Double.NEGATIVE_INFINITY;
    boolean onGrid = false;
    for (JoinGraph.JoinKey other : all) {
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
    double share =
        (Math.min(high, values.high()) - Math.max(low, values.low()))
            / (values.high() - values.low());
    return !sampleKnows && share <= MAX_SHARE && column.distinct() <= share * column.domain()
        ? share
        : 1;
  }
}
