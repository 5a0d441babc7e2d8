package dev.dovetail.estimate;

import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.TableStatistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.util.ImmutableBitSet;

/** Estimates expressions that have no input. */
final class Leaves {
  /** The row count that stands in for an unknown one. */
  static final double GUESSED_ROWS = 1000;

  private Leaves() {}

  static Estimate scan(TableScan scan, TableStatistics statistics) {
    RelDataType tableType = scan.getTable().getRowType();
    double rows = statistics.rowCount().orElse(GUESSED_ROWS);
    Origin origin = new Origin(tableType, statistics, rows);
    List<Integer> ordinals = HostScans.ordinals(scan);
    Set<Integer> sampledColumns =
        statistics.sample().size() > 0 ? statistics.sample().columns() : Set.of();
    List<ColumnEstimate> columns = new ArrayList<>();
    for (RelDataTypeField field : scan.getRowType().getFieldList()) {
      int ordinal = ordinals.get(field.getIndex());
      ColumnStatistics column = statistics.column(ordinal);
      if (ordinal >= 0
          && column.distinctValues().isEmpty()
          && statistics.keys().contains(ImmutableBitSet.of(ordinal))) {
        column = column.withDistinctValues(rows);
      }
      // Declared figures displace the histogram, and must displace the sample too.
      boolean sampled = column.hasFrequencies() && sampledColumns.contains(ordinal);
      columns.add(
          new ColumnEstimate(
              Widths.of(field.getType(), column),
              ValueDistribution.of(field.getType(), column, rows),
              rows,
              1,
              origin,
              sampled ? ordinal : ColumnEstimate.UNSAMPLED,
              ordinal,
              List.of()));
    }
    return new Estimate(statistics.rowCount().isPresent(), rows, columns);
  }

  static Estimate values(Values values) {
    double rows = values.tuples.size();
    List<ColumnEstimate> columns = new ArrayList<>();
    for (RelDataTypeField field : values.getRowType().getFieldList()) {
      double distinct =
          (double)
              values.tuples.stream()
                  .map(tuple -> tuple.get(field.getIndex()).getValueAs(Comparable.class))
                  .distinct()
                  .count();
      columns.add(
          ColumnEstimate.of(
              Widths.of(field.getType()), ValueDistribution.uniform(0, distinct, false), rows));
    }
    return new Estimate(true, rows, columns);
  }
}
