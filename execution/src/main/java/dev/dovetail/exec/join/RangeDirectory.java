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

  @Override
  final void relink(int[] entryOfLeader) {
    int[] table = entries;
    for (int slot = 0; slot < table.length; slot++) {
      int entry = table[slot];
      table[slot] = entry == 0 ? 0 : entryOfLeader[entry - 1];
    }
  }
}
