package dev.dovetail.exec.join;

/**
 * For codes that are scattered over a moderate range, such as the keys of a filtered table: a
 * bitmap of the range, and the entries in the order of its set bits. Rows that miss touch only the
 * bitmap, and probes that come in order read memory in order.
 */
final class RankedDirectory extends Directory {
  private final long low;
  private final long[] words;

  /** How many bits are set before each word. */
  private final int[] ranks;

  private int[] entries = new int[0];

  RankedDirectory(long low, long span) {
    this.low = low;
    this.words = new long[(int) (span / Long.SIZE) + 1];
    this.ranks = new int[words.length];
  }

  @Override
  void insert(long[] codes, int[] rows, int count, int[] leaders) {
    for (int i = 0; i < count; i++) {
      int offset = (int) (codes[i] - low);
      words[offset >>> 6] |= 1L << offset;
    }
    int distinct = 0;
    for (int word = 0; word < words.length; word++) {
      ranks[word] = distinct;
      distinct += Long.bitCount(words[word]);
    }
    entries = new int[distinct];
    for (int i = 0; i < count; i++) {
      leaders[i] = claim(entries, rank((int) (codes[i] - low)), rows[i]);
    }
  }

  @Override
  void relink(int[] entryOfLeader) {
    relink(entries, entryOfLeader);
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

  private int rank(int bit) {
    return ranks[bit >>> 6] + Long.bitCount(words[bit >>> 6] & ((1L << bit) - 1));
  }
}
