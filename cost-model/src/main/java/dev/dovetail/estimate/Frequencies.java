package dev.dovetail.estimate;

import com.google.common.collect.BoundType;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Range;
import dev.dovetail.collect.Each;
import dev.dovetail.stats.Bucket;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.CommonValue;
import dev.dovetail.stats.Datum;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.calcite.util.RangeSets;
import org.jspecify.annotations.Nullable;

/** A column's common values and histogram, arranged for look-up by value. */
final class Frequencies {
  /** Weak keys compare by identity, so an index lives as long as the statistics that it indexes. */
  private static final Map<ColumnStatistics, Frequencies> INDEXES =
      new MapMaker().weakKeys().makeMap();

  /** A share of the column's non-NULL rows, and the number of different values in it. */
  record Portion(double fraction, double distinct) {}

  /** The centre and the scatter of some numbers. */
  record Moments(double mean, double variance) {}

  /** A histogram bucket. Whole numbers cover [low, high + 1), so that one value has a width. */
  record Span(Datum low, Datum high, double fraction, double distinct, double skew) {
    boolean isIntegral() {
      return low.isIntegral() && high.isIntegral();
    }

    double shareWithin(Range<Datum> range) {
      return (range.hasUpperBound()
              ? shareBelow(range.upperEndpoint(), range.upperBoundType() == BoundType.CLOSED)
              : 1)
          - (range.hasLowerBound()
              ? shareBelow(range.lowerEndpoint(), range.lowerBoundType() == BoundType.OPEN)
              : 0);
    }

    /** The share of the span that is less than a value or, if inclusive, equal to it. */
    private double shareBelow(Datum value, boolean inclusive) {
      if (value.compareTo(low) < (inclusive ? 0 : 1)) {
        return 0;
      } else if (value.compareTo(high) > (inclusive ? -1 : 0)) {
        return 1;
      } else if (low.text() != null && high.text() != null && value.text() != null) {
        return TextScale.shareBelow(low.text(), high.text(), value.text(), inclusive);
      } else if (isIntegral()) {
        double limit = inclusive ? Math.floor(value.number()) + 1 : Math.ceil(value.number());
        return (limit - low.number()) / (high.number() + 1 - low.number());
      }
      double share = (value.number() - low.number()) / (high.number() - low.number());
      return Double.isFinite(share) ? share : 0.5;
    }
  }

  private final Datum[] common;
  private final double[] commonFractions;
  private final List<Span> spans;

  /** The frequency of a value that neither a common value nor a bucket accounts for. */
  private final double unlistedFraction;

  private final double unplacedFraction;
  private final boolean isIntegral;
  private final double skew;
  private final Moments moments;

  private Frequencies(ColumnStatistics statistics) {
    List<CommonValue> sorted = new ArrayList<>(statistics.commonValues());
    sorted.sort(Comparator.comparing(value -> Datum.of(value.value())));
    common = new Datum[sorted.size()];
    commonFractions = new double[common.length];
    for (int i = 0; i < common.length; i++) {
      common[i] = Datum.of(sorted.get(i).value());
      commonFractions[i] = sorted.get(i).fraction();
    }
    double rest = common.length == 0 ? 1 : Math.max(0, 1 - Arrays.stream(commonFractions).sum());
    double restDistinct = Math.max(1, statistics.distinctValues().orElse(0) - common.length);
    List<Bucket> buckets = statistics.histogram();
    unlistedFraction = buckets.isEmpty() ? rest / restDistinct : 0;
    if (buckets.isEmpty() && statistics.low() != null && statistics.high() != null && rest > 1e-9) {
      buckets = List.of(new Bucket(statistics.low(), statistics.high(), rest, restDistinct, 1));
    }
    unplacedFraction = buckets.isEmpty() && rest > 1e-9 ? rest : 0;
    spans =
        Each.map(
            buckets,
            bucket ->
                new Span(
                    Datum.of(bucket.low()),
                    Datum.of(bucket.high()),
                    bucket.fraction(),
                    Math.max(1, bucket.distinctValues()),
                    bucket.skew()));
    isIntegral = Each.all(spans, Span::isIntegral);
    moments = measureMoments();
    skew = measureSkew();
  }

