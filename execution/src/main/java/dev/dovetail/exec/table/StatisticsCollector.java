package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.LargeValues;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.memory.QueryMemory;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.stats.TableStatistics;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.schema.Table;

/**
 * Computes a table's statistics in one parallel pass. The result is the same for any number of
 * threads, unless memory is so short that the sample must be smaller. The pass stops when the
 * context's {@code CANCEL_FLAG} is set.
 */
public final class StatisticsCollector {

  /** Summarizing a sample boxes its values, and sorts them. */
  private static final int SAMPLE_COPIES = 4;

  private final TableTotals.Shape shape;
  private final SplitSource splits;
  private final DataContext context;

  /** Names the next split, for sampling. */
  private long nextSplit;

  private StatisticsCollector(
      TableTotals.Shape shape, SplitSource splits, DataContext context, long seed) {

    this.shape = shape;
    this.splits = splits;
    this.context = context;
    this.nextSplit = Keys.hash(seed);
  }

  /** Reads some columns, given by ordinal, of any table that a {@link Scan} can read. */
  public static TableStatistics collect(
      Table table, RelDataType rowType, List<Integer> columns, int threads, DataContext context) {
    try (QueryMemory query = MemoryBudget.ofJvm().open(Long.MAX_VALUE)) {
      Reservation memory = query.reserve(bytes -> {});
      TableTotals.Shape shape =
          TableTotals.Shape.whole(table, rowType, columns)
              .withSampleBytes(memory.allowance() / 2 / SAMPLE_COPIES);
      memory.grow(SAMPLE_COPIES * shape.sampleBytes());
      DataContext counted = LargeValues.countedIn(context, query, threads);
      return totals(table, rowType, shape, threads, counted, 0).statistics(threads);
    }
  }

  /** Totals that are to be merged must have different seeds. */
  static TableTotals totals(
      Table table,
      RelDataType rowType,
      TableTotals.Shape shape,
      int threads,
      DataContext context,
      long seed) {

    Scan scan =
        Scan.of(
            table, rowType, shape.columns(), List.of(), new RexBuilder(new JavaTypeFactoryImpl()));
    try (SplitSource splits = scan.open(context)) {
      StatisticsCollector collector = new StatisticsCollector(shape, splits, context, seed);
      TableTotals all = new TableTotals(shape);
      Parallel.run(
              threads,
              Collections.<Callable<TableTotals>>nCopies(
                  threads, () -> collector.work(all.forThread())))
          .forEach(all::merge);
      return all;
    }
  }

  private TableTotals work(TableTotals totals) {
    try {
      while (true) {
        Split split;
        long place;
        synchronized (this) {
          split = splits.next();
          place = Keys.hash(++nextSplit);
        }
        if (split == null) {
          return totals;
        }
        read(split, place, totals);
      }
    } finally {
      // At the end this changes nothing; after a failure it stops the other threads.
      splits.close();
    }
  }

  private void read(Split split, long firstPlace, TableTotals totals) {
    Runnable stopCheck = StopCheck.of(context);
    long place = firstPlace;
    try (Split.Cursor cursor = split.open()) {
      for (int rows = cursor.advance(); rows > 0; rows = cursor.advance()) {
        stopCheck.run();
        Vector[] vectors = new Vector[shape.columns().size()];
        for (int i = 0; i < vectors.length; i++) {
          vectors[i] = cursor.column(shape.columns().get(i), null, rows);
        }
        totals.add(new Batch(vectors, rows), place);
        place += rows;
      }
    }
  }
}
