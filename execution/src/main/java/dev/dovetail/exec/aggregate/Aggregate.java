package dev.dovetail.exec.aggregate;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.memory.Reservation;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Groups each executor's rows, and sees every group whole.
 *
 * <p>Each thread groups its rows alone. Then the threads' tables are merged. If there are few, a
 * {@link TableMerge} looks each one's groups up in the others. If there are many, that is too many
 * lookups, and the groups go to hash partitions that the threads merge side by side. Spilling is
 * the second way with the partitions on disk. A partition whose groups do not fit is partitioned
 * again.
 */
public record Aggregate(int node, Operator input, AggregateSpec spec) implements Operator {
  /** Partitioning a group costs about as much as looking it up in this many tables. */
  private static final int MAX_ABSORBED_TABLES = 3;

  /** Partitioning at all costs about as much as this many lookups. */
  private static final int CHEAP_LOOKUPS = 1 << 16;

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
    long total = 0;
    for (LocalGroups local : locals) {
      total += local.size();
    }
    if (total == 0 && overflow.used() == null) {
      return spec.keys().length > 0
          ? Flow.NONE
          : new TableMerge(context, spec, List.of(Map.of(0, new Groups(spec))));
    }
    if (overflow.used() == null
        && (locals.size() <= MAX_ABSORBED_TABLES || total * locals.size() <= CHEAP_LOOKUPS)) {
      return new TableMerge(context, spec, Each.map(locals, LocalGroups::tables));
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
}
