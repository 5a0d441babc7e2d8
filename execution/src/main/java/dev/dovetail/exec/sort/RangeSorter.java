package dev.dovetail.exec.sort;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.spill.Buckets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Sorts rows that fit in memory on all threads. A sample of the rows cuts their order into ranges,
 * and each range is sorted by one thread, so that nothing is left to merge.
 */
public final class RangeSorter {
  private static final int SAMPLES_PER_RANGE = 64;

  /** With a few ranges for each thread, one that is larger than the others delays little. */
  private static final int RANGES_PER_THREAD = 4;

  /** Shorter ranges would give the consumer its first rows sooner, but take longer to collect. */
  private static final int ROWS_PER_RANGE = 64 * Batch.TARGET_ROWS;

  private static final int MAX_RANGES_PER_THREAD = 16;

  private final Context context;
  private final Sort sort;
  private final List<Batch> batches;

  /** Each batch's rows, by range. */
  private final Buckets[] cuts;

  private final long[] starts;

  /** Finds the range of each row of some batches without selections. */
  RangeSorter(Context context, Sort sort, List<Batch> batches) {
    this.context = context;
    this.sort = sort;
    this.batches = batches;
    long rows = 0;
    for (Batch batch : batches) {
      rows += batch.size();
    }
    int threads = context.threadsFor(rows);
    long perThread = Math.min(MAX_RANGES_PER_THREAD, rows / ROWS_PER_RANGE / threads);
    int ranges = threads == 1 ? 1 : threads * (int) Math.max(RANGES_PER_THREAD, perThread);
    Batch splitters = splitters(context, sort, batches, ranges);
    this.cuts = new Buckets[batches.size()];
    context.parallel(rows, cuts.length, i -> cuts[i] = cut(sort.keys(), batches.get(i), splitters));
    this.starts = new long[ranges + 1];
    for (Buckets cut : cuts) {
      for (int range = 1; range <= ranges; range++) {
        starts[range] += cut.starts()[range];
      }
    }
  }

  int ranges() {
    return starts.length - 1;
  }

  /** How many rows precede a range. One more than the last range starts after all rows. */
  long start(int range) {
    return starts[range];
  }

  /** The part of all rows that the largest range has. */
  double largestShare() {
    long largest = 0;
    for (int range = 0; range < ranges(); range++) {
      largest = Math.max(largest, starts[range + 1] - starts[range]);
    }
    return (double) largest / Math.max(1, starts[ranges()]);
  }

  /** The first {@code wanted} rows of a range, in order. Threads may each sort a range at once. */
  Iterator<Batch> sort(int range, long wanted) {
    List<Batch> own = new ArrayList<>();
    for (int i = 0; i < cuts.length; i++) {
      own.add(batches.get(i).select(cuts[i].rows(range), cuts[i].size(range)));
    }
    return RowSorter.sort(
        context, sort.keys(), Batch.concat(sort.types(), own), wanted, Batch.TARGET_BYTES);
  }

  /** The first {@code wanted} of all rows, in order. All threads sort them now. */
  Iterator<Batch> sortAll(long wanted) {
    List<List<Batch>> sorted = new ArrayList<>();
    while (sorted.size() < ranges()) {
      sorted.add(new ArrayList<>());
    }
    context.parallel(
        starts[ranges()],
        ranges(),
        range -> {
          if (starts[range] < wanted) {
            sort(range, wanted - starts[range]).forEachRemaining(sorted.get(range)::add);
          }
        });
    return Iterables.concat(sorted).iterator();
  }

  /** The positions of a batch without a selection, in order. It is stable. */
  public static int[] order(Context context, List<SortKey> keys, Batch batch) {
    Tasks tasks = context.tasks(batch.size());
    if (tasks.threads() == 1) {
      return RowSorter.order(context, keys, batch, batch.size());
    }
    int ranges = RANGES_PER_THREAD * tasks.threads();
    int[] sample =
        new SplittableRandom(0).ints((long) ranges * SAMPLES_PER_RANGE, 0, batch.size()).toArray();
    Batch splitters =
        splitters(batch, RowSorter.order(context, keys, batch, sample, sample.length));
    Buckets[] cuts = new Buckets[Tasks.blocks(batch.size())];
    tasks.inBlocks(
        batch.size(),
        cuts.length,
        (block, from, to) -> cuts[block] = cut(keys, batch.slice(from, to), splitters));
    int[] order = new int[batch.size()];
    tasks.run(
        ranges,
        range -> {
          int[] own =
              Ints.concat(Arrays.stream(cuts).map(cut -> cut.rows(range)).toArray(int[][]::new));
          int start = Arrays.stream(cuts).mapToInt(cut -> cut.starts()[range]).sum();
          RowSorter.order(context, keys, batch, own, own.length);
          System.arraycopy(own, 0, order, start, own.length);
        });
    return order;
  }

  /** The first row of each range after the first. */
  private static Batch splitters(Context context, Sort sort, List<Batch> batches, int ranges) {
    if (ranges == 1) {
      return Lane.EMPTY;
    }
    SplittableRandom random = new SplittableRandom(0);
    BatchBuilder builder = new BatchBuilder(sort.types(), ranges * SAMPLES_PER_RANGE);
    while (builder.size() < ranges * SAMPLES_PER_RANGE) {
      Batch batch = batches.get(random.nextInt(batches.size()));
      builder.append(batch, random.nextInt(batch.size()));
    }
    Batch sample = builder.build();
    return splitters(sample, RowSorter.order(context, sort.keys(), sample, sample.size()));
  }

  private static Batch splitters(Batch rows, int[] sortedSample) {
    int ranges = sortedSample.length / SAMPLES_PER_RANGE;
    return rows.gather(
        IntStream.range(1, ranges).map(i -> sortedSample[i * SAMPLES_PER_RANGE]).toArray(),
        ranges - 1);
  }

  private static Buckets cut(List<SortKey> keys, Batch batch, Batch splitters) {
    SortKey first = keys.get(0);
    long[] prefixes = new long[splitters.size()];
    Arrays.setAll(prefixes, i -> first.prefix(splitters, i));
    int[] ranges = new int[batch.size()];
    for (int i = 0; prefixes.length > 0 && i < ranges.length; i++) {
      int row = batch.position(i);
      long prefix = first.prefix(batch, row);
      int low = 0;
      for (int high = prefixes.length; low < high; ) {
        int middle = (low + high) >>> 1;
        boolean precedes =
            prefix != prefixes[middle]
                ? prefix < prefixes[middle]
                : SortKey.compare(keys, batch, row, splitters, middle) < 0;
        high = precedes ? middle : high;
        low = precedes ? low : middle + 1;
      }
      ranges[i] = low;
    }
    return Buckets.of(batch.selection(), ranges.length, ranges, prefixes.length + 1);
  }
}
