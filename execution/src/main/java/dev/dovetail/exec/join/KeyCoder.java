package dev.dovetail.exec.join;

import com.google.common.primitives.Longs;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.WideVector;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Turns the keys of a row into one long, its code, so that one kind of table serves all keys.
 *
 * <p>One integer is its own code. Several are packed as the digits of one number, each counted from
 * the lowest that the build side has, if that fits. Those codes are exact. Any other keys are
 * hashed, and rows with equal codes must then still be compared.
 */
final class KeyCoder {
  private enum Method {
    ITSELF,
    PACKED,
    HASHED
  }

  private final Method method;
  private final long[] lows;
  private final long[] spans;

  /** Chooses for the build side's keys. {@code withNulls} says if a NULL must get a code. */
  KeyCoder(Vector[] keys, boolean withNulls, Tasks tasks) {
    lows = new long[keys.length];
    spans = new long[keys.length];
    if (!Each.all(Arrays.asList(keys), LongVector.class::isInstance)) {
      method = Method.HASHED;
    } else if (keys.length == 1 && !withNulls) {
      method = Method.ITSELF;
    } else {
      method = measure(keys, tasks) ? Method.PACKED : Method.HASHED;
    }
  }

  /** Whether equal codes mean equal keys. */
  boolean isExact() {
    return method != Method.HASHED;
  }

  /**
   * The rows that can be coded. Where the build side has only longs, a decimal that does not fit
   * one matches nothing.
   */
  Batch codable(Batch keys) {
    Batch rest = keys;
    for (int k = 0; isExact() && k < keys.columnCount(); k++) {
      if (keys.column(k) instanceof WideVector wide) {
        long[] narrow = new long[wide.length()];
        int[] fitting =
            IntStream.range(0, rest.size())
                .map(rest::position)
                .filter(row -> wide.isNull(row) || wide.values()[row].bitLength() < Long.SIZE)
                .toArray();
        for (int row : fitting) {
          narrow[row] = wide.values()[row].longValue();
        }
        Vector[] columns = rest.columns().clone();
        columns[k] = new LongVector(narrow, wide.nulls(), narrow.length);
        rest = new Batch(columns, fitting, fitting.length);
      }
    }
    return rest;
  }

  /** Whether the values of the one key are the rows' codes as they lie. */
  boolean isIdentity(Batch keys) {
    return method == Method.ITSELF && keys.selection() == null;
  }

  /** Returns an array whose {@code i}th element is the code of the {@code i}th row. */
  long[] codes(Batch keys, IntFunction<long[]> buffer) {
    int count = keys.size();
    if (isIdentity(keys)) {
      return ((LongVector) keys.column(0)).values();
    }
    int[] rows = Selections.orAll(keys.selection(), count);
    long[] codes = buffer.apply(count);
    switch (method) {
      case ITSELF -> {
        long[] values = ((LongVector) keys.column(0)).values();
        for (int i = 0; i < count; i++) {
          codes[i] = values[rows[i]];
        }
      }
      case PACKED -> {
        Arrays.fill(codes, 0, count, 0);
        for (int k = 0; k < lows.length; k++) {
          pack((LongVector) keys.column(k), lows[k], spans[k], rows, count, codes);
        }
      }
      case HASHED -> Keys.hash(keys.columns(), rows, count, codes);
    }
    return codes;
  }

  /** Appends a digit: a value's offset, one more for NULL, or two more for any other value. */
  private static void pack(
      LongVector key, long low, long span, int[] rows, int count, long[] codes) {
    long[] values = key.values();
    boolean[] nulls = key.nulls();
    long radix = span + 3;
    for (int i = 0; i < count; i++) {
      long offset = values[rows[i]] - low;
      long outside = (offset | (span - offset)) >> 63;
      long digit = (offset & ~outside) | ((span + 2) & outside);
      codes[i] = codes[i] * radix + (nulls != null && nulls[rows[i]] ? span + 1 : digit);
    }
  }

  /** Finds the range of each key, and returns whether all digits together fit a long. */
  private boolean measure(Vector[] keys, Tasks tasks) {
    double combinations = 1;
    for (int k = 0; k < keys.length; k++) {
      LongVector key = (LongVector) keys[k];
      long[] blockLows = new long[Tasks.blocks(key.length())];
      long[] blockHighs = new long[blockLows.length];
      tasks.inBlocks(
          key.length(),
          blockLows.length,
          (block, from, to) -> {
            long[] values = key.values();
            long low = Long.MAX_VALUE;
            long high = Long.MIN_VALUE;
            for (int row = from; row < to; row++) {
              if (!key.isNull(row)) {
                low = Math.min(low, values[row]);
                high = Math.max(high, values[row]);
              }
            }
            blockLows[block] = low;
            blockHighs[block] = high;
          });
      if (Longs.min(blockLows) <= Longs.max(blockHighs)) {
        lows[k] = Longs.min(blockLows);
        spans[k] = Longs.max(blockHighs) - lows[k];
      }
      combinations *= spans[k] < 0 ? Double.POSITIVE_INFINITY : spans[k] + 3.0;
    }
    return combinations < 0x1p62;
  }
}
