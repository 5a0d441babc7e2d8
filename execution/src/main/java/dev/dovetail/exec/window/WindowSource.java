package dev.dovetail.exec.window;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.aggregate.Aggregation;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.memory.UnspillableMemory;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Computes functions over an input that is sorted by their partitions, and then in their order.
 *
 * <p>A {@link Cutter} gives each lane some whole partitions as {@link PagedRows}, which spill. The
 * lane goes through them a page at a time, finds the {@link Frames} of the page's rows, and has
 * each function compute a column for them. An aggregate of a group is that of one frame.
 */
public final class WindowSource implements Source, Serializable {
  private static final long serialVersionUID = 1L;

  /** A slice shrinks until the results that cannot spill, such as LISTAGG's, are this small. */
  private static final long SLICE_RESULT_BYTES = 24 << 10;

  private final List<ColumnType> types;
  private final int[] keys;
  private final List<Prepared> calls;
  private final boolean grouped;

  /**
   * A {@link WindowCall} that holds no part of the plan.
   *
   * @param ofRows computes the function, if nothing faster does
   */
  private record Prepared(
      WindowFunction call, @Nullable Window window, @Nullable RowAggregate ofRows)
      implements Serializable {}

  /**
   * Prepares the calls.
   *
   * @param input gives the type of the rows
   * @param grouped whether to put out the keys and the results of each partition's first row,
   *     rather than every row with the results appended
   */
  public WindowSource(RelNode input, List<Integer> keys, List<WindowCall> calls, boolean grouped) {
    this.types = ColumnType.ofFields(input.getRowType());
    this.keys = Ints.toArray(keys);
    this.calls = calls.stream().map(call -> prepare(call, input)).toList();
    this.grouped = grouped;
  }

  private Prepared prepare(WindowCall written, RelNode input) {
    WindowFunction call = WindowFunction.of(written.function());
    RexWindow window = written.window();
    boolean hasOwnCode =
        switch (call.kind()) {
          case ROW_NUMBER, RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST, NTILE -> true;
          case LEAD, LAG, FIRST_VALUE, LAST_VALUE, NTH_VALUE -> true;
          case PERCENTILE_CONT, PERCENTILE_DISC, MODE, COUNT -> true;
          default -> signature(call).isSupported();
        };
    return new Prepared(
        call,
        window == null ? null : Window.of(window),
        hasOwnCode ? null : RowAggregates.of(written.function(), input));
  }

  private Aggregation.Signature signature(WindowFunction call) {
    return new Aggregation.Signature(
        call.kind(), Util.select(types, call.arguments()), call.type());
  }

  /** Whether another process can run this. It cannot run a function that only Calcite knows. */
  public boolean isPortable() {
    return calls.stream().noneMatch(call -> call.ofRows instanceof RowAggregates.ByCalcite);
  }

  @Override
  public Flow start(Context context, List<Operator> inputs, List<FilterUse> filters) {
    return Cutter.flow(context, inputs.get(0), keys, Cut::new);
  }

  /** The output for some whole partitions. */
  private final class Cut implements Iterator<Batch> {
    private final PagedRows rows;
    private final Context context;
    private final Runs partitions;
    private final Map<Window, Frames> frames = new HashMap<>();
    private final List<Function<Slice, Vector>> functions = new ArrayList<>();
    private final List<UnspillableMemory> results = new ArrayList<>();
    private long next;
    private int sliceRows;

    Cut(PagedRows rows, Context context) {
      this.rows = rows;
      this.context = context;
      this.partitions = new Runs(rows, keys);
      for (Prepared call : calls) {
        functions.add(function(call.call, call.window, call.ofRows));
      }
      this.sliceRows = results.isEmpty() ? Batch.TARGET_ROWS : 1;
    }

    @Override
    public boolean hasNext() {
      return next < rows.size();
    }

