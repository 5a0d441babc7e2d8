package dev.dovetail.estimate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.util.ImmutableBitSet;

/** Estimates grouping, and with it the number of different combinations of some columns. */
final class GroupEstimator {
  /** Columns of one table tend to depend on each other: each further one counts this much less. */
  private static final double DAMPING = 0.75;

  private GroupEstimator() {}

  static Estimate aggregate(Estimate whole, Aggregate aggregate) {
    List<ColumnEstimate> narrowed = new ArrayList<>(whole.columns());
    for (int key : aggregate.getGroupSet()) {
      narrowed.set(key, KeyStretch.narrow(narrowed.get(key)));
    }
    Estimate input = new Estimate(whole.known(), whole.rows(), narrowed);
    double rows = 0;
    for (ImmutableBitSet set : aggregate.getGroupSets()) {
      rows += set.isEmpty() ? 1 : count(input.columns(set), input.rows());
    }
    List<ColumnEstimate> columns = new ArrayList<>();
    for (int key : aggregate.getGroupSet()) {
      columns.add(key(input.columns().get(key), rows, aggregate.getGroupCount() == 1));
    }
    AggregateResults results =
        new AggregateResults(input, input.columns(aggregate.getGroupSet()), rows);
    for (AggregateCall call : aggregate.getAggCallList()) {
      columns.add(results.of(call));
    }
    return new Estimate(input.known() || aggregate.getGroupCount() == 0, rows, columns);
  }

  /** The rows that are left without duplicates. */
  static Estimate distinct(Estimate input) {
    double rows = count(input.columns(), input.rows());
    return new Estimate(
        input.known(),
        rows,
        input.columns().stream()
            .map(column -> key(column, rows, input.columns().size() == 1))
            .toList());
  }

  /** How many different combinations of {@code keys} there are in {@code rows} rows. */
  static double count(List<ColumnEstimate> keys, double rows) {
    Map<Object, List<ColumnEstimate>> byScan = new LinkedHashMap<>();
    for (ColumnEstimate key : keys) {
      byScan
          .computeIfAbsent(
              key.origin() == null ? new Object() : key.origin(), unused -> new ArrayList<>())
          .add(key);
    }
    double combinations = 1;
    for (List<ColumnEstimate> columns : byScan.values()) {
      combinations = Math.min(combinations * combinations(columns), Double.MAX_VALUE);
    }
    if (byScan.size() > 1 && rows > 1) {
      // Rows fall on the possible combinations at random, and leave some of them empty.
      double most = 0;
      for (ColumnEstimate key : keys) {
        most = Math.max(most, key.distinct());
      }
      combinations = Math.max(most, -combinations * StrictMath.expm1(-rows / combinations));
    }
    return Math.min(rows, combinations);
  }

  private static double combinations(List<ColumnEstimate> columns) {
    double[] counts = new double[columns.size()];
    double sourceRows = 1;
    for (int i = 0; i < counts.length; i++) {
      ColumnEstimate column = columns.get(i);
      counts[i] = Math.max(1, column.distinct() + (column.values().nullFraction() > 0 ? 1 : 0));
      sourceRows = Math.max(sourceRows, column.population() * column.kept());
    }
    Arrays.sort(counts);
    double most = counts[counts.length - 1];
    double combinations = most;
    double exponent = DAMPING;
    for (int i = counts.length - 2; i >= 0; i--) {
      combinations *= StrictMath.pow(counts[i], exponent);
      exponent *= DAMPING;
    }
    return Math.min(combinations, Math.max(sourceRows, most));
  }

  /**
   * A grouping column's values are equally frequent, and those that remain become its whole domain:
   * two subqueries that are grouped and then joined mostly cover the same keys, not a random choice
   * each. A sole column is unique, which is no guess any more.
   */
  private static ColumnEstimate key(ColumnEstimate column, double groups, boolean sole) {
    if (column.values().guessed()) {
      return sole
          ? ColumnEstimate.of(column.width(), ValueDistribution.uniform(0, groups, false), groups)
          : column.derived(column.width(), column.values());
    }
    ValueDistribution values = column.values().flattened(Math.min(groups, column.distinct()));
    double sourceRows =
        Math.max(values.distinct(), Math.min(groups, column.population() * column.kept()));
    return new ColumnEstimate(
        column.width(),
        values,
        sourceRows,
        1,
        sole ? null : column.origin(),
        ColumnEstimate.UNSAMPLED,
        ColumnEstimate.COMPUTED,
        List.of());
  }
}
