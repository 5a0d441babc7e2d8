package dev.dovetail.exec.foreign;

import dev.dovetail.exec.batch.DataException;
import dev.dovetail.planner.foreign.RowStep;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.jspecify.annotations.Nullable;

/** Runs {@link RowStep.Windows}, a partition at a time. */
final class WindowRows {
  private final RowStep.Windows step;
  private final RelNode input;
  private final RunContext context;
  private final IdentityHashMap<RexOver, Aggregator> aggregators = new IdentityHashMap<>();

  WindowRows(RowStep.Windows step, RelNode input, RunContext context) {
    this.step = step;
    this.input = input;
    this.context = context;
  }

  Enumerable<@Nullable Object[]> over(Enumerable<@Nullable Object[]> rows) {
    Enumerable<@Nullable Object[]> sorted =
        step.sorted()
            ? rows
            : Chunks.lazily(
                () -> {
                  List<@Nullable Object[]> list = rows.toList();
                  list.sort(RowValues.order(step.order().getFieldCollations()));
                  return Linq4j.enumerator(list);
                });
    List<RexNode> keys = step.calls().get(0).getWindow().partitionKeys;
    return Chunks.ofRuns(sorted, RowValues.orderOf(indexes(keys)), this::extend);
  }

  private List<@Nullable Object[]> extend(List<@Nullable Object[]> partition) {
    int width = input.getRowType().getFieldCount();
    partition.replaceAll(row -> Arrays.copyOf(row, width + step.calls().size()));
    Map<RexWindow, Frames> frames = new HashMap<>();
    int column = width;
    for (RexOver call : step.calls()) {
      context.checkCancelled();
      Frames own =
          frames.computeIfAbsent(call.getWindow(), window -> new Frames(partition, window));
      IntFunction<@Nullable Object> function = function(call, partition, own);
      for (int row = 0; row < partition.size(); row++) {
        partition.get(row)[column] = function.apply(row);
      }
      column++;
    }
    return partition;
  }

  /** The call's value for each row, which must be asked for in order. */
  private IntFunction<@Nullable Object> function(
      RexOver call, List<@Nullable Object[]> rows, Frames frames) {
    RelDataType type = call.getType();
    int size = rows.size();
    return switch (call.getKind()) {
      case ROW_NUMBER -> row -> row + 1L;
      case RANK -> row -> frames.peersStart(row) + 1L;
      case DENSE_RANK -> {
        long[] rank = {0};
        yield row -> frames.peersStart(row) == row ? ++rank[0] : rank[0];
      }
      case PERCENT_RANK ->
          row -> RowValues.fit((double) frames.peersStart(row) / Math.max(1, size - 1), type);
      case CUME_DIST -> row -> RowValues.fit((double) frames.peersEnd(row) / size, type);
      case NTILE -> row -> tile(rows.get(row)[RowValues.index(call.operands.get(0))], row, size);
      case LEAD, LAG -> new Navigation(call, rows)::neighbour;
      case FIRST_VALUE, LAST_VALUE, NTH_VALUE -> {
        Navigation navigation = new Navigation(call, rows);
        yield row -> navigation.inFrame(row, frames.of(row));
      }
      default -> byFrame(frames, aggregate(call, rows));
    };
  }

  /** The first tiles take one row more each, until none is left over. */
  private static @Nullable Object tile(@Nullable Object count, int row, int size) {
    if (count == null) {
      return null;
    }
    long tiles = ((Number) count).longValue();
    if (tiles <= 0) {
      throw new DataException("The argument of NTILE must be positive: " + count);
    }
    long small = size / tiles;
    long inLarge = size % tiles * (small + 1);
    return 1 + (row < inLarge ? row / (small + 1) : size % tiles + (row - inLarge) / small);
  }

  private Function<int[], @Nullable Object> aggregate(RexOver call, List<@Nullable Object[]> rows) {
    Optional<Fold> fold = Fold.of(call.getKind(), call.getType());
    if (fold.isPresent() && !call.isDistinct()) {
      return new FoldTree(fold.get(), rows, indexes(call.operands))::over;
    }
    Aggregator aggregator = aggregators.computeIfAbsent(call, this::aggregator);
    return ranges -> {
      context.checkCancelled();
      List<@Nullable Object[]> frame = new ArrayList<>();
      for (int i = 0; i < ranges.length; i += 2) {
        frame.addAll(rows.subList(ranges[i], Math.max(ranges[i], ranges[i + 1])));
      }
      return aggregator.apply(frame);
    };
  }

  private Aggregator aggregator(RexOver call) {
    AggregateCall plain =
        AggregateCall.create(
            call.getAggOperator(),
            call.isDistinct(),
            false,
            call.ignoreNulls(),
            List.of(),
            indexes(call.operands),
            -1,
            null,
            RelCollations.EMPTY,
            call.getType(),
            null);
    return new Aggregator(plain, input, context);
  }

  /** Computes an aggregate once for neighbours that share a frame. */
  private static IntFunction<@Nullable Object> byFrame(
      Frames frames, Function<int[], @Nullable Object> aggregate) {
    return new IntFunction<>() {
      private int[] frame = {};
      private @Nullable Object value;

      @Override
      public @Nullable Object apply(int row) {
        int[] next = frames.of(row);
        if (!Arrays.equals(frame, next)) {
          frame = next;
          value = aggregate.apply(frame);
        }
        return value;
      }
    };
  }

  private static List<Integer> indexes(List<RexNode> columns) {
    List<Integer> indexes = new ArrayList<>(columns.size());
    columns.forEach(column -> indexes.add(RowValues.index(column)));
    return indexes;
  }
}
