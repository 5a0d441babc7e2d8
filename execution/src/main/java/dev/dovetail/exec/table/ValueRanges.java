package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Keys;
import dev.dovetail.stats.Bucket;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.CommonValue;
import dev.dovetail.stats.Datum;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Ranges of a column's values, each with a number of rows, such as the bounds of a table's splits.
 * They give a histogram in which each range's rows are spread evenly over it. For a sorted column
 * that is better than a sample of a few runs, and for a partition column it is exact.
 */
final class ValueRanges {
  /** Of more different ranges than this, those with some bits of their hash set are dropped. */
  private static final int MAX_RANGES = 8192;

  private static final int MAX_BUCKETS = 128;

  /** A column is clustered if a range meets those of less than this share of the rows. */
  private static final double MAX_OVERLAP = 0.5;

  /** Or if this share of the rows are in ranges of one value. */
  private static final double MIN_CONSTANT_SHARE = 0.9;

  private record Ends(Object low, Object high) {
    long hash() {
      return Keys.hash(31L * low.hashCode() + high.hashCode());
    }
  }

  private final Map<Ends, Long> rows = new LinkedHashMap<>();
  private long droppedBits;
  private boolean isPartial;

  void add(Object low, Object high, long count) {
    Ends ends = new Ends(low, high);
    if ((ends.hash() & droppedBits) == 0) {
      rows.merge(ends, count, Long::sum);
    }
    if (rows.size() > MAX_RANGES) {
      droppedBits = droppedBits << 1 | 1;
      rows.keySet().removeIf(other -> (other.hash() & droppedBits) != 0);
    }
  }

  /** Notes that there are rows whose ranges are unknown. */
  void leaveSomeOut() {
    isPartial = true;
  }

  boolean isPartial() {
    return isPartial;
  }

  /**
   * Ranges that speak for all rows of a column with so many values. If some are unknown and have
   * values of their own, as in a sorted column, each range reaches up to the next.
   */
  ValueRanges forAllRows(double distinct) {
    if (!isPartial || distinct <= 2 * size()) {
      return this;
    }
    List<Ends> ascending = new ArrayList<>(rows.keySet());
    ascending.sort(Comparator.comparing(ends -> Datum.of(ends.low)));
    ValueRanges wider = new ValueRanges();
    wider.isPartial = true;
    for (int i = 0; i < ascending.size(); i++) {
      Ends own = ascending.get(i);
      Object next = ascending.get(Math.min(i + 1, ascending.size() - 1)).low;
      boolean hasGap = Datum.of(own.high).compareTo(Datum.of(next)) < 0;
      Object low = i > 0 && i == ascending.size() - 1 ? ascending.get(i - 1).low : own.low;
      wider.add(low, hasGap ? next : own.high, requireNonNull(rows.get(own)));
    }
    return wider;
  }

  /** Whether every value and its rows are known. */
  boolean isExact() {
    return !isPartial && droppedBits == 0 && !rows.isEmpty() && constantShare() == 1;
  }

  int size() {
    return rows.size();
  }

  private double constantShare() {
    double all = 0;
    double constant = 0;
    for (Map.Entry<Ends, Long> range : rows.entrySet()) {
      all += range.getValue();
      constant += range.getKey().low.equals(range.getKey().high) ? range.getValue() : 0;
    }
    return constant / all;
  }

  boolean isClustered() {
    if (rows.isEmpty() || constantShare() >= MIN_CONSTANT_SHARE) {
      return !rows.isEmpty();
    }
    Scale scale = new Scale();
    double[] starting = new double[scale.size()];
    double[] ending = new double[scale.size()];
    rows.forEach(
        (ends, count) -> {
          starting[scale.rank(ends.low)] += count;
          ending[scale.rank(ends.high)] += count;
        });
    double ended = 0;
    double pairsApart = 0;
    for (int i = 0; i < scale.size(); i++) {
      pairsApart += 2 * ended * starting[i];
      ended += ending[i];
    }
    return 1 - pairsApart / (ended * ended) < MAX_OVERLAP;
  }

  /** Gives a column, whose distinct values are known, these frequencies. */
  ColumnStatistics addTo(ColumnStatistics column, double skew) {
    Scale scale = new Scale();
    double total = (double) rows.values().stream().mapToLong(Long::longValue).sum();
    double[] slopes = new double[scale.size()];
    List<CommonValue> common = new ArrayList<>();
    rows.forEach(
        (ends, count) -> {
          int low = scale.rank(ends.low);
          int high = scale.rank(ends.high);
          if (low == high && droppedBits == 0) {
            common.add(new CommonValue(ends.low, count / total));
            return;
          }
          // A single value whose neighbours were dropped stands for them.
          low = Math.min(low, scale.size() - 2);
          high = Math.max(high, low + 1);
          slopes[low] += count / total / scale.distance(low, high);
          slopes[high] -= count / total / scale.distance(low, high);
        });
    common.sort(Comparator.comparingDouble(CommonValue::fraction).reversed());
    double rest = 1 - common.stream().mapToDouble(CommonValue::fraction).sum();
    double distinct = column.distinctValues().orElseThrow();
    double others =
        common.isEmpty()
            ? distinct
            : Math.max(1, Math.min(distinct - common.size(), distinct * rest));
    List<Bucket> buckets = new ArrayList<>();
    double slope = 0;
    double share = 0;
    int start = 0;
    for (int end = 1; end < scale.size() && common.size() < rows.size(); end++) {
      slope += slopes[end - 1];
      share += Math.max(0, slope * scale.distance(end - 1, end));
      if (share >= rest / MAX_BUCKETS || (share > 0 && end == scale.size() - 1)) {
        double values = Math.max(1, Math.rint(others * share / rest));
        buckets.add(new Bucket(scale.value(start), scale.value(end), share, values, skew));
        share = 0;
      }
      start = share < rest / rows.size() / MAX_BUCKETS ? end : start;
    }
    return column
        .withDistinctValues(common.size() + (buckets.isEmpty() ? 0 : Math.rint(others)))
        .withFrequencies(common, buckets);
  }

  /** The ends of all ranges, in order. */
  private final class Scale {
    private final Datum[] ends;
    private final List<Object> values;

    /** Text has no width, so there each step counts alike. */
    private final boolean hasWidth;

    Scale() {
      Map<Datum, Object> sorted = new TreeMap<>();
      for (Ends range : rows.keySet()) {
        sorted.put(Datum.of(range.low), range.low);
        sorted.put(Datum.of(range.high), range.high);
      }
      ends = sorted.keySet().toArray(Datum[]::new);
      values = List.copyOf(sorted.values());
      double width = ends[ends.length - 1].number() - ends[0].number();
      hasWidth = width > 0 && Double.isFinite(width);
    }

    int size() {
      return ends.length;
    }

    int rank(Object value) {
      return Arrays.binarySearch(ends, Datum.of(value));
    }

    Object value(int rank) {
      return values.get(rank);
    }

    double distance(int from, int to) {
      return hasWidth ? ends[to].number() - ends[from].number() : to - from;
    }
  }
}
