package dev.dovetail.stats;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.util.BitSets;
import org.jspecify.annotations.Nullable;

/**
 * Finds one column's common values and equal-depth histogram in a uniform sample.
 *
 * <p>A column with few values lists them all. Otherwise a value is common if it was seen too often
 * for chance, so a uniform column has none. The values that the scan counted but the sample missed
 * are shared among the buckets in proportion to the values seen once, after Good and Turing.
 */
final class ColumnSummarizer {
  private static final int MAX_COMMON_VALUES = 200;
  private static final int MAX_BUCKETS = 64;

  /** Texts this long in all are prose, which nobody compares with a constant. */
  private static final int MAX_CHARACTERS = 128 << 10;

  /** How far above the mean count a common value lies, in standard deviations. */
  private static final double SIGNIFICANT_DEVIATIONS = 4;

  private final List<@Nullable Object> values;
  private final double samplingRate;
  private final int[] counts;
  private final SortedColumn column;
  private final int sampled;

  ColumnSummarizer(RowSample sample, int ordinal, double tableRows) {
    column = sample.sorted(ordinal);
    values = sample.column(ordinal);
    samplingRate = tableRows <= sample.size() ? 1 : sample.size() / tableRows;
    counts = new int[column.distinctValues()];

    for (int row = 0; row < sample.size(); row++) {
      int code = column.code(row);
      if (code != SortedColumn.NULL) {
        counts[code]++;
      }
    }
    sampled = sample.size() - column.nulls().cardinality();
  }

  ColumnStatistics addTo(ColumnStatistics totals) {
    if (sampled == 0) {
      return totals;
    }
    double distinct = distinctValues(totals);
    List<CommonValue> common = new ArrayList<>();
    BitSet rest = new BitSet();
    rest.set(0, counts.length);
    for (int code : commonCodes(distinct)) {
      common.add(new CommonValue(value(code), (double) counts[code] / sampled));
      rest.clear(code);
    }
    List<Bucket> buckets = histogram(BitSets.toArray(rest), distinct - counts.length);
    long characters =
        Stream.concat(
                common.stream().map(CommonValue::value),
                buckets.stream().flatMap(bucket -> Stream.of(bucket.low(), bucket.high())))
            .mapToLong(value -> value instanceof String text ? text.length() : 0)
            .sum();
    ColumnStatistics counted = totals.withDistinctValues(distinct);
    return characters > MAX_CHARACTERS ? counted : counted.withFrequencies(common, buckets);
  }

  /** The scan's count is a sketch's, and the sample sometimes knows better. */
  private double distinctValues(ColumnStatistics totals) {
    if (samplingRate == 1) {
      return counts.length;
    }
    return Math.max(counts.length, totals.distinctValues().orElse(0));
  }

  private List<Integer> commonCodes(double distinct) {
    double mean = sampled / distinct;
    double threshold =
        distinct <= MAX_COMMON_VALUES
            ? 0
            : mean + SIGNIFICANT_DEVIATIONS * Math.sqrt(mean) + (samplingRate == 1 ? 0 : 2);
    List<Integer> codes = new ArrayList<>();
    for (int code = 0; code < counts.length; code++) {
      if (counts[code] > threshold) {
        codes.add(code);
      }
    }
    codes.sort(Comparator.comparingInt(code -> -counts[code]));
    return codes.subList(0, Math.min(codes.size(), MAX_COMMON_VALUES));
  }

  private List<Bucket> histogram(int[] codes, double unseen) {
    int[] covered = new int[codes.length];
    int singletons = accumulate(codes, covered);
    double unseenPerSingleton = singletons == 0 ? 0 : unseen / singletons;
    List<Bucket> buckets = new ArrayList<>();
    for (int start = 0, end; start < codes.length; start = end) {
      int wanted =
          (int) Math.ceil(covered[codes.length - 1] * (buckets.size() + 1.0) / MAX_BUCKETS);
      int found = Arrays.binarySearch(covered, start, codes.length, wanted);
      end = 1 + (found < 0 ? -found - 1 : found);
      buckets.add(bucket(codes, start, end, unseenPerSingleton));
    }
    return buckets;
  }

  /** Writes the running totals of some codes' rows, and returns how many were seen once. */
  private int accumulate(int[] codes, int[] totals) {
    int singletons = 0;
    for (int i = 0, rows = 0; i < codes.length; i++) {
      rows += counts[codes[i]];
      totals[i] = rows;
      singletons += counts[codes[i]] == 1 ? 1 : 0;
    }
    return singletons;
  }

  private Bucket bucket(int[] codes, int start, int end, double unseenPerSingleton) {
    double rows = 0;
    double pairs = 0;
    double distinct = end - start;
    for (int i = start; i < end; i++) {
      double count = counts[codes[i]];
      rows += count;
      pairs += count * (count - 1);
      distinct += count == 1 ? unseenPerSingleton : 0;
    }
    // Pairs of sampled rows give an unbiased sum of squared counts; plain squares would not.
    double skew = (pairs + rows * samplingRate) * distinct / (rows * rows);
    return new Bucket(
        value(codes[start]),
        value(codes[end - 1]),
        rows / sampled,
        Math.rint(distinct),
        Math.max(1, Math.rint(skew * 100) / 100));
  }

  private Object value(int code) {
    return requireNonNull(values.get(column.row(code)));
  }
}
