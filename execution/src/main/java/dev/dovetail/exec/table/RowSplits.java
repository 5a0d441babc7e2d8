package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Cuts an adapter's rows into splits.
 *
 * <p>An enumerator is not thread-safe and may reuse its row, so one thread at a time reads it and
 * copies out references to the needed values. Turning those into vectors is the larger part of the
 * work; it happens outside the lock, and only for rows that the scan still wants. Rows that come
 * from a list are not copied at all; see {@link ListedRows}.
 */
final class RowSplits implements SplitSource {
  /** Splits start this small and double, so that a slow source's first rows arrive soon. */
  private static final int FIRST_SPLIT_ROWS = 64;

  /** How often a thread that waits for a blocked source looks whether the scan was closed. */
  private static final int POLL_MILLIS = 50;

  /** Taking rows from a list is so fast that handing over single batches would cost more. */
  private static final int MAX_LISTED_ROWS = 4 * Batch.TARGET_ROWS;

  /** What {@link Linq4j#asEnumerable} gives, whose iterator is its argument's own. */
  private static final Class<?> OF_ITERABLE =
      Linq4j.asEnumerable(Collections::emptyIterator).getClass();

  /** The subclass that it gives for a list or an array. */
  private static final Class<?> OF_LIST = Linq4j.asEnumerable(List.of()).getClass();

  /** A cache line of references, so that the columns do not all fall into one set of the cache. */
  private static final int COLUMN_GAP = 16;

  private final ReentrantLock lock = new ReentrantLock();
  private final Supplier<Enumerable<?>> source;
  private final RowColumns columns;
  private final boolean[] mayBeMutable;
  private @Nullable Enumerator<?> enumerator;
  private @Nullable Iterator<?> list;
  private int splitRows = FIRST_SPLIT_ROWS;
  private boolean hasLongRows = true;
  private boolean anyMayBeMutable = true;
  private boolean exhausted;
  private volatile boolean closed;

  /** {@code fields} says where in a row each of the requested columns is. */
  RowSplits(Supplier<Enumerable<?>> source, int[] fields, ColumnarTable.Request request) {
    this.source = source;
    this.columns = new RowColumns(fields, request);
    this.mayBeMutable = new boolean[fields.length];
    for (int i = 0; i < fields.length; i++) {
      ColumnType type = columns.type(i);
      mayBeMutable[i] =
          type.layout() == ColumnType.Layout.OBJECT
              || SqlTypeName.DATETIME_TYPES.contains(type.name());
    }
  }

  @Override
  public @Nullable Split next() {
    if (!acquire()) {
      return null;
    }
    boolean more = false;
    try {
      Split rows = closed ? null : read();
      more = rows != null && !exhausted;
      splitRows = Math.min(2 * splitRows, list == null ? columns.maxRows : MAX_LISTED_ROWS);
      return rows == null || rows.rowCount() == 0 ? null : rows;
    } finally {
      if (!more) {
        closed = true;
      }
      lock.unlock();
      if (closed) {
        close();
      }
    }
  }

