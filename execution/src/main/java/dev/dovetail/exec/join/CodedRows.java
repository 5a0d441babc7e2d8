package dev.dovetail.exec.join;

import org.jspecify.annotations.Nullable;

/**
 * A block of build rows in ascending order, with the codes of their keys.
 *
 * @param codes has them at the indexes {@code from} up to {@code to}
 * @param rows the row at each index, or null if that is the index itself
 */
record CodedRows(long[] codes, int @Nullable [] rows, int from, int to) {
  int size() {
    return to - from;
  }

  static int size(CodedRows[] blocks) {
    int size = 0;
    for (CodedRows block : blocks) {
      size += block.size();
    }
    return size;
  }

  int row(int index) {
    return rows == null ? index : rows[index];
  }
}
