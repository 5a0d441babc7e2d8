package dev.dovetail.exec.flow;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import com.google.common.util.concurrent.Uninterruptibles;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A query neither needs the pool nor leaves anything in it. */
@Timeout(60)
class WorkersTest {
  private final CountDownLatch release = new CountDownLatch(1);

  @AfterEach
  void freeThePool() {
    release.countDown();
  }

  @Test
  void workFinishesAndIsForgottenWhileThePoolIsBusy() {
    for (int i = 0; i < 4 + Runtime.getRuntime().availableProcessors(); i++) {
      Workers.submit(() -> Uninterruptibles.awaitUninterruptibly(release));
    }
    WeakReference<int[]> rows = new WeakReference<>(squares());
    for (int attempt = 0; attempt < 5 && rows.get() != null; attempt++) {
      System.gc();
    }
    assertThat("the work's rows are garbage", rows.get() == null, is(true));
  }

  private static int[] squares() {
    int[] squares = new int[4];
    Workers.run(new Scope(() -> false), 3, squares.length, i -> squares[i] = i * i);
    assertThat(squares, is(new int[] {0, 1, 4, 9}));
    return squares;
  }
}
