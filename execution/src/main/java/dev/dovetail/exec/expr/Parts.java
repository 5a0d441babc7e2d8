package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.LargeValues;
import dev.dovetail.planner.options.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;

/**
 * How many rows one thread gives its kernels at a time. A function such as RPAD can make a batch a
 * thousand times larger, and only running it tells. So a kernel gives up when its results grow too
 * large, and is tried again on fewer rows. The number creeps back up while all goes well.
 *
 * <p>A batch, or even one value, can also take long. Kernels find the query's {@link StopCheck}
 * with the thread.
 */
final class Parts {
  private static final int GROWTH_DIVISOR = 16;

  /** The results for some rows are too large together, and those of {@code rows} may not be. */
  private static final class TooLarge extends DataException {
    private static final long serialVersionUID = 1L;

    private final int rows;

    TooLarge(int rows) {
      super("The results of a function for one batch of rows are too large");
      this.rows = rows;
    }
  }

  private final DataContext context;
  private final Runnable ofQuery;
  private final int maxRows;
  private int rows;

  Parts(DataContext context, int maxRows) {
    this.context = context;
    this.ofQuery = StopCheck.of(context);
    this.maxRows = maxRows;
    this.rows = maxRows;
  }

  /**
   * Lets a kernel go on whose results for {@code done} of {@code count} rows take so many bytes.
   */
  static void check(long bytes, int done, int count) {
    if (bytes > Batch.MAX_BYTES && count > 1) {
      throw new TooLarge((int) Math.max(1, (long) done * Batch.MAX_BYTES / bytes / 2));
    }
  }

  /** Counts one value that a kernel is about to make, if it is large. */
  static void admit(long bytes, KernelState state) {
    if (bytes > Batch.TARGET_BYTES) {
      LargeValues.admit(
          state.context, LargeValues.COPIES * bytes, "a value of " + Sizes.format((double) bytes));
    }
  }

  /** Some rows, and what was computed for them. */
  record Part<T>(int rows, T result) {}

  /** Does work on as many rows from index {@code from} as it can take, and at least one. */
  <T> Part<T> next(Batch batch, int from, Function<Batch, T> work) {
    Runnable ofThread = StopCheck.current();
    Runnable stopCheck =
        () -> {
          ofQuery.run();
          ofThread.run();
        };
    while (true) {
      int count = Math.min(rows, batch.size() - from);
      try {
        Batch part = count == batch.size() ? batch : batch.slice(from, from + count);
        T result = StopCheck.during(stopCheck, () -> Outlined.call(() -> work.apply(part)));
        rows += Math.min(maxRows - rows, rows / GROWTH_DIVISOR + 1);
        return new Part<>(count, result);
      } catch (TooLarge e) {
        if (count == 1) {
          throw e;
        }
        rows = Math.min(e.rows, count / 2);
      }
    }
  }

  /** Does work on all rows, and has {@code join} put the results together if there are several. */
  <T> T all(Batch batch, Function<Batch, T> work, Function<List<T>, T> join) {
    Part<T> part = next(batch, 0, work);
    if (part.rows == batch.size()) {
      return part.result;
    }
    List<T> results = new ArrayList<>(List.of(part.result));
    for (int from = part.rows; from < batch.size(); from += part.rows) {
      ofQuery.run();
      part = next(batch, from, work);
      results.add(part.result);
    }
    return join.apply(results);
  }

  /** Computes columns for all rows. Their size is counted if that takes several parts. */
  Batch compute(Batch batch, List<ColumnType> types, UnaryOperator<Batch> work) {
    long[] bytes = {0};
    return all(
        batch,
        part -> {
          Batch results = work.apply(part);
          bytes[0] += part.size() == batch.size() ? 0 : results.flatBytes();
          if (bytes[0] > Batch.MAX_BYTES) {
            LargeValues.admit(context, 2 * bytes[0], "the results of a function for one batch");
          }
          return results;
        },
        results -> Batch.concat(types, results));
  }

  /** Narrows a batch by a condition. */
  Batch filter(Batch batch, UnaryOperator<Batch> condition) {
    return all(
        batch,
        condition,
        passed -> {
          int[] positions =
              passed.stream()
                  .flatMapToInt(part -> IntStream.range(0, part.size()).map(part::position))
                  .toArray();
          return batch.select(positions, positions.length);
        });
  }
}
