package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.Slices;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Groups each executor's rows, and sees every group whole.
 *
 * <p>Each thread groups its rows alone. Then the threads' tables are merged. If there are few, each
 * looks its groups up in the larger ones, hands over those that it finds, and keeps the rest: no
 * key is copied and no table grows. If there are many, that is too many lookups, and the groups go
 * to hash partitions that the threads merge side by side. Spilling is the second way with the
 * partitions on disk. A partition whose groups do not fit is partitioned again.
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
    long total = locals.stream().mapToLong(LocalGroups::size).sum();
    if (total == 0 && overflow.used() == null) {
      return spec.keys().length > 0
          ? Flow.NONE
          : emit(context, List.of(new Placed(new Groups(spec).state(), 0)));
    }
    if (overflow.used() == null
        && (locals.size() <= MAX_ABSORBED_TABLES || total * locals.size() <= CHEAP_LOOKUPS)) {
      return emit(context, absorb(context, locals, total));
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

  /** Returns the states of all groups, each once. */
  private static List<Placed> absorb(Context context, List<LocalGroups> locals, long groups) {
    Map<Integer, List<Groups>> byExecutor = new TreeMap<>();
    for (LocalGroups local : locals) {
      local
          .tables()
          .forEach(
              (executor, table) ->
                  byExecutor.computeIfAbsent(executor, unused -> new ArrayList<>()).add(table));
    }
    List<Integer> executors = List.copyOf(byExecutor.keySet());
    List<List<Groups>> shares = List.copyOf(byExecutor.values());
    List<List<Placed>> states =
        Stream.<List<Placed>>generate(ArrayList::new).limit(shares.size()).toList();
    context.parallel(
        groups,
        shares.size(),
        share -> {
          List<Groups> tables = shares.get(share);
          tables.sort(Comparator.comparingInt(Groups::size));
          for (int i = 0; i < tables.size(); i++) {
            Batch own = tables.get(i).state();
            // A shared group goes to the last table that has it, so no other's state is out of
            // date.
            for (int later = tables.size() - 1; later > i && own.size() > 0; later--) {
              own = tables.get(later).absorb(context, own);
            }
            states.get(share).add(new Placed(own, executors.get(share)));
          }
        });
    return states.stream().flatMap(List::stream).toList();
  }

  private Flow emit(Context context, List<Placed> states) {
    List<Supplier<Placed>> morsels = new ArrayList<>();
    for (Placed all : states) {
      IntStream.range(0, Slices.count(all.batch()))
          .forEach(
              slice ->
                  morsels.add(
                      () ->
                          new Placed(spec.finish(Slices.get(all.batch(), slice)), all.executor())));
    }
    return Flow.of(() -> Pipeline.of(context, morsels.size(), index -> morsels.get(index).get()));
  }
}
