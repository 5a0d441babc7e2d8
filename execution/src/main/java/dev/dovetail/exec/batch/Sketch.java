package dev.dovetail.exec.batch;

/**
 * A seven-bit summary of each value of a stored {@link LongVector}, which answers most of a range
 * test from an eighth of the memory, eight rows to an instruction (Hentschel, Kester and Idreos,
 * "Column Sketches", 2018).
 *
 * <p>A value's code is which of 128 equal buckets it falls in. Only rows in the two buckets that
 * hold the ends of a range need their values read.
 *
 * <pre>
 * 64 rows take 8 words:   word j, byte b = the code of row 8b + j
 * </pre>
 *
 * <p>So the top bits of word {@code j}'s bytes, shifted down by {@code 7 - j}, fall at their rows'
 * places in a mask of the 64 rows.
 */
public final class Sketch {
  private static final int CODE_BITS = 7;
  private static final int MAX_CODE = (1 << CODE_BITS) - 1;
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private final long[] values;
  private final long min;
  private final long max;
  private final int shift;
  private final long[] words;
  private final boolean ascends;

  /** Takes the lowest and highest of the values that are not NULL. */
  Sketch(long[] values, int count, long min, long max) {
    this.values = values;
    this.min = min;
    this.max = max;
    this.shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(max - min) - CODE_BITS);
    this.words = new long[(count + Long.SIZE - 1) / Long.SIZE * Long.BYTES];
    boolean falls = false;
    for (int row = 0; row < count; row++) {
      falls |= row > 0 && values[row] < values[row - 1];
      words[row / Long.SIZE * Long.BYTES + row % Long.BYTES] |=
          (code(values[row]) & MAX_CODE) << (row & 0b111000);
    }
    this.ascends = !falls;
  }

  /** Returns whether no element of the vector's array is lower than the one before it. */
  public boolean ascends() {
    return ascends;
  }

  /**
   * Writes to {@code out} those of the first {@code count} positions whose values lie between two,
   * inclusive, and returns how many they are. NULLs may be among them.
   */
  public int selectBetween(long low, long high, int count, int[] out) {
    if (high < min || low > max) {
      return 0;
    }
    long first = code(Math.max(low, min));
    long last = code(Math.min(high, max));
    // A bucket is wholly inside if the value just outside the range is not in it.
    long firstWhole = low <= min || code(low - 1) != first ? first : first + 1;
    long lastWhole = high >= max || code(high + 1) != last ? last : last - 1;
    int selected = 0;
    for (int start = 0; start < count; start += Long.SIZE) {
      long rows = between(start, first, last) & (-1L >>> Math.max(0, start + Long.SIZE - count));
      long doubtful = firstWhole > lastWhole ? rows : rows & ~between(start, firstWhole, lastWhole);
      for (; doubtful != 0; doubtful &= doubtful - 1) {
        long value = values[start + Long.numberOfTrailingZeros(doubtful)];
        rows ^= value < low || value > high ? Long.lowestOneBit(doubtful) : 0;
      }
      for (int end = selected + Long.bitCount(rows); selected < end; rows &= rows - 1) {
        out[selected++] = start + Long.numberOfTrailingZeros(rows);
      }
    }
    return selected;
  }

  private long code(long value) {
    return (value - min) >>> shift;
  }

  /** Returns a mask of those of the 64 rows from {@code start} whose codes lie between two. */
  private long between(int start, long first, long last) {
    // A byte's top bit survives a subtraction exactly if the subtraction does not borrow.
    long toFirst = HIGH_BITS - first * LOW_BITS;
    long lasts = HIGH_BITS | last * LOW_BITS;
    int base = start / Long.BYTES;
    long mask = 0;
    for (int j = 0; j < Long.BYTES; j++) {
      long codes = words[base + j];
      mask = (mask >>> 1) | ((codes + toFirst) & (lasts - codes) & HIGH_BITS);
    }
    return mask;
  }
}
