package dev.dovetail.exec.batch;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column of some stored rows without reading them.
 *
 * @param extremes a value no higher than any at position 0 and one no lower than any at position 1,
 *     in the order of {@link Keys}; null if unknown
 * @param mayHaveNulls false if no row is NULL
 * @param mayHaveValues false if every row is NULL
 * @param members is false for a vector only if none of its values occurs, as a Bloom filter tells
 */
public record Bounds(
    @Nullable Vector extremes,
    boolean mayHaveNulls,
    boolean mayHaveValues,
    @Nullable Predicate<Vector> members) {
  public static final Bounds UNKNOWN = new Bounds(null, true, true);
  public static final Bounds ALL_NULL = new Bounds(null, true, false);

  /** Among more values than this, a Bloom filter nearly always finds one by mistake. */
  public static final int MAX_SOUGHT_VALUES = 128;

  public Bounds(@Nullable Vector extremes, boolean mayHaveNulls, boolean mayHaveValues) {
    this(extremes, mayHaveNulls, mayHaveValues, null);
  }

  /** Returns the exact bounds of a vector's values. */
  public static Bounds of(Vector vector) {
    if (vector instanceof ObjectVector) {
      return UNKNOWN;
    }
    int count = vector.length;
    int[] rows = vector.nulls == null ? Selections.orAll(null, count) : new int[count];
    if (vector.nulls != null) {
      count = Selections.notNull(vector, null, count, rows);
    }
    if (count == 0) {
      return ALL_NULL;
    }
    boolean hasNulls = count < vector.length;
    Vector extremes =
        vector instanceof LongVector longs
            ? extremes(longs.values, rows, count)
            : vector.gather(extremes(vector, rows, count), 2);
    return new Bounds(
        extremes instanceof TextVector text ? text.flatten() : extremes, hasNulls, true);
  }

  private static Vector extremes(long[] values, int[] rows, int count) {
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long value = values[rows[i]];
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    return LongVector.of(low, high);
  }

  private static int[] extremes(Vector vector, int[] rows, int count) {
    int low = rows[0];
    int high = rows[0];
    for (int i = 1; i < count; i++) {
      if (Keys.compare(vector, rows[i], vector, low) < 0) {
        low = rows[i];
      } else if (Keys.compare(vector, rows[i], vector, high) > 0) {
        high = rows[i];
      }
    }
    return new int[] {low, high};
  }

  /** Returns whether some value of a column of longs may lie between two, inclusive. */
  public boolean mayOverlap(long low, long high) {
    return mayHaveValues
        && (!(extremes instanceof LongVector longs)
            || (longs.values[0] <= high && low <= longs.values[1]));
  }

  /** Returns whether some value may lie between two positions of a vector, inclusive. */
  public boolean mayOverlap(Vector range, int low, int high) {
    return mayHaveValues
        && (extremes == null
            || (Keys.compare(extremes, 0, range, high) <= 0
                && Keys.compare(range, low, extremes, 1) <= 0))
        && (members == null
            || !Keys.equal(range, low, range, high)
            || members.test(range.repeat(low, 1)));
  }

  /** Returns false only if {@link #members} rules out all of some values, none of them NULL. */
  public boolean mayHaveAny(@Nullable Vector values) {
    return members == null
        || values == null
        || values.length > MAX_SOUGHT_VALUES
        || members.test(values);
  }
}
