package dev.dovetail.stats;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A few rows of a table, stored by column. Each row has a weight: how many of the table's rows it
 * stands for, relative to the others.
 */
public final class RowSample {
  /** No rows. */
  public static final RowSample EMPTY = new RowSample(Map.of(), new double[0], true);

  private final TreeMap<Integer, List<@Nullable Object>> columns = new TreeMap<>();
  private final double[] weights;
  private final double totalWeight;
  private final Map<List<Integer>, long[]> keyHashes = new ConcurrentHashMap<>();
  private final Map<Integer, SortedColumn> sorted = new ConcurrentHashMap<>();

  private final boolean isUniform;

  private RowSample(
      Map<Integer, ? extends List<? extends @Nullable Object>> values,
      double[] weights,
      boolean isUniform) {
    this.weights = weights;
    this.isUniform = isUniform;
    totalWeight = isUniform ? weights.length : Arrays.stream(weights).sum();
    values.forEach(
        (ordinal, column) -> {
          checkArgument(
              column.size() == weights.length,
              "Column %s of the sample has %s rows, not %s",
              ordinal,
              column.size(),
              weights.length);
          columns.put(
              ordinal, Collections.unmodifiableList(new ArrayList<@Nullable Object>(column)));
        });
  }

  /** Rows that were all equally likely to be picked, given as each column's values by ordinal. */
  public static RowSample uniform(Map<Integer, ? extends List<? extends @Nullable Object>> values) {
    double[] weights = new double[values.isEmpty() ? 0 : values.values().iterator().next().size()];
    Arrays.fill(weights, 1);
    return new RowSample(values, weights, true);
  }

  /** Rows with one weight each. */
  public static RowSample weighted(
      Map<Integer, ? extends List<? extends @Nullable Object>> values, double[] weights) {
    for (double weight : weights) {
      checkArgument(
          weight > 0 && Double.isFinite(weight), "A sample row's weight must be positive");
    }
    return new RowSample(values, weights.clone(), false);
  }

  /**
   * Puts together the columns of some samples, which must be {@link #uniform} and of the same rows.
   * What was worked out for a column is not worked out again.
   */
  public static RowSample sideBySide(List<RowSample> parts) {
    RowSample all = new RowSample(Map.of(), parts.get(0).weights, true);
    for (RowSample part : parts) {
      checkArgument(part.isUniform && part.size() == all.size(), "The samples have different rows");
      all.columns.putAll(part.columns);
      part.columns.keySet().forEach(ordinal -> all.sorted.put(ordinal, part.sorted(ordinal)));
    }
    return all;
  }

  /** Whether the sample was made {@link #uniform}. */
  public boolean isUniform() {
    return isUniform;
  }

  /** The number of rows. */
  public int size() {
    return weights.length;
  }

  /** The ordinals of the table's columns that were sampled. */
  public NavigableSet<Integer> columns() {
    return Collections.unmodifiableNavigableSet(columns.navigableKeySet());
  }

  /** One of {@link #columns()}: a value, or null, for each row. */
  public List<@Nullable Object> column(int ordinal) {
    return Objects.requireNonNull(columns.get(ordinal), "The column was not sampled");
  }

  /** One of {@link #columns()}, encoded on first use. */
  public SortedColumn sorted(int ordinal) {
    SortedColumn known = sorted.get(ordinal);
    return known != null
        ? known
        : sorted.computeIfAbsent(ordinal, unused -> new SortedColumn(column(ordinal)));
  }

  /** A hash of some columns for each row that has no NULL in them, ascending. Not to be changed. */
  long[] keyHashes(List<Integer> ordinals) {
    return keyHashes.computeIfAbsent(
        List.copyOf(ordinals), unused -> SampleJoin.hash(this, ordinals));
  }

  public double weight(int row) {
    return weights[row];
  }

  /** The summed weights of some rows. */
  public double weight(BitSet rows) {
    if (isUniform) {
      return rows.cardinality();
    } else if (rows.cardinality() <= size() / 2) {
      return sumOfWeights(rows);
    }
    BitSet others = (BitSet) rows.clone();
    others.flip(0, size());
    return totalWeight - sumOfWeights(others);
  }

  private double sumOfWeights(BitSet rows) {
    long[] words = rows.toLongArray();
    double sum = 0;
    for (int i = 0; i < words.length; i++) {
      for (long word = words[i]; word != 0; word &= word - 1) {
        sum += weights[i * Long.SIZE + Long.numberOfTrailingZeros(word)];
      }
    }
    return sum;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowSample that
        && Arrays.equals(weights, that.weights)
        && columns.equals(that.columns);
  }

  @Override
  public int hashCode() {
    return Objects.hash(size(), columns.keySet());
  }

  @Override
  public String toString() {
    return size() + " rows of columns " + columns.keySet();
  }
}
