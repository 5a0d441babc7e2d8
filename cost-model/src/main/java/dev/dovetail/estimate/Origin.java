package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.TableStatistics;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.BitSets;

/**
 * One scan of a table, and the sample rows that the filters so far let through. Columns come from
 * the same rows exactly if they share one Origin object.
 */
final class Origin {
  /** Fewer sample rows than this say too little about further conjuncts, or about join keys. */
  static final int MIN_SELECTED_ROWS = 10;

  /** How many sample hits the expectation without a sample is worth. */
  private static final double PRIOR_HITS = 1;

  private final RelDataType rowType;
  private final TableStatistics statistics;
  private final double tableRows;
  private final BitSet selected;
  private final boolean isFiltered;

  Origin(RelDataType rowType, TableStatistics statistics, double tableRows) {
    this(rowType, statistics, tableRows, BitSets.range(statistics.sample().size()));
  }

  private Origin(
      RelDataType rowType, TableStatistics statistics, double tableRows, BitSet selected) {
    this.rowType = rowType;
    this.statistics = statistics;
    this.tableRows = tableRows;
    this.selected = selected;
    isFiltered = selected.cardinality() < statistics.sample().size();
  }

  /** The rows that a window has ranked. They have no sample, and only that one column. */
  static Origin ofRank(RelDataType type, double rows) {
    return new Origin(type, TableStatistics.UNKNOWN, rows);
  }

  boolean isRank() {
    return !rowType.isStruct();
  }

  RelDataType rowType() {
    return rowType;
  }

  RowSample sample() {
    return statistics.sample();
  }

  /** Whether some of the table's columns are declared to hold no duplicates. */
  boolean isKey(List<Integer> columns) {
    return Each.any(statistics.keys(), key -> Set.copyOf(columns).equals(key.asSet()));
  }

  double tableRows() {
    return tableRows;
  }

  /** Not to be changed. */
  BitSet selected() {
    return selected;
  }

  /** The selection as a bit for each row of the sample, for a loop that tests them all. */
  long[] selectedWords() {
    return Arrays.copyOf(selected.toLongArray(), sample().size() / Long.SIZE + 1);
  }

  boolean isFiltered() {
    return isFiltered;
  }

  /** Whether the sample is the whole table. */
  boolean isComplete() {
    return sample().size() == tableRows
        && statistics.computedRowCount().orElse(tableRows) == tableRows;
  }

  /** The fewest rows that are worth selecting. */
  int minSelectedRows() {
    return isComplete() ? 1 : MIN_SELECTED_ROWS;
  }

  Origin select(BitSet rows) {
    return new Origin(rowType, statistics, tableRows, rows);
  }

  /** Gives those of some columns that come from this scan another selection. */
  void selectIn(List<ColumnEstimate> columns, BitSet rows) {
    Origin narrowed = select(rows);
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).origin() == this) {
        columns.set(i, columns.get(i).withOrigin(narrowed));
      }
    }
  }

  /**
   * The share of the table's rows like {@code rows} that are like {@code hits}, a subset. With few
   * hits the answer leans on what was {@code expected}: it is the mean under a gamma prior.
   */
  double share(BitSet rows, BitSet hits, double expected) {
    int count = hits.cardinality();
    double observed = count == 0 ? 0 : sample().weight(hits) / sample().weight(rows);
    if (isComplete() || count == rows.cardinality()) {
      return observed;
    }
    double trials = count == 0 ? rows.cardinality() : count / observed;
    double prior = Math.max(expected, count / Math.max(1, tableRows));
    return Math.min(1, (count + PRIOR_HITS) / (trials + PRIOR_HITS / prior));
  }
}
