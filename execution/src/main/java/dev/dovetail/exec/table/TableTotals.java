package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.Summarizer;
import dev.dovetail.stats.TableStatistics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a pass over some of a table's rows collected. Those of different rows merge. */
final class TableTotals {
  final Reservoir reservoir;
  private final List<Integer> columns;
  private final List<ColumnType> types;
  private final List<ColumnTotals> totals;
  private long rowCount;

  /** Takes the ordinals of the columns that are collected, and the type of each. */
  TableTotals(List<Integer> columns, List<ColumnType> types) {
    this.columns = columns;
    this.types = types;
    this.totals = types.stream().map(ColumnTotals::new).toList();
    this.reservoir = new Reservoir(types, Summarizer.INPUT_SAMPLE_ROWS);
  }

  void add(Batch batch, long place) {
    rowCount += batch.size();
    for (int i = 0; i < totals.size(); i++) {
      totals.get(i).add(batch.column(i).prefix(batch.size()));
    }
    reservoir.add(batch, place);
  }

  void merge(TableTotals other) {
    rowCount += other.rowCount;
    for (int i = 0; i < totals.size(); i++) {
      totals.get(i).merge(other.totals.get(i));
    }
    reservoir.merge(other.reservoir);
  }

  TableStatistics statistics() {
    TableStatistics statistics = TableStatistics.ofRows((double) rowCount);
    Batch sample = reservoir.sample();
    Map<Integer, List<@Nullable Object>> sampled = new HashMap<>();
    for (int i = 0; i < totals.size(); i++) {
      statistics = statistics.withColumn(columns.get(i), totals.get(i).statistics());
      if (types.get(i).layout() != ColumnType.Layout.OBJECT) {
        List<@Nullable Object> values = new ArrayList<>(sample.size());
        for (int row = 0; row < sample.size(); row++) {
          values.add(types.get(i).get(sample.column(i), row));
        }
        sampled.put(columns.get(i), values);
      }
    }
    return Summarizer.summarize(statistics, RowSample.uniform(sampled));
  }
}
