package dev.dovetail.exec.window;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.memory.UnspillableMemory;
import java.util.List;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that reads all the rows of each frame, in order, such as LISTAGG. Where a frame only
 * adds rows to the one before, LISTAGG takes that one's result as its first value.
 */
final class FrameScan implements FrameAggregate {
  private final WindowFunction call;
  private final RowAggregate function;
  private final PagedRows.Cursor cursor;
  private final int[] arguments;
  private final List<ColumnType> argumentTypes;
  private final Context context;
  private final UnspillableMemory unspillable;
  private @Nullable Object lastResult;
  private long lastStart;
  private long lastEnd;

  /** {@code unspillable} counts the results that were asked for last. */
  FrameScan(
      WindowFunction call,
      RowAggregate function,
      PagedRows rows,
      List<ColumnType> types,
      Context context,
      UnspillableMemory unspillable) {
    this.call = call;
    this.function = function;
    this.cursor = rows.cursor();
    this.arguments = Ints.toArray(call.arguments());
    this.argumentTypes = List.copyOf(Util.select(types, call.arguments()));
    this.context = context;
    this.unspillable = unspillable;
  }

  @Override
  public Vector over(List<Ranges> parts) {
    unspillable.release();
    int size = parts.get(0).size();
    VectorBuilder results = VectorBuilder.of(call.type(), size);
    for (int i = 0; i < size; i++) {
      context.check();
      lastResult = function.apply(values(parts, i), context, unspillable);
      results.appendValue(lastResult);
    }
    return results.build();
  }

  private Iterable<@Nullable Object[]> values(List<Ranges> parts, int frame) {
    if (parts.size() > 1 || call.kind() != SqlKind.LISTAGG) {
      return Iterables.concat(
          Lists.transform(parts, part -> rows(part.starts()[frame], part.ends()[frame])));
    }
    long start = parts.get(0).starts()[frame];
    long end = parts.get(0).ends()[frame];
    Iterable<@Nullable Object[]> values =
        lastResult instanceof String && start == lastStart && end >= lastEnd
            ? Iterables.concat(
                List.<@Nullable Object[]>of(new Object[] {lastResult}), rows(lastEnd, end))
            : rows(start, end);
    lastStart = start;
    lastEnd = end;
    return values;
  }

  private Iterable<@Nullable Object[]> rows(long start, long end) {
    return () ->
        new AbstractIterator<>() {
          private long row = start;

          @Override
          protected @Nullable Object @Nullable [] computeNext() {
            while (row < end) {
              int position = cursor.seek(row++);
              if (CountedRows.passes(cursor.batch(), call.filter(), position)) {
                return cursor.batch().project(arguments).row(position, argumentTypes);
              }
            }
            return endOfData();
          }
        };
  }
}
