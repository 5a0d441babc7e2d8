package dev.dovetail.exec.join;

/**
 * For codes that are scattered over a moderate range, such as the keys of a filtered table: a
 * bitmap of the range, and the entries in the order of its set bits. Rows that miss touch only the
 * bitmap, and probes that come in order read memory in order.
 */
final class RankedDirectory extends RangeDirectory {
  private final long[] words;

  /** How many bits are set before each word. */
  private final int[] ranks;

  RankedDirectory(long low, long span) {
    super(low, 0);
    this.words = new long[(int) (span / Long.SIZE) + 1];
    this.ranks = new int[words.length];
  }

  @Override
  boolean insert(long[] codes, int count) {
    setBits(codes, count);
    entries = new int[countBits()];
    for (int i = count - 1; i >= 0; i--) {
      entries[rank((int) (codes[i] - low))] = i + 1;
    }
    return entries.length == count;
  }

  @Override
  int[] leaders(long[] codes, int count) {
    int[] leaders = new int[count];
    for (int i = 0; i < count; i++) {
      leaders[i] = entries[rank((int) (codes[i] - low))] - 1;
    }
    return leaders;
  }

  @Override
  void lookUp(long[] codes, int[] rows, int count, Hits hits) {
    long[] bitmap = words;
    int[] hitRows = hits.rows;
    int[] hitEntries = hits.entries;
    long first = low;
    long last = (long) Long.SIZE * bitmap.length - 1;
    int found = 0;
    for (int i = 0; i < count; i++) {
      long offset = codes[i] - first;
      int inside = (int) (~(offset | (last - offset)) >> 63);
      int bit = (int) offset & inside;
      hitRows[found] = rows[i];
      hitEntries[found] = bit;
      found += (int) (bitmap[bit >>> 6] >>> bit) & inside & 1;
    }
    for (int i = 0; i < found; i++) {
      hitEntries[i] = entries[rank(hitEntries[i])];
    }
    hits.count = found;
  }

  @Override
  long byteSize() {
    return (long) Long.BYTES * words.length
        + (long) Integer.BYTES * (ranks.length + entries.length);
  }

  private void setBits(long[] codes, int count) {
    for (int i = 0; i < count; i++) {
      int bit = (int) (codes[i] - low);
      words[bit >>> 6] |= 1L << bit;
    }
  }

  private int countBits() {
    int total = 0;
    for (int word = 0; word < words.length; word++) {
      ranks[word] = total;
      total += Long.bitCount(words[word]);
    }
    return total;
  }

  private int rank(int bit) {
    return ranks[bit >>> 6] + Long.bitCount(words[bit >>> 6] & ((1L << bit) - 1));
  }
}
