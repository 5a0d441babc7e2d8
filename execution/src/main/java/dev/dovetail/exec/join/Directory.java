package dev.dovetail.exec.join;

import dev.dovetail.exec.flow.Context;

/**
 * Finds the entry of a code. An entry is 0 for no row, one more than the row if there is one, and
 * negative for several, as {@link KeyIndex} lays them out.
 */
abstract sealed class Directory permits RangeDirectory, HashedDirectory {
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
      // These branches are seldom taken, or always, and so cost less than conditional moves.
      long code = codes[i];
      if (code > high) {
        high = code;
      } else if (code < low) {
        low = code;
      }
    }
    long span = high - low;
    if (span < 0 || span > MAX_SPAN || span > (long) RANKED_BITS_PER_ROW * (count + SMALL_SPAN)) {
      return new HashedDirectory(context, count);
    } else if (span < (long) DIRECT_SLOTS_PER_ROW * count + SMALL_SPAN) {
      return new DirectDirectory(low, span);
    }
    return new RankedDirectory(low, span);
  }

  /** Makes the index of each code's first occurrence its row. Returns whether all are distinct. */
  abstract boolean insert(long[] codes, int count);

  /** For each of the inserted codes, the index of its first occurrence. */
  abstract int[] leaders(long[] codes, int count);

  /** Replaces each entry by the one that {@code entryOfLeader} has for its row. */
  abstract void relink(int[] entryOfLeader);

  /** Fills {@code hits} with the rows whose code has an entry, in order. */
  abstract void lookUp(long[] codes, int[] rows, int count, Hits hits);

  abstract long byteSize();
}
