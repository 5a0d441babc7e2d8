package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.ObjectVector;
import dev.dovetail.exec.batch.Sketch;
import dev.dovetail.exec.batch.Vector;
import java.util.List;

/**
 * Some rows of a {@link MemoryTable}, and the bounds of their columns.
 *
 * <p>A scan looks at the bounds of every row group, and none of them is in the cache. So those of
 * longs are kept in one flat array, rather than behind a chain of objects.
 */
final class RowGroup implements Split {
  /** Each column has three slots: its lowest value, its highest, and one of these marks. */
  private static final int SLOTS = 3;

  private static final int OVERHEAD_BYTES_PER_COLUMN = 200;

  private static final int PREFETCHED_GROUPS = 16;
  private static final long NOT_LONGS = 0;
  private static final long LONGS = 1;
  private static final long LONGS_AND_NULLS = 2;

  private final Vector[] columns;
  private final int size;
  private final Bounds[] bounds;
  private final long[] longBounds;

  private RowGroup(Vector[] columns, int size, Bounds[] bounds, long[] longBounds) {
    this.columns = columns;
    this.size = size;
    this.bounds = bounds;
    this.longBounds = longBounds;
  }

  /** Takes a batch without a selection. */
  static RowGroup of(Batch rows) {
    Vector[] columns = rows.columns().clone();
    Bounds[] bounds = new Bounds[columns.length];
    long[] longBounds = new long[SLOTS * columns.length];
    for (int i = 0; i < columns.length; i++) {
      bounds[i] = Bounds.of(columns[i]);
      if (columns[i] instanceof LongVector longs
          && bounds[i].extremes() instanceof LongVector extremes) {
        columns[i] = longs.withSketch(bounds[i]);
        System.arraycopy(extremes.values(), 0, longBounds, SLOTS * i, 2);
        longBounds[SLOTS * i + 2] = bounds[i].mayHaveNulls() ? LONGS_AND_NULLS : LONGS;
      }
    }
    return new RowGroup(columns, rows.size(), bounds, longBounds);
  }

  /** Returns a source of row groups for a scan of some columns. */
  static SplitSource splits(List<RowGroup> groups, int[] columns) {
    return SplitSource.of(groups, next -> prefetch(groups, next, columns));
  }

  /**
   * Reads the objects that lead to the next row groups' values. One at a time, their cache misses
   * take as long as a selective scan's tests; in this loop they overlap.
   */
  private static void prefetch(List<RowGroup> groups, int next, int[] columns) {
    int end = Math.min(groups.size(), next + PREFETCHED_GROUPS);
    long sum = 0;
    for (int column : columns) {
      for (int i = next; i < end; i++) {
        RowGroup group = groups.get(i);
        Vector values = group.columns[column];
        Sketch sketch = values instanceof LongVector longs ? longs.sketch() : null;
        sum += group.longBounds[SLOTS * column] + (sketch == null ? 0 : sketch.byteSize());
        sum += values instanceof ObjectVector ? 0 : values.byteSize();
      }
    }
    // The sum must be used, or the compiler drops the reads.
    if (sum == Long.MIN_VALUE) {
      Thread.onSpinWait();
    }
  }

  Batch rows() {
    return new Batch(columns, size);
  }

  /** Returns this row group with the same values in other vectors. */
  RowGroup withColumns(Vector[] others) {
    return new RowGroup(others, size, bounds, longBounds);
  }

  /** The heap that this row group holds, its columns' dictionaries aside. */
  long byteSize() {
    long bytes = (long) OVERHEAD_BYTES_PER_COLUMN * columns.length + rows().byteSize();
    for (Vector column : columns) {
      Sketch sketch = column instanceof LongVector longs ? longs.sketch() : null;
      bytes += sketch == null ? 0 : sketch.byteSize();
    }
    for (Bounds each : bounds) {
      bytes += each.extremes() == null ? 0 : each.extremes().byteSize();
    }
    return bytes;
  }

  @Override
  public long rowCount() {
    return size;
  }

  @Override
  public Bounds bounds(int column) {
    int at = SLOTS * column;
    return longBounds[at + 2] == NOT_LONGS
        ? bounds[column]
        : new Bounds(
            LongVector.of(longBounds[at], longBounds[at + 1]),
            longBounds[at + 2] == LONGS_AND_NULLS,
            true);
  }

  @Override
  public Cursor open() {
    return Cursor.over(List.of(rows()).iterator());
  }
}
