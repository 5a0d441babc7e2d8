package dev.dovetail.stats;

import java.util.Map;
import java.util.TreeMap;

/** Turns what one pass over a table collects into its statistics. */
public final class Summarizer {
  /** How many rows the pass should pick, uniformly. Only a small part of them is kept. */
  public static final int INPUT_SAMPLE_ROWS = 100_000;

  /** A sketch's count of distinct values this close to the row count may well be a key's. */
  static final double NEARLY_UNIQUE = 0.95;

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

  /** Picks the rows that {@link #summarize} would keep of a sample whose rows are not large. */
  public static RowSample thin(RowSample sample) {
    return SampleThinner.thin(sample, Long.BYTES);
  }
}
