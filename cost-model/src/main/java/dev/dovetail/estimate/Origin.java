package dev.dovetail.estimate;

import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.TableStatistics;
import java.util.BitSet;
import org.apache.calcite.rel.type.RelDataType;

/**
 * One scan of a table, and the sample rows that the filters so far let through. Columns come from
 * the same rows exactly if they share one Origin object.
 */
final class Origin {
  private final RelDataType rowType;
  private final TableStatistics statistics;
  private final double tableRows;
  private final BitSet selected;

  Origin(RelDataType rowType, TableStatistics statistics, double tableRows) {
    this(rowType, statistics, tableRows, new BitSet());
    selected.set(0, statistics.sample().size());
  }

  private Origin(
      RelDataType rowType, TableStatistics statistics, double tableRows, BitSet selected) {
    this.rowType = rowType;
    this.statistics = statistics;
    this.tableRows = tableRows;
    this.selected = selected;
  }

  RelDataType rowType() {
    return rowType;
  }

  RowSample sample() {
    return statistics.sample();
  }

  double tableRows() {
    return tableRows;
  }

  /** Not to be changed. */
  BitSet selected() {
    return selected;
  }

  boolean isFiltered() {
    return selected.cardinality() < sample().size();
  }

  /** Whether the sample is the whole table. */
  boolean isComplete() {
    return sample().size() == tableRows
        && statistics.computedRowCount().orElse(tableRows) == tableRows;
  }

  Origin select(BitSet rows) {
    return new Origin(rowType, statistics, tableRows, rows);
  }

  double weightOf(BitSet rows) {
    RowSample sample = sample();
    long[] words = rows.toLongArray();
    double weight = 0;
    for (int i = 0; i < words.length; i++) {
      for (long word = words[i]; word != 0; word &= word - 1) {
        weight += sample.weight(i * Long.SIZE + Long.numberOfTrailingZeros(word));
      }
    }
    return weight;
  }
}
