package dev.dovetail.iceberg;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.table.Split;
import java.util.Arrays;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Steps through a split of a data file, and leaves out the deleted rows. */
final class LiveCursor implements Split.Cursor {
  private final ColumnSource source;
  private final Split split;
  private final Split.Cursor stored;
  private final PeekableIntIterator deleted;

  /** The position in the file of the stored step, and its rows. */
  private long first;

  private int storedSize;

  /** Where the stored step has the {@link #size} rows that remain; null if all do. */
  private int @Nullable [] live;

  private int size;

  LiveCursor(ColumnSource source, Split split, long first, RoaringBitmap deleted) {
    this.source = source;
    this.split = split;
    this.first = first;
    this.deleted = deleted.getIntIterator();
    this.deleted.advanceIfNeeded((int) first);
    this.stored = split.open();
  }

  @Override
  public int advance() {
    do {
      first += storedSize;
      storedSize = stored.advance();
      size = storedSize;
      live = deleted.hasNext() && deleted.peekNext() < first + storedSize ? remaining() : null;
    } while (size == 0 && storedSize > 0);
    return size;
  }

  private int[] remaining() {
    int[] rows = new int[storedSize];
    size = 0;
    for (int row = 0; row < storedSize; row++) {
      if (deleted.hasNext() && deleted.peekNext() == first + row) {
        deleted.next();
      } else {
        rows[size++] = row;
      }
    }
    return rows;
  }

  @Override
  public Vector column(int column, int @Nullable [] rows, int count) {
    int[] kept = live;
    if (kept == null) {
      return source.read(stored, column, rows, count);
    }
    int[] positions = kept;
    if (rows != null) {
      positions = new int[count];
      Arrays.setAll(positions, i -> kept[rows[i]]);
    }
    return source.read(stored, column, positions, count);
  }

  @Override
  public @Nullable IntFunction<Bounds> bounds() {
    IntFunction<Bounds> pages = stored.bounds();
    return pages == null
        ? null
        : column -> source.constant(column) == null ? pages.apply(column) : Bounds.UNKNOWN;
  }

  @Override
  public Split.@Nullable Coded coded(int column) {
    // Codes would slip a NULL past the check of a required column.
    boolean isPlain =
        live == null
            && source.constant(column) == null
            && (source.columns.get(column).sql().nullable()
                || !split.bounds(column).mayHaveNulls());
    return isPlain ? stored.coded(column) : null;
  }

  @Override
  public void close() {
    stored.close();
  }
}
