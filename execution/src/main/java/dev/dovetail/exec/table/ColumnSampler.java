package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.stats.ColumnNeed;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.Datum;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.Summarizer;
import dev.dovetail.stats.TableStatistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects one column from the runs of a {@link SampleLayout}, and works out its statistics for the
 * whole table. Several threads may read runs; the result is the same in any order.
 *
 * <p>A few runs misrepresent a column whose equal or similar values lie together: its sample is
 * some lumps, in which ordinary values look common. Such a column gets its histogram from the
 * splits' bounds or, if those are wide or missing, from one value of each run.
 */
final class ColumnSampler {
  /** The smallest sketch. It stays empty, since {@link Recurrence} counts the distinct values. */
  private static final int SKETCH_PRECISION = 3;

  private static final int ROWS_FOR_WIDTH = 1024;

  /**
   * Texts longer than this can end a run early: once they pass both this many bytes for each of its
   * rows and its share of {@link #MAX_PICKED_BYTES}.
   */
  private static final long SHORT_TEXT_BYTES = 256;

  /** A column whose picked texts are longer than this in all has no sample. */
  static final long MAX_PICKED_BYTES = 16 << 20;

  /** With this many runs, even the lumps of a clustered column are a fair sample of rows. */
  private static final int MIN_RUNS_FOR_LUMPS = 64;

  /** How many of each run's picked values are looked at to find lumps. */
  private static final int VALUES_PER_RUN = 16;

  /**
   * Values come in bursts if this share stay in one run, although they are this far from unique.
   */
  private static final double BURST_SHARE = 0.9;

  /** Picked texts are copied out of a larger page or dictionary, so that they do not keep it. */
  private static final int MAX_KEPT_ENTRY_BYTES = 16 << 10;

  /**
   * What was found.
   *
   * @param picked the picked values, or null if they are not to be part of a row sample
   * @param kept the row sample of this column alone
   */
  record Result(ColumnStatistics statistics, @Nullable Vector picked, RowSample kept) {
    static final Result NOTHING = new Result(ColumnStatistics.UNKNOWN, null, RowSample.EMPTY);
  }

  final int ordinal;
  final ColumnNeed need;
  private final ColumnType type;
  private final SampleLayout layout;
  private final SplitTotals splits;
  private final ColumnTotals totals;
  private final Recurrence recurrence = new Recurrence();

  /** For each run, its picked values in pieces. */
  private final List<List<Batch>> picked = new ArrayList<>();

  private long countedRows;
  private long pickedBytes;
  private boolean isTooLong;

  ColumnSampler(
      int ordinal, ColumnType type, ColumnNeed need, SampleLayout layout, SplitTotals splits) {
    this.ordinal = ordinal;
    this.type = type;
    this.need = need;
    this.layout = layout;
    this.splits = splits;
    totals = new ColumnTotals(type, SKETCH_PRECISION);
    for (int i = 0; i < layout.runs.size(); i++) {
      picked.add(new ArrayList<>());
    }
  }

  /** Takes one run's values, in order. */
  final class Reader {
    private final SampleLayout.Run run;
    private int rowsWanted;
    private long bytesLeft;
    private int position;
    private int nextPick;

    Reader(SampleLayout.Run run) {
      this.run = run;
      rowsWanted =
          switch (need) {
            case WIDTH ->
                run.index() == layout.runs.size() / 2 ? Math.min(run.rows(), ROWS_FOR_WIDTH) : 0;
            case COUNTS -> run.isCounted() ? run.rows() : 0;
            case VALUES -> run.rows();
          };
      bytesLeft = Math.max(SHORT_TEXT_BYTES * run.rows(), MAX_PICKED_BYTES / layout.countedRuns);
    }

    boolean wantsMore() {
      return position < rowsWanted;
    }

    void add(Vector values, int from, int available) {
      int count = Math.min(available, rowsWanted - position);
      if (run.isCounted() || need == ColumnNeed.WIDTH) {
        if (values instanceof TextVector text
            && text.entries().maxByteLength() > SHORT_TEXT_BYTES) {
          count = withinBytes(text, from, count);
        }
        count(
            from == 0
                ? values.prefix(count)
                : values.gather(IntStream.range(from, from + count).toArray(), count),
            run.index());
      }
      if (need == ColumnNeed.VALUES) {
        pick(values, from - position, position + count);
      }
      position += count;
    }

