package dev.dovetail.stats;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns what one pass over a table collects into its statistics. */
public final class Summarizer {
  /** How many rows the pass should pick, uniformly. Only a small part of them is kept. */
  public static final int INPUT_SAMPLE_ROWS = 100_000;

  /** A sketch's count of distinct values this close to the row count may well be a key's. */
  static final double NEARLY_UNIQUE = 0.95;

  /** A few rows of an even column with many values show up to this much skew by chance. */
  private static final double MAX_EVEN_SKEW = 1.3;

  /** Fewer values than this, among rows that are mostly NULL, describe a column too roughly. */
  private static final int MIN_VALUES = 1024;

  private Summarizer() {}

  /**
   * Adds common values, histograms and a small row sample to a table's totals.
   *
   * @param totals the row count and, for each scanned column, distinct values, NULLs, lowest,
   *     highest and sizes
   * @param sample up to {@link #INPUT_SAMPLE_ROWS} rows, picked uniformly; all rows if no more, and
   *     they are not large
   */
  public static TableStatistics summarize(TableStatistics totals, RowSample sample) {
    double rows =
        totals
            .rowCount()
            .orElseThrow(() -> new IllegalArgumentException("The totals have no row count"));
    Map<Integer, ColumnStatistics> columns = new TreeMap<>(totals.columns());
    for (int ordinal : sample.columns()) {
      columns.put(
          ordinal, new ColumnSummarizer(sample, ordinal, rows).addTo(totals.column(ordinal)));
    }
    double rowBytes =
        sample.columns().stream()
            .mapToDouble(ordinal -> Long.BYTES + totals.column(ordinal).averageSize().orElse(0))
            .sum();
    return new TableStatistics(
        totals.rowCount(),
        columns,
        totals.keys(),
        SampleThinner.thin(sample, rowBytes),
        totals.rowCount());
  }

  /**
   * As {@link #summarize}, for one column whose totals include its highest value. The few rows that
   * will be kept are looked at first. They are enough if they are not nearly all NULL and show
   * neither skew nor outliers, or if they are texts that hardly repeat, and then no other value is
   * read.
   */
  public static TableStatistics summarizeColumn(
      TableStatistics totals, int ordinal, List<@Nullable Object> values) {
    RowSample few = thin(Map.of(ordinal, values), Set.of());
    TableStatistics summary = summarize(totals, few);
    ColumnStatistics column = summary.column(ordinal);
    Object high = column.high();
    boolean isEnough =
        few.size() == values.size()
            || high == null
            || (high instanceof String
                && column.distinctValues().orElse(0) > totals.rowCount().orElseThrow() / 2)
            || (column.hasFrequencies()
                && few.size() - few.sorted(ordinal).nulls().cardinality() >= MIN_VALUES
                && column.skew() <= MAX_EVEN_SKEW
                && !SampleThinner.isOutlier(Datum.of(high), few.sorted(ordinal), few.size()));
    return isEnough ? summary : summarize(totals, RowSample.uniform(Map.of(ordinal, values)));
  }

  /**
   * Picks the rows that {@link #summarize} would keep of some columns whose rows are not large.
   *
   * @param withOutliers the columns that may have any
   */
  public static RowSample thin(
      Map<Integer, List<@Nullable Object>> columns, Set<Integer> withOutliers) {
    return SampleThinner.thin(columns, withOutliers, SampleThinner.MAX_ROWS);
  }
}
