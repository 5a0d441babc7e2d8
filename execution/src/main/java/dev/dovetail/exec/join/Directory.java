package dev.dovetail.exec.join;

import com.google.common.primitives.Longs;
import dev.dovetail.exec.batch.Tasks;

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

  /** The slot of a code for which its part had no room. */
  static final int NO_SLOT = -1;

  /** An empty directory of the cheapest kind for the codes of so many rows. */
  static Directory of(Tasks tasks, CodedRows[] blocks, int count) {
    long[] lows = new long[blocks.length];
    long[] highs = new long[blocks.length];
    tasks.run(blocks.length, b -> measure(blocks[b], b, lows, highs));
    long low = count == 0 ? 0 : Longs.min(lows);
    long span = count == 0 ? 0 : Longs.max(highs) - low;
    if (span < 0 || span > MAX_SPAN || span > (long) RANKED_BITS_PER_ROW * (count + SMALL_SPAN)) {
      return new HashedDirectory(count);
    } else if (span < (long) DIRECT_SLOTS_PER_ROW * count + SMALL_SPAN) {
      return new DirectDirectory(low, span);
    }
    return new RankedDirectory(low, span);
  }

  private static void measure(CodedRows block, int index, long[] lows, long[] highs) {
    long[] codes = block.codes();
    long low = block.size() == 0 ? Long.MAX_VALUE : codes[block.from()];
    long high = block.size() == 0 ? Long.MIN_VALUE : low;
    for (int i = block.from(); i < block.to(); i++) {
      // These branches are seldom taken, or always, and so cost less than conditional moves.
      long code = codes[i];
      if (code > high) {
        high = code;
      } else if (code < low) {
        low = code;
      }
    }
    lows[index] = low;
    highs[index] = high;
  }

  /**
   * Gives each code any one of its rows, if threads can do that without dividing the slots among
   * them. Returns whether that completes the directory. If not, {@link PartitionedFill} goes on.
   *
   * @param firstOnly whether one row for each code is enough
   */
  abstract boolean fillUnordered(Tasks tasks, CodedRows[] blocks, int count, boolean firstOnly);

  /** How many arrays of slots were put off, so that threads can make them side by side. */
  int unallocatedSegments() {
    return 0;
  }

  void allocate(int segment) {}

  abstract int slots();

  /** The slot at which the search for each of a block's codes starts. */
  abstract int[] homes(CodedRows block);

  /**
   * Gives each code its first row, and returns each row's slot.
   *
   * @param end the slot at which a search gives up, or {@link #NO_SLOT} for none
   */
  abstract int[] claim(CodedRows part, int end);

  abstract int entry(int slot);

  abstract void setEntry(int slot, int entry);

  /** Fills {@code hits} with the rows whose code has an entry, in order. */
  abstract void lookUp(long[] codes, int[] rows, int count, Hits hits);

  abstract long byteSize();
}