    /**
     * Takes the run's picks before row {@code end}. Row r is at r + {@code shift} in the vector.
     */
    private void pick(Vector values, int shift, int end) {
      int found = Arrays.binarySearch(run.picks(), end);
      int[] rows = Arrays.copyOfRange(run.picks(), nextPick, found < 0 ? -found - 1 : found);
      nextPick += rows.length;
      Selections.shift(rows, shift);
      if (rows.length > 0 && admit(values.variableBytes(rows, rows.length))) {
        Vector piece = values.gather(rows, rows.length);
        if (piece instanceof TextVector text
            && text.entries().bytes().length > MAX_KEPT_ENTRY_BYTES) {
          piece = text.flatten();
        }
        picked.get(run.index()).add(new Batch(new Vector[] {piece}, rows.length));
      }
    }

    /** Stops at a row, and not at a batch, whose size depends on the other columns being read. */
    private int withinBytes(TextVector text, int from, int count) {
      for (int i = 0; i < count; i++) {
        int length = text.isNull(from + i) ? 0 : text.entries().byteLength(text.entry(from + i));
        bytesLeft -= length > SHORT_TEXT_BYTES ? length : 0;
        if (bytesLeft < 0) {
          rowsWanted = position + i + 1;
          admit(MAX_PICKED_BYTES + 1);
          return i + 1;
        }
      }
      return count;
    }
  }

  private synchronized boolean admit(long bytes) {
    pickedBytes += bytes;
    isTooLong = pickedBytes > MAX_PICKED_BYTES;
    return !isTooLong;
  }

  private synchronized void count(Vector values, int run) {
    countedRows += values.length();
    recurrence.add(totals.count(values, need != ColumnNeed.WIDTH && !usesSplitBounds()), run);
  }

  synchronized Result finish() {
    ColumnStatistics counted = counted();
    if (countedRows == 0) {
      return Result.NOTHING;
    } else if (need == ColumnNeed.WIDTH) {
      OptionalDouble size = counted.averageSize();
      boolean sawValues = size.isPresent() && counted.nulls().orElseThrow() < countedRows;
      return sawValues
          ? without(ColumnStatistics.UNKNOWN.withAverageSize(size.getAsDouble()))
          : Result.NOTHING;
    }
    ColumnStatistics whole = extrapolate(counted);
    if (need == ColumnNeed.COUNTS || isTooLong) {
      return without(whole);
    }
    List<Batch> pieces = new ArrayList<>();
    int[] starts = new int[picked.size() + 1];
    for (int run = 0; run < picked.size(); run++) {
      starts[run + 1] = starts[run];
      for (Batch piece : picked.get(run)) {
        pieces.add(piece);
        starts[run + 1] += piece.size();
      }
    }
    Vector vector = Batch.concat(List.of(type), pieces).column(0);
    List<@Nullable Object> values = type.listOf(vector);
    ValueRanges ranges = betterThanSample(counted, whole, values, starts);
    // What lies together was read together, so its frequencies are those within the runs.
    double share =
        ranges == null || ranges.isExact() ? 1 : (double) layout.runRows / layout.tableRows;
    // An upper bound of NaN does not tell whether there are outliers.
    boolean endsInNan = whole.high() instanceof Number high && Double.isNaN(high.doubleValue());
    ColumnStatistics totalsOfSampled =
        ColumnStatistics.UNKNOWN
            .withDistinctValues(Math.rint(share * whole.distinctValues().orElseThrow()))
            .withHigh(endsInNan ? counted.high() : whole.high());
    TableStatistics summary =
        Summarizer.summarizeColumn(
            TableStatistics.ofRows(share * layout.tableRows).withColumn(ordinal, totalsOfSampled),
            ordinal,
            values);
    ColumnStatistics sampled = summary.column(ordinal).withHigh(whole.high());
    ColumnStatistics statistics =
        ranges == null ? sampled.orElse(whole) : ranges.addTo(whole, sampled.skew());
    boolean isFair =
        ranges == null
            || layout.runRows == layout.tableRows
            || (layout.runs.size() >= MIN_RUNS_FOR_LUMPS && !ranges.isPartial());
    return isFair ? new Result(statistics, vector, summary.sample()) : without(statistics);
  }

  /** The statistics of the counted rows, with the splits' bounds where those stand for theirs. */
  private ColumnStatistics counted() {
    ColumnStatistics counted = totals.statistics();
    double present = countedRows - counted.nulls().orElseThrow();
    return (usesSplitBounds() ? splits.bound(counted) : counted)
        .withDistinctValues(recurrence.distinctValues(present));
  }

