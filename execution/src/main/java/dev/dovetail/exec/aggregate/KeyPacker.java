package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Packs integer and dictionary keys into one long, as the digits of a number whose first key is the
 * most significant. A digit is 0 for NULL, and otherwise counts from the low end of a range that
 * widens as values arrive.
 */
final class KeyPacker {
  /** What {@link #widen} did to the codes. */
  enum Change {
    /** Existing codes mean what they did. */
    EXTENDED,
    RENUMBERED,
    /** The keys cannot be packed. */
    IMPOSSIBLE
  }

  private static final double MAX_COMBINATIONS = 0x1p62;

  private final long[] lows;

  /** How many values each range has. */
  private final long[] widths;

  private final @Nullable TextEntries[] dictionaries;

  KeyPacker(int keys) {
    lows = new long[keys];
    widths = new long[keys];
    dictionaries = new TextEntries[keys];
  }

  /** One more than the highest code. */
  long combinations() {
    long product = 1;
    for (long width : widths) {
      product *= width + 1;
    }
    return product;
  }

  /** Sets {@code codes[i]} for the {@code i}th row. Returns false if a value is outside a range. */
  boolean pack(Vector[] keys, int[] rows, int count, long[] codes) {
    for (int k = 0; k < keys.length; k++) {
      // The first digit replaces what the array held.
      long radix = k == 0 ? 0 : widths[k] + 1;
      if (keys[k] instanceof LongVector longs) {
        if (!packLongs(longs, lows[k], widths[k], radix, rows, count, codes)) {
          return false;
        }
      } else if (keys[k] instanceof TextVector text && text.entries() == dictionaries[k]) {
        packCodes(text, radix, rows, count, codes);
      } else if (allNull(keys[k], rows, count)) {
        for (int i = 0; i < count; i++) {
          codes[i] *= radix;
        }
      } else {
        return false;
      }
    }
    return true;
  }

  /** Whether vectors are of the kinds that are packed, whatever their values. */
  boolean suits(Vector[] keys) {
    for (int k = 0; k < keys.length; k++) {
      boolean isCoded = keys[k] instanceof TextVector text && text.entries() == dictionaries[k];
      if (!isCoded
          && !(keys[k] instanceof LongVector)
          && !allNull(keys[k], null, keys[k].length())) {
        return false;
      }
    }
    return true;
  }

  /** Of the first {@code count} rows of vectors that suit, the ones that are within all ranges. */
  int[] within(Vector[] keys, int count) {
    int[] rows = Selections.upTo(count);
    int remaining = count;
    for (int k = 0; k < keys.length; k++) {
      if (keys[k] instanceof LongVector key) {
        int kept = 0;
        for (int i = 0; i < remaining; i++) {
          int row = rows[i];
          long offset = key.values()[row] - lows[k];
          rows[kept] = row;
          kept += (key.isNull(row) || (offset >= 0 && offset < widths[k])) ? 1 : 0;
        }
        remaining = kept;
      }
    }
    return Arrays.copyOf(rows, remaining);
  }

  /** Makes the ranges hold the given rows, with room to spare where one had to grow. */
  Change widen(Vector[] keys, int @Nullable [] rows, int count) {
    boolean renumbered = false;
    double combinations = 1;
    for (int k = 0; k < keys.length; k++) {
      long low = lows[k];
      long width = widths[k];
      if (!allNull(keys[k], rows, count) && !widen(k, keys[k], rows, count)) {
        return Change.IMPOSSIBLE;
      }
      renumbered |= lows[k] != low || (k > 0 && widths[k] != width);
      combinations *= widths[k] + 1.0;
    }
    if (combinations > MAX_COMBINATIONS) {
      return Change.IMPOSSIBLE;
    }
    return renumbered ? Change.RENUMBERED : Change.EXTENDED;
  }

  private boolean widen(int k, Vector key, int @Nullable [] rows, int count) {
    if (key instanceof TextVector text) {
      if (dictionaries[k] == null && text.entries().isDictionary()) {
        dictionaries[k] = text.entries();
        widths[k] = text.entries().size();
      }
      return text.entries() == dictionaries[k];
    }
    if (!(key instanceof LongVector)
        || !(Bounds.of(key.compact(rows, count)).extremes() instanceof LongVector extremes)) {
      return false;
    }
    long low = extremes.values()[0];
    long high = extremes.values()[1];
    if (low < -MAX_COMBINATIONS / 4
        || high > MAX_COMBINATIONS / 4
        || widths[k] > MAX_COMBINATIONS / 4) {
      return false;
    }
    if (widths[k] > 0) {
      long oldHigh = lows[k] + widths[k] - 1;
      long spare = widths[k] / 2;
      // Few columns of numbers cross zero, so the spare room stops there.
      low = low >= lows[k] ? lows[k] : low >= 0 ? Math.max(0, low - spare) : low - spare;
      high = high <= oldHigh ? oldHigh : high + spare;
    }
    lows[k] = low;
    widths[k] = high - low + 1;
    return true;
  }

  private static boolean packLongs(
      LongVector key, long low, long width, long radix, int[] rows, int count, long[] codes) {
    long[] values = key.values();
    boolean[] nulls = key.nulls();
    long last = width - 1;
    long outside = 0;
    if (nulls == null) {
      for (int i = 0; i < count; i++) {
        long offset = values[rows[i]] - low;
        outside |= offset | (last - offset);
        codes[i] = codes[i] * radix + offset + 1;
      }
    } else {
      for (int i = 0; i < count; i++) {
        long present = nulls[rows[i]] ? 0 : -1;
        long offset = values[rows[i]] - low;
        outside |= (offset | (last - offset)) & present;
        codes[i] = codes[i] * radix + ((offset + 1) & present);
      }
    }
    return outside >= 0;
  }

  private static void packCodes(TextVector key, long radix, int[] rows, int count, long[] codes) {
    int[] entries = key.codes();
    if (entries != null && key.nulls() == null) {
      for (int i = 0; i < count; i++) {
        codes[i] = codes[i] * radix + entries[rows[i]] + 1;
      }
    } else {
      for (int i = 0; i < count; i++) {
        codes[i] = codes[i] * radix + (key.isNull(rows[i]) ? 0 : key.entry(rows[i]) + 1);
      }
    }
  }

  private static boolean allNull(Vector key, int @Nullable [] rows, int count) {
    for (int i = 0; i < count; i++) {
      if (!key.isNull(rows == null ? i : rows[i])) {
        return false;
      }
    }
    return true;
  }
}
