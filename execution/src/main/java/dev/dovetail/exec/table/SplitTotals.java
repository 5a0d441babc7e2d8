package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.Datum;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What all of a table's splits say of one column, without being read. */
final class SplitTotals {
  private final int ordinal;
  private final ColumnType type;
  private final ValueRanges ranges = new ValueRanges();
  private @Nullable Object low;
  private @Nullable Object high;
  private long nulls;
  private boolean isBounded = true;
  private boolean countsNulls = true;

  SplitTotals(int ordinal, ColumnType type) {
    this.ordinal = ordinal;
    this.type = type;
  }

  void add(Split split) {
    OptionalLong nullCount = split.nullCount(ordinal);
    countsNulls &= nullCount.isPresent();
    nulls += nullCount.orElse(0);
    Bounds bounds = split.bounds(ordinal);
    Vector extremes = bounds.extremes();
    if (!split.canOpen() && extremes == null && bounds.mayHaveValues()) {
      ranges.leaveSomeOut();
      return;
    }
    isBounded &= extremes != null || !bounds.mayHaveValues();
    if (isBounded && extremes != null) {
      Object first = requireNonNull(type.get(extremes, 0));
      Object last = requireNonNull(type.get(extremes, 1));
      low = low == null || Datum.of(first).compareTo(Datum.of(low)) < 0 ? first : low;
      high = high == null || Datum.of(last).compareTo(Datum.of(high)) > 0 ? last : high;
      // Statistics order text by its UTF-16 units, and so not always as bounds do.
      boolean ascends = Datum.of(first).compareTo(Datum.of(last)) <= 0;
      ranges.add(
          ascends ? first : last,
          ascends ? last : first,
          Math.max(1, split.rowCount() - nullCount.orElse(0)));
    }
  }

  /** The splits' bounds; none unless all have them. */
  ValueRanges ranges() {
    return isBounded ? ranges : new ValueRanges();
  }

  /** Puts what is known of the whole table in the place of what was estimated from a part. */
  ColumnStatistics correct(ColumnStatistics estimated) {
    return bound(countsNulls ? estimated.withNulls((double) nulls) : estimated);
  }

  boolean isBounded() {
    return isBounded && low != null;
  }

  /** Gives a column the splits' lowest and highest value, if they have any. */
  ColumnStatistics bound(ColumnStatistics column) {
    return isBounded() ? column.withLow(low).withHigh(high) : column;
  }
}
