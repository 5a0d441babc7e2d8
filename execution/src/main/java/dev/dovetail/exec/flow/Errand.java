package dev.dovetail.exec.flow;

import org.jspecify.annotations.Nullable;

/** Work that a helper does ahead of need, if one is free before the scope ends. */
final class Errand implements Runnable, AutoCloseable {
  private final Scope scope;
  private @Nullable Runnable work;

  Errand(Scope scope, Runnable work) {
    this.scope = scope;
    this.work = work;
  }

  @Override
  public synchronized void run() {
    if (work == null) {
      return;
    }
    scope.parallelTime().begin();
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      scope.fail(e);
    } finally {
      work = null;
      scope.parallelTime().end();
    }
  }

  /** As {@link #close}, for a thread that would otherwise be working. */
  void await() {
    scope.parallelTime().end();
    close();
    scope.parallelTime().begin();
  }

  /** Waits for work that has begun, since it may use what the scope frees next. */
  @Override
  public synchronized void close() {
    work = null;
  }
}
