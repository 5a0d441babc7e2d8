package dev.dovetail.exec.aggregate;

import com.google.common.collect.Iterators;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.Slices;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Takes one partition of groups after another, merges it, and puts its groups out. */
final class MergeLane extends Lane {
  /** Partitions, and the counter from which their numbers are taken. */
  private record Level(GroupPartitions partitions, AtomicInteger taken) {}

  private final AggregateSpec spec;
  private final Reservation memory;

  /** The partitions that all lanes share are at the bottom; above are this lane's splits. */
  private final Deque<Level> levels = new ArrayDeque<>();

  private @Nullable LocalGroups merged;
  private Iterator<Placed> output = Collections.emptyIterator();

  MergeLane(
      Context context,
      AggregateSpec spec,
      Reservation memory,
      GroupPartitions shared,
      AtomicInteger taken) {
    super(context);
    this.spec = spec;
    this.memory = memory;
    levels.push(new Level(shared, taken));
  }

  @Override
  protected @Nullable Batch produce() {
    if (output.hasNext()) {
      return spec.finish(place(output.next()));
    }
    output = Collections.emptyIterator();
    if (merged != null) {
      merged.clear();
    }
    Level level = levels.element();
    int number = level.taken().getAndIncrement();
    if (number < level.partitions().count()) {
      merge(level.partitions(), number);
    } else if (levels.size() == 1) {
      return null;
    } else {
      levels.pop().partitions().close();
    }
    return EMPTY;
  }

  private void merge(GroupPartitions partitions, int number) {
    Overflow overflow = new Overflow(partitions::deeper);
    LocalGroups groups = new LocalGroups(context, spec, memory, overflow);
    merged = groups;
    partitions.chunks(number).forEach(chunk -> chunk.pieces().forEach(groups::merge));
    GroupPartitions finer = overflow.used();
    if (finer != null) {
      finer.take(groups);
      levels.push(new Level(finer, new AtomicInteger()));
    } else {
      output =
          Iterators.concat(
              groups.takeStates().stream()
                  .map(all -> Slices.of(all.batch(), all.executor()))
                  .iterator());
    }
  }
}
