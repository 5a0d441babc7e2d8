package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.LongVector;

/**
 * Probe rows of one batch, each with an entry of build rows as {@link KeyIndex} has them. Reused.
 */
final class Hits {
  int[] rows = new int[0];
  int[] entries = new int[0];

  /** Working room for whatever fills the list. */
  int[] spare = new int[0];

  int count;

  /** After {@link KeyIndex#measure}: how many rows each hit has, and the runs that hold them. */
  int[] lengths = new int[0];

  int[] runs = new int[0];

  /** Whether each hit is one build row, no probe row has two, and they are in order. */
  boolean areSingles;

  /** Whether most rows of the last batch found nothing. */
  boolean mostlyMisses;

  private long[] codes = new long[0];

  /** Empties the list, and makes room for {@code capacity} rows. */
  void clear(int capacity) {
    if (rows.length < capacity) {
      rows = new int[capacity];
      entries = new int[capacity];
      spare = new int[capacity];
      lengths = new int[capacity];
    }
    count = 0;
  }

  /** These measured hits, in a list that a search may change. */
  Hits copy() {
    Hits copy = new Hits();
    copy.clear(count);
    System.arraycopy(rows, 0, copy.rows, 0, count);
    System.arraycopy(entries, 0, copy.entries, 0, count);
    System.arraycopy(lengths, 0, copy.lengths, 0, count);
    copy.count = count;
    copy.runs = runs;
    copy.areSingles = areSingles;
    return copy;
  }

  /** The entries as a column of the probe batch, of the given length. */
  LongVector entriesByRow(int length) {
    long[] byRow = new long[length];
    for (int i = 0; i < count; i++) {
      byRow[rows[i]] = entries[i];
    }
    return LongVector.of(byRow);
  }

  long[] codeBuffer(int capacity) {
    if (codes.length < capacity) {
      codes = new long[capacity];
    }
    return codes;
  }
}
