package dev.dovetail.stats;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.math.Quantiles;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Picks the rows that statistics keep, favouring outliers.
 *
 * <p>A handful of rows decides the size of a join on skewed keys: the user with a thousand posts,
 * the post with a thousand votes. A uniform sample misses them, and then cannot tell whether a
 * filter keeps them. Such rows tend to be extreme in their own table too (reputation, score), so a
 * row's chance grows with its largest number relative to that column's mean, and its weight shrinks
 * to match. This is priority sampling (Duffield, Lund and Thorup 2007), with a fixed seed.
 */
final class SampleThinner {
  static final int MAX_ROWS = 8192;
  private static final int MAX_BYTES = 4 << 20;

  /** Up to this many times its column's mean, a number is ordinary. */
  private static final double ORDINARY_MULTIPLE = 2.5;

  private SampleThinner() {}

  static RowSample thin(RowSample sample, double rowBytes) {
    int keptRows = (int) Math.max(1, Math.min(MAX_ROWS, MAX_BYTES / rowBytes));
    return sample.size() <= keptRows
        ? sample
        : thin(Maps.toMap(sample.columns(), sample::column), sample.columns(), keptRows);
  }

  /**
   * Looks for outliers in some columns, and reads only the kept rows of the others. Samples of one
   * size without outliers all keep the same rows, and stay uniform.
   */
  static RowSample thin(
      Map<Integer, List<@Nullable Object>> columns, Set<Integer> searched, int keptRows) {
    int size = columns.values().iterator().next().size();
    if (size <= keptRows) {
      return RowSample.uniform(columns);
    }
    double[] importance = new double[size];
    Arrays.fill(importance, 1);
    boolean hasOutliers = false;
    for (int ordinal : searched) {
      hasOutliers |= raiseOutliers(requireNonNull(columns.get(ordinal)), importance);
    }
    // The threshold is near size / keptRows or above it, so most rows need not be ranked.
    double floor = keptRows < MAX_ROWS ? 0 : 0.8 * size / keptRows;
    int[] rows = new int[size];
    double[] priorities = new double[size];
    int candidates = draw(importance, floor, rows, priorities);
    double threshold =
        Quantiles.scale(candidates - 1)
            .index(candidates - keptRows - 1)
            .computeInPlace(Arrays.copyOf(priorities, candidates));
    int kept = keepAbove(threshold, rows, priorities, candidates);
    Map<Integer, List<@Nullable Object>> thinned = new TreeMap<>();
    for (Map.Entry<Integer, List<@Nullable Object>> column : columns.entrySet()) {
      thinned.put(column.getKey(), select(column.getValue(), rows, kept));
    }
    if (!hasOutliers) {
      return RowSample.uniform(thinned);
    }
    double[] weights = new double[kept];
    Arrays.setAll(
        weights, i -> Math.rint(100 * Math.max(1, threshold / importance[rows[i]])) / 100);
    return RowSample.weighted(thinned, weights);
  }

  /** Lists the rows whose priorities are above a floor, with those, and returns how many. */
  private static int draw(double[] importance, double floor, int[] rows, double[] priorities) {
    SplittableRandom random = new SplittableRandom(0);
    int count = 0;
    for (int row = 0; row < importance.length; row++) {
      rows[count] = row;
      priorities[count] = importance[row] / (1 - random.nextDouble());
      count += priorities[count] > floor ? 1 : 0;
    }
    return count;
  }

  private static int keepAbove(double threshold, int[] rows, double[] priorities, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      rows[kept] = rows[i];
      kept += priorities[i] > threshold ? 1 : 0;
    }
    return kept;
  }

  private static List<@Nullable Object> select(List<@Nullable Object> all, int[] rows, int count) {
    @Nullable Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      values[i] = all.get(rows[i]);
    }
    return Arrays.asList(values);
  }

  /** Whether a column's highest value is an outlier among the rows of a uniform sample. */
  static boolean isOutlier(Datum highest, SortedColumn sample, int rows) {
    double sum = 0;
    int count = 0;
    for (int row = 0; highest.text() == null && row < rows; row++) {
      if (sample.code(row) != SortedColumn.NULL) {
        sum += sample.value(sample.code(row)).number() - sample.value(0).number();
        count++;
      }
    }
    return count > 0
        && highest.number() - sample.value(0).number() > ORDINARY_MULTIPLE * sum / count;
  }

  /** Returns whether the column has any. */
  private static boolean raiseOutliers(List<@Nullable Object> column, double[] importance) {
    double[] numbers = new double[importance.length];
    double low = Double.POSITIVE_INFINITY;
    double sum = 0;
    int count = 0;
    for (int row = 0; row < numbers.length; row++) {
      Object value = column.get(row);
      if (value instanceof String) {
        return false;
      } else if (value == null) {
        numbers[row] = Double.NaN;
      } else {
        numbers[row] =
            value instanceof Number number ? number.doubleValue() : Datum.of(value).number();
        low = Math.min(low, numbers[row]);
        sum += numbers[row];
        count++;
      }
    }
    double ordinary = ORDINARY_MULTIPLE * (sum / count - low);
    boolean found = false;
    for (int row = 0; ordinary > 0 && row < numbers.length; row++) {
      if (numbers[row] - low > ordinary) {
        importance[row] = Math.max(importance[row], (numbers[row] - low) / ordinary);
        found = true;
      }
    }
    return found;
  }
}
