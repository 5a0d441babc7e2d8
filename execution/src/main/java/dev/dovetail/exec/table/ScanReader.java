package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ObjectVector;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/** One thread's share of a {@link Scan}. */
public final class ScanReader implements AutoCloseable {
  /** Rough costs for each row: of testing one column, and of a filter's lookup on top of that. */
  private static final int FIXED_WIDTH_COST = 1;

  private static final int VARIABLE_WIDTH_COST = 10;
  private static final int FILTER_COST = 1;
  private static final int SPLITS_PER_PREFETCH = 8;

  private final Scan scan;
  private final SplitSource splits;
  private final List<ScanFilter> filters;
  private final List<Expression.Filter> predicates = new ArrayList<>();
  private final List<Expression.Pruner> pruners = new ArrayList<>();

  /** For each step, its test of codes if it has one. */
  private final @Nullable CodeFilter[] codeFilters;

  /** The table's columns that each step tests. The steps are the predicates, then the filters. */
  private final List<int[]> stepColumns = new ArrayList<>();

  private final boolean[] neededAgain;
  private final StepOrder order;
  private final Batch noRows;
  private int[] scratch = new int[0];
  private Split.@Nullable Cursor cursor;
  private long rowsRead;
  private long splitsSkipped;
  private long splitsOpened;

  ScanReader(
      Scan scan, SplitSource splits, List<? extends ScanFilter> filters, DataContext context) {
    this.scan = scan;
    this.splits = splits;
    this.filters = List.copyOf(filters);
    boolean[] movable = new boolean[scan.predicates.size() + filters.size()];
    Arrays.fill(movable, true);
    this.codeFilters = new CodeFilter[movable.length];
    for (Scan.Conjunct predicate : scan.predicates) {
      Expression.Filter filter = predicate.expression().filter(context);
      if (predicate.columns().length == 1 && predicate.expression().isDeterministic()) {
        codeFilters[predicates.size()] = new CodeFilter(filter, predicate.columns()[0]);
      }
      movable[predicates.size()] = predicate.expression().isSafe();
      stepColumns.add(predicate.columns());
      predicates.add(filter);
      pruners.add(predicate.expression().pruner(context));
    }
    filters.forEach(filter -> stepColumns.add(new int[] {scan.columns[filter.column()]}));
    this.neededAgain = new boolean[scan.tableTypes.size()];
    boolean[] tested = new boolean[neededAgain.length];
    for (int[] columns : stepColumns) {
      for (int column : columns) {
        neededAgain[column] = tested[column];
        tested[column] = true;
      }
    }
    for (int column : scan.columns) {
      neededAgain[column] = true;
    }
    this.order = new StepOrder(movable);
    this.noRows = new BatchBuilder(scan.types(), 0).build();
  }

  /**
   * Returns the next batch, or null at the end. A batch may be empty, so that the caller gets to
   * notice a cancellation however few rows pass.
   */
  public @Nullable Batch next() {
    while (true) {
      if (cursor == null) {
        Outlined.run(this::openNextSplit);
      }
      if (cursor == null) {
        return null;
      }
      int rows = cursor.advance();
      if (rows > 0) {
        rowsRead += rows;
        return skipsBatch(cursor.bounds(), rows) ? noRows : read(cursor, rows);
      }
      close();
    }
  }

  /** Returns how many rows were in the splits that were not skipped. */
  public long rowsRead() {
    return rowsRead;
  }

  /** Returns how many splits the predicates ruled out. Filters count their own. */
  public long splitsSkipped() {
    return splitsSkipped;
  }

  /** Closes the split that is being read, but not the shared source. */
  @Override
  public void close() {
    Split.Cursor open = cursor;
    cursor = null;
    if (open != null) {
      open.close();
    }
  }

  private void openNextSplit() {
    Split split = splits.next(this::skips);
    cursor = split == null ? null : split.open();
    if (++splitsOpened % SPLITS_PER_PREFETCH == 0) {
      splits.prefetch();
    }
  }

  private boolean skips(Split split) {
    for (Expression.Pruner pruner : pruners) {
      if (pruner.excludes(split::bounds)) {
        splitsSkipped++;
        return true;
      }
    }
    for (ScanFilter filter : filters) {
      if (filter.skips(split.bounds(scan.columns[filter.column()]), split.rowCount())) {
        return true;
      }
    }
    return false;
  }

  private boolean skipsBatch(@Nullable IntFunction<Bounds> bounds, int rows) {
    if (bounds == null) {
      return false;
    }
    for (Expression.Pruner pruner : pruners) {
      if (pruner.excludes(bounds)) {
        return true;
      }
    }
    for (ScanFilter filter : filters) {
      if (filter.skipsBatch(bounds.apply(scan.columns[filter.column()]), rows)) {
        return true;
      }
    }
    return false;
  }

  private Batch read(Split.Cursor from, int rows) {
    SelectedRows selected = new SelectedRows(from, rows, neededAgain);
    for (int step : order.next()) {
      if (step < predicates.size() || filters.get(step - predicates.size()).isActive()) {
        selected.retain(test(step, selected, rows));
        if (selected.batch().size() == 0) {
          return noRows;
        }
      }
    }
    selected.fetch(scan.columns);
    return selected.batch().project(scan.columns);
  }

  /** Returns the rows that pass a step, of a batch that had so many at first. */
  private Batch test(int step, SelectedRows selected, int rows) {
    boolean isPredicate = step < predicates.size();
    Batch batch = selected.batch();
    CodeFilter byCodes = codeFilters[step];
    Batch passed =
        byCodes == null
            ? null
            : Outlined.call(() -> Optional.ofNullable(byCodes.apply(selected))).orElse(null);
    int cost = passed != null ? FIXED_WIDTH_COST : isPredicate ? 0 : FILTER_COST;
    if (passed == null) {
      selected.fetch(stepColumns.get(step));
      for (int column : stepColumns.get(step)) {
        cost += cost(batch.column(column));
      }
      passed =
          isPredicate
              ? predicates.get(step).apply(batch)
              : Outlined.call(() -> apply(filters.get(step - predicates.size()), batch));
    }
    if (batch.size() == rows) {
      order.record(step, cost, rows, passed.size());
    }
    return passed;
  }

  private Batch apply(ScanFilter filter, Batch batch) {
    scratch = scratch.length < batch.size() ? new int[batch.size()] : scratch;
    int count =
        filter.select(
            batch.column(scan.columns[filter.column()]), batch.selection(), batch.size(), scratch);
    return count == batch.size() ? batch : batch.select(Arrays.copyOf(scratch, count), count);
  }

  private static int cost(Vector tested) {
    if (tested instanceof TextVector text) {
      return text.entries().isDictionary() ? FIXED_WIDTH_COST : VARIABLE_WIDTH_COST;
    }
    return tested instanceof ObjectVector ? VARIABLE_WIDTH_COST : FIXED_WIDTH_COST;
  }
}
