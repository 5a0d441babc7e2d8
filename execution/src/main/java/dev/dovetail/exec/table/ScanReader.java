package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/** One thread's share of a {@link Scan}. */
public final class ScanReader implements AutoCloseable {
  private final Scan scan;
  private final SplitSource splits;
  private final List<ScanFilter> filters;
  private final List<Expression.Filter> predicates = new ArrayList<>();
  private final List<Expression.Pruner> pruners = new ArrayList<>();
  private final Batch noRows;
  private Split.@Nullable Cursor cursor;
  private long rowsRead;
  private long splitsSkipped;

  ScanReader(
      Scan scan, SplitSource splits, List<? extends ScanFilter> filters, DataContext context) {
    this.scan = scan;
    this.splits = splits;
    this.filters = List.copyOf(filters);
    for (Scan.Conjunct predicate : scan.predicates) {
      predicates.add(predicate.expression().filter(context));
      pruners.add(predicate.expression().pruner(context));
    }
    this.noRows = new BatchBuilder(scan.types(), 0).build();
  }

  /**
   * Returns the next batch, or null at the end. A batch may be empty, so that the caller gets to
   * notice a cancellation however few rows pass.
   */
  public @Nullable Batch next() {
    while (true) {
      if (cursor == null) {
        Split split = splits.next(this::skips);
        if (split == null) {
          return null;
        }
        cursor = split.open();
      }
      int rows = cursor.advance();
      if (rows > 0) {
        rowsRead += rows;
        return read(cursor, rows);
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

  private Batch read(Split.Cursor from, int rows) {
    // This batch is as wide as the table, and has no vector for a column that was not fetched.
    Batch batch = new Batch(new Vector[scan.tableTypes.size()], rows);
    for (int i = 0; i < predicates.size(); i++) {
      for (int column : scan.predicates.get(i).columns()) {
        fetch(from, batch, column);
      }
      batch = predicates.get(i).apply(batch);
      if (batch.size() == 0) {
        return noRows;
      }
    }
    for (ScanFilter filter : filters) {
      if (filter.isActive()) {
        Vector values = fetch(from, batch, scan.columns[filter.column()]);
        int[] kept = new int[batch.size()];
        int count = filter.select(values, batch.selection(), batch.size(), kept);
        if (count == 0) {
          return noRows;
        }
        batch = count == batch.size() ? batch : batch.select(kept, count);
      }
    }
    for (int column : scan.columns) {
      fetch(from, batch, column);
    }
    return batch.project(scan.columns);
  }

  private static Vector fetch(Split.Cursor from, Batch batch, int column) {
    Vector[] vectors = batch.columns();
    if (vectors[column] == null) {
      vectors[column] = from.column(column, batch.selection(), batch.size());
    }
    return vectors[column];
  }
}
