package dev.dovetail.exec.flow;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.dovetail.exec.cancel.RunContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/**
 * Reads foreign code, such as an adapter's table, on a thread of its own.
 *
 * <p>That code may block for ever and ignore interrupts. Kept off the query's threads, it cannot
 * delay a cancellation or starve the pool. It is also opened, read and closed by one thread only,
 * and runs beside the operators that take its rows.
 *
 * @param <T> what is read
 */
public final class ReadAhead<T> implements Stoppable {
  private static final int POLL_MILLIS = 10;

  /** How long a stopped source is waited for, before closing it is left to the reader. */
  private static final long CLOSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private static final ExecutorService READERS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("dovetail-source-%d").build());

  private final Scope scope;
  private final int capacity;
  private final Deque<T> queue = new ArrayDeque<>();
  private final CountDownLatch left = new CountDownLatch(1);
  private final AtomicBoolean stopped = new AtomicBoolean();
  private @Nullable Thread reader;
  private boolean ended;
  private volatile long stoppedAtNanos;

  private ReadAhead(Scope scope, int capacity) {
    this.scope = scope;
    this.capacity = capacity;
  }

  /**
   * Starts {@code source}, which hands each item to the consumer that it is given. That blocks
   * while enough items wait, and throws once they are not wanted. The cancel flag of the data
   * context that it is given is set then too.
   */
  public static <T> ReadAhead<T> start(
      Context context, BiConsumer<DataContext, Consumer<T>> source) {
    ReadAhead<T> ahead = new ReadAhead<>(context.scope(), 2 + context.query().threads());
    context.scope().own(ahead);
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    DataContext data =
        new RunContext(
            context.data(), Map.of(DataContext.Variable.CANCEL_FLAG.camelName, ahead.stopped));
    READERS.execute(() -> ahead.read(() -> source.accept(data, ahead::put), loader));
    return ahead;
  }

  /** The next item, or null at the end. Any thread may ask. */
  public synchronized @Nullable T next() {
    while (true) {
      scope.check();
      T item = queue.poll();
      if (item != null || ended) {
        notifyAll();
        return item;
      }
      await();
    }
  }

  @Override
  public synchronized void stop() {
    if (!stopped.getAndSet(true)) {
      stoppedAtNanos = System.nanoTime();
    }
    queue.clear();
    notifyAll();
  }

  @Override
  public void close() {
    stop();
    long patience = CLOSE_NANOS - (System.nanoTime() - stoppedAtNanos);
    // An interrupt can harm a source, closing its channel, so only one that is stuck gets it.
    if (!Uninterruptibles.awaitUninterruptibly(left, patience, TimeUnit.NANOSECONDS)) {
      interruptReader();
    }
  }

  private synchronized void interruptReader() {
    if (reader != null) {
      reader.interrupt();
    }
  }

  private void read(Runnable source, ClassLoader loader) {
    Thread thread = Thread.currentThread();
    synchronized (this) {
      reader = thread;
    }
    thread.setContextClassLoader(loader);
    Throwable failure = null;
    try {
      scope.check();
      source.run();
    } catch (Throwable e) {
      failure = e;
    }
    end(failure);
  }

  private synchronized void end(@Nullable Throwable failure) {
    if (failure != null) {
      scope.fail(failure);
    }
    reader = null;
    ended = true;
    left.countDown();
    notifyAll();
  }

  private synchronized void put(T item) {
    scope.check();
    while (queue.size() >= capacity) {
      await();
      scope.check();
    }
    queue.add(item);
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // Both callers loop.
  private void await() {
    try {
      wait(POLL_MILLIS);
    } catch (InterruptedException e) {
      scope.check();
      Thread.currentThread().interrupt();
      throw new CancellationException("The query was interrupted");
    }
  }
}
