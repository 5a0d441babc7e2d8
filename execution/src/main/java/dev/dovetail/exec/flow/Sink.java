package dev.dovetail.exec.flow;

import dev.dovetail.exec.batch.Batch;

/** Takes one thread's share of the input of an operator that needs all of it. */
public interface Sink {
  /** Takes a batch that has rows. */
  void accept(Batch batch, int executor);
}
