package dev.dovetail.exec.window;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.sort.SortKey;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Drops rows that cannot be among the first of their partition, so that a window under {@code
 * ROW_NUMBER() <= k} or {@code RANK() <= k} sorts few. The sort, the window and the filter above
 * still decide, so it may let any row pass, and does when it is short of memory or drops little.
 *
 * <p>Each thread keeps {@link Cutoffs} of its own. It holds some batches back and tests them again,
 * because rows often arrive in the worst order: oldest first, when the latest are wanted.
 *
 * @param order the first key of the window's ORDER BY
 * @param isDense whether rows that tie count once, as for DENSE_RANK
 */
public record FirstRows(List<Integer> keys, SortKey order, int rows, boolean isDense)
    implements Source, Serializable {
  /** The highest k that is worth a heap for each partition. */
  public static final int MAX_ROWS = 10_000;

  /** The same where each row that enters a heap must search it for a tie. */
  public static final int MAX_DENSE_ROWS = 100;

  private static final int HELD_BATCHES = 32;
  private static final int TRIAL_ROWS = 1 << 19;
  private static final double MAX_PASSING_SHARE = 0.75;

  /** The sort above needs most of the memory. */
  private static final double MAX_MEMORY_SHARE = 0.25;

  @Override
  public Flow start(Context context, List<Operator> inputs, List<FilterUse> filters) {
    Reservation memory = context.reserve();
    return context.start(inputs.get(0)).map(lane -> new Pruner(context, lane, memory));
  }

  /** Rows that may be wanted, with the partition and the sort prefix of each. */
  private static final class Candidates {
    private Batch batch;
    private final int[] partitions;
    private final long[] prefixes;
    private long reserved;

    Candidates(Batch batch) {
      this.batch = batch;
      this.partitions = new int[batch.size()];
      this.prefixes = new long[batch.size()];
    }

    void prune(Cutoffs cutoffs) {
      int[] kept = new int[batch.size()];
      int count = 0;
      for (int i = 0; i < kept.length; i++) {
        if (cutoffs.admits(partitions[i], prefixes[i])) {
          partitions[count] = partitions[i];
          prefixes[count] = prefixes[i];
          kept[count++] = batch.position(i);
        }
      }
      batch = count == kept.length ? batch : batch.select(kept, count);
    }
  }

  private final class Pruner extends Lane {
    private final Reservation memory;
    private final int[] keyColumns = keys.stream().mapToInt(key -> key).toArray();
    private final Cutoffs cutoffs = new Cutoffs(rows, isDense, this::reserve);
    private final Deque<Candidates> held = new ArrayDeque<>();
    private long reserved;
    private long seen;
    private long passed;
    private boolean ended;

    Pruner(Context context, Lane input, Reservation memory) {
      super(context, input);
      this.memory = memory;
    }

    @Override
    protected @Nullable Batch produce() {
      if (ended) {
        return held.isEmpty() ? null : release();
      }
      Batch batch = pull();
      if (batch == null || batch.size() == 0) {
        ended = batch == null;
        return EMPTY;
      } else if (seen > TRIAL_ROWS && passed > MAX_PASSING_SHARE * seen) {
        return batch;
      }
      seen += batch.size();
      Candidates next = new Candidates(batch);
      cutoffs.find(batch.columns(keyColumns), batch, next.partitions);
      for (int i = 0; i < batch.size(); i++) {
        next.prefixes[i] = order.prefix(batch, batch.position(i));
        cutoffs.add(next.partitions[i], next.prefixes[i]);
      }
      next.prune(cutoffs);
      if (next.batch.size() == 0) {
        return EMPTY;
      }
      next.batch = next.batch.compact();
      long bytes = next.batch.byteSize() + (long) (Integer.BYTES + Long.BYTES) * batch.size();

      if (!reserve(bytes)) {
        passed += next.batch.size();
        return next.batch;
      }
      next.reserved = bytes;
      held.add(next);
      return held.size() > HELD_BATCHES ? release() : EMPTY;
    }

    private Batch release() {
      Candidates oldest = held.remove();
      oldest.prune(cutoffs);
      memory.shrink(oldest.reserved);
      reserved -= oldest.reserved;
      passed += oldest.batch.size();
      return oldest.batch;
    }

    private boolean reserve(long bytes) {
      boolean granted =
          memory.bytes() + bytes <= MAX_MEMORY_SHARE * memory.allowance() && memory.tryGrow(bytes);
      reserved += granted ? bytes : 0;
      return granted;
    }

    @Override
    public void close() {
      memory.shrink(reserved);
      reserved = 0;
      super.close();
    }
  }
}