    @Override
    public Batch next() {
      int page = rows.pageOf(next);
      int from = (int) (next - rows.start(page));
      Batch whole = rows.page(page);
      int size = Math.min(sliceRows, whole.size() - from);
      Slice slice = new Slice(next, whole.slice(from, from + size).dense());
      next += size;
      Batch kept = slice.batch();
      if (grouped) {
        int[] firsts = firstRows(slice);
        kept = kept.project(keys).gather(firsts, firsts.length);
      }
      Vector[] columns = Arrays.copyOf(kept.columns(), kept.columnCount() + functions.size());
      for (int i = 0; i < functions.size(); i++) {
        columns[kept.columnCount() + i] = functions.get(i).apply(slice);
      }
      long bytes = results.stream().mapToLong(UnspillableMemory::bytes).sum();
      sliceRows =
          bytes > SLICE_RESULT_BYTES ? (size + 1) / 2 : Math.min(2 * sliceRows, Batch.TARGET_ROWS);
      return new Batch(columns, kept.size());
    }

    private int[] firstRows(Slice slice) {
      long[] starts = partitions.of(slice).starts();
      return IntStream.range(0, slice.size()).filter(i -> starts[i] == slice.first() + i).toArray();
    }

    private Function<Slice, Vector> function(
        WindowFunction function, @Nullable Window window, @Nullable RowAggregate rowAggregate) {
      if (window == null) {
        FrameAggregate aggregate = aggregate(function, rowAggregate);
        return slice -> ofPartitions(aggregate, slice);
      }
      Frames own = frames.computeIfAbsent(window, key -> new Frames(key, rows, types, partitions));
      switch (function.kind()) {
        case ROW_NUMBER, RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST, NTILE -> {
          return new Ranking(function, types, partitions, own)::of;
        }
        case LEAD, LAG -> {
          Navigation navigation = new Navigation(function, rows, types);
          return slice -> navigation.neighbours(slice, partitions.of(slice));
        }
        case FIRST_VALUE, LAST_VALUE, NTH_VALUE -> {
          Navigation navigation = new Navigation(function, rows, types);
          return slice -> navigation.inFrames(slice, own.of(slice));
        }
        default -> {
          FrameAggregate aggregate = aggregate(function, rowAggregate).sharing();
          return slice -> aggregate.over(own.of(slice));
        }
      }
    }

    private Vector ofPartitions(FrameAggregate aggregate, Slice slice) {
      int[] firsts = firstRows(slice);
      Vector values = aggregate.over(List.of(partitions.of(slice).select(firsts, firsts.length)));
      if (grouped) {
        return values;
      }
      int[] slots = new int[slice.size()];
      Arrays.fill(slots, -1);
      for (int i = 0; i < firsts.length; i++) {
        slots[firsts[i]] = i;
      }
      return values.gatherOrNull(slots, slots.length);
    }

    private FrameAggregate aggregate(WindowFunction call, @Nullable RowAggregate rowAggregate) {
      SqlKind kind = call.kind();
      Aggregation.Signature signature = signature(call);
      boolean merges = signature.isSupported();
      if (kind == SqlKind.PERCENTILE_CONT || kind == SqlKind.PERCENTILE_DISC) {
        return new Percentile(call, rows, types);
      } else if (merges && !call.isDistinct()) {
        return new SegmentTree(context, signature, call, rows);
      }
      UnspillableMemory unspillable =
          new UnspillableMemory(context.reserve(), "the result of " + call.name());
      results.add(unspillable);
      if (kind == SqlKind.MODE || kind == SqlKind.COUNT) {
        return new DistinctValues(call, null, rows, types, context, unspillable);
      }
      RowAggregate function =
          merges ? (values, own, held) -> signature.apply(values) : requireNonNull(rowAggregate);
      return call.isDistinct()
          ? new DistinctValues(call, function, rows, types, context, unspillable)
          : new FrameScan(call, function, rows, types, context, unspillable);
    }
  }
}
