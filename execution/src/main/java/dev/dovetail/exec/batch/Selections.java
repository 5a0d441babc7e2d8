package dev.dovetail.exec.batch;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Helpers for lists of positions. */
public final class Selections {
  private static final int[] ALL = IntStream.range(0, Batch.SCAN_ROWS).toArray();

  private Selections() {}

  /**
   * Returns {@code rows}, or if that is null an array that starts with {@code 0..count}, so that
   * one loop serves both cases. The result must not be written to.
   */
  public static int[] orAll(int @Nullable [] rows, int count) {
    if (rows != null) {
      return rows;
    }
    return count <= ALL.length ? ALL : IntStream.range(0, count).toArray();
  }

  /** Returns {@code 0..count} in a new array. */
  public static int[] upTo(int count) {
    return Arrays.copyOf(orAll(null, count), count);
  }

  /**
   * Returns true only if {@code rows} is what {@link #orAll} gave for null, so a loop may do
   * without it.
   */
  public static boolean isAll(int[] rows) {
    return rows == ALL;
  }

  /** Writes the numbers of the bits that are set, in order, and returns how many they are. */
  public static int ofBits(long[] bits, int[] out) {
    int count = 0;
    for (int i = 0; i < bits.length; i++) {
      for (long word = bits[i]; word != 0; word &= word - 1) {
        out[count++] = i * Long.SIZE + Long.numberOfTrailingZeros(word);
      }
    }
    return count;
  }

  /** Sets the flags at {@code rows[0..count)}. */
  public static void mark(int[] rows, int count, boolean[] flags) {
    for (int i = 0; i < count; i++) {
      // Reading first keeps threads from fighting over the cache lines of popular rows.
      if (!flags[rows[i]]) {
        flags[rows[i]] = true;
      }
    }
  }

  /** Writes the positions below {@code size} whose codes pass, and returns how many they are. */
  public static int ofCodes(byte[] passes, int[] codes, int size, int[] out) {
    int count = 0;
    for (int row = 0; row < size; row++) {
      out[count] = row;
      count += passes[codes[row]];
    }
    return count;
  }

  /** Adds a number to each of some rows. */
  public static void shift(int[] rows, int by) {
    for (int i = 0; i < rows.length; i++) {
      rows[i] += by;
    }
  }

  /** Returns the elements of {@code rows} at {@code indexes[0..count)}. */
  public static int[] compose(int[] rows, int[] indexes, int count) {
    int[] chosen = new int[count];
    for (int i = 0; i < count; i++) {
      chosen[i] = rows[indexes[i]];
    }
    return chosen;
  }

  /**
   * Writes to {@code out}, which may be {@code rows} itself, the rows at which a vector is not
   * NULL.
   *
   * @return how many there are
   */
  public static int notNull(Vector vector, int @Nullable [] rows, int count, int[] out) {
    int[] positions = orAll(rows, count);
    boolean[] nulls = vector.nulls;
    if (nulls == null) {
      System.arraycopy(positions, 0, out, 0, count);
      return count;
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int position = positions[i];
      out[kept] = position;
      kept += nulls[position] ? 0 : 1;
    }
    return kept;
  }
}
