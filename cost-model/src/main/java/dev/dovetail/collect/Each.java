package dev.dovetail.collect;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one-step uses of a stream, as plain loops. Planning a short query makes over a thousand such
 * steps on lists of a few items, mostly before the JIT compiler has optimised them, and there a
 * stream's pipeline costs several times the work that it does.
 */
public final class Each {
  private Each() {}

  public static <T extends @Nullable Object, R extends @Nullable Object> List<R> map(
      Collection<T> items, Function<? super T, ? extends R> function) {
    List<R> results = new ArrayList<>(items.size());
    for (T item : items) {
      results.add(function.apply(item));
    }
    return results;
  }

  public static <T extends @Nullable Object> List<T> filter(
      Collection<T> items, Predicate<? super T> test) {
    List<T> passing = new ArrayList<>();
    for (T item : items) {
      if (test.test(item)) {
        passing.add(item);
      }
    }
    return passing;
  }

  public static <T extends @Nullable Object> boolean any(
      Collection<T> items, Predicate<? super T> test) {
    for (T item : items) {
      if (test.test(item)) {
        return true;
      }
    }
    return false;
  }

  public static <T extends @Nullable Object> boolean all(
      Collection<T> items, Predicate<? super T> test) {
    for (T item : items) {
      if (!test.test(item)) {
        return false;
      }
    }
    return true;
  }

  public static <T extends @Nullable Object> boolean none(
      Collection<T> items, Predicate<? super T> test) {
    return !any(items, test);
  }
}
