package dev.dovetail.exec.join;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.planner.physical.JoinKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Finds the build rows that a probe row compares with as UNKNOWN, for IN and NOT IN.
 *
 * <p>{@code (1, NULL) IN (SELECT a, b ...)} is UNKNOWN if some row has {@code a = 1} or {@code a IS
 * NULL}: two rows compare as UNKNOWN if they agree wherever neither is NULL. So the rows of both
 * sides are grouped by where their NULLs are, and each two groups are joined on the remaining keys,
 * through an index that is made when it is first needed. Data has few such groups, and the work
 * stays linear where comparing every pair would not.
 */
final class UnknownMatches {
  /** The build rows with a pattern of NULLs, indexed on all keys but the ignored ones. */
  private record IndexKey(ImmutableBitSet pattern, ImmutableBitSet ignored) {}

  private final Context context;
  private final JoinSpec spec;
  private final List<JoinSpec.Key> unknownKeys;
  private final int[] probeColumns;
  private final Map<ImmutableBitSet, Batch> groups;
  private final Map<IndexKey, KeyIndex> indexes = new ConcurrentHashMap<>();
  private final ReentrantLock indexing = new ReentrantLock();
  private final Reservation memory;

  UnknownMatches(Context context, JoinSpec spec, Batch build) {
    this.context = context;
    this.spec = spec;
    this.unknownKeys = spec.keysWhere(JoinKey.Nulls.UNKNOWN);
    this.probeColumns = JoinSpec.probeColumns(unknownKeys);
    this.groups = Nulls.byPattern(build, JoinSpec.buildColumns(unknownKeys));
    this.memory = context.reserve();
  }

  /** Gives groups of probe rows, each with an index in which every hit compares as UNKNOWN. */
  void forEach(Batch probe, BiConsumer<KeyIndex, Batch> action) {
    Nulls.byPattern(probe, probeColumns)
        .forEach(
            (probePattern, rows) -> {
              for (ImmutableBitSet pattern : groups.keySet()) {
                ImmutableBitSet ignored = pattern.union(probePattern);
                if (!ignored.isEmpty()) {
                  action.accept(index(new IndexKey(pattern, ignored)), rows);
                }
              }
            });
  }

  /** Returns the memory of the indexes. */
  void release() {
    memory.close();
  }

  private KeyIndex index(IndexKey wanted) {
    KeyIndex index = indexes.get(wanted);
    return index != null ? index : context.exclusively(indexing, () -> build(wanted));
  }

  private KeyIndex build(IndexKey wanted) {
    KeyIndex index = indexes.get(wanted);
    if (index == null) {
      List<JoinSpec.Key> keys = new ArrayList<>(spec.definiteKeys());
      for (int k = 0; k < unknownKeys.size(); k++) {
        if (!wanted.ignored().get(k)) {
          keys.add(unknownKeys.get(k));
        }
      }
      Batch rows = requireNonNull(groups.get(wanted.pattern()));
      index = new KeyIndex(context, rows, keys, spec.needsOnlyKeys());
      if (!memory.tryGrow(index.byteSize())) {
        // Making indexes again is slow, but there may be one for every two patterns.
        indexes.clear();
        memory.close();
        memory.grow(index.byteSize());
      }
      indexes.put(wanted, index);
    }
    return index;
  }
}
