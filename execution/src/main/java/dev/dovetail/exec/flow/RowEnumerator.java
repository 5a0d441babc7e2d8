package dev.dovetail.exec.flow;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Outlined;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/** The rows of some batches, each as a new array of Calcite's internal values. */
public final class RowEnumerator implements Enumerator<@Nullable Object[]> {
  private final Enumerator<Batch> batches;
  private final List<ColumnType> types;
  private Batch batch = Lane.EMPTY;
  private int next;
  private @Nullable Object[] row = new Object[0];

  public RowEnumerator(Enumerator<Batch> batches, List<ColumnType> types) {
    this.batches = batches;
    this.types = types;
  }

  @Override
  public boolean moveNext() {
    while (next == batch.size()) {
      if (!Outlined.call(batches::moveNext)) {
        return false;
      }
      batch = batches.current();
      next = 0;
    }
    row = batch.row(next++, types);
    return true;
  }

  @Override
  public @Nullable Object[] current() {
    return row;
  }

  @Override
  public void reset() {
    batches.reset();
    batch = Lane.EMPTY;
    next = 0;
  }

  @Override
  public void close() {
    batches.close();
  }

  /** The rows of batches that {@code batches} gives anew for each enumeration. */
  public static Enumerable<@Nullable Object[]> of(
      Supplier<Enumerator<Batch>> batches, List<ColumnType> types) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<@Nullable Object[]> enumerator() {
        return new RowEnumerator(batches.get(), types);
      }
    };
  }
}
