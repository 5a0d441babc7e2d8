package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.planner.physical.Bucketing;
import java.util.Iterator;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A run of a table's rows that one thread reads, or skips, as a whole: a row group or a file. */
public interface Split {
  /** Returns the number of rows, or an estimate if only reading them would tell. */
  long rowCount();

  /** Returns what is known of a column without reading it. */
  Bounds bounds(int column);

  /** Returns how many of a column's values are NULL, if that is known without reading it. */
  default OptionalLong nullCount(int column) {
    Bounds bounds = bounds(column);
    return bounds.mayHaveNulls() && bounds.mayHaveValues()
        ? OptionalLong.empty()
        : OptionalLong.of(bounds.mayHaveNulls() ? rowCount() : 0);
  }

  /** Returns the bucket that holds all of these rows, for a table that unwraps to a bucketing. */
  default int bucket(Bucketing bucketing) {
    throw new UnsupportedOperationException("The split is in no bucket");
  }

  Cursor open();

  /** Returns false for a split that is {@link #unopened}. */
  default boolean canOpen() {
    return true;
  }

  /** Returns what is known of a file before it is opened, to be tested and never read. */
  static Split unopened(long rowCount, IntFunction<Bounds> bounds) {
    return new Split() {
      @Override
      public long rowCount() {
        return rowCount;
      }

      @Override
      public Bounds bounds(int column) {
        return bounds.apply(column);
      }

      @Override
      public Cursor open() {
        throw new UnsupportedOperationException("The split only stands for a file");
      }

      @Override
      public boolean canOpen() {
        return false;
      }
    };
  }

  /** A column of a cursor's current rows, not yet decoded. */
  interface Coded {
    /**
     * Returns the values that codes stand for: the same object for as long as they are the same.
     */
    Vector dictionary();

    /**
     * Returns each row's position in the dictionary. Only those of {@code (rows, count)} have to be
     * true, and no other row may be asked of the column afterwards.
     */
    int[] codes(int @Nullable [] rows, int count);
  }

  /** Steps through a split, a batch's worth of rows at a time. */
  interface Cursor extends AutoCloseable {
    /** Moves to the next rows and returns how many they are; 0 is the end. */
    int advance();

    /**
     * Returns a column's values in {@code count} of the current rows: those at the ascending
     * positions {@code rows}, or all if that is null. A column is asked for at most once a step.
     */
    Vector column(int column, int @Nullable [] rows, int count);

    /** Returns the current rows if they are vectors already, so that a scan need copy nothing. */
    default @Nullable Batch stored() {
      return null;
    }

    /**
     * Returns each column's bounds in the current rows, or null if the split's are all there is.
     */
    default @Nullable IntFunction<Bounds> bounds() {
      return null;
    }

    /**
     * Returns a column of the current rows as codes, if it is stored so with a small dictionary.
     */
    default @Nullable Coded coded(int column) {
      return null;
    }

    @Override
    default void close() {}

    /**
     * Returns a cursor over batches that have no selection and a vector for each column of the
     * table.
     */
    static Cursor over(Iterator<Batch> batches) {
      return new Cursor() {
        private Batch batch = new Batch(new Vector[0], 0);

        @Override
        public int advance() {
          while (batches.hasNext()) {
            batch = batches.next();
            if (batch.size() > 0) {
              return batch.size();
            }
          }
          return 0;
        }

        @Override
        public Vector column(int column, int @Nullable [] rows, int count) {
          return batch.column(column).select(rows, count);
        }

        @Override
        public Batch stored() {
          return batch;
        }
      };
    }
  }
}
