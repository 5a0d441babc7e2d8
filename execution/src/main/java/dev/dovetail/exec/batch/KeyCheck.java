package dev.dovetail.exec.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Confirms that rows which a hash has paired have equal keys. They nearly always do, so the loops
 * test all pairs without a branch, and the cache misses of a large table overlap.
 */
public final class KeyCheck {
  /** So many texts' first and last cache lines are still at hand when their bytes are compared. */
  private static final int BLOCK_ROWS = 256;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private KeyCheck() {}

  /** Returns whether no pair {@code (leftRows[i], rightRows[i])} is distinct in any column. */
  public static boolean allEqual(
      Vector[] left, int[] leftRows, Vector[] right, int[] rightRows, int count) {
    for (int column = 0; column < left.length; column++) {
      if (!allEqual(left[column], leftRows, right[column], rightRows, count)) {
        return false;
      }
    }
    return true;
  }

  private static boolean allEqual(
      Vector left, int[] leftRows, Vector right, int[] rightRows, int count) {
    if (left.nulls == null && right.nulls == null) {
      return valuesEqual(left, leftRows, right, rightRows, count);
    }
    int[] leftPresent = new int[count];
    int[] rightPresent = new int[count];
    int present = 0;
    boolean differ = false;
    for (int i = 0; i < count; i++) {
      boolean isNull = left.isNull(leftRows[i]);
      differ |= isNull != right.isNull(rightRows[i]);
      leftPresent[present] = leftRows[i];
      rightPresent[present] = rightRows[i];
      present += isNull ? 0 : 1;
    }
    return !differ && valuesEqual(left, leftPresent, right, rightPresent, present);
  }

  private static boolean valuesEqual(
      Vector left, int[] leftRows, Vector right, int[] rightRows, int count) {
    if (left instanceof LongVector a && right instanceof LongVector b) {
      return longsEqual(a.values, leftRows, b.values, rightRows, count);
    } else if (left instanceof TextVector a && right instanceof TextVector b) {
      return (a.entries == b.entries && a.entries.dictionary)
          ? codesEqual(a, leftRows, b, rightRows, count)
          : textsEqual(a, leftRows, b, rightRows, count);
    }
    for (int i = 0; i < count; i++) {
      if (!Keys.equal(left, leftRows[i], right, rightRows[i])) {
        return false;
      }
    }
    return true;
  }

  private static boolean longsEqual(
      long[] left, int[] leftRows, long[] right, int[] rightRows, int count) {
    long difference = 0;
    for (int i = 0; i < count; i++) {
      difference |= left[leftRows[i]] ^ right[rightRows[i]];
    }
    return difference == 0;
  }

  private static boolean codesEqual(
      TextVector left, int[] leftRows, TextVector right, int[] rightRows, int count) {
    int difference = 0;
    for (int i = 0; i < count; i++) {
      difference |= left.entry(leftRows[i]) ^ right.entry(rightRows[i]);
    }
    return difference == 0;
  }

  private static boolean textsEqual(
      TextVector left, int[] leftRows, TextVector right, int[] rightRows, int count) {
    byte[] a = left.entries.bytes;
    byte[] b = right.entries.bytes;
    int[] aStarts = new int[Math.min(count, BLOCK_ROWS)];
    int[] bStarts = new int[aStarts.length];
    int[] lengths = new int[aStarts.length];
    int[] bLengths = new int[aStarts.length];
    for (int from = 0; from < count; from += BLOCK_ROWS) {
      int size = Math.min(BLOCK_ROWS, count - from);
      locate(left, leftRows, from, size, aStarts, lengths);
      locate(right, rightRows, from, size, bStarts, bLengths);
      if (!Arrays.equals(lengths, 0, size, bLengths, 0, size)
          || !endsEqual(a, aStarts, b, bStarts, lengths, size)
          || !bytesEqual(a, aStarts, b, bStarts, lengths, size)) {
        return false;
      }
    }
    return true;
  }

  private static void locate(
      TextVector text, int[] rows, int from, int size, int[] starts, int[] lengths) {
    for (int i = 0; i < size; i++) {
      int entry = text.entry(rows[from + i]);
      starts[i] = text.entries.offsets[entry];
      lengths[i] = text.entries.byteLength(entry);
    }
  }

  private static boolean bytesEqual(
      byte[] a, int[] aStarts, byte[] b, int[] bStarts, int[] lengths, int size) {
    for (int i = 0; i < size; i++) {
      if (!sameBytes(a, aStarts[i], b, bStarts[i], lengths[i])) {
        return false;
      }
    }
    return true;
  }

  /** For short texts, the library's comparison spends most of its time on getting ready. */
  private static boolean sameBytes(byte[] a, int aStart, byte[] b, int bStart, int length) {
    if (length < Long.BYTES) {
      return Arrays.equals(a, aStart, aStart + length, b, bStart, bStart + length);
    }
    int last = length - Long.BYTES;
    long difference = (long) WORDS.get(a, aStart + last) ^ (long) WORDS.get(b, bStart + last);
    for (int at = 0; at < last; at += Long.BYTES) {
      difference |= (long) WORDS.get(a, aStart + at) ^ (long) WORDS.get(b, bStart + at);
    }
    return difference == 0;
  }

  private static boolean endsEqual(
      byte[] a, int[] aStarts, byte[] b, int[] bStarts, int[] lengths, int size) {
    int difference = 0;
    for (int i = 0; i < size; i++) {
      int last = lengths[i] - 1;
      if (last >= 0) {
        difference |=
            (a[aStarts[i]] ^ b[bStarts[i]]) | (a[aStarts[i] + last] ^ b[bStarts[i] + last]);
      }
    }
    return difference == 0;
  }
}
