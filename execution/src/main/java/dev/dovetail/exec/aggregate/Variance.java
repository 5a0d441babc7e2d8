package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DoubleVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlKind;

/**
 * Variances and standard deviations, from each group's count, mean and sum of squared deviations.
 * Updating those (Welford 1962; Chan et al. 1979) loses no digits when the mean is large.
 */
final class Variance extends Accumulator {
  private final SqlKind function;
  private double[] counts = new double[0];
  private double[] means = new double[0];
  private double[] squares = new double[0];

  Variance(SqlKind function) {
    this.function = function;
  }

  @Override
  void grow(int capacity) {
    counts = Arrays.copyOf(counts, capacity);
    means = Arrays.copyOf(means, capacity);
    squares = Arrays.copyOf(squares, capacity);
  }

  @Override
  void add(Vector values, Grouping rows) {
    double[] doubles = ((DoubleVector) values).values();
    for (int i = 0; i < rows.count; i++) {
      combine(rows.groups[i], 1, doubles[rows.rows[i]], 0);
    }
  }

  @Override
  void merge(Batch states, int first, Grouping rows) {
    double[] otherCounts = ((DoubleVector) states.column(first)).values();
    double[] otherMeans = ((DoubleVector) states.column(first + 1)).values();
    double[] otherSquares = ((DoubleVector) states.column(first + 2)).values();
    for (int i = 0; i < rows.count; i++) {
      int row = rows.rows[i];
      if (otherCounts[row] > 0) {
        combine(rows.groups[i], otherCounts[row], otherMeans[row], otherSquares[row]);
      }
    }
  }

  private void combine(int group, double count, double mean, double squared) {
    double delta = mean - means[group];
    counts[group] += count;
    means[group] += delta * (count / counts[group]);
    squares[group] += squared + count * delta * (mean - means[group]);
  }

  @Override
  List<ColumnType> stateTypes() {
    return List.of(ColumnType.DOUBLE, ColumnType.DOUBLE, ColumnType.DOUBLE);
  }

  @Override
  List<Vector> state(int groups) {
    return Stream.of(counts, means, squares)
        .<Vector>map(values -> new DoubleVector(values, null, groups))
        .toList();
  }

  @Override
  Vector finish(Batch states, int first) {
    int groups = states.size();
    double[] finalCounts = ((DoubleVector) states.column(first)).values();
    double[] finalSquares = ((DoubleVector) states.column(first + 2)).values();
    boolean ofSample = function == SqlKind.VAR_SAMP || function == SqlKind.STDDEV_SAMP;
    boolean isRoot = function == SqlKind.STDDEV_POP || function == SqlKind.STDDEV_SAMP;
    double[] values = new double[groups];
    boolean[] nulls = new boolean[groups];
    for (int group = 0; group < groups; group++) {
      double degrees = finalCounts[group] - (ofSample ? 1 : 0);
      nulls[group] = degrees <= 0;
      double variance = nulls[group] ? 0 : finalSquares[group] / degrees;
      values[group] = isRoot ? Math.sqrt(variance) : variance;
    }
    return new DoubleVector(values, nulls, groups);
  }

  @Override
  long byteSize() {
    return 3L * Double.BYTES * counts.length;
  }
}
