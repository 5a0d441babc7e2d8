package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Placed;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Groups each executor's rows, and sees every group whole.
 *
 * <p>Each thread groups its rows alone. Then the threads' tables are merged: into the largest, if
 * that is little work, and otherwise through hash partitions that the threads merge side by side.
 * Spilling is the second way with the partitions on disk. A partition whose groups do not fit is
 * partitioned again.
 */
public record Aggregate(int node, Operator input, AggregateSpec spec) implements Operator {
  /** Partitioning costs more than merging this many groups on one thread. */
  private static final int SERIAL_MERGE_GROUPS = 1 << 16;

  @Override
  public List<ColumnType> types() {
    return spec.outputTypes();
  }

  @Override
  public Flow start(Context context) {
    return context.inOwnScope(this::run);
  }

  private Flow run(Context context) {
    Reservation memory = context.reserve();
    Overflow overflow =
        new Overflow(() -> GroupPartitions.first(context, spec, memory.allowance(), false));
    List<LocalGroups> locals =
        context.drain(input, () -> new LocalGroups(context, spec, memory, overflow));
    long total = locals.stream().mapToLong(LocalGroups::size).sum();
    if (total == 0 && overflow.used() == null) {
      return spec.keys().length > 0
          ? Flow.NONE
          : emit(context, List.of(new Placed(new Groups(spec).result(), 0)));
    }
    LocalGroups largest = Collections.max(locals, Comparator.comparingLong(LocalGroups::size));
    if (overflow.used() == null
        && total - largest.size() <= total / locals.size() + SERIAL_MERGE_GROUPS) {
      context.timed(
          () ->
              locals.stream()
                  .filter(each -> each != largest)
                  .forEach(each -> each.moveTo(largest::merge)));
      if (overflow.used() == null) {
        return emit(context, largest.results());
      }
    }
    GroupPartitions spilled = overflow.used();
    GroupPartitions partitions =
        spilled != null ? spilled : GroupPartitions.first(context, spec, memory.allowance(), true);
    context.parallel(total, locals.size(), i -> partitions.take(locals.get(i)));
    AtomicInteger taken = new AtomicInteger();
    return Flow.of(
        () ->
            new Pipeline(
                partitions.count(), () -> new MergeLane(context, spec, memory, partitions, taken)));
  }

  private static Flow emit(Context context, List<Placed> results) {
    List<Supplier<Placed>> morsels = new ArrayList<>();
    for (Placed all : results) {
      IntStream.range(0, Slices.count(all.batch()))
          .forEach(
              slice ->
                  morsels.add(() -> new Placed(Slices.get(all.batch(), slice), all.executor())));
    }
    return Flow.of(() -> Pipeline.of(context, morsels.size(), index -> morsels.get(index).get()));
  }
}
