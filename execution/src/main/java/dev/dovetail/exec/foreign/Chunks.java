package dev.dovetail.exec.foreign;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/** Enumerates rows that are computed a list at a time. */
abstract class Chunks implements Enumerator<@Nullable Object[]> {
  private List<@Nullable Object[]> chunk = List.of();
  private int position = -1;
  private boolean ended;

  /** Returns the next rows, perhaps none, or null at the end. It is not called after that. */
  abstract @Nullable List<@Nullable Object[]> nextChunk();

  static Enumerable<@Nullable Object[]> lazily(Supplier<Enumerator<@Nullable Object[]>> start) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<@Nullable Object[]> enumerator() {
        return start.get();
      }
    };
  }

  /** Transforms each run of neighbouring rows that an order does not tell apart. */
  static Enumerable<@Nullable Object[]> ofRuns(
      Enumerable<@Nullable Object[]> rows,
      Comparator<@Nullable Object[]> order,
      UnaryOperator<List<@Nullable Object[]>> transform) {
    return lazily(
        () ->
            new Chunks() {
              private final Enumerator<@Nullable Object[]> source = rows.enumerator();
              private boolean started;
              private boolean hasRow;

              @Override
              @Nullable List<@Nullable Object[]> nextChunk() {
                hasRow = started ? hasRow : source.moveNext();
                started = true;
                List<@Nullable Object[]> run = new ArrayList<>();
                for (; hasRow; hasRow = source.moveNext()) {
                  @Nullable Object[] row = source.current();
                  if (!run.isEmpty() && order.compare(run.get(0), row) != 0) {
                    break;
                  }
                  run.add(row);
                }
                return run.isEmpty() ? null : transform.apply(run);
              }

              @Override
              public void close() {
                source.close();
              }
            });
  }

  @Override
  public final @Nullable Object[] current() {
    return chunk.get(position);
  }

  @Override
  public final boolean moveNext() {
    position++;
    while (!ended && position >= chunk.size()) {
      List<@Nullable Object[]> next = nextChunk();
      ended = next == null;
      chunk = next == null ? List.of() : next;
      position = 0;
    }
    return !ended;
  }

  @Override
  public final void reset() {
    throw new UnsupportedOperationException("reset");
  }
}
