package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Sink;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.Slices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread's groups, with a table for each executor. When they outgrow their memory they are all
 * written to partitions, and the thread starts afresh.
 */
final class LocalGroups implements Sink {
  /** Putting fewer groups aside would not make the next attempt smaller, unless they are large. */
  private static final int MIN_SPILLED_GROUPS = 64;

  private final Context context;
  private final AggregateSpec spec;
  private final ThreadReservation reserved;
  private final Supplier<@Nullable GroupPartitions> overflow;
  private final Buffers buffers = new Buffers();
  private final Map<Integer, Groups> byExecutor = new TreeMap<>();
  private long bytes;
  private long groups;

  /** {@code overflow} gives the partitions to spill to, or null if the groups must stay. */
  LocalGroups(
      Context context,
      AggregateSpec spec,
      Reservation memory,
      Supplier<@Nullable GroupPartitions> overflow) {
    this.context = context;
    this.spec = spec;
    this.reserved = new ThreadReservation(memory);
    this.overflow = overflow;
  }

  /** How many groups are in memory. */
  long size() {
    return groups;
  }

  @Override
  public void accept(Lane lane) {
    update(lane.executor(), table -> table.add(lane.current(), buffers));
  }

  /** Adds groups that were put aside. */
  void merge(Placed states) {
    context.check();
    update(states.executor(), table -> table.merge(states.batch(), buffers));
  }

  /** Hands the state of every group over, a batch at a time, and forgets the groups. */
  void moveTo(Consumer<Placed> receiver) {
    takeStates().forEach(all -> Slices.of(all.batch(), all.executor()).forEachRemaining(receiver));
    clear();
  }

  /** The tables, by executor. */
  Map<Integer, Groups> tables() {
    return byExecutor;
  }

  /** The states, in one batch for each executor. Their memory stays reserved. */
  List<Placed> takeStates() {
    List<Placed> states = new ArrayList<>();
    byExecutor.forEach((executor, table) -> states.add(new Placed(table.state(), executor)));
    byExecutor.clear();
    return states;
  }

  void clear() {
    byExecutor.clear();
    reserved.release();
    bytes = 0;
    groups = 0;
  }

  private void update(int executor, Consumer<Groups> change) {
    Groups table = byExecutor.get(executor);
    if (table == null) {
      table = Outlined.call(() -> byExecutor.computeIfAbsent(executor, unused -> new Groups(spec)));
    } else {
      bytes -= table.byteSize();
      groups -= table.size();
    }
    change.accept(table);
    bytes += table.byteSize();
    groups += table.size();
    boolean canShrink = groups >= MIN_SPILLED_GROUPS || (groups > 1 && bytes > Batch.MAX_BYTES);
    if (!reserved.covers(bytes) && canShrink) {
      GroupPartitions partitions = overflow.get();
      if (partitions != null) {
        partitions.take(this);
      }
    }
  }
}
