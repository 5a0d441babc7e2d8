package dev.dovetail.spark;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Frees what queries have left on the cluster, on one thread, so that no query waits for it. */
final class Cleanup {
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);

  private static final ExecutorService THREAD =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder()
              .setDaemon(true)
              .setNameFormat("dovetail-spark-cleanup")
              .build());

  private Cleanup() {}

  /** If the action fails, Spark frees the same once the driver has collected its garbage. */
  @SuppressWarnings("FutureReturnValueIgnored")
  static void later(Runnable action) {
    THREAD.submit(action);
  }

  /** Waits for the actions so far. Spark prints a stack trace if it is stopped during one. */
  static void drain() {
    CountDownLatch done = new CountDownLatch(1);
    later(done::countDown);
    try {
      done.await(DRAIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
