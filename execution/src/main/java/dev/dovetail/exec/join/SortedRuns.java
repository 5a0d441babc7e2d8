package dev.dovetail.exec.join;

import com.google.common.base.Suppliers;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.sort.SortKey;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Narrows the candidates of a probe row by the inequalities in a join's condition, so that a band
 * join does not test every pair.
 *
 * <p>For {@code e.time BETWEEN s.start AND s.end}, the rows of each key are sorted by {@code
 * s.start}; a nested loop has the one empty key. Beside each row is the lowest start from there on,
 * and the highest end up to there. Neither ever falls, so two binary searches find the stretch
 * outside of which no row can match:
 *
 * <pre>
 * start           1   3 | 4   6 | 8        time = 7
 * end             5   4 | 9   6 | 9
 * highest end     5   5 | 9   9 | 9        before the stretch, below 7
 * lowest start    1   3 | 4   6 | 8        after the stretch, above 7
 * </pre>
 *
 * <p>The stretch may hold rows that do not match, and the whole condition is still tested on it. So
 * values need only a long that never orders them wrongly, and the sort may be rough. It is made
 * when the probes so far have had enough candidates to pay for it.
 */
final class SortedRuns {
  /** Shorter runs are tested faster than they are searched. */
  private static final int MIN_RUN_ROWS = 12;

  /** Sorting a row costs about as much as testing this many pairs. */
  private static final int PAIRS_PER_SORTED_ROW = 12;

  /** Of a floor's values, a NULL lets no build row pass; of a ceiling's, neither. */
  private static final SortKey NULL_LOWEST = new SortKey(0, false, true);

  private static final SortKey NULL_HIGHEST = new SortKey(0, false, false);

  /** Parallel to {@link KeyIndex#runs}. Without a floor or a ceiling, its array is empty. */
  private record Sorted(int[] runs, long[] highestSoFar, long[] lowestToCome) {}

  private final Context context;
  private final JoinSpec.Band band;
  private final Batch rows;
  private final int[] unsorted;
  private final AtomicLong candidates = new AtomicLong();
  private final Supplier<Optional<Sorted>> sorted = Suppliers.memoize(this::sort);

  SortedRuns(Context context, JoinSpec.Band band, Batch rows, KeyIndex index) {
    this.context = context;
    this.band = band;
    this.rows = rows;
    this.unsorted = index.runs();
  }

  /** The most that sorting adds. */
  long byteSize() {
    return (long) (Integer.BYTES + 2 * Long.BYTES) * unsorted.length;
  }

  /** Cuts each measured hit down to the rows that may lie in its probe row's band. */
  void narrow(Batch probe, Hits hits) {
    long pairs = 0;
    for (int i = 0; i < hits.count; i++) {
      pairs += hits.lengths[i] < MIN_RUN_ROWS ? 0 : hits.lengths[i];
    }
    if (pairs == 0 || candidates.addAndGet(pairs) < (long) PAIRS_PER_SORTED_ROW * rows.size()) {
      return;
    }
    Batch asking = probe.select(hits.rows, hits.count);
    long[] floors;
    long[] ceilings;
    try {
      floors = values(band.floor(), JoinSpec.Limit::probe, asking, NULL_HIGHEST);
      ceilings = values(band.ceiling(), JoinSpec.Limit::probe, asking, NULL_LOWEST);
    } catch (DataException e) {
      // Another conjunct may guard the value. If none does, testing the pairs reports it.
      return;
    }
    sorted.get().ifPresent(all -> search(all, floors, ceilings, hits));
  }

  private static void search(Sorted all, long[] floors, long[] ceilings, Hits hits) {
    hits.runs = all.runs;
    for (int i = 0; i < hits.count; i++) {
      if (hits.lengths[i] >= MIN_RUN_ROWS) {
        int from = 1 - hits.entries[i];
        int to = from + hits.lengths[i];
        if (floors.length > 0) {
          from = firstNotBelow(all.highestSoFar, from, to, floors[i]);
        }
        if (ceilings.length > 0 && ceilings[i] < Long.MAX_VALUE) {
          to = firstNotBelow(all.lowestToCome, from, to, ceilings[i] + 1);
        }
        hits.entries[i] = 1 - from;
        hits.lengths[i] = to - from;
      }
    }
  }

  private static int firstNotBelow(long[] rising, int from, int to, long value) {
    int low = from;
    for (int high = to; low < high; ) {
      int middle = (low + high) >>> 1;
      boolean isBelow = rising[middle] < value;
      low = isBelow ? middle + 1 : low;
      high = isBelow ? high : middle;
    }
    return low;
  }

  private Optional<Sorted> sort() {
    long[] overFloor;
    long[] underCeiling;
    try {
      overFloor = values(band.floor(), JoinSpec.Limit::build, rows, NULL_LOWEST);
      underCeiling = values(band.ceiling(), JoinSpec.Limit::build, rows, NULL_HIGHEST);
    } catch (DataException e) {
      return Optional.empty();
    }
    int[] runs = unsorted.clone();
    long[] highest = new long[overFloor.length == 0 ? 0 : runs.length];
    long[] lowest = new long[underCeiling.length == 0 ? 0 : runs.length];
    for (int from = 2, to; from < runs.length; from = to + 1) {
      to = from + runs[from - 1];
      if (to - from < MIN_RUN_ROWS) {
        continue;
      }
      context.check();
      sortRoughly(runs, from, to, lowest.length > 0 ? underCeiling : overFloor);
      for (int i = from; i < to && highest.length > 0; i++) {
        highest[i] = Math.max(overFloor[runs[i]], i == from ? Long.MIN_VALUE : highest[i - 1]);
      }
      for (int i = to - 1; i >= from && lowest.length > 0; i--) {
        lowest[i] = Math.min(underCeiling[runs[i]], i == to - 1 ? Long.MAX_VALUE : lowest[i + 1]);
      }
    }
    return Optional.of(new Sorted(runs, highest, lowest));
  }

  /** Sorts by as many of the leading bits in which the values differ as fit beside a position. */
  private static void sortRoughly(int[] runs, int from, int to, long[] values) {
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      long value = values[runs[i]];
      if (value != Long.MIN_VALUE && value != Long.MAX_VALUE) {
        low = Math.min(low, value);
        high = Math.max(high, value);
      }
    }
    int positionBits = Integer.SIZE - Integer.numberOfLeadingZeros(to - from);
    int shift = Math.max(0, positionBits + 1 - Long.numberOfLeadingZeros(high - low));
    long[] packed = new long[to - from];
    for (int i = 0; i < packed.length; i++) {
      long value = Math.max(low, Math.min(high, values[runs[from + i]]));
      packed[i] = (value - low) >>> shift << positionBits | i;
    }
    Arrays.sort(packed);
    int[] before = Arrays.copyOfRange(runs, from, to);
    for (int i = 0; i < packed.length; i++) {
      runs[from + i] = before[(int) (packed[i] & ((1L << positionBits) - 1))];
    }
  }

  /** One side of a limit for each row of a batch, or none if there is no limit. */
  private long[] values(
      JoinSpec.@Nullable Limit limit,
      Function<JoinSpec.Limit, Expression> side,
      Batch batch,
      SortKey order) {
    if (limit == null) {
      return new long[0];
    }
    Vector vector = side.apply(limit).evaluator(context.data()).evaluate(batch);
    Batch column = new Batch(new Vector[] {vector}, batch.size());
    long[] values = new long[batch.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = order.prefix(column, i);
    }
    return values;
  }
}
