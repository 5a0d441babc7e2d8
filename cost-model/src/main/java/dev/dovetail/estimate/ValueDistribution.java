package dev.dovetail.estimate;

import com.google.common.collect.Range;
import dev.dovetail.collect.ValueSet;
import dev.dovetail.estimate.Frequencies.Portion;
import dev.dovetail.stats.Bucket;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.Datum;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.RangeSets;
import org.jspecify.annotations.Nullable;

/**
 * Which values a column holds. It remembers the tests that were applied, and estimates a new one
 * among the values that they left, so a predicate that the planner repeats counts once.
 *
 * @param nullFraction the share of rows that are NULL
 * @param distinct how many different values are allowed; if guessed, the most that there can be
 * @param guessed whether no statistic gives the number of values
 * @param statistics the column's statistics, before any test
 * @param allowed the values that passed the tests so far
 */
record ValueDistribution(
    double nullFraction,
    double distinct,
    boolean guessed,
    ColumnStatistics statistics,
    ValueSet<Datum> allowed) {

  private static final double NARROW_SHARE = 0.05;

  static ValueDistribution of(RelDataType type, ColumnStatistics statistics, double rows) {
    double nulls =
        type.isNullable() && rows > 0 ? Math.min(1, statistics.nulls().orElse(0) / rows) : 0;
    double most = rows * (1 - nulls);
    if (statistics.distinctValues().isEmpty() && type.getSqlTypeName() == SqlTypeName.BOOLEAN) {
      return uniform(nulls, 2, false);
    }
    double distinct = Math.min(most, statistics.distinctValues().orElse(most));
    return new ValueDistribution(
        nulls, distinct, statistics.distinctValues().isEmpty(), statistics, ValueSet.all());
  }

  static ValueDistribution guess(RelDataType type, double rows) {
    return of(type, ColumnStatistics.UNKNOWN, rows);
  }

  /** Equally frequent values that may lie anywhere. */
  static ValueDistribution uniform(double nullFraction, double distinct, boolean guessed) {
    ColumnStatistics statistics =
        guessed ? ColumnStatistics.UNKNOWN : ColumnStatistics.UNKNOWN.withDistinctValues(distinct);
    return new ValueDistribution(nullFraction, distinct, guessed, statistics, ValueSet.all());
  }

  ValueDistribution withNullFraction(double fraction) {
    return new ValueDistribution(fraction, distinct, guessed, statistics, allowed);
  }

  /** Some of the values, each as frequent as the next, as they are after grouping. */
  ValueDistribution flattened(double count) {
    double share = count < distinct ? count / distinct : 1;
    double all = share * statistics.distinctValues().orElse(distinct);
    List<Bucket> buckets = statistics.histogram();
    boolean isFlat = buckets.size() == 1 && statistics.commonValues().isEmpty();
    ColumnStatistics flat =
        statistics
            .withFrequencies(
                List.of(),
                isFlat
                    ? List.of(new Bucket(buckets.get(0).low(), buckets.get(0).high(), 1, all, 1))
                    : List.of())
            .withDistinctValues(all);
    return new ValueDistribution(
        Math.min(nullFraction, 1 / (count + 1)), count, guessed, flat, allowed);
  }

  /** The lowest value before any test; minus infinity if unknown or not a number. */
  double low() {
    return number(statistics.low(), Double.NEGATIVE_INFINITY);
  }

  /** The highest value before any test; infinity if unknown or not a number. */
  double high() {
    return number(statistics.high(), Double.POSITIVE_INFINITY);
  }

  private static double number(@Nullable Object value, double otherwise) {
    Datum datum = value == null || value instanceof Boolean ? null : Datum.of(value);
    return datum == null || datum.text() != null ? otherwise : datum.number();
  }

  ValueDistribution between(double low, double high) {
    ColumnStatistics bounded =
        Double.isFinite(high - low) ? statistics.withLow(low).withHigh(high) : statistics;
    return new ValueDistribution(nullFraction, distinct, guessed, bounded, allowed);
  }

  boolean isRestricted() {
    return !allowed.isAll();
  }

  /** Whether tests left single values, or only a few buckets' worth. */
  boolean isNarrowed() {
    return isRestricted()
        && (allowed.isPoints() || distinct <= NARROW_SHARE * statistics.distinctValues().orElse(0));
  }

  /** The share of rows that pass a test. */
  double selectivity(ColumnTest test) {
    double nulls = nullFraction;
    if (statistics.nulls().isEmpty() && test.values().isEmpty() && guessed) {
      nulls = Math.max(nulls, Guesses.IS_NULL);
    }
    return (1 - nulls) * ratio(allowed.intersection(test.values())).fraction()
        + (test.passesNull() ? nulls : 0);
  }

  ValueDistribution restrict(ColumnTest test) {
    ValueSet<Datum> remaining = allowed.intersection(test.values());
    Portion ratio = ratio(remaining);
    double nulls = test.passesNull() ? nullFraction : 0;
    double passing = nulls + (1 - nullFraction) * ratio.fraction();
    return new ValueDistribution(
        passing > 0 ? nulls / passing : 0,
        Math.max(Math.min(1, distinct), distinct * ratio.distinct()),
        guessed,
        statistics,
        remaining);
  }

  /** Some of the allowed values, as a share of their rows and as a share of their number. */
  private Portion ratio(ValueSet<Datum> values) {
    Portion part = portion(values);
    Portion whole = portion(allowed);
    return new Portion(
        share(part.fraction(), whole.fraction()), share(part.distinct(), whole.distinct()));
  }

  private static double share(double part, double whole) {
    return part < whole ? part / whole : 1;
  }

  private Portion portion(ValueSet<Datum> values) {
    if (values.isEmpty()) {
      return new Portion(0, 0);
    } else if (values.isAll()) {
      return new Portion(1, 1);
    } else if (values.complement().isPoints()) {
      Portion dropped = portion(values.complement());
      return new Portion(Math.max(0, 1 - dropped.fraction()), Math.max(0, 1 - dropped.distinct()));
    }
    Frequencies frequencies = Frequencies.of(statistics);
    boolean points = values.isPoints();
    if (points && guessed) {
      double share = 1 - StrictMath.pow(1 - Guesses.EQUALS, values.ranges().size());
      return new Portion(share, share);
    }
    double all = Math.max(1, statistics.distinctValues().orElse(distinct));
    double fraction = 0;
    double count = 0;
    for (Range<Datum> range : values.ranges()) {
      Portion part = frequencies == null ? guess(range, all) : frequencies.within(range);
      fraction += part.fraction();
      count += part.distinct();
      if (frequencies != null && !RangeSets.isPoint(range) && frequencies.unplacedFraction() > 0) {
        Portion others = guess(range, all);
        fraction += frequencies.unplacedFraction() * others.fraction();
        count += others.distinct();
      }
    }
    fraction = Math.min(1, fraction);
    return new Portion(fraction, guessed ? fraction : Math.min(1, count / all));
  }

  private static Portion guess(Range<Datum> range, double all) {
    double share = Guesses.INEQUALITY;
    if (range.hasLowerBound() && range.hasUpperBound()) {
      share = range.lowerEndpoint().equals(range.upperEndpoint()) ? 1 / all : Guesses.BETWEEN;
    }
    return new Portion(share, share * all);
  }
}
