package dev.dovetail.exec.flow;

/**
 * A resource that takes a while to close. A {@link Scope} stops all that it owns before it closes
 * the first, so that their waits overlap.
 */
interface Stoppable extends AutoCloseable {
  /** Asks the work to end, and does not wait for it. Any thread may call, any number of times. */
  void stop();
}
