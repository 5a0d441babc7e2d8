package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Keys;

/**
 * A hash table from a long to a group, with linear probing, at most half full.
 *
 * <pre>
 * cells: | code | group + 1 | code | group + 1 | ...
 * </pre>
 */
final class CodeTable {
  /** Above this many cells a table has left the cache, and its slots are fetched ahead of use. */
  private static final int CACHED_CELLS = 1 << 17;

  /** Exchanges use the plain hash, so all codes of one executor share its high bits. */
  private static final long SALT = 0x2545F4914F6CDD1DL;

  private long[] cells;
  private int shift;

  /** Only there so that reads ahead are not optimized away. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  /** A table with room for so many groups. */
  CodeTable(int groups) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(2L * Math.max(groups, 4) - 1);
    cells = new long[2 << bits];
    shift = Long.SIZE - bits;
  }

  boolean hasRoomFor(int groups) {
    return 4L * groups <= cells.length;
  }

  /** Makes room for so many groups. Slots keep their order, so both tables are swept once. */
  void grow(int groups) {
    CodeTable larger = new CodeTable(groups);
    for (int at = 0; at < cells.length; at += 2) {
      if (cells[at + 1] != 0) {
        larger.putIfAbsent(cells[at], (int) cells[at + 1] - 1);
      }
    }
    cells = larger.cells;
    shift = larger.shift;
  }

  /** Starts the cache misses of some codes together. */
  void fetch(long[] codes, int from, int to) {
    if (cells.length > CACHED_CELLS) {
      long sum = 0;
      for (int i = from; i < to; i++) {
        sum += cells[home(codes[i])];
      }
      fetched = sum;
    }
  }

  /** Returns the group of a code, which is {@code group} if the code is new. */
  int putIfAbsent(long code, int group) {
    long[] table = cells;
    for (int at = home(code); ; at = (at + 2) & (table.length - 1)) {
      long found = table[at + 1];
      if (found == 0) {
        table[at] = code;
        table[at + 1] = group + 1L;
        return group;
      } else if (table[at] == code) {
        return (int) found - 1;
      }
    }
  }

  /** Returns the group of a code, or -1. */
  int get(long code) {
    long[] table = cells;
    int at = home(code);
    while (table[at + 1] != 0 && table[at] != code) {
      at = (at + 2) & (table.length - 1);
    }
    return (int) table[at + 1] - 1;
  }

  long byteSize() {
    return (long) Long.BYTES * cells.length;
  }

  private int home(long code) {
    return (int) (Keys.hash(code ^ SALT) >>> shift) << 1;
  }
}
