package dev.dovetail.stats;

import static dev.dovetail.stats.Counts.firstKnown;

import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one column. Start from {@link #UNKNOWN} and add figures with the {@code with}
 * methods.
 *
 * @param distinctValues how many different values there are, NULL apart
 * @param nulls how many rows hold NULL
 * @param low the lowest value, or null if unknown
 * @param high the highest value, or null if unknown
 * @param averageSize the mean size of a non-NULL value, in bytes
 * @param maxSize the size of the largest value, in bytes
 * @param commonValues the most common values, most frequent first
 * @param histogram the other values, as ascending ranges that do not overlap
 */
public record ColumnStatistics(
    OptionalDouble distinctValues,
    OptionalDouble nulls,
    @Nullable Object low,
    @Nullable Object high,
    OptionalDouble averageSize,
    OptionalDouble maxSize,
    List<CommonValue> commonValues,
    List<Bucket> histogram) {

  /** Nothing is known. */
  public static final ColumnStatistics UNKNOWN =
      new ColumnStatistics(
          OptionalDouble.empty(),
          OptionalDouble.empty(),
          null,
          null,
          OptionalDouble.empty(),
          OptionalDouble.empty(),
          List.of(),
          List.of());

  public ColumnStatistics {
    Counts.check("The number of distinct values", distinctValues);
    Counts.check("The number of NULLs", nulls);
    Counts.check("The average size", averageSize);
    Counts.check("The maximum size", maxSize);
    commonValues = List.copyOf(commonValues);
    histogram = List.copyOf(histogram);
  }

  public ColumnStatistics withDistinctValues(double count) {
    return new ColumnStatistics(
        OptionalDouble.of(count), nulls, low, high, averageSize, maxSize, commonValues, histogram);
  }

  public ColumnStatistics withNulls(double count) {
    return new ColumnStatistics(
        distinctValues,
        OptionalDouble.of(count),
        low,
        high,
        averageSize,
        maxSize,
        commonValues,
        histogram);
  }

  public ColumnStatistics withLow(@Nullable Object value) {
    return new ColumnStatistics(
        distinctValues, nulls, value, high, averageSize, maxSize, commonValues, histogram);
  }

  public ColumnStatistics withHigh(@Nullable Object value) {
    return new ColumnStatistics(
        distinctValues, nulls, low, value, averageSize, maxSize, commonValues, histogram);
  }

  public ColumnStatistics withAverageSize(double bytes) {
    return new ColumnStatistics(
        distinctValues,
        nulls,
        low,
        high,
        OptionalDouble.of(bytes),
        maxSize,
        commonValues,
        histogram);
  }

  public ColumnStatistics withMaxSize(double bytes) {
    return new ColumnStatistics(
        distinctValues,
        nulls,
        low,
        high,
        averageSize,
        OptionalDouble.of(bytes),
        commonValues,
        histogram);
  }

  public ColumnStatistics withFrequencies(List<CommonValue> common, List<Bucket> buckets) {
    return new ColumnStatistics(
        distinctValues, nulls, low, high, averageSize, maxSize, common, buckets);
  }

  /** Whether there are common values or a histogram. */
  public boolean hasFrequencies() {
    return !commonValues.isEmpty() || !histogram.isEmpty();
  }

  /**
   * These figures, with the unknown ones taken from {@code fallback}. Its common values and
   * histogram are taken only if these figures say nothing about which values there are.
   */
  public ColumnStatistics orElse(ColumnStatistics fallback) {
    if (this == UNKNOWN || fallback == UNKNOWN) {
      // The same object keeps the index that estimates have made of it.
      return this == UNKNOWN ? fallback : this;
    }
    ColumnStatistics frequencies = describesValues() ? this : fallback;
    return new ColumnStatistics(
        firstKnown(distinctValues, fallback.distinctValues),
        firstKnown(nulls, fallback.nulls),
        low != null ? low : fallback.low,
        high != null ? high : fallback.high,
        firstKnown(averageSize, fallback.averageSize),
        firstKnown(maxSize, fallback.maxSize),
        frequencies.commonValues,
        frequencies.histogram);
  }

  private boolean describesValues() {
    return hasFrequencies() || distinctValues.isPresent() || low != null || high != null;
  }

  /** As {@link Bucket#skew}, for the whole column. */
  public double skew() {
    double squares = 0;
    for (CommonValue value : commonValues) {
      squares += value.fraction() * value.fraction();
    }
    for (Bucket bucket : histogram) {
      squares += bucket.fraction() * bucket.fraction() * bucket.skew() / bucket.distinctValues();
    }
    return Math.max(1, squares * distinctValues.orElse(0));
  }
}
