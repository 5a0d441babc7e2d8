package dev.dovetail.exec.memory;

import dev.dovetail.exec.batch.DataException;
import dev.dovetail.planner.options.Sizes;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The memory that all running queries share: a part of the heap, and a smaller one when tables or
 * the host fill much of it. Its size is set anew whenever a query starts or tables grow.
 *
 * <p>Nothing is ever taken back from a query, so fairness comes from refusing early: the first half
 * of the budget goes to whoever asks, and the second only to queries below an equal share.
 *
 * <p>Tables in memory are counted beside the queries, and refused when the two together would leave
 * the host too little. What the host itself holds is known only after a collection. So one is asked
 * for when a growing table finds the heap nearly full, and the table is refused if that frees
 * little. A collection stops the host's threads too, so for some seconds its result stands in for
 * another, unless it would refuse the table.
 */
public final class MemoryBudget {
  /** The rest is for tables, batches in flight, the host and the collector's own room. */
  private static final double MAX_HEAP_FRACTION = 0.4;

  private static final double MIN_HEAP_FRACTION = 0.1;

  /** How much may be taken of the heap that tables and the host have left. */
  private static final double FREE_HEAP_FRACTION = 0.6;

  /** Tables and queries together. */
  private static final double MAX_TABLES_FRACTION = 0.7;

  /**
   * The heap is collected when it is this full, and a table may go on growing if it is then below
   * the next mark.
   */
  private static final double NEARLY_FULL_FRACTION = 0.8;

  private static final double MAX_COLLECTED_FRACTION = 0.75;

  /** Tables leave this for each open query's batches and pages, which no reservation counts. */
  private static final long IN_FLIGHT_BYTES = 4 << 20;

  /** Most of very many open queries are idle. */
  private static final double MAX_IN_FLIGHT_FRACTION = 0.125;

  /** The most for all work that waits for its turn. */
  private static final double TURNS_FRACTION = 0.125;

  /** Tables grow by a hundredth of the heap between two looks at it. */
  private static final int LOOKS_PER_HEAP = 100;

  private static final long COLLECTION_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final MemoryBudget JVM =
      new MemoryBudget(Runtime.getRuntime().maxMemory(), oldGeneration());

  private final long heapBytes;
  private final LongSupplier longLivedBytes;
  private final Runnable collector;

  // Every batch that an operator keeps reads and changes these, so no lock guards them.
  private volatile long capacity;
  private final AtomicLong used = new AtomicLong();
  private final AtomicInteger holders = new AtomicInteger();

  private int openQueries;
  private long turns;
  private long tables;
  private long tablesAtLastLook;
  private long nextCollectionNanos = System.nanoTime();

  /** What the last collection left in the heap besides tables and the queries' reservations. */
  private long uncounted;

  /** A budget within a heap, of which {@code longLivedBytes} are taken, by queries or others. */
  public MemoryBudget(long heapBytes, LongSupplier longLivedBytes) {
    this(heapBytes, longLivedBytes, System::gc);
  }

  MemoryBudget(long heapBytes, LongSupplier longLivedBytes, Runnable collector) {
    this.heapBytes = heapBytes;
    this.collector = collector;
    this.longLivedBytes = longLivedBytes;
  }

  /** Its garbage counts too, which errs on the side of spilling. */
  private static LongSupplier oldGeneration() {
    List<MemoryPoolMXBean> pools =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();
    return () -> {
      long bytes = 0;
      for (MemoryPoolMXBean pool : pools) {
        bytes += pool.getUsage().getUsed();
      }
      return bytes;
    };
  }

  /** The budget that queries use. */
  public static MemoryBudget ofJvm() {
    return JVM;
  }

  /** The bytes that are reserved now: zero when no query is open. */
  public long usedBytes() {
    return used.get();
  }

  /** The share of one new query, which takes no more than {@code limit} bytes. */
  public synchronized QueryMemory open(long limit) {
    resize();
    openQueries++;
    return new QueryMemory(this, limit);
  }

