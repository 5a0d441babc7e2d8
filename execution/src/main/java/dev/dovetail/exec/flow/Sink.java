package dev.dovetail.exec.flow;

/** Takes one thread's share of the input of an operator that needs all of it. */
public interface Sink {
  /** Takes a lane's current batch, which has rows. */
  void accept(Lane lane);
}
