package dev.dovetail.exec.aggregate;

/** Working arrays with an element for each row of a batch, which one thread reuses. */
final class Buffers {
  long[] codes = new long[0];
  int[] groups = new int[0];
  int[] spare = new int[0];

  void reserve(int rows) {
    if (codes.length < rows) {
      codes = new long[rows];
      groups = new int[rows];
      spare = new int[rows];
    }
  }
}
