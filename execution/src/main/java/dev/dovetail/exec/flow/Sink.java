package dev.dovetail.exec.flow;

import dev.dovetail.exec.batch.Batch;

/** Takes one thread's share of the input of an operator that needs all of it. */
public interface Sink {
  /** Takes a batch that has rows. */
  void accept(Batch batch, int executor);

  /** Takes a lane's current batch, for a sink that needs to know more of it. */
  default void accept(Lane lane) {
    accept(lane.current(), lane.executor());
  }
}
