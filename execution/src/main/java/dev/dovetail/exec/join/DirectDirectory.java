package dev.dovetail.exec.join;

/** For codes that fill much of their range: an array with an entry for each. */
final class DirectDirectory extends RangeDirectory {
  DirectDirectory(long low, long span) {
    super(low, (int) span + 1);
  }

  @Override
  boolean insert(long[] codes, int count) {
    int[] table = entries;
    long first = low;
    int replaced = 0;
    for (int i = count - 1; i >= 0; i--) {
      int slot = (int) (codes[i] - first);
      replaced |= table[slot];
      table[slot] = i + 1;
    }
    return replaced == 0;
  }

  @Override
  int[] leaders(long[] codes, int count) {
    int[] leaders = new int[count];
    for (int i = 0; i < count; i++) {
      leaders[i] = entries[(int) (codes[i] - low)] - 1;
    }
    return leaders;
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
      int entry = (offset | (last - offset)) < 0 ? 0 : table[(int) offset];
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
