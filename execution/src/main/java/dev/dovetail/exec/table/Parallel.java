package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.cancel.StopCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Runs work that belongs to no query's plan, such as sampling, on threads that end with it. The
 * common pool is the host's.
 */
public final class Parallel {
  private Parallel() {}

  /**
   * Returns the results of some tasks, in order, once all have ended; or the first failure. They
   * have this thread's {@link Caller}.
   */
  public static <T extends @Nullable Object> List<T> run(
      int threads, List<? extends Callable<T>> tasks) {
    ExecutorService pool =
        Math.min(threads, tasks.size()) <= 1
            ? MoreExecutors.newDirectExecutorService()
            : Executors.newFixedThreadPool(threads, threadsFor(Caller.current()));
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> task : pool.invokeAll(tasks)) {
        results.add(task.get());
      }
      return results;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StopCheck.interrupted();
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    } finally {
      pool.shutdownNow();
    }
  }

  private static ThreadFactory threadsFor(Caller caller) {
    return new ThreadFactoryBuilder()
        .setThreadFactory(worker -> new Thread(() -> caller.run(worker)))
        .setDaemon(true)
        .setNameFormat("dovetail-statistics-%d")
        .build();
  }
}
