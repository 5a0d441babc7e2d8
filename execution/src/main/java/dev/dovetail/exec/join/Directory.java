package dev.dovetail.exec.join;

import dev.dovetail.exec.flow.Context;

/**
 * Finds the entry of a code. An entry is 0 for no row, one more than the row if there is one, and
 * negative for several, as {@link KeyIndex} lays them out.
 */
abstract sealed class Directory permits DirectDirectory, RankedDirectory, HashedDirectory {
  /** An array of this many entries stays in a core's cache, however few are used. */
  private static final int SMALL_SPAN = 1 << 12;

  private static final int DIRECT_SLOTS_PER_ROW = 4;

  /** At this many a bitmap and its ranks are as large as a hash table. */
  private static final int RANKED_BITS_PER_ROW = 160;

  private static final long MAX_SPAN = 1 << 30;

  /** An empty directory of the cheapest kind for these codes. */
  static Directory of(Context context, long[] codes, int count) {
    long low = count == 0 ? 0 : codes[0];
    long high = low;
    for (int i = 1; i < count; i++) {
      long code = codes[i];
      low = code < low ? code : low;
      high = code > high ? code : high;
    }
    long span = high - low;
    if (span < 0 || span > MAX_SPAN || span > (long) RANKED_BITS_PER_ROW * (count + SMALL_SPAN)) {
      return new HashedDirectory(context, count);
    } else if (span < (long) DIRECT_SLOTS_PER_ROW * count + SMALL_SPAN) {
      return new DirectDirectory(low, span);
    }
    return new RankedDirectory(low, span);
  }

  /**
   * Makes the first row with each code its entry, and writes that row to {@code leaders} for every
   * row with the code. The {@code i}th code is that of {@code rows[i]}.
   */
  abstract void insert(long[] codes, int[] rows, int count, int[] leaders);

  /** Replaces each entry by the one that {@code entryOfLeader} has for its row. */
  abstract void relink(int[] entryOfLeader);

  /** Fills {@code hits} with the rows whose code has an entry, in order. */
  abstract void lookUp(long[] codes, int[] rows, int count, Hits hits);

  abstract long byteSize();

  static void relink(int[] entries, int[] entryOfLeader) {
    for (int slot = 0; slot < entries.length; slot++) {
      int entry = entries[slot];
      entries[slot] = entry == 0 ? 0 : entryOfLeader[entry - 1];
    }
  }

  /** Makes {@code row} the entry of a slot that has none, and returns the slot's row. */
  static int claim(int[] entries, int slot, int row) {
    int entry = entries[slot];
    if (entry == 0) {
      entries[slot] = row + 1;
      return row;
    }
    return entry - 1;
  }
}
