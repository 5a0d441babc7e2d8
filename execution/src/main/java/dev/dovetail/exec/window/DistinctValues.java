package dev.dovetail.exec.window;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.memory.UnspillableMemory;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * MODE, or an aggregate with DISTINCT, over frames that drop rows as well as gain them. It keeps
 * the count of each value in the current frame, and changes that by the rows that enter and leave.
 */
final class DistinctValues implements FrameAggregate {
  private static final int BYTES_PER_VALUE = 256;

  private final WindowFunction call;
  private final @Nullable RowAggregate function;
  private final int[] arguments;
  private final List<ColumnType> argumentTypes;
  private final boolean countsNulls;
  private final PagedRows.Cursor entering;
  private final PagedRows.Cursor leaving;
  private final Context context;
  private final UnspillableMemory results;
  private final UnspillableMemory held;
  private final Map<Value, long[]> counts = new LinkedHashMap<>();
  private Ranges current = Ranges.allocate(0);

  /** One row of the arguments. */
  private record Value(Batch batch, int position) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Value value
          && Keys.equal(batch.columns(), position, value.batch.columns(), value.position);
    }

    @Override
    public int hashCode() {
      return Long.hashCode(Keys.hash(batch.column(0), position));
    }
  }

  /** {@code function} is applied to the distinct values, and is null for MODE and COUNT. */
  DistinctValues(
      WindowFunction call,
      @Nullable RowAggregate function,
      PagedRows rows,
      List<ColumnType> types,
      Context context,
      UnspillableMemory results) {
    this.call = call;
    this.function = function;
    this.arguments = Ints.toArray(call.arguments());
    this.argumentTypes = List.copyOf(Util.select(types, call.arguments()));
    this.countsNulls = function != null;
    this.entering = rows.cursor();
    this.leaving = rows.cursor();
    this.context = context;
    this.results = results;
    this.held = new UnspillableMemory(context.reserve(), "the distinct values of a window frame");
  }

  @Override
  public Vector over(List<Ranges> parts) {
    results.release();
    current = current.size() == 0 ? Ranges.allocate(parts.size()) : current;
    int size = parts.get(0).size();
    VectorBuilder values = VectorBuilder.of(call.type(), size);
    for (int i = 0; i < size; i++) {
      context.check();
      for (int part = 0; part < parts.size(); part++) {
        long start = parts.get(part).starts()[i];
        move(part, start, Math.max(start, parts.get(part).ends()[i]));
      }
      values.appendValue(result());
    }
    return values.build();
  }

  private void move(int part, long start, long end) {
    long oldStart = current.starts()[part];
    long oldEnd = current.ends()[part];
    change(leaving, oldStart, Math.min(oldEnd, start), -1);
    change(leaving, Math.max(oldStart, end), oldEnd, -1);
    change(entering, start, Math.min(end, oldStart), 1);
    change(entering, Math.max(start, oldEnd), end, 1);
    current.set(part, start, end);
  }

  private void change(PagedRows.Cursor cursor, long from, long to, int by) {
    for (long row = from; row < to; row++) {
      int position = cursor.seek(row);
      Batch page = cursor.batch().project(arguments);
      if (countsNulls || Arrays.stream(page.columns()).noneMatch(v -> v.isNull(position))) {
        change(new Value(page, position), by);
      }
    }
  }

  private void change(Value value, int by) {
    long[] count = counts.get(value);
    if (count == null) {
      Batch copy = value.batch.select(new int[] {value.position}, 1).compact();
      long bytes = BYTES_PER_VALUE + copy.byteSize();
      held.add(bytes);
      counts.put(new Value(copy, 0), new long[] {1, bytes});
      return;
    }
    count[0] += by;
    if (count[0] == 0) {
      counts.remove(value);
      held.add(-count[1]);
    }
  }

  private @Nullable Object result() {
    if (function != null) {
      return function.apply(
          Iterables.transform(counts.keySet(), value -> value.batch.row(0, argumentTypes)),
          context,
          results);
    } else if (call.kind() == SqlKind.COUNT) {
      return (long) counts.size();
    }
    return counts.entrySet().stream()
        .min(
            Comparator.<Map.Entry<Value, long[]>>comparingLong(entry -> -entry.getValue()[0])
                .thenComparing(
                    entry -> entry.getKey().batch.column(0), (a, b) -> Keys.compare(a, 0, b, 0)))
        .map(entry -> argumentTypes.get(0).get(entry.getKey().batch.column(0), 0))
        .orElse(null);
  }
}