  /** Not for doubles: a file's upper bound of them is NaN, since its writer does not count that. */
  private boolean usesSplitBounds() {
    return splits.isBounded() && type.layout() != ColumnType.Layout.DOUBLE;
  }

  private static Result without(ColumnStatistics statistics) {
    return new Result(statistics, null, RowSample.EMPTY);
  }

  private ColumnStatistics extrapolate(ColumnStatistics counted) {
    double share = (double) countedRows / layout.tableRows;
    ColumnStatistics whole =
        share == 1
            ? counted
            : splits.correct(counted.withNulls(Math.rint(counted.nulls().orElseThrow() / share)));
    double distinct =
        splits.ranges().isExact()
            ? splits.ranges().size()
            : Math.rint(
                counted.distinctValues().orElseThrow()
                    * recurrence.growth(layout.countedRuns, share));
    Object low = whole.low();
    Object high = whole.high();
    if ((low instanceof Integer || low instanceof Long) && high instanceof Number last) {
      double wholeNumbers = last.doubleValue() - ((Number) low).doubleValue() + 1;
      distinct = Math.min(distinct, Math.max(wholeNumbers, counted.distinctValues().orElseThrow()));
    }
    double present = Math.max(0, layout.tableRows - whole.nulls().orElseThrow());
    return whole.withDistinctValues(Math.min(present, Math.max(1, distinct)));
  }

  /** Ranges that describe the column better than the picked rows do, or null. */
  private @Nullable ValueRanges betterThanSample(
      ColumnStatistics counted,
      ColumnStatistics whole,
      List<@Nullable Object> values,
      int[] runStarts) {
    ValueRanges bounds = splits.ranges();
    if (layout.runRows == layout.tableRows) {
      return bounds.isExact() ? bounds : null;
    } else if (bounds.isClustered()) {
      return bounds.forAllRows(whole.distinctValues().orElseThrow());
    }
    List<List<Object>> runs = new ArrayList<>();
    for (int run = 1; run < runStarts.length; run++) {
      runs.add(someValues(values.subList(runStarts[run - 1], runStarts[run])));
    }
    runs.removeIf(List::isEmpty);
    int apart = 0;
    for (int i = 1; i < runs.size(); i++) {
      apart +=
          isBelow(runs.get(i - 1), runs.get(i)) || isBelow(runs.get(i), runs.get(i - 1)) ? 1 : 0;
    }
    if (2 * apart >= Math.max(1, runs.size())) {
      return between(runs.stream().map(run -> run.get(run.size() / 2)), whole);
    }
    boolean hasBursts =
        !runs.isEmpty()
            && recurrence.confinedShare() > BURST_SHARE
            && counted.distinctValues().orElseThrow()
                < BURST_SHARE * (countedRows - counted.nulls().orElseThrow());
    return hasBursts ? between(runs.stream().flatMap(List::stream), whole) : null;
  }

  /** Some of a run's picked values, ascending; none if it has too few to tell where it lies. */
  private static List<Object> someValues(List<@Nullable Object> run) {
    List<Object> values = new ArrayList<>();
    int step = Math.max(1, run.size() / VALUES_PER_RUN);
    // At even steps, values that come in turn could all be the same, and pass for a lump.
    SplittableRandom random = new SplittableRandom(0);
    for (int i = 0; i + step <= run.size(); i += step) {
      Object value = run.get(i + random.nextInt(step));
      if (value != null) {
        values.add(value);
      }
    }
    values.sort(Comparator.comparing(Datum::of));
    return values.size() < VALUES_PER_RUN / 2 ? List.of() : values;
  }

  /** Whether the middle half of one run's values is below that of another's. */
  private static boolean isBelow(List<Object> first, List<Object> second) {
    return Datum.of(first.get(first.size() * 3 / 4))
            .compareTo(Datum.of(second.get(second.size() / 4)))
        < 0;
  }

  /** Takes some values for the middles of equal shares of a column's rows. */
  private static ValueRanges between(Stream<Object> middles, ColumnStatistics column) {
    List<Object> ends =
        Stream.concat(
                middles, Stream.of(requireNonNull(column.low()), requireNonNull(column.high())))
            .sorted(Comparator.comparing(Datum::of))
            .toList();
    ValueRanges ranges = new ValueRanges();
    for (int i = 1; i < ends.size(); i++) {
      ranges.add(ends.get(i - 1), ends.get(i), i == 1 || i == ends.size() - 1 ? 1 : 2);
    }
    return ranges;
  }
}
