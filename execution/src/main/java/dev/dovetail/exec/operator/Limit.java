package dev.dovetail.exec.operator;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.flow.Scope;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a range of the rows, and then stops its input and frees what that holds. The executors of
 * one process count together.
 */
public record Limit(int node, Operator input, RowRange range) implements Operator {
  @Override
  public List<ColumnType> types() {
    return input.types();
  }

  @Override
  public Flow start(Context context) {
    Context below = context.nested();
    Flow flow = below.start(input);
    long start = range.start(context.data());
    long end = range.end(context.data());
    AtomicLong seen = new AtomicLong();
    return () -> {
      Pipeline pipeline = seen.get() < end && start < end ? flow.next() : null;
      if (pipeline == null) {
        below.scope().close();
        return null;
      }
      return pipeline.map(lane -> new LimitLane(context, lane, below.scope(), seen, start, end));
    };
  }

  /** Claims a run of row numbers for each batch, and keeps those in the range. */
  private static final class LimitLane extends Lane {
    private final Scope below;
    private final AtomicLong seen;
    private final long start;
    private final long end;

    LimitLane(Context context, Lane input, Scope below, AtomicLong seen, long start, long end) {
      super(context, input);
      this.below = below;
      this.seen = seen;
      this.start = start;
      this.end = end;
    }

    @Override
    protected @Nullable Batch produce() {
      Batch batch;
      try {
        batch = seen.get() < end ? pull() : null;
      } catch (Scope.Stopped e) {
        context.check();
        return null;
      }
      if (batch == null) {
        return null;
      }
      long first = seen.getAndAdd(batch.size());
      if (first + batch.size() >= end) {
        below.stop();
      }
      long from = Math.max(0, start - first);
      long to = Math.min(batch.size(), end - first);
      return from < to ? batch.slice((int) from, (int) to) : EMPTY;
    }
  }
}
