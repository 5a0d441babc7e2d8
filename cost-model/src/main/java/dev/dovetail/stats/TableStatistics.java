package dev.dovetail.stats;

import static dev.dovetail.stats.Counts.firstKnown;

import com.google.common.collect.ImmutableSortedMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * What is known about a table. Statistics steer plans and never change an answer.
 *
 * @param rowCount how many rows the table has; without it, the table's size is unknown
 * @param columns the columns about which something is known, by ordinal
 * @param keys sets of columns that hold no duplicates
 * @param sample a few of the rows, or {@link RowSample#EMPTY}
 * @param computedRowCount how many rows the table had when statistics were computed, if they were
 */
public record TableStatistics(
    OptionalDouble rowCount,
    Map<Integer, ColumnStatistics> columns,
    List<ImmutableBitSet> keys,
    RowSample sample,
    OptionalDouble computedRowCount) {

  /** Statistics of fewer of a table's rows than this share do not say which values it has. */
  private static final double MIN_DESCRIBED_SHARE = 0.8;

  /** Nothing is known. */
  public static final TableStatistics UNKNOWN =
      new TableStatistics(
          OptionalDouble.empty(), Map.of(), List.of(), RowSample.EMPTY, OptionalDouble.empty());

  public TableStatistics {
    Counts.check("The row count", rowCount);
    Counts.check("The computed row count", computedRowCount);
    columns = ImmutableSortedMap.copyOf(columns);
    keys = List.copyOf(keys);
  }

  /** A row count alone. */
  public static TableStatistics ofRows(double rows) {
    return UNKNOWN.withRowCount(rows);
  }

  /**
   * Combines all that is known about a table. Each figure comes from the first argument that has
   * it; pass {@link #UNKNOWN} for a kind that the table lacks.
   *
   * @param declared what a user declared
   * @param exactRows an exact count that the table knows
   * @param computed what a scan found, perhaps when the table had another size
   * @param estimated the table's own estimate
   */
  public static TableStatistics resolve(
      TableStatistics declared,
      OptionalDouble exactRows,
      TableStatistics computed,
      TableStatistics estimated) {
    OptionalDouble rows = firstKnown(declared.rowCount, exactRows);
    TableStatistics current = rows.isPresent() ? computed.resizedTo(rows.getAsDouble()) : computed;
    double described = computed.computedRowCount.orElse(Double.POSITIVE_INFINITY);
    if (described < MIN_DESCRIBED_SHARE * exactRows.orElse(0)) {
      current = current.withoutValues();
    }
    return declared.orElse(current).orElse(estimated);
  }

  /** What is known about a column: {@link ColumnStatistics#UNKNOWN} if nothing. */
  public ColumnStatistics column(int ordinal) {
    return columns.getOrDefault(ordinal, ColumnStatistics.UNKNOWN);
  }

  public TableStatistics withRowCount(double rows) {
    return new TableStatistics(OptionalDouble.of(rows), columns, keys, sample, computedRowCount);
  }

  public TableStatistics withColumn(int ordinal, ColumnStatistics column) {
    Map<Integer, ColumnStatistics> changed = new TreeMap<>(columns);
    changed.put(ordinal, column);
    return new TableStatistics(rowCount, changed, keys, sample, computedRowCount);
  }

  public TableStatistics withKeys(List<ImmutableBitSet> uniqueColumns) {
    return new TableStatistics(rowCount, columns, uniqueColumns, sample, computedRowCount);
  }

  public TableStatistics withSample(RowSample rows) {
    return new TableStatistics(rowCount, columns, keys, rows, computedRowCount);
  }

  /** These statistics, with whatever they lack taken from {@code fallback}. */
  public TableStatistics orElse(TableStatistics fallback) {
    if (this == UNKNOWN || fallback == UNKNOWN) {
      return this == UNKNOWN ? fallback : this;
    }
    Map<Integer, ColumnStatistics> merged = fallback.columns.isEmpty() ? columns : fallback.columns;
    if (!columns.isEmpty() && !fallback.columns.isEmpty()) {
      merged = new TreeMap<>(merged);
      for (Map.Entry<Integer, ColumnStatistics> column : columns.entrySet()) {
        merged.merge(column.getKey(), column.getValue(), (theirs, ours) -> ours.orElse(theirs));
      }
    }
    return new TableStatistics(
        firstKnown(rowCount, fallback.rowCount),
        merged,
        keys.isEmpty() ? fallback.keys : keys,
        sample.size() > 0 ? sample : fallback.sample,
        firstKnown(computedRowCount, fallback.computedRowCount));
  }

  private TableStatistics withoutValues() {
    Map<Integer, ColumnStatistics> counts = new TreeMap<>(columns);
    counts.replaceAll(
        (ordinal, column) ->
            column.withFrequencies(List.of(), List.of()).withLow(null).withHigh(null));
    return new TableStatistics(rowCount, counts, keys, RowSample.EMPTY, computedRowCount);
  }

  /** The same table after it grew or shrank: NULLs keep their share, and keys stay keys. */
  private TableStatistics resizedTo(double rows) {
    double before = rowCount.orElse(rows);
    if (before == rows) {
      return withRowCount(rows);
    }
    Map<Integer, ColumnStatistics> resized = new TreeMap<>();
    if (before > 0) {
      columns.forEach((ordinal, column) -> resized.put(ordinal, resize(column, before, rows)));
    }
    return new TableStatistics(OptionalDouble.of(rows), resized, keys, sample, computedRowCount);
  }

  private static ColumnStatistics resize(ColumnStatistics column, double before, double rows) {
    ColumnStatistics resized = column;
    if (column.nulls().isPresent()) {
      resized = resized.withNulls(Math.rint(column.nulls().getAsDouble() * rows / before));
    }
    double distinct = column.distinctValues().orElse(0);
    if (distinct >= Summarizer.NEARLY_UNIQUE * before) {
      resized = resized.withDistinctValues(Math.rint(distinct * rows / before));
      if (before < Summarizer.NEARLY_UNIQUE * rows) {
        // The new rows brought new keys, which may lie anywhere.
        resized = resized.withFrequencies(List.of(), List.of()).withLow(null).withHigh(null);
      }
    }
    return resized;
  }
}
