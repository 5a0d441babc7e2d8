package dev.dovetail.exec.flow;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.dovetail.exec.cancel.StopCheck;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The pool of daemon threads that help all queries.
 *
 * <p>The thread that asks for a query's rows always works on it too, and never waits for a helper
 * that has not started. So a query finishes even if the pool is busy for ever, and no number of
 * queries, executors or nested runs can deadlock.
 */
final class Workers {
  private static final int POOL_SIZE = Math.max(4, Runtime.getRuntime().availableProcessors());

  /** Helpers end within a morsel of each other, which is often less than a sleep and a wake-up. */
  private static final long SPIN_NANOS = 50_000;

  private static final ThreadPoolExecutor POOL =
      new ThreadPoolExecutor(
          POOL_SIZE,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("dovetail-worker-%d").build());

  private final int tasks;
  private final IntConsumer task;
  private final Scope scope;
  private final AtomicInteger next = new AtomicInteger();
  private final CountDownLatch unfinished;

  /** How many tasks must end before only one is left, if several threads may run them. */
  private final AtomicInteger shared;

  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  private Workers(Scope scope, int threads, int tasks, IntConsumer task) {
    this.shared = new AtomicInteger(threads > 1 ? tasks - 1 : 0);
    this.scope = scope;
    this.tasks = tasks;
    this.task = task;
    this.unfinished = new CountDownLatch(tasks);
  }

  /**
   * Runs tasks 0 to {@code tasks - 1} on up to {@code threads} threads, this one among them, and
   * returns when none is running. A failure stops the whole query.
   */
  static void run(Scope scope, int threads, int tasks, IntConsumer task) {
    Workers workers = new Workers(scope, threads, tasks, task);
    if (workers.shared.get() > 0) {
      scope.parallelTime().begin();
    }
    // A busy pool can hold a call for help long after the work is done. It must not hold the rows.
    AtomicReference<@Nullable Workers> wanted = new AtomicReference<>(workers);
    for (int helper = 1; helper < Math.min(threads, tasks); helper++) {
      POOL.execute(() -> Optional.ofNullable(wanted.get()).ifPresent(Workers::work));
    }
    workers.work();
    wanted.set(null);
    workers.await();
  }

  static void submit(Runnable helper) {
    POOL.execute(helper);
  }

  /**
   * Takes a lock. A spare thread stands in meanwhile, since the holder may be asking for help.
   * Unless it does, the time counts as one thread's.
   */
  static void lock(Scope scope, ReentrantLock lock) {
    for (long start = System.nanoTime(); System.nanoTime() - start < SPIN_NANOS; ) {
      if (lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    boolean isFirst = !lock.hasQueuedThreads();
    if (isFirst) {
      scope.parallelTime().end();
    }
    resize(1);
    try {
      lock.lock();
    } finally {
      resize(-1);
      if (isFirst) {
        scope.parallelTime().begin();
      }
    }
  }

  private static synchronized void resize(int more) {
    POOL.setCorePoolSize(POOL.getCorePoolSize() + more);
  }

  private void work() {
    for (int index = next.getAndIncrement(); index < tasks; index = next.getAndIncrement()) {
      try {
        scope.check();
        task.accept(index);
      } catch (RuntimeException | Error e) {
        failure.compareAndSet(null, e);
        scope.fail(e);
      } finally {
        if (shared.decrementAndGet() == 0) {
          scope.parallelTime().end();
        }
        unfinished.countDown();
      }
    }
  }

  private void await() {
    long start = System.nanoTime();
    while (unfinished.getCount() > 0 && System.nanoTime() - start < SPIN_NANOS) {
      Thread.onSpinWait();
    }
    try {
      if (unfinished.getCount() > 0) {
        unfinished.await();
      }
    } catch (InterruptedException e) {
      scope.fail(StopCheck.interrupted());
      Thread.currentThread().interrupt();
      Uninterruptibles.awaitUninterruptibly(unfinished);
    }
    Throwable thrown = failure.get();
    if (thrown != null) {
      scope.check();
      Throwables.throwIfUnchecked(thrown);
    }
  }
}
