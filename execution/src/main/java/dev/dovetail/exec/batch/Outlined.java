package dev.dovetail.exec.batch;

import com.google.common.base.Throwables;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Makes calls that the JIT compiler cannot inline.
 *
 * <p>All of the methods on a batch's way become hot at once, and HotSpot compiles each with all
 * those beneath it inlined, loops included. It starts again whenever a query takes a new branch in
 * any of them. That can occupy the compiler for half a second at a time, while the loops that
 * matter wait in slow code. A call that is made once for a batch or a page gains nothing by
 * inlining, and Java has no way to say so but a method handle that is not a constant.
 */
public final class Outlined {
  // Not final, or the compiler would see through them.
  private static MethodHandle call = find(Work.class, "call", Object.class);
  private static MethodHandle run = find(Runnable.class, "run", void.class);

  private Outlined() {}

  /** Work that may throw one kind of checked exception. */
  public interface Work<T, E extends Exception> {
    T call() throws E;
  }

  /** Does some work, and returns or throws what it does. */
  @SuppressWarnings("unchecked") // The handle only calls the work.
  public static <T, E extends Exception> T call(Work<T, E> work) throws E {
    try {
      return (T) (Object) call.invokeExact(work);
    } catch (Throwable e) {
      Throwables.throwIfUnchecked(e);
      throw (E) e;
    }
  }

  /** As {@link #call}, for work without a result. */
  public static void run(Runnable work) {
    try {
      run.invokeExact(work);
    } catch (Throwable e) {
      Throwables.throwIfUnchecked(e);
      throw new AssertionError(e);
    }
  }

  private static MethodHandle find(Class<?> type, String name, Class<?> result) {
    try {
      return MethodHandles.lookup().findVirtual(type, name, MethodType.methodType(result));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
