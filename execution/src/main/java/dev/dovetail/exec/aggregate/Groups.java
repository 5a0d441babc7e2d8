package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import java.util.stream.Stream;

/** Some groups and the state of every function for each. For one thread at a time. */
final class Groups {
  /** Stands for the argument of COUNT(*). */
  private static final Vector NO_ARGUMENT = LongVector.of();

  private final AggregateSpec spec;
  private final int[] stateKeys;
  private final GroupTable table;
  private final Accumulator[] accumulators;
  private int capacity;

  Groups(AggregateSpec spec) {
    this.spec = spec;
    this.stateKeys = spec.stateKeys();
    this.table = new GroupTable(spec.keyTypes());
    this.accumulators = spec.calls().stream().map(Accumulator::of).toArray(Accumulator[]::new);
    reserve(size());
  }

  /** Without keys there is always the one group, rows or no rows. */
  int size() {
    return stateKeys.length == 0 ? 1 : table.size();
  }

  /** Adds input rows. */
  void add(Batch batch, Buffers buffers) {
    Grouping all = group(batch.project(spec.keys()), buffers);
    for (int i = 0; i < accumulators.length; i++) {
      AggregateSpec.Call call = spec.calls().get(i);
      Vector values = call.argument() < 0 ? NO_ARGUMENT : batch.column(call.argument());
      accumulators[i].add(values, all.whereNotNull(values));
    }
  }

  /** Adds rows that {@link #state} gave. */
  void merge(Batch states, Buffers buffers) {
    Grouping all = group(states.project(stateKeys), buffers);
    int column = stateKeys.length;
    for (Accumulator accumulator : accumulators) {
      accumulator.merge(states, column, all);
      column += accumulator.stateTypes().size();
    }
  }

  /** A row for each group, from which aggregation can go on elsewhere. */
  Batch state() {
    return withKeys(Arrays.stream(accumulators).flatMap(each -> each.state(size()).stream()));
  }

  /** The output row of each group. */
  Batch result() {
    return withKeys(Arrays.stream(accumulators).map(each -> each.result(size())));
  }

  long byteSize() {
    long bytes = table.byteSize();
    for (Accumulator accumulator : accumulators) {
      bytes += accumulator.byteSize();
    }
    return bytes;
  }

  private Batch withKeys(Stream<Vector> columns) {
    return new Batch(
        Stream.concat(Arrays.stream(table.keys().columns()), columns).toArray(Vector[]::new),
        size());
  }

  private Grouping group(Batch keys, Buffers buffers) {
    int count = keys.size();
    // Without keys nothing writes to the groups, so they stay 0.
    buffers.reserve(count);
    if (stateKeys.length > 0) {
      table.assign(keys, buffers);
      reserve(size());
    }
    int[] rows = Selections.orAll(keys.selection(), count);
    return new Grouping(rows, buffers.groups, count, size(), accumulators.length);
  }

  private void reserve(int groups) {
    if (groups > capacity) {
      capacity = Math.max(groups, 2 * capacity);
      for (Accumulator accumulator : accumulators) {
        accumulator.grow(capacity);
      }
    }
  }
}
