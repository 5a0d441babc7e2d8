package dev.dovetail.spark;

import com.google.common.collect.Iterators;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.sort.SortKey;
import dev.dovetail.exec.spill.Buckets;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.apache.calcite.util.Util;

/** Says which partitions a stage's rows go to. */
sealed interface Routing extends Serializable {
  /** Starts on the rows of one sender. */
  Route open(int sender, int partitions);

  /** Routes one sender's rows. */
  @FunctionalInterface
  interface Route {
    void send(Batch batch, ObjIntConsumer<Batch> out);

    /** The hashes of the keys whose rows went elsewhere than they hash to. */
    default Set<Long> hotKeys() {
      return Set.of();
    }

    /** How many rows with a hot or NULL key went elsewhere than they hash to. */
    default long spreadRows() {
      return 0;
    }
  }

  /** Leaves rows, in their order, with the task that made them. */
  record Keep() implements Routing {
    @Override
    public Route open(int sender, int partitions) {
      return (batch, out) -> out.accept(batch, sender);
    }
  }

  /** Deals batches to the partitions in turn, for rows that may go to any executor. */
  record Deal() implements Routing {
    @Override
    public Route open(int sender, int partitions) {
      Iterator<Integer> turns = Iterators.cycle(Util.range(partitions));
      return (batch, out) -> out.accept(batch, turns.next());
    }
  }

  /** By the hash of an exchange's keys. */
  record Hash(Exchange exchange, boolean splitsHotKeys) implements Routing {
    @Override
    public Route open(int sender, int partitions) {
      return new HashRoute(exchange, splitsHotKeys, partitions);
    }
  }

  /**
   * To the first partition whose bound a row does not come after.
   *
   * @param columns those of the sort keys
   * @param keys the sort keys, in a row of only those columns
   * @param bounds a block of such rows, in order, and fewer than there are partitions
   */
  record Range(int[] columns, List<SortKey> keys, byte[] bounds) implements Routing {
    @Override
    public Route open(int sender, int partitions) {
      Batch limits = Blocks.decode(List.of(bounds).iterator()).next();
      return (batch, out) -> {
        Batch values = batch.project(columns);
        int[] targets = new int[batch.size()];
        Arrays.setAll(targets, i -> search(values, values.position(i), limits));
        Buckets buckets = Buckets.of(batch.selection(), targets.length, targets, partitions);
        for (int target = 0; target < partitions; target++) {
          if (buckets.size(target) > 0) {
            out.accept(batch.gather(buckets.rows(target), buckets.size(target)), target);
          }
        }
      };
    }

    private int search(Batch values, int position, Batch limits) {
      int low = 0;
      int high = limits.size();
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (SortKey.compare(keys, values, position, limits, middle) > 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
  }
}
