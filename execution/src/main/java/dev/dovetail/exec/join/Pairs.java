package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Vector;

/** Some pairs of a probe row and a build row. Reused. */
final class Pairs {
  int[] probe = new int[0];
  int[] build = new int[0];
  int count;

  /** Empties the list, and makes room for {@code capacity} pairs. */
  void clear(int capacity) {
    if (probe.length < capacity) {
      probe = new int[capacity];
      build = new int[capacity];
    }
    count = 0;
  }

  /** Takes the one row of each hit's entry. */
  void setSingles(Hits hits) {
    clear(hits.count);
    count = hits.count;
    System.arraycopy(hits.rows, 0, probe, 0, count);
    int[] entries = hits.entries;
    int[] rows = build;
    for (int i = 0; i < count; i++) {
      rows[i] = entries[i] - 1;
    }
  }

  /** Pairs a measured hit's probe row with {@code length} of its rows, from the {@code from}th. */
  void add(Hits hits, int hit, int from, int length) {
    int entry = hits.entries[hit];
    int probeRow = hits.rows[hit];
    int at = count;
    count = at + length;
    if (entry > 0) {
      probe[at] = probeRow;
      build[at] = entry - 1;
      return;
    }
    int[] runs = hits.runs;
    int start = 1 - entry + from;
    for (int i = 0; i < length; i++) {
      probe[at + i] = probeRow;
      build[at + i] = runs[start + i];
    }
  }

  /** Keeps the pairs that a filtered {@link #gather} still has. */
  void retain(Batch passed) {
    int[] kept = passed.selection();
    count = passed.size();
    for (int i = 0; kept != null && i < count; i++) {
      probe[i] = probe[kept[i]];
      build[i] = build[kept[i]];
    }
  }

  /** A row for each pair, with some columns of each side. */
  Batch gather(Vector[] probeColumns, Vector[] buildColumns) {
    Vector[] columns = new Vector[probeColumns.length + buildColumns.length];
    for (int i = 0; i < probeColumns.length; i++) {
      columns[i] = probeColumns[i].gather(probe, count);
    }
    for (int i = 0; i < buildColumns.length; i++) {
      columns[probeColumns.length + i] = buildColumns[i].gather(build, count);
    }
    return new Batch(columns, count);
  }
}
