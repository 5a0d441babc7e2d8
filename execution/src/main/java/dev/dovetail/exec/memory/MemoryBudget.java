package dev.dovetail.exec.memory;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * The memory that all running queries share: a part of the heap, and a smaller one when tables or
 * the host fill much of it. Its size is set anew whenever a query starts.
 *
 * <p>Nothing is ever taken back from a query, so fairness comes from refusing early: the first half
 * of the budget goes to whoever asks, and the second only to queries below an equal share.
 */
public final class MemoryBudget {
  /** The rest is for tables, batches in flight, the host and the collector's own room. */
  private static final double MAX_HEAP_FRACTION = 0.4;

  private static final double MIN_HEAP_FRACTION = 0.1;

  /** How much may be taken of the heap that tables and the host have left. */
  private static final double FREE_HEAP_FRACTION = 0.6;

  private static final MemoryBudget JVM =
      new MemoryBudget(Runtime.getRuntime().maxMemory(), oldGeneration());

  private final long heapBytes;
  private final LongSupplier longLivedBytes;
  private long capacity;
  private long used;
  private int holders;

  /** A budget within a heap, of which {@code longLivedBytes} are taken, by queries or others. */
  public MemoryBudget(long heapBytes, LongSupplier longLivedBytes) {
    this.heapBytes = heapBytes;
    this.longLivedBytes = longLivedBytes;
  }

  /** Its garbage counts too, which errs on the side of spilling. */
  private static LongSupplier oldGeneration() {
    List<MemoryPoolMXBean> pools =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();
    return () -> pools.stream().mapToLong(pool -> pool.getUsage().getUsed()).sum();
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
  public synchronized QueryMemory open(long limit) {
    long free = heapBytes - Math.max(0, longLivedBytes.getAsLong() - used);
    double wanted = Math.max(free * FREE_HEAP_FRACTION, heapBytes * MIN_HEAP_FRACTION);
    capacity = (long) Math.min(wanted, heapBytes * MAX_HEAP_FRACTION);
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
