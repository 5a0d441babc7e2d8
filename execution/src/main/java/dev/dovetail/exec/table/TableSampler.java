package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.LargeValues;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.memory.QueryMemory;
import dev.dovetail.stats.ColumnNeed;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import org.apache.calcite.DataContext;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Reads some columns of a table where its {@link SampleLayout} says. A column that cannot be read
 * gets no statistics, and fails no statement: the query may never come to the bad value.
 */
final class TableSampler {
  /** For each picked value: boxed, in some lists, and sorted. */
  private static final long WORKING_BYTES_PER_PICK = 120;

  /** For the sketches of any column. */
  private static final long WORKING_BYTES = 256 << 10;

  /** The results by ordinal, and the rows that they describe. */
  record Found(long tableRows, Map<Integer, ColumnSampler.Result> columns) {}

  private final List<ColumnSampler> columns;
  private final Set<ColumnSampler> failed = ConcurrentHashMap.newKeySet();
  private final Runnable stopCheck = StopCheck.current();

  private TableSampler(List<ColumnSampler> columns) {
    this.columns = columns;
  }

  /** Samples columns whose types are not objects. */
  static Found sample(
      ColumnarTable table,
      List<ColumnType> types,
      Map<Integer, ColumnNeed> needs,
      int threads,
      DataContext context) {
    try (QueryMemory query = MemoryBudget.ofJvm().open(Long.MAX_VALUE);
        SplitSource splits =
            table.splitsToSample(
                new ColumnarTable.Request(
                    types,
                    ImmutableBitSet.of(needs.keySet()),
                    LargeValues.countedIn(context, query, threads)))) {
      Map<Integer, SplitTotals> totals = new TreeMap<>();
      needs
          .keySet()
          .forEach(ordinal -> totals.put(ordinal, new SplitTotals(ordinal, types.get(ordinal))));
      SampleLayout layout =
          new SampleLayout(
              splits,
              table instanceof MemoryTable,
              split -> {
                StopCheck.current().run();
                totals.values().forEach(column -> column.add(split));
              });
      if (layout.runs.isEmpty()) {
        return new Found(
            layout.tableRows, Maps.transformValues(totals, any -> ColumnSampler.Result.NOTHING));
      }
      long picks = (long) layout.picks * Collections.frequency(needs.values(), ColumnNeed.VALUES);
      query.awaitTurn(WORKING_BYTES * needs.size() + WORKING_BYTES_PER_PICK * picks);
      List<ColumnSampler> columns = new ArrayList<>();
      totals.forEach(
          (ordinal, known) ->
              columns.add(
                  new ColumnSampler(
                      ordinal,
                      types.get(ordinal),
                      requireNonNull(needs.get(ordinal)),
                      layout,
                      known)));
      return new Found(layout.tableRows, new TableSampler(columns).run(layout, threads));
    }
  }

  private Map<Integer, ColumnSampler.Result> run(SampleLayout layout, int threads) {
    List<List<SampleLayout.Run>> bySplit = new ArrayList<>();
    for (SampleLayout.Run run : layout.runs) {
      if (bySplit.isEmpty() || Util.last(bySplit).get(0).split() != run.split()) {
        bySplit.add(new ArrayList<>());
      }
      Util.last(bySplit).add(run);
    }
    Parallel.run(
        threads, bySplit.stream().map(runs -> Executors.callable(() -> read(runs))).toList());
    List<ColumnSampler.Result> results =
        Parallel.run(
            threads,
            columns.stream()
                .<Callable<ColumnSampler.Result>>map(column -> () -> finish(column))
                .toList());
    Map<Integer, ColumnSampler.Result> byOrdinal = new TreeMap<>();
    for (int i = 0; i < results.size(); i++) {
      byOrdinal.put(columns.get(i).ordinal, results.get(i));
    }
    return byOrdinal;
  }

  private ColumnSampler.Result finish(ColumnSampler column) {
    stopCheck.run();
    return failed.contains(column) ? ColumnSampler.Result.NOTHING : column.finish();
  }

  /** Reads the runs of one split. */
  private void read(List<SampleLayout.Run> runs) {
    try (Split.Cursor cursor = runs.get(0).split().open()) {
      Vector[] batch = new Vector[columns.size()];
      long start = 0;
      int size = 0;
      for (SampleLayout.Run run : runs) {
        List<ColumnSampler.Reader> readers =
            columns.stream().map(column -> column.new Reader(run)).toList();
        long next = run.from();
        while (next < run.from() + run.rows()
            && readers.stream().anyMatch(ColumnSampler.Reader::wantsMore)) {
          stopCheck.run();
          if (next < start + size) {
            offer(cursor, size, batch, readers, (int) (next - start));
            next = start + size;
          } else {
            start += size;
            size = cursor.advance();
            Arrays.fill(batch, null);
            if (size == 0) {
              return;
            }
          }
        }
      }
    } catch (DataException e) {
      failed.addAll(columns);
    }
  }

  private void offer(
      Split.Cursor cursor, int size, Vector[] batch, List<ColumnSampler.Reader> readers, int from) {
    for (int i = 0; i < batch.length; i++) {
      ColumnSampler column = columns.get(i);
      try {
        if (readers.get(i).wantsMore() && !failed.contains(column)) {
          batch[i] = batch[i] == null ? cursor.column(column.ordinal, null, size) : batch[i];
          readers.get(i).add(batch[i], from, size - from);
        }
      } catch (DataException e) {
        failed.add(column);
      }
    }
  }
}
