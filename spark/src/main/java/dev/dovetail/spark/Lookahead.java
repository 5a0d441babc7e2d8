package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Operator;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs parts of a plan before they are needed, each on a thread that does little but wait for its
 * jobs. A part that turns out not to be needed is stopped with its {@link Jobs}, and does not fail
 * the query.
 */
final class Lookahead<T> {
  private static final int MAX_THREADS = 8;

  private final Semaphore threads = new Semaphore(MAX_THREADS);
  private final Set<Operator> seen = Sets.newIdentityHashSet();
  private final IdentityHashMap<Operator, Future<T>> started = new IdentityHashMap<>();

  /** Starts the work for an operator, unless it has been started or too much else has. */
  synchronized void start(Operator operator, Context context, Function<Context, T> work) {
    if (seen.contains(operator) || !threads.tryAcquire()) {
      return;
    }
    // A helper thread would fail the whole query at once, even if nobody wanted these rows.
    Context alone = context.onThreads(1);
    FutureTask<T> task =
        new FutureTask<>(
            () -> {
              try {
                return StopCheck.during(context::check, () -> work.apply(alone));
              } finally {
                threads.release();
              }
            });
    seen.add(operator);
    started.put(operator, task);
    // A new thread inherits the host's job group and scheduler pool, as a pool's would not.
    Thread thread = new Thread(task, "dovetail-spark-stage");
    thread.setDaemon(true);
    thread.start();
  }

  /** The result of the work that was started for an operator, or else of {@code work}. */
  T take(Operator operator, Context context, Supplier<T> work) {
    Future<T> result;
    synchronized (this) {
      seen.add(operator);
      result = started.remove(operator);
    }
    if (result == null) {
      return work.get();
    }
    try {
      return StopCheck.await(result, context::check);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e.getCause());
    }
  }
}
