package dev.dovetail.exec.aggregate;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Some groups and the state of every function for each. For one thread at a time. */
final class Groups {
  private final AggregateSpec spec;
  private final int[] stateKeys;
  private final GroupTable table;
  private final Accumulator[] accumulators;
  private final int[][] arguments;
  private int capacity;

  Groups(AggregateSpec spec) {
    this.spec = spec;
    this.stateKeys = spec.stateKeys();
    this.table = new GroupTable(spec.keyTypes());
    this.accumulators = new Accumulator[spec.calls().size()];
    this.arguments = new int[accumulators.length][];
    for (int i = 0; i < accumulators.length; i++) {
      accumulators[i] = Accumulator.of(spec.calls().get(i), spec.inputTypes());
      arguments[i] = Ints.toArray(spec.calls().get(i).arguments());
    }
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
      Vector[] values = batch.columns(arguments[i]);
      Accumulator accumulator = accumulators[i];
      Outlined.run(() -> accumulator.add(values, all.whereNotNull(values)));
    }
  }

  /** Adds rows that {@link #state} gave. */
  void merge(Batch states, Buffers buffers) {
    Grouping rows = group(states.project(stateKeys), buffers);
    int column = stateKeys.length;
    for (Accumulator accumulator : accumulators) {
      accumulator.merge(states, column, rows);
      column += accumulator.stateTypes().size();
    }
  }

  /** As {@link GroupTable#finder}. */
  Function<Batch, int[]> finder(Batch keys) {
    return stateKeys.length == 0 ? slice -> new int[1] : table.finder(keys);
  }

  /** A row for each group, from which aggregation can go on elsewhere. */
  Batch state() {
    List<Vector> columns = new ArrayList<>(Arrays.asList(table.keys().columns()));
    for (Accumulator accumulator : accumulators) {
      columns.addAll(accumulator.state(size()));
    }
    return new Batch(columns.toArray(Vector[]::new), size());
  }

  long byteSize() {
    long bytes = table.byteSize();
    for (Accumulator accumulator : accumulators) {
      bytes += accumulator.byteSize();
    }
    return bytes;
  }

  private Grouping group(Batch keys, Buffers buffers) {
    int count = keys.size();
    // Without keys nothing writes to the groups, so they stay 0.
    buffers.reserve(count);
    if (stateKeys.length > 0) {
      Outlined.run(() -> table.assign(keys, buffers));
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
