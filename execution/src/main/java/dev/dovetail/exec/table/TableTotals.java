package dev.dovetail.exec.table;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.SortedColumn;
import dev.dovetail.stats.Summarizer;
import dev.dovetail.stats.TableStatistics;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Table;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** What a pass over some of a table's rows collected. Those of different rows merge. */
final class TableTotals {
  final Reservoir reservoir;
  private final Shape shape;
  private final List<ColumnTotals> totals;

  /** Which of the collected columns are sampled: rows, arrays and the like are not. */
  private final int[] sampled;

  private long rowCount;

  /**
   * What is collected.
   *
   * @param columns the ordinals in the table
   * @param types the type of each of those
   * @param sketchPrecision a sketch of distinct values takes 2 to this power bytes
   */
  record Shape(
      List<Integer> columns,
      List<ColumnType> types,
      int sketchPrecision,
      int sampleRows,
      long sampleBytes) {
    private static final long MAX_SAMPLE_BYTES = 24 << 20;

    /** For one pass over a whole table: distinct counts have a standard error of 0.6%. */
    static Shape whole(Table table, RelDataType rowType, List<Integer> wanted) {
      List<ColumnType> types = ColumnType.ofFields(rowType);
      // ANY is how a connector shows a column that it cannot read.
      List<Integer> columns =
          wanted.stream()
              .filter(
                  i -> !(table instanceof ColumnarTable) || types.get(i).name() != SqlTypeName.ANY)
              .toList();
      return new Shape(
          columns,
          columns.stream().map(types::get).toList(),
          14,
          Summarizer.INPUT_SAMPLE_ROWS,
          MAX_SAMPLE_BYTES);
    }

    /** For totals that are kept for each of perhaps thousands of partitions: the error is 1.7%. */
    Shape small() {
      return new Shape(columns, types, 11, sampleRows / 4, sampleBytes / 4);
    }

    Shape withSampleBytes(long most) {
      return new Shape(columns, types, sketchPrecision, sampleRows, Math.min(sampleBytes, most));
    }
  }

  TableTotals(Shape shape) {
    this(shape, null);
  }

  /** Empty totals for one of the threads of a pass. They add to the sample of these. */
  TableTotals forThread() {
    return new TableTotals(shape, reservoir);
  }

  private TableTotals(Shape shape, @Nullable Reservoir shared) {
    this.shape = shape;
    this.totals =
        shape.types.stream().map(type -> new ColumnTotals(type, shape.sketchPrecision)).toList();
    this.sampled =
        IntStream.range(0, totals.size())
            .filter(i -> shape.types.get(i).layout() != ColumnType.Layout.OBJECT)
            .toArray();
    this.reservoir =
        shared != null
            ? shared
            : new Reservoir(
                Arrays.stream(sampled).mapToObj(shape.types::get).toList(),
                shape.sampleRows,
                shape.sampleBytes);
  }

  void add(Batch batch, long place) {
    rowCount += batch.size();
    for (int i = 0; i < totals.size(); i++) {
      totals.get(i).add(batch.column(i).prefix(batch.size()));
    }
    reservoir.add(batch.project(sampled), place);
  }

  void merge(TableTotals other) {
    rowCount += other.rowCount;
    for (int i = 0; i < totals.size(); i++) {
      totals.get(i).merge(other.totals.get(i));
    }
    if (reservoir != other.reservoir) {
      reservoir.merge(other.reservoir);
    }
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(rowCount);
    for (ColumnTotals column : totals) {
      column.write(out);
    }
    reservoir.write(out);
  }

  /** Takes in what {@link #write} wrote for the same shape. Nothing must have been added. */
  void read(ByteBuffer in) {
    rowCount = in.getLong();
    totals.forEach(column -> column.read(in));
    reservoir.read(in);
  }

  TableStatistics statistics(int threads) {
    TableStatistics statistics = TableStatistics.ofRows((double) rowCount);
    for (int i = 0; i < totals.size(); i++) {
      statistics = statistics.withColumn(shape.columns.get(i), totals.get(i).statistics());
    }
    Batch sample = reservoir.sample();
    Map<Integer, List<@Nullable Object>> byOrdinal = new HashMap<>();
    for (int i = 0; i < sampled.length; i++) {
      ColumnType type = shape.types.get(sampled[i]);
      byOrdinal.put(shape.columns.get(sampled[i]), type.listOf(sample.column(i)));
    }
    RowSample rows = RowSample.uniform(byOrdinal);
    // Sorting is most of the work, and a sample keeps what it has sorted.
    Parallel.run(
        threads,
        Each.<Integer, Callable<SortedColumn>>map(
            rows.columns(), ordinal -> () -> rows.sorted(ordinal)));
    return Summarizer.summarize(statistics, rows);
  }
}
