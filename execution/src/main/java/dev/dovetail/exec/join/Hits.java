package dev.dovetail.exec.join;

/** The probe rows of one batch whose code the build side has, each with its entry. Reused. */
final class Hits {
  int[] rows = new int[0];
  int[] entries = new int[0];

  /** Working room for whatever fills the list. */
  int[] spare = new int[0];

  int count;

  /** After {@link KeyIndex#measure}: how many rows each hit has, and the runs that hold them. */
  int[] lengths = new int[0];

  int[] runs = new int[0];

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

  long[] codeBuffer(int capacity) {
    if (codes.length < capacity) {
      codes = new long[capacity];
    }
    return codes;
  }
}
