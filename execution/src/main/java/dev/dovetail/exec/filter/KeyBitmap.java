package dev.dovetail.exec.filter;

import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Sketch;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A set of integers, as a bitmap that their low bits index. It is exact within the range of its
 * keys, needs no test of that range, and is kept empty enough that few values outside pass.
 *
 * <p>Where a table is stored in the order of the tested column, and few keys fall within a batch,
 * those keys are sought among the rows. Most of the column is then never read.
 */
final class KeyBitmap implements Serializable {
  private static final long serialVersionUID = 1;

  /** A binary search for a key costs about as much as testing this many rows. */
  private static final int ROWS_PER_SEARCH = 40;

  private final long[] words;

  /** Makes room for keys that are no more than {@code span} apart. */
  KeyBitmap(long span) {
    words = new long[2 * (int) Long.highestOneBit(span / Long.SIZE | 1)];
  }

  long byteSize() {
    return (long) Long.BYTES * words.length;
  }

  /** Adds keys, in one of the passes of {@link SharedBits}. */
  void add(long[] keys, int count, boolean repairs) {
    long[] bitmap = words;
    for (int i = 0; i < count; i++) {
      SharedBits.or(bitmap, (int) (keys[i] >>> 6) & (bitmap.length - 1), 1L << keys[i], repairs);
    }
  }

  /** Writes to {@code out} those of the rows whose bit is set, and returns how many they are. */
  int select(LongVector column, int @Nullable [] rows, int count, int[] out) {
    long[] values = column.values();
    if (rows != null) {
      return test(words, values, rows, count, out);
    }
    Sketch sketch = column.sketch();
    long[] keys =
        sketch != null && sketch.ascends() && count >= ROWS_PER_SEARCH
            ? keysAround(values[0], values[count - 1], count / ROWS_PER_SEARCH)
            : null;
    return keys == null ? test(words, values, count, out) : seek(keys, values, count, out);
  }

  /** Collects the answers for 64 rows in a register, which costs less than a store for each. */
  private static int test(long[] bitmap, long[] values, int count, int[] out) {
    int mask = bitmap.length - 1;
    int kept = 0;
    int start = 0;
    for (; start + Long.SIZE <= count; start += Long.SIZE) {
      long passed = 0;
      for (int i = 0; i < Long.SIZE; i++) {
        long value = values[start + i];
        passed = passed >>> 1 | (bitmap[(int) (value >>> 6) & mask] >>> value) << 63;
      }
      for (; passed != 0; passed &= passed - 1) {
        out[kept++] = start + Long.numberOfTrailingZeros(passed);
      }
    }
    for (int row = start; row < count; row++) {
      out[kept] = row;
      kept += (int) (bitmap[(int) (values[row] >>> 6) & mask] >>> values[row]) & 1;
    }
    return kept;
  }

  private static int test(long[] bitmap, long[] values, int[] rows, int count, int[] out) {
    int mask = bitmap.length - 1;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long value = values[row];
      out[kept] = row;
      kept += (int) (bitmap[(int) (value >>> 6) & mask] >>> value) & 1;
    }
    return kept;
  }

  /** The keys of the words from one value's to another's, in order; null if they are too many. */
  private long @Nullable [] keysAround(long low, long high, int most) {
    long first = low >> 6;
    long wordCount = (high >> 6) - first + 1;
    if (wordCount > (long) most * Byte.SIZE) {
      return null;
    }
    int count = 0;
    for (int i = 0; i < wordCount; i++) {
      count += Long.bitCount(words[(int) (first + i) & (words.length - 1)]);
    }
    if (count > most) {
      return null;
    }
    long[] keys = new long[count];
    for (int i = 0, found = 0; found < count; i++) {
      for (long bits = words[(int) (first + i) & (words.length - 1)]; bits != 0; bits &= bits - 1) {
        keys[found++] = (first + i) << 6 | Long.numberOfTrailingZeros(bits);
      }
    }
    return keys;
  }

  /** All binary searches take a step together, so that their reads of memory overlap. */
  private static int seek(long[] keys, long[] values, int count, int[] out) {
    int[] places = new int[keys.length];
    for (int length = count; length > 1; length -= length / 2) {
      int half = length / 2;
      for (int k = 0; k < keys.length; k++) {
        // The values are too close together for the difference to overflow.
        places[k] += half & (int) ((values[places[k] + half - 1] - keys[k]) >> 63);
      }
    }
    int kept = 0;
    for (int k = 0; k < keys.length; k++) {
      for (int row = places[k]; row < count && values[row] == keys[k]; row++) {
        out[kept++] = row;
      }
    }
    return kept;
  }
}
