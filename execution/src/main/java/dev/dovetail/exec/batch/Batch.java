package dev.dovetail.exec.batch;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some rows, as one vector for each column and an optional selection.
 *
 * <p>Without a selection the rows are at positions {@code 0..size} of every vector. With one they
 * are at {@code selection[0..size)}, in ascending order, and other positions mean nothing.
 */
public final class Batch {
  /** The number of rows that producers aim for. Consumers must accept any number. */
  public static final int TARGET_ROWS = 4096;

  /**
   * The most rows in a batch of a large scan. Its tests often leave few, and then cost less than
   * finding the batch's vectors in memory.
   */
  public static final int SCAN_ROWS = 4 * TARGET_ROWS;

  /** The bytes that producers aim for, where rows are so wide that fewer of them make a batch. */
  public static final int TARGET_BYTES = 1 << 20;

  /** A batch of several rows that would take more than this once copied is cut up. */
  public static final int MAX_BYTES = 4 << 20;

  private final Vector[] columns;
  private final int @Nullable [] selection;
  private final int size;

  /** Creates a batch without a selection. */
  public Batch(Vector[] columns, int size) {
    this(columns, null, size);
  }

  /** Creates a batch of the positions {@code selection[0..size)}. */
  public Batch(Vector[] columns, int @Nullable [] selection, int size) {
    this.columns = columns;
    this.selection = selection;
    this.size = size;
  }

  /** Returns how many rows of a width make a batch of at most so many bytes, but at least one. */
  public static int rowsOf(long rowBytes, long maxBytes) {
    return Math.min(TARGET_ROWS, scanRowsOf(rowBytes, maxBytes));
  }

  /** As {@link #rowsOf}, for a large scan. */
  public static int scanRowsOf(long rowBytes, long maxBytes) {
    return (int) Math.max(1, Math.min(SCAN_ROWS, maxBytes / Math.max(1, rowBytes)));
  }

  /** Returns the most rows that a batch of so many columns should have. */
  public static int maxRows(int columns) {
    return rowsOf((long) Long.BYTES * columns, MAX_BYTES);
  }

  /** Returns the rows of several batches in one, which holds no memory that they do not need. */
  public static Batch concat(List<ColumnType> types, List<Batch> parts) {
    return concat(types, parts, Tasks.SERIAL);
  }

  /** As {@link #concat(List, List)}, on several threads. */
  public static Batch concat(List<ColumnType> types, List<Batch> parts, Tasks tasks) {
    return Concatenation.of(types, parts, tasks);
  }

  /** Returns the number of selected rows. */
  public int size() {
    return size;
  }

  public int columnCount() {
    return columns.length;
  }

  public Vector column(int ordinal) {
    return columns[ordinal];
  }

  public Vector[] columns() {
    return columns;
  }

  /** Returns the vectors of some columns. */
  public Vector[] columns(int[] ordinals) {
    Vector[] chosen = new Vector[ordinals.length];
    for (int i = 0; i < chosen.length; i++) {
      chosen[i] = columns[ordinals[i]];
    }
    return chosen;
  }

  public int @Nullable [] selection() {
    return selection;
  }

  /** Returns where the vectors hold the batch's {@code index}th row. */
  public int position(int index) {
    return selection == null ? index : selection[index];
  }

  /** Returns the same vectors with another selection. The array is kept, not copied. */
  public Batch select(int @Nullable [] positions, int count) {
    return new Batch(columns, positions, count);
  }

  /** Returns the same rows with only some columns. */
  public Batch project(int[] ordinals) {
    return new Batch(columns(ordinals), selection, size);
  }

  /** Returns the rows from index {@code from} up to {@code to}, without copying values. */
  public Batch slice(int from, int to) {
    if (from == 0) {
      return select(selection, to);
    }
    int[] positions = new int[to - from];
    Arrays.setAll(positions, i -> position(from + i));
    return select(positions, positions.length);
  }

  /** Returns the rows at some positions, as {@link Vector#gather} does for each column. */
  public Batch gather(int[] positions, int count) {
    Vector[] gathered = new Vector[columns.length];
    for (int i = 0; i < gathered.length; i++) {
      gathered[i] = columns[i].gather(positions, count);
    }
    return new Batch(gathered, count);
  }

  /** Returns the same rows without a selection. */
  public Batch dense() {
    return selection == null ? this : gather(selection, size);
  }

  /** Returns the same rows without a selection, holding no memory that they do not need. */
  public Batch compact() {
    Vector[] compacted = new Vector[columns.length];
    for (int i = 0; i < compacted.length; i++) {
      compacted[i] = columns[i].compact(selection, size);
    }
    return new Batch(compacted, size);
  }

  /** Returns the bytes of heap that keeping this batch keeps. */
  public long byteSize() {
    long bytes = selection == null ? 0 : (long) Integer.BYTES * selection.length;
    for (Vector column : columns) {
      bytes += column.byteSize();
    }
    return bytes;
  }

  /**
   * Returns about the bytes that the rows take once each has a copy of its values, as in a builder
   * or a scratch file. Rows that share a long text take far more then than {@link #byteSize}.
   */
  public long flatBytes() {
    long bytes = 0;
    for (Vector column : columns) {
      bytes += (long) Long.BYTES * size + column.variableBytes(selection, size);
    }
    return bytes;
  }

  /** Returns the {@link #flatBytes} of the {@code index}th row. */
  public long flatBytes(int index) {
    long bytes = 0;
    for (Vector column : columns) {
      bytes += Long.BYTES + column.variableBytes(position(index));
    }
    return bytes;
  }

  /** Returns, without looking at the rows, whether their texts may come to more than a size. */
  public boolean textsMayExceed(long maxBytes) {
    long widest = 0;
    for (Vector column : columns) {
      widest += column instanceof TextVector text ? text.entries.maxByteLength() : 0;
    }
    return widest * size > maxBytes;
  }

  /**
   * Returns where a batch that starts at index {@code from} should end, to have no more than the
   * usual rows and about so many {@link #flatBytes}. It has at least one row.
   */
  public int cut(int from, long maxBytes) {
    long widest = 0;
    for (Vector column : columns) {
      widest +=
          Long.BYTES
              + (column instanceof TextVector text
                  ? text.entries.maxByteLength()
                  : column instanceof ObjectVector ? maxBytes : 0);
    }
    int end = Math.min(size, from + rowsOf((long) Long.BYTES * columns.length, maxBytes));
    if (widest * (end - from) <= maxBytes) {
      return end;
    }
    int to = from + 1;
    for (long bytes = flatBytes(from); to < end; to++) {
      bytes += flatBytes(to);
      if (bytes > maxBytes) {
        break;
      }
    }
    return to;
  }

  /** Returns the {@code index}th row as boxed values. */
  public @Nullable Object[] row(int index, List<ColumnType> types) {
    int position = position(index);
    @Nullable Object[] row = new Object[columns.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = types.get(i).get(columns[i], position);
    }
    return row;
  }
}
