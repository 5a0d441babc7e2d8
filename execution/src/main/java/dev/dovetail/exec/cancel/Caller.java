package dev.dovetail.exec.cancel;

import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/**
 * The statement for which a table does some work: how it is stopped, and how many threads it may
 * use. A statement has one, so a table can tell whether it is still asked by the same. It is kept
 * with the thread while the statement is planned, and a scan finds it in its {@link DataContext}.
 */
public final class Caller {
  public static final String VARIABLE = Caller.class.getName();

  private static final ThreadLocal<@Nullable Caller> CURRENT = new ThreadLocal<>();

  private final Runnable stopCheck;
  private final int threads;

  public Caller(Runnable stopCheck, int threads) {
    this.stopCheck = stopCheck;
    this.threads = threads;
  }

  /** This thread's. Outside a statement it is a new one each time, which may use all cores. */
  public static Caller current() {
    Caller caller = CURRENT.get();
    return caller != null
        ? caller
        : new Caller(StopCheck.current(), Runtime.getRuntime().availableProcessors());
  }

  /** A context's own, or else a new one that its cancel flag stops. */
  public static Caller of(DataContext context) {
    return context.get(VARIABLE) instanceof Caller caller
        ? caller
        : new Caller(StopCheck.of(context), current().threads);
  }

  public int threads() {
    return threads;
  }

  /** Does work during which this is the thread's caller, and gives it its {@link StopCheck}. */
  public <T extends @Nullable Object> T call(Supplier<T> work) {
    Caller outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return StopCheck.during(stopCheck, work);
    } finally {
      CURRENT.set(outer);
    }
  }

  public void run(Runnable work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }
}
