package dev.dovetail.exec.spill;

import dev.dovetail.exec.batch.Batch;
import java.util.Iterator;
import java.util.stream.IntStream;

/** Cuts a batch of any length into ones of the usual size. */
public final class Slices {
  private Slices() {}

  public static int count(Batch all) {
    return (all.size() + Batch.TARGET_ROWS - 1) / Batch.TARGET_ROWS;
  }

  /** A copy, so that whoever keeps it does not keep the whole. */
  public static Batch get(Batch all, int slice) {
    int from = slice * Batch.TARGET_ROWS;
    int[] rows = new int[Math.min(Batch.TARGET_ROWS, all.size() - from)];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = all.position(from + i);
    }
    return all.gather(rows, rows.length);
  }

  public static Iterator<Placed> of(Batch all, int executor) {
    return IntStream.range(0, count(all))
        .mapToObj(slice -> new Placed(get(all, slice), executor))
        .iterator();
  }
}
