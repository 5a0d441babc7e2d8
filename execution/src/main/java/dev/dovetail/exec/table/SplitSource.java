package dev.dovetail.exec.table;

import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Hands each split of one scan to one thread. Thread-safe. */
public interface SplitSource extends AutoCloseable {
  /** Returns the next split, or null if there is none or the source is closed. */
  @Nullable Split next();

  /**
   * Returns the next split that a test does not rule out. The test may also be put to a run of
   * splits as a whole, such as a file, which is then never opened.
   */
  default @Nullable Split next(Predicate<Split> skips) {
    Split split = next();
    while (split != null && skips.test(split)) {
      split = next();
    }
    return split;
  }

  /** Tells the source that this thread will read some of the next splits. */
  default void prefetch() {}

  /** Returns the share of the splits that were handed out, from 0 to 1, if that is known. */
  default OptionalDouble progress() {
    return OptionalDouble.empty();
  }

  @Override
  void close();

  /** Returns a source of the given splits, in order. */
  static SplitSource of(List<? extends Split> splits) {
    return of(splits, next -> {});
  }

  /** As {@link #of(List)}, with a {@link #prefetch} that is told the number of the next split. */
  static SplitSource of(List<? extends Split> splits, IntConsumer prefetch) {
    AtomicInteger taken = new AtomicInteger();
    return new SplitSource() {
      @Override
      public @Nullable Split next() {
        int index = taken.getAndUpdate(before -> Math.min(before + 1, splits.size()));
        return index < splits.size() ? splits.get(index) : null;
      }

      @Override
      public void prefetch() {
        prefetch.accept(taken.get());
      }

      @Override
      public OptionalDouble progress() {
        return OptionalDouble.of(splits.isEmpty() ? 1 : (double) taken.get() / splits.size());
      }

      @Override
      public void close() {
        taken.set(splits.size());
      }
    };
  }
}