  /** Null if the statistics say nothing about where the values lie. */
  static @Nullable Frequencies of(ColumnStatistics statistics) {
    boolean bounded = statistics.low() != null && statistics.high() != null;
    if (statistics.commonValues().size() + statistics.histogram().size() > 1) {
      return INDEXES.computeIfAbsent(statistics, Frequencies::new);
    }
    return bounded || statistics.hasFrequencies() ? new Frequencies(statistics) : null;
  }

  int commonCount() {
    return common.length;
  }

  /** Common values are numbered in ascending order. */
  Datum commonValue(int index) {
    return common[index];
  }

  double commonFraction(int index) {
    return commonFractions[index];
  }

  List<Span> spans() {
    return spans;
  }

  /**
   * The share of rows of which nothing says where their values lie, as beside declared hot keys.
   */
  double unplacedFraction() {
    return unplacedFraction;
  }

  /** Of the column's values, over its rows. */
  Moments moments() {
    return moments;
  }

  private Moments measureMoments() {
    double mean = 0;
    double meanSquare = 0;
    for (int i = 0; i < common.length; i++) {
      mean += commonFractions[i] * common[i].number();
      meanSquare += commonFractions[i] * common[i].number() * common[i].number();
    }
    for (Span span : spans) {
      double low = span.low.number();
      double high = span.high.number();
      mean += span.fraction * (low + high) / 2;
      meanSquare += span.fraction * (low * low + low * high + high * high) / 3;
    }
    return new Moments(mean, Math.max(0, meanSquare - mean * mean));
  }

  /** As {@link Bucket#skew}, for the whole column. */
  double skew() {
    return skew;
  }

  /** Whether all buckets end in whole numbers. */
  boolean isIntegral() {
    return isIntegral;
  }

  private double measureSkew() {
    double squares = 0;
    for (double fraction : commonFractions) {
      squares += fraction * fraction;
    }
    double distinct = common.length;
    for (Span span : spans) {
      squares += span.fraction * span.fraction / span.distinct * span.skew;
      distinct += span.distinct;
    }
    return squares * distinct;
  }

  Portion within(Range<Datum> range) {
    if (RangeSets.isPoint(range)) {
      return new Portion(fractionAt(range.lowerEndpoint()), 1);
    }
    boolean lowerOpen = range.hasLowerBound() && range.lowerBoundType() == BoundType.OPEN;
    boolean upperClosed = range.hasUpperBound() && range.upperBoundType() == BoundType.CLOSED;
    int from = range.hasLowerBound() ? rank(range.lowerEndpoint(), lowerOpen) : 0;
    int to = range.hasUpperBound() ? rank(range.upperEndpoint(), upperClosed) : common.length;
    double fraction = 0;
    double distinct = to - from;
    for (int i = from; i < to; i++) {
      fraction += commonFractions[i];
    }
    for (Span span : spans) {
      double share = span.shareWithin(range);
      fraction += share * span.fraction;
      distinct += share * span.distinct;
    }
    return new Portion(fraction, distinct);
  }

  private int rank(Datum value, boolean inclusive) {
    int found = Arrays.binarySearch(common, value);
    return found < 0 ? -found - 1 : found + (inclusive ? 1 : 0);
  }

  double fractionAt(Datum value) {
    int found = Arrays.binarySearch(common, value);
    if (found >= 0) {
      return commonFractions[found];
    }
    if (spans.isEmpty()) {
      return unlistedFraction;
    }
    // Buckets come from a sample, so a value in the gap below one is as likely as a value in it.
    if (value.compareTo(spans.get(0).low) >= 0) {
      for (Span span : spans) {
        if (value.compareTo(span.high) <= 0) {
          return span.fraction / span.distinct;
        }
      }
    }
    return 0;
  }
}
