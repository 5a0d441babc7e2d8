package dev.dovetail.exec.profile;

/**
 * Counts the time during which a query had work for more than one thread. It goes by the work that
 * was offered, not by the threads that were free to take it, so a small or busy machine shows where
 * a large one would wait.
 */
public final class ParallelTime {
  private int stretches;
  private long since;
  private long nanos;

  /** Notes that some work can be shared. Such stretches may overlap. */
  public synchronized void begin() {
    if (stretches++ == 0) {
      since = System.nanoTime();
    }
  }

  /** Notes that of that work only one thread's is left, or that the others wait for it. */
  public synchronized void end() {
    if (--stretches == 0) {
      nanos += System.nanoTime() - since;
    }
  }

  synchronized long nanos() {
    return nanos + (stretches <= 0 ? 0 : System.nanoTime() - since);
  }
}
