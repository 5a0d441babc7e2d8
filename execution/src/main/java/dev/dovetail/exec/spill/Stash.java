package dev.dovetail.exec.spill;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.memory.Reservation;

/** Keeps batches in memory while there is some to be had, and on disk when there is not. */
public record Stash(Reservation memory, SpillFile file) implements AutoCloseable {
  /** Keeps the selected rows of a batch. Any thread may call. */
  public Chunk keep(Batch batch, int executor) {
    Batch compact = batch.compact();
    return memory.tryGrow(compact.byteSize())
        ? Chunk.of(compact, executor)
        : file.write(compact, executor);
  }

  @Override
  public void close() {
    memory.close();
    file.close();
  }
}
