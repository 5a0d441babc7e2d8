package dev.dovetail.exec.join;

/** For codes that fill much of their range: an array with an entry for each. */
final class DirectDirectory extends Directory {
  private final long low;
  private final int[] entries;

  DirectDirectory(long low, long span) {
    this.low = low;
    this.entries = new int[(int) span + 1];
  }

  @Override
  void insert(long[] codes, int[] rows, int count, int[] leaders) {
    for (int i = 0; i < count; i++) {
      leaders[i] = claim(entries, (int) (codes[i] - low), rows[i]);
    }
  }

  @Override
  void relink(int[] entryOfLeader) {
    relink(entries, entryOfLeader);
  }

  @Override
  void lookUp(long[] codes, int[] rows, int count, Hits hits) {
    int[] table = entries;
    int[] hitRows = hits.rows;
    int[] hitEntries = hits.entries;
    long first = low;
    long last = table.length - 1L;
    int found = 0;
    for (int i = 0; i < count; i++) {
      long offset = codes[i] - first;
      int inside = (int) (~(offset | (last - offset)) >> 63);
      int entry = table[(int) offset & inside] & inside;
      hitRows[found] = rows[i];
      hitEntries[found] = entry;
      found += (entry | -entry) >>> 31;
    }
    hits.count = found;
  }

  @Override
  long byteSize() {
    return (long) Integer.BYTES * entries.length;
  }
}