  /** Notes that a query has closed, and ends its turn if it had one. */
  synchronized void closed(long turnBytes) {
    openQueries--;
    turns -= turnBytes;
  }

  private synchronized void resize() {
    long free = heapBytes - Math.max(tables, longLivedBytes.getAsLong() - used.get());
    double wanted = Math.max(free * FREE_HEAP_FRACTION, heapBytes * MIN_HEAP_FRACTION);
    capacity = (long) Math.min(wanted, heapBytes * MAX_HEAP_FRACTION);
  }

  /**
   * Garbage in the heap makes the budget smaller. That is a reason to spill, but none to refuse, so
   * this collects it if a larger budget could hold so many bytes.
   */
  void makeRoomFor(long bytes) {
    synchronized (this) {
      double most =
          Math.min(heapBytes * MAX_HEAP_FRACTION, (heapBytes - tables) * FREE_HEAP_FRACTION);
      if (capacity >= (long) most || used.get() + bytes > most || !claimCollection()) {
        return;
      }
    }
    collect();
  }

  /** Whether enough time has passed for another collection, which the caller then asks for. */
  private synchronized boolean claimCollection() {
    if (System.nanoTime() - nextCollectionNanos < 0) {
      return false;
    }
    nextCollectionNanos = System.nanoTime() + COLLECTION_INTERVAL_NANOS;
    return true;
  }

  /** Collects the heap, and returns the bytes that are left in it. */
  private long collect() {
    collector.run();
    synchronized (this) {
      long live = longLivedBytes.getAsLong();
      uncounted = Math.max(0, live - tables - used.get());
      resize();
      return live;
    }
  }

  /** Admits work that waits for its turn, if there is room for it or no other such work. */
  synchronized boolean tryTakeTurn(long bytes) {
    if (turns > 0 && turns + bytes > heapBytes * TURNS_FRACTION) {
      return false;
    }
    turns += bytes;
    return true;
  }

  /** The bytes that tables in memory hold. */
  public synchronized long tableBytes() {
    return tables;
  }

  /** Counts more bytes of a table, or fewer if they are negative, or else refuses them. */
  public void addTableBytes(long more) {
    double mostCollected = heapBytes * MAX_COLLECTED_FRACTION;
    boolean mustCollect = false;
    synchronized (this) {
      long inFlight =
          Math.min(openQueries * IN_FLIGHT_BYTES, (long) (heapBytes * MAX_IN_FLIGHT_FRACTION));
      if (more > 0 && tables + used.get() + inFlight + more > heapBytes * MAX_TABLES_FRACTION) {
        throw tableRefused();
      }
      tables += more;
      boolean isTimeToLook = tables - tablesAtLastLook > heapBytes / LOOKS_PER_HEAP;
      tablesAtLastLook = isTimeToLook ? tables : Math.min(tables, tablesAtLastLook);
      if (isTimeToLook) {
        resize();
        mustCollect =
            longLivedBytes.getAsLong() > heapBytes * NEARLY_FULL_FRACTION
                && (claimCollection() || tables + used.get() + uncounted > mostCollected);
      }
    }
    if (mustCollect && collect() > mostCollected) {
      addTableBytes(-more);
      throw tableRefused();
    }
  }

  private synchronized DataException tableRefused() {
    return new DataException(
        "The table does not fit in memory: tables take %s of a heap of %s, and queries and the application need the rest. Drop a table, or raise -Xmx"
            .formatted(Sizes.format((double) tables), Sizes.format((double) heapBytes)));
  }

  /** How many more bytes a query that holds {@code held} may have. */
  long available(long held) {
    long all = capacity;
    long taken = used.get();
    long equalShare = all / (holders.get() + (held > 0 ? 0 : 1));
    return Math.min(all - taken, Math.max(equalShare - held, all / 2 - taken));
  }

  /** Notes that a query's holding has changed. */
  void update(long before, long after) {
    used.addAndGet(after - before);
    if (Long.signum(after) != Long.signum(before)) {
      holders.addAndGet(Long.signum(after) - Long.signum(before));
    }
  }
}