  /** Does not wait for a thread that is reading: that one closes the enumerator as it leaves. */
  @Override
  public void close() {
    closed = true;
    if (lock.tryLock()) {
      try {
        Enumerator<?> open = enumerator;
        enumerator = null;
        if (open != null) {
          open.close();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private boolean acquire() {
    try {
      while (!closed) {
        if (lock.tryLock(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
          return true;
        }
      }
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The scan was interrupted");
    }
  }

  private Split read() {
    if (enumerator == null && list == null) {
      open(source.get());
    }
    Iterator<?> listed = list;
    if (listed == null) {
      return copy(requireNonNull(enumerator));
    }
    Split rows = new ListedRows(columns, listed, splitRows, splitRows == FIRST_SPLIT_ROWS);
    exhausted = !listed.hasNext();
    return rows;
  }

  private <T> void open(Enumerable<T> rows) {
    Iterator<T> iterator = OF_ITERABLE.isInstance(rows) ? rows.iterator() : null;
    boolean isList = OF_LIST.isInstance(rows);
    if (iterator != null && ListedRows.suits(iterator)) {
      list = isList ? byIndex(rows.toList()) : iterator;
    } else if (iterator == null || isList) {
      enumerator = rows.enumerator();
    } else {
      // An iterable may give only one iterator.
      enumerator = Linq4j.iterableEnumerator(() -> iterator);
    }
  }

  /** Reads a list as Calcite does. Its own iterator would fail if a row were added meanwhile. */
  private static <T> Iterator<T> byIndex(List<T> rows) {
    return new Iterator<>() {
      private int next;

      @Override
      public boolean hasNext() {
        return next < rows.size();
      }

      @Override
      public T next() {
        return rows.get(next++);
      }
    };
  }

  private Rows copy(Enumerator<?> rows) {
    int capacity = splitRows;
    int stride = capacity + COLUMN_GAP;
    int[] needed = columns.fields;
    // One array whose class the compiler knows: a store into any other would look at the value.
    @Nullable Object[] values = new Object[needed.length * stride];
    int count = 0;
    AtomicBoolean cancelled = DataContext.Variable.CANCEL_FLAG.get(columns.request.context());
    long bytes = 0;
    long rowBytes = 0;
    long longest = 0;
    int nextMeasured = 0;
    while (count < capacity && bytes < Batch.TARGET_BYTES && !closed && !exhausted) {
      int start = count;
      int end = Math.min(capacity, anyMayBeMutable ? start + 1 : nextMeasured + 1);
      for (; count < end && rows.moveNext(); count++) {
        Object current = rows.current();
        // Calcite gives a row of one column as a bare value.
        @Nullable Object[] row = current instanceof Object[] array ? array : new Object[] {current};
        for (int i = 0; i < needed.length; i++) {
          values[i * stride + count] = row[needed[i]];
        }
      }
      exhausted = count < end;
      if (cancelled != null && cancelled.get()) {
        throw new CancellationException("The scan was cancelled");
      } else if (count > start) {
        if (anyMayBeMutable) {
          detach(values, stride, start);
        }
        if (count > nextMeasured) {
          rowBytes = measure(values, stride, nextMeasured);
          longest = Math.max(longest, rowBytes);
          nextMeasured +=
              hasLongRows || longest > RowColumns.SHORT_ROW_BYTES ? 1 : RowColumns.ROWS_PER_MEASURE;
        }
        bytes += rowBytes * (count - start);
      }
    }
    hasLongRows = longest > RowColumns.SHORT_ROW_BYTES;
    return new Rows(values, stride, count);
  }

  /** Returns the bytes of a row's texts and objects, and admits them if they are many. */
  private long measure(@Nullable Object[] values, int stride, int row) {
    long bytes = 0;
    for (int column : columns.variable) {
      bytes += RowColumns.byteSize(values[column * stride + row]);
    }
    return columns.admit(bytes);
  }

  /**
   * Even looking at a value's class fetches it from memory, so a column of numbers is left alone.
   */
  private void detach(@Nullable Object[] values, int stride, int row) {
    anyMayBeMutable = false;
    for (int i = 0; i < mayBeMutable.length; i++) {
      if (mayBeMutable[i]) {
        Object value = values[i * stride + row];
        values[i * stride + row] = detached(value);
        mayBeMutable[i] = !(value instanceof Integer || value instanceof Long);
        anyMayBeMutable |= mayBeMutable[i];
      }
    }
  }

  /** Copies a value that an adapter could change when it moves on. */
  @SuppressWarnings("JavaUtilDate")
  private static @Nullable Object detached(@Nullable Object value) {
    if (value instanceof Date date) {
      return date.clone();
    }
    return value instanceof byte[] bytes ? new ByteString(bytes) : value;
  }

  /** The values of some rows: {@code stride} slots for each requested column in turn. */
  private final class Rows implements Split, Split.Cursor {
    private final @Nullable Object[] values;
    private final int stride;
    private final int count;
    private boolean started;

    Rows(@Nullable Object[] values, int stride, int count) {
      this.stride = stride;
      this.values = values;
      this.count = count;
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
      int rows = started ? 0 : count;
      started = true;
      return rows;
    }

    @Override
    public Vector column(int tableColumn, int @Nullable [] rows, int selected) {
      int column = columns.indexOf(tableColumn);
      int first = column * stride;
      if (rows == null) {
        return columns.vector(column, Arrays.copyOfRange(values, first, first + count));
      }
      @Nullable Object[] chosen = new Object[selected];
      for (int i = 0; i < selected; i++) {
        chosen[i] = values[first + rows[i]];
      }
      return columns.vector(column, chosen);
    }
  }
}
