package dev.dovetail.exec.cancel;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/**
 * The test of whether a statement was cancelled, ran out of time or was interrupted: a {@link
 * Runnable} that throws if so. Calcite asks tables for their columns and sizes through interfaces
 * that know no statement, so the test is kept with the thread.
 */
public final class StopCheck {
  private static final long POLL_MILLIS = 20;
  private static final ThreadLocal<Runnable> CURRENT =
      ThreadLocal.withInitial(() -> StopCheck::checkInterrupt);

  private StopCheck() {}

  /** Does work during which {@code check} is this thread's test. */
  public static <T extends @Nullable Object> T during(Runnable check, Supplier<T> work) {
    Runnable outer = CURRENT.get();
    CURRENT.set(check);
    try {
      return work.get();
    } finally {
      CURRENT.set(outer);
    }
  }

  /** This thread's test, which other threads may run too. */
  public static Runnable current() {
    return CURRENT.get();
  }

  /** The test of a context's cancel flag. */
  public static Runnable of(DataContext context) {
    Object flag = context.get(DataContext.Variable.CANCEL_FLAG.camelName);
    return () -> {
      if (flag instanceof AtomicBoolean cancelled && cancelled.get()) {
        throw new CancellationException("The query was cancelled");
      }
      checkInterrupt();
    };
  }

  /** Waits until an attempt succeeds, or this thread's statement is stopped. */
  public static void await(BooleanSupplier attempt) {
    while (!attempt.getAsBoolean()) {
      current().run();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
    }
  }

  /** Waits for a result, unless {@code check} throws first. */
  public static <T extends @Nullable Object> T await(Future<T> result, Runnable check)
      throws ExecutionException {
    while (true) {
      check.run();
      try {
        return result.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        throw interrupted(check);
      } catch (TimeoutException expected) {
        // The statement may have been stopped meanwhile.
      }
    }
  }

  /** Does work under a lock, unless this thread's statement is stopped while it waits for that. */
  public static <T> T locked(Lock lock, Supplier<T> work) {
    return locked(lock, current(), work);
  }

  /** Does work under a lock, unless {@code check} throws while it waits for that. */
  public static <T> T locked(Lock lock, Runnable check, Supplier<T> work) {
    try {
      while (!lock.tryLock(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        check.run();
      }
    } catch (InterruptedException e) {
      throw interrupted(check);
    }
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /** Shows an interrupt to a test, since that of a running query stops its other threads too. */
  private static CancellationException interrupted(Runnable check) {
    Thread.currentThread().interrupt();
    check.run();
    return interrupted();
  }

  public static CancellationException interrupted() {
    return new CancellationException("The query was interrupted");
  }

  private static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }
}
