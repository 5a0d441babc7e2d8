package dev.dovetail.exec.join;

/**
 * A directory that finds an entry from its code's distance to the lowest, without hashing. Each
 * kind has loops of its own, so that none makes a virtual call for a row.
 */
abstract sealed class RangeDirectory extends Directory permits DirectDirectory, RankedDirectory {
  final long low;

  /** In the order of their codes. */
  int[] entries;

  RangeDirectory(long low, int slots) {
    this.low = low;
    this.entries = new int[slots];
  }

  /** Lists the rows whose code's bit is set, each with that bit's number plus {@code more}. */
  final void findBits(long[] bitmap, long[] codes, int[] rows, int count, Hits hits, int more) {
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
      hitEntries[found] = bit + more;
      found += (int) (bitmap[bit >>> 6] >>> bit) & inside & 1;
    }
    hits.count = found;
  }

  @Override
  final int slots() {
    return entries.length;
  }

  @Override
  final int[] claim(CodedRows part, int end) {
    int[] slots = homes(part);
    int[] table = entries;
    for (int i = slots.length - 1; i >= 0; i--) {
      table[slots[i]] = part.row(part.from() + i) + 1;
    }
    return slots;
  }

  @Override
  final int entry(int slot) {
    return entries[slot];
  }

  @Override
  final void setEntry(int slot, int entry) {
    entries[slot] = entry;
  }
}
