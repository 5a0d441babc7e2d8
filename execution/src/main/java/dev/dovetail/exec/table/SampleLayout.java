package dev.dovetail.exec.table;

import com.google.common.collect.Lists;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.stats.Summarizer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Which rows of a table are read for its automatic statistics. It depends on nothing but the sizes
 * of the table's splits, so each column is sampled in the same rows, whenever that is.
 *
 * <p>A file is read a page at a time, so rows are read in <i>runs</i>: a split, or a stretch of a
 * large one. A table is cut into equal strata, and the run near the middle of each is
 * <i>counted</i>: all of its values go into the totals. A small table is counted whole. From the
 * runs that are read, some rows are <i>picked</i> at random for common values, the histogram and
 * the row sample. In memory any row is as cheap as the next, so those are picked from every run.
 */
final class SampleLayout {
  /** A sixteenth of a table's rows are counted, within these limits. */
  private static final int COUNTED_SHARE = 16;

  private static final long MIN_COUNTED_ROWS = 1 << 19;
  private static final long MAX_COUNTED_ROWS = 1 << 21;
  private static final int MAX_COUNTED_RUNS = 256;

  /** A split of up to this many rows often has one page for each column. */
  private static final long MAX_WHOLE_SPLIT_ROWS = 1 << 17;

  private static final long STRETCH_ROWS = 1 << 15;

  /** A few rows of a small table, its outliers, may decide a join's size, so most are picked. */
  private static final int MAX_PICKS_OF_SMALL_TABLE = Summarizer.INPUT_SAMPLE_ROWS;

  private static final int MAX_PICKS = 1 << 15;

  /** Of more splits than this, every second, fourth and so on stands for the others. */
  private static final int MAX_SPLITS = 2048;

  /**
   * Consecutive rows of one split.
   *
   * @param index its place among the runs that are read
   * @param picks the picked rows, ascending, counted from the run's first
   */
  record Run(Split split, long from, int rows, int index, boolean isCounted, int[] picks) {}

  private record Stretch(Split split, long from, int rows) {}

  final List<Run> runs = new ArrayList<>();
  final long tableRows;
  final long runRows;
  final int countedRuns;
  final int picks;

  /**
   * Goes through all of a table's splits.
   *
   * @param observer is shown each that has rows
   */
  SampleLayout(SplitSource source, boolean isInMemory, Consumer<Split> observer) {
    List<Split> splits = new ArrayList<>();
    long rows = 0;
    long seen = 0;
    long stride = 1;
    for (Split split = source.next(); split != null; split = source.next()) {
      if (split.rowCount() > 0) {
        observer.accept(split);
        rows += split.rowCount();
        if (split.canOpen() && seen++ % stride == 0) {
          splits.add(split);
        }
        if (splits.size() > MAX_SPLITS) {
          splits =
              new ArrayList<>(Lists.transform(Lists.partition(splits, 2), pair -> pair.get(0)));
          stride *= 2;
        }
      }
    }
    tableRows = rows;
    List<Stretch> all = new ArrayList<>();
    splits.forEach(split -> cut(split, all));
    BitSet counted = chooseCounted(all);
    countedRuns = counted.cardinality();
    int[] read = isInMemory ? IntStream.range(0, all.size()).toArray() : counted.stream().toArray();
    runRows = IntStream.of(read).mapToLong(i -> all.get(i).rows).sum();
    picks =
        (int) Math.min(countedRuns == all.size() ? MAX_PICKS_OF_SMALL_TABLE : MAX_PICKS, runRows);
    long before = 0;
    for (int i : read) {
      Stretch stretch = all.get(i);
      int first = (int) (picks * before / runRows);
      before += stretch.rows;
      int[] picked = pick(stretch.rows, (int) (picks * before / runRows) - first, i);
      runs.add(
          new Run(stretch.split, stretch.from, stretch.rows, runs.size(), counted.get(i), picked));
    }
  }

  private static void cut(Split split, List<Stretch> stretches) {
    long rows = split.rowCount();
    long parts = rows <= MAX_WHOLE_SPLIT_ROWS ? 1 : rows / STRETCH_ROWS;
    // Of a giant split, only as many stretches as could be counted are listed.
    long listed = Math.min(parts, MAX_COUNTED_ROWS / STRETCH_ROWS);
    for (long part = 0; part < listed; part++) {
      long from = rows / listed * part;
      boolean isLast = part == parts - 1;
      stretches.add(new Stretch(split, from, (int) (isLast ? rows - from : rows / parts)));
    }
  }

  private static BitSet chooseCounted(List<Stretch> all) {
    double rows = 0;
    double squares = 0;
    for (Stretch stretch : all) {
      rows += stretch.rows;
      squares += (double) stretch.rows * stretch.rows;
    }
    BitSet counted = new BitSet();
    double budget = Math.max(MIN_COUNTED_ROWS, Math.min(MAX_COUNTED_ROWS, rows / COUNTED_SHARE));
    // To leave out only a little would save little.
    if (rows <= 1.5 * budget && all.size() <= MAX_COUNTED_RUNS) {
      counted.set(0, all.size());
      return counted;
    }
    int strata = (int) Math.min(MAX_COUNTED_RUNS, budget / (squares / rows));
    // Without a random shift, the strata could fall in step with days or files.
    SplittableRandom random = new SplittableRandom(0);
    int last = -1;
    long end = 0;
    for (int stratum = 0; stratum < strata; stratum++) {
      double row = (stratum + random.nextDouble(0.25, 0.75)) * rows / strata;
      while (end <= row) {
        end += all.get(++last).rows;
      }
      counted.set(last);
    }
    return counted;
  }

  /** Robert Floyd's way to draw a subset. */
  private static int[] pick(int rows, int count, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    long[] picked = new long[rows / Long.SIZE + 1];
    for (int last = rows - count; last < rows; last++) {
      int row = count == rows ? last : random.nextInt(last + 1);
      row = (picked[row >> 6] & (1L << row)) == 0 ? row : last;
      picked[row >> 6] |= 1L << row;
    }
    int[] ascending = new int[count];
    Selections.ofBits(picked, ascending);
    return ascending;
  }
}
