package dev.dovetail.exec.cancel;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.flow.Scope;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How waits for a lock or a result end when they are in vain. */
@Timeout(30)
class StopCheckTest {
  /** Waits for something that never comes. */
  private interface Wait {
    void until(Runnable check) throws Exception;
  }

  static Stream<Wait> waits() {
    Lock held = new StampedLock().asWriteLock();
    held.lock();
    return Stream.of(
        check -> StopCheck.locked(held, check, () -> true),
        check -> StopCheck.await(new CompletableFuture<>(), check));
  }

  @ParameterizedTest
  @MethodSource("waits")
  void aWaitEndsWhenItsStatementIsStopped(Wait wait) {
    AtomicInteger checks = new AtomicInteger();
    Scope scope = new Scope(() -> checks.incrementAndGet() > 2);
    assertThrows(CancellationException.class, () -> wait.until(scope::check));
    assertThat(checks.get(), is(3));
  }

  @ParameterizedTest
  @MethodSource("waits")
  void anInterruptIsKeptAndStopsTheWholeQuery(Wait wait) {
    Scope scope = new Scope(() -> false);
    Runnable interruptedAfterwards =
        () -> {
          scope.check();
          Thread.currentThread().interrupt();
        };
    assertThrows(CancellationException.class, () -> wait.until(interruptedAfterwards));
    assertThat(Thread.interrupted(), is(true));
    assertThrows(CancellationException.class, scope::check);
  }
}
