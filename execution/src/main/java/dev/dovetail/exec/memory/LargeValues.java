package dev.dovetail.exec.memory;

import dev.dovetail.exec.cancel.RunContext;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.DataContext;

/**
 * Counts the single values, rows and pages of a query that are too large to pass for a batch.
 *
 * <p>Such a thing goes from operator to operator and is copied on its way, and nobody knows when
 * the last copy is dropped. So each thread that has met one is charged for the largest, until the
 * query ends. Kernels and connectors find this account in their {@link DataContext}.
 */
public final class LargeValues {
  /** A text exists as characters, as bytes, in a builder, and in batches that wait to be read. */
  public static final int COPIES = 6;

  private static final String VARIABLE = LargeValues.class.getName();

  /** The most that may be taken outside any query, as for a constant in a plan. */
  private static final long MAX_UNCOUNTED_BYTES = Runtime.getRuntime().maxMemory() / 32;

  private final QueryMemory query;
  private final Reservation memory;
  private final int maxThreads;
  private final Set<Thread> threads = new HashSet<>();
  private long largest;

  private LargeValues(QueryMemory query, int maxThreads) {
    this.query = query;
    this.memory = query.reserve(bytes -> {});
    this.maxThreads = maxThreads;
  }

  /**
   * Returns a context whose large values are charged to a query, unless they are to one already.
   */
  public static DataContext countedIn(DataContext data, QueryMemory query, int threads) {
    if (data.get(VARIABLE) != null) {
      return data;
    }
    return new RunContext(data, Map.of(VARIABLE, new LargeValues(query, threads)));
  }

  /** Returns the memory of the query that a context is counted in, if it is in any. */
  public static Optional<QueryMemory> queryOf(DataContext data) {
    return data.get(VARIABLE) instanceof LargeValues account
        ? Optional.of(account.query)
        : Optional.empty();
  }

  /**
   * Asks for the bytes that something is about to take, copies included.
   *
   * @throws UnspillableMemory.Refused naming {@code what}, if they do not fit
   */
  public static void admit(DataContext data, long bytes, String what) {
    if (data.get(VARIABLE) instanceof LargeValues account) {
      account.charge(bytes, what);
    } else if (bytes > MAX_UNCOUNTED_BYTES) {
      throw new UnspillableMemory.Refused(what, MAX_UNCOUNTED_BYTES);
    }
  }

  private synchronized void charge(long bytes, String what) {
    threads.add(Thread.currentThread());
    long wanted = Math.max(largest, bytes) * Math.min(threads.size(), maxThreads);
    memory.require(wanted - memory.bytes(), what);
    largest = Math.max(largest, bytes);
  }
}
