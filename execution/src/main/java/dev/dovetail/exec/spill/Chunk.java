package dev.dovetail.exec.spill;

import dev.dovetail.exec.batch.Batch;
import java.util.List;

/** One batch that was put aside, in memory or on disk. It can be read any number of times. */
public interface Chunk {
  int rows();

  /** About how much heap the batch takes once it is read. */
  long bytes();

  /**
   * Returns the rows, without a selection. They may be on several executors: see {@link #pieces}.
   */
  Placed read();

  /** Returns the rows of each executor, as selections of what {@link #read} gives. */
  default List<Placed> pieces() {
    return List.of(read());
  }

  static long rows(List<Chunk> chunks) {
    long rows = 0;
    for (Chunk chunk : chunks) {
      rows += chunk.rows();
    }
    return rows;
  }

  /** A chunk in memory, of a compact batch. Long texts count once for each row that has them. */
  static Chunk of(Batch batch, int executor) {
    return new Held(
        new Placed(batch, executor),
        batch.size(),
        batch.textsMayExceed(Batch.TARGET_BYTES)
            ? Math.max(batch.byteSize(), batch.flatBytes())
            : batch.byteSize());
  }

  /** A chunk in memory. */
  record Held(Placed read, int rows, long bytes) implements Chunk {}
}
