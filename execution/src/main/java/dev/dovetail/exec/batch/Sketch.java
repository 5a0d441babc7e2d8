package dev.dovetail.exec.batch;

/**
 * A short code for each value of a stored {@link LongVector}, which answers most of a range test
 * from a fraction of the memory, several rows to an instruction (Hentschel, Kester and Idreos,
 * "Column Sketches", 2018).
 *
 * <p>A value's code is which of 128 equal buckets it falls in. Only rows in the two buckets that
 * hold the ends of a range need their values read. Each of those is a cache miss, so where 15 bits
 * give every value a bucket of its own, as they do dates, the codes have 15.
 *
 * <p>A code lies in a lane of 8 or 16 bits. With lanes of {@code n}:
 *
 * <pre>
 * 64 rows take n words:   word j, lane k = the code of row nk + j
 * </pre>
 *
 * <p>So the top bits of word {@code j}'s lanes, shifted down by {@code n - 1 - j}, fall at their
 * rows' places in a mask of the 64 rows.
 */
public final class Sketch {
  private static final long BYTE_LOW_BITS = 0x0101010101010101L;
  private static final long SHORT_LOW_BITS = 0x0001000100010001L;

  private final long[] values;
  private final long min;
  private final long max;
  private final int laneBits;
  private final int shift;
  private final long[] words;
  private final boolean ascends;

  /** Takes the lowest and highest of the values that are not NULL. */
  Sketch(long[] values, int count, long min, long max) {
    this.values = values;
    this.min = min;
    this.max = max;
    this.ascends = ascends(values, count);
    int bits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    this.laneBits = bits >= Byte.SIZE && bits < Short.SIZE && !ascends ? Short.SIZE : Byte.SIZE;
    this.shift = Math.max(0, bits - (laneBits - 1));
    this.words = new long[(count + Long.SIZE - 1) / Long.SIZE * laneBits];
    for (int row = 0; row < count; row++) {
      words[word(row)] |= (code(values[row]) & maxCode()) << (row & -laneBits);
    }
  }

  private static boolean ascends(long[] values, int count) {
    int row = 1;
    while (row < count && values[row] >= values[row - 1]) {
      row++;
    }
    return row >= count;
  }

  /** Returns whether a code tells its value. */
  public boolean isExact() {
    return shift == 0;
  }

  /** Returns what share of the span from the lowest value to the highest lies in a range. */
  public double share(long low, long high) {
    double inside = (double) Math.min(high, max) - (double) Math.max(low, min) + 1;
    return inside / ((double) max - (double) min + 1);
  }

  public long byteSize() {
    return (long) Long.BYTES * words.length;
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
    } else if (low <= min && high >= max) {
      System.arraycopy(Selections.orAll(null, count), 0, out, 0, count);
      return count;
    }
    long first = code(Math.max(low, min));
    long last = code(Math.min(high, max));
    long[] masks = between(first, last, count);
    if (!isExact()) {
      // A bucket is wholly inside if the value just outside the range is not in it.
      long firstWhole = low <= min || code(low - 1) != first ? first : first + 1;
      long lastWhole = high >= max || code(high + 1) != last ? last : last - 1;
      long[] sure =
          firstWhole > lastWhole ? new long[masks.length] : between(firstWhole, lastWhole, count);
      settle(masks, sure, low, high);
    }
    return Selections.ofBits(masks, out);
  }

  /**
   * As {@link #selectBetween(long, long, int, int[])}, but tests the positions {@code
   * rows[0..count)} and writes indexes of those. The sketch must be {@linkplain #isExact exact}.
   */
  public int selectBetween(long low, long high, int[] rows, int count, int[] out) {
    if (high < min || low > max) {
      return 0;
    }
    long first = code(Math.max(low, min));
    long last = code(Math.min(high, max));
    long[] codes = words;
    long maxCode = maxCode();
    int lane = -laneBits;
    int selected = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long code = (codes[word(row)] >>> (row & lane)) & maxCode;
      out[selected] = i;
      selected += (int) (~((code - first) | (last - code)) >>> 63);
    }
    return selected;
  }

  private long code(long value) {
    return (value - min) >>> shift;
  }

  private long maxCode() {
    return (1L << (laneBits - 1)) - 1;
  }

  private int word(int row) {
    return (row >>> 6) * laneBits + (row & (laneBits - 1));
  }

  /** Returns a bit for each of the first rows, which is set if its code lies between two. */
  private long[] between(long first, long last, int count) {
    long lowBits = laneBits == Byte.SIZE ? BYTE_LOW_BITS : SHORT_LOW_BITS;
    long highBits = lowBits << (laneBits - 1);
    // A lane's top bit survives a subtraction exactly if the subtraction does not borrow.
    long toFirst = highBits - first * lowBits;
    long lasts = highBits | last * lowBits;
    long[] codes = words;
    boolean isWide = laneBits == Short.SIZE;
    long[] masks = new long[(count + Long.SIZE - 1) / Long.SIZE];
    for (int i = 0, at = 0; i < masks.length; i++, at += laneBits) {
      long mask = eightWords(codes, at, toFirst, lasts, highBits);
      masks[i] = isWide ? mask >>> 8 | eightWords(codes, at + 8, toFirst, lasts, highBits) : mask;
    }
    if (count % Long.SIZE != 0) {
      masks[masks.length - 1] &= (1L << count) - 1;
    }
    return masks;
  }

  private static long eightWords(long[] codes, int from, long toFirst, long lasts, long highBits) {
    long mask = 0;
    for (int j = 0; j < 8; j++) {
      long word = codes[from + j];
      mask = (mask >>> 1) | ((word + toFirst) & (lasts - word) & highBits);
    }
    return mask;
  }

  /** Clears the bits of those rows that are not sure to pass, and whose values fail. */
  private void settle(long[] masks, long[] sure, long low, long high) {
    for (int i = 0; i < masks.length; i++) {
      for (long doubtful = masks[i] & ~sure[i]; doubtful != 0; doubtful &= doubtful - 1) {
        long value = values[i * Long.SIZE + Long.numberOfTrailingZeros(doubtful)];
        masks[i] ^= value < low || value > high ? Long.lowestOneBit(doubtful) : 0;
      }
    }
  }
}
