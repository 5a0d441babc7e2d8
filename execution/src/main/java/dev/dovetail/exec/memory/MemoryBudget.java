package dev.dovetail.exec.memory;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * The memory that all running queries share.
 *
 * <p>Nothing is ever taken back from a query, so fairness comes from refusing early: the first half
 * of the budget goes to whoever asks, and the second only to queries below an equal share.
 */
public final class MemoryBudget {
  /** The rest is for tables, batches in flight, the host and the collector's own room. */
  private static final double HEAP_FRACTION = 0.4;

  private static final MemoryBudget JVM =
      new MemoryBudget((long) (Runtime.getRuntime().maxMemory() * HEAP_FRACTION));

  private final long capacity;
  private long used;
  private int holders;

  public MemoryBudget(long capacity) {
    checkArgument(capacity > 0, "a budget of %s bytes", capacity);
    this.capacity = capacity;
  }

  /** The budget that queries use. */
  public static MemoryBudget ofJvm() {
    return JVM;
  }

  /** The bytes that are reserved now: zero when no query is open. */
  public synchronized long usedBytes() {
    return used;
  }

  /** The share of one new query, which takes no more than {@code limit} bytes. */
  public QueryMemory open(long limit) {
    return new QueryMemory(this, limit);
  }

  /** How many more bytes a query that holds {@code held} may have. */
  synchronized long available(long held) {
    long equalShare = capacity / (held > 0 ? holders : holders + 1);
    return Math.min(capacity - used, Math.max(equalShare - held, capacity / 2 - used));
  }

  /** Notes that a query's holding has changed. */
  synchronized void update(long before, long after) {
    used += after - before;
    holders += Long.signum(after) - Long.signum(before);
  }
}
