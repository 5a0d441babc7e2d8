package dev.dovetail.exec.table;

import com.google.common.collect.ImmutableList;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows that an adapter keeps in a list. None of its code runs between two of them, so it
 * cannot reuse one, and they need not be copied as they come. Any thread takes a column from them
 * later, and only from those that the scan still wants.
 */
final class ListedRows implements Split, Split.Cursor {
  /** The iterators of lists that store their elements. A view may make each on demand. */
  private static final Set<Class<?>> ITERATORS =
      Stream.of(
              new ArrayList<>(),
              new CopyOnWriteArrayList<>(),
              Arrays.asList(0, 1),
              List.of(0, 1),
              ImmutableList.of(0, 1))
          .map(list -> list.iterator().getClass())
          .collect(Collectors.toUnmodifiableSet());

  private final RowColumns columns;
  private final @Nullable Object[] rows;
  private final int count;
  private boolean hasLongRows;
  private int from;
  private int to;

  /** Takes up to {@code most} rows. In a scan's first split, every row is measured. */
  ListedRows(RowColumns columns, Iterator<?> list, int most, boolean isFirst) {
    @Nullable Object[] taken = new Object[most];
    int size = 0;
    while (size < most && list.hasNext()) {
      taken[size++] = list.next();
    }
    this.columns = columns;
    this.rows = taken;
    this.count = size;
    this.hasLongRows = isFirst;
  }

  static boolean suits(Iterator<?> rows) {
    return ITERATORS.contains(rows.getClass());
  }

  @Override
  public long rowCount() {
    return count;
  }

  @Override
  public Bounds bounds(int column) {
    return Bounds.UNKNOWN;
  }

  @Override
  public Cursor open() {
    return this;
  }

  @Override
  public int advance() {
    from = to;
    int end = Math.min(count, from + columns.maxRows);
    to = columns.variable.length == 0 ? end : cut(end);
    return to - from;
  }

  /** Returns where a batch of the usual bytes ends, at the latest at {@code end}. */
  private int cut(int end) {
    long longest = 0;
    for (int row = from; !hasLongRows && row < end; row += RowColumns.ROWS_PER_MEASURE) {
      longest = Math.max(longest, byteSize(row));
    }
    hasLongRows |= longest > RowColumns.SHORT_ROW_BYTES;
    if (!hasLongRows) {
      return Math.min(end, from + Batch.rowsOf(longest, Batch.TARGET_BYTES));
    }
    int next = from;
    for (long bytes = 0; next < end && bytes < Batch.TARGET_BYTES; next++) {
      bytes += columns.admit(byteSize(next));
    }
    return next;
  }

  private long byteSize(int row) {
    long bytes = 0;
    for (int column : columns.variable) {
      bytes += RowColumns.byteSize(value(rows[row], columns.fields[column]));
    }
    return bytes;
  }

  @Override
  public Vector column(int tableColumn, int @Nullable [] selection, int selected) {
    int column = columns.indexOf(tableColumn);
    return columns.vector(
        column, values(columns.fields[column], Selections.orAll(selection, selected), selected));
  }

  /** Fetches from memory overlap only in a loop that does little else. */
  private @Nullable Object[] values(int field, int[] positions, int selected) {
    @Nullable Object[] all = rows;
    int first = from;
    @Nullable Object[] values = new Object[selected];
    for (int i = 0; i < selected; i++) {
      values[i] = value(all[first + positions[i]], field);
    }
    return values;
  }

  /** Calcite gives a row of one column as a bare value. */
  private static @Nullable Object value(@Nullable Object row, int field) {
    return row instanceof Object[] array ? array[field] : field == 0 ? row : tooShort();
  }

  private static Object tooShort() {
    throw new DataException("The adapter gave a single value for a row of several columns");
  }
}
