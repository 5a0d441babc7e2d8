package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.JoinConjuncts.JoinKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The selectivity of making some members of one class of keys equal.
 *
 * <p>Members with common values or a histogram are compared value by value, on a {@link KeyGrid}.
 * For the others, the smallest domain is taken to lie within the rest, so the selectivity is that
 * domain over the product of all. A key without statistics is taken to refer to the smallest table
 * of the class: {@code c_nationkey = s_nationkey} gets the 25 values of {@code nation} if that is
 * joined too.
 *
 * <p>A subset is described by calls of {@link #add}, which allocate nothing.
 */
final class KeyClass {
  /** The grid's result is kept for each subset, so the number of its members is limited. */
  static final int MAX_GRID_MEMBERS = 12;

  /** However unlike the histograms are, the join keeps this much of what distinct counts say. */
  private static final double LOG_MIN_OVERLAP = JoinEstimator.log(1e-3);

  private final List<JoinKey> keys;
  private final double[] domains;
  private final double[] logDomains;
  private final double[] logPresent;

  /** Each member's bit in a subset of the grid's members, or 0. */
  private final int[] gridBits;

  private final @Nullable KeyGrid grid;

  /** The grid's log selectivity for each subset, or NaN until it is needed. */
  private final double[] gridResults;

  private int added;
  private int addedGridBits;
  private double logProduct;
  private double gridLogProduct;
  private double minLogDomain = Double.POSITIVE_INFINITY;
  private double gridMinLogDomain = Double.POSITIVE_INFINITY;

  KeyClass(List<JoinKey> keys) {
    this.keys = keys;
    double referenced = referencedDomain(keys);
    domains = new double[keys.size()];
    logDomains = new double[keys.size()];
    logPresent = new double[keys.size()];
    gridBits = new int[keys.size()];
    // Cells are too coarse to see that two members are cut down to the same few keys.
    boolean fitsGrid =
        keys.size() <= MAX_GRID_MEMBERS
            && Each.filter(keys, key -> key.column().values().isNarrowed()).size() < 2;
    List<ColumnEstimate> onGrid = new ArrayList<>();
    for (int member = 0; member < keys.size(); member++) {
      ColumnEstimate column = keys.get(member).column();
      double stretch = KeyStretch.share(keys.get(member), keys);
      domains[member] =
          column.values().guessed()
              ? Math.min(column.domain(), referenced)
              : stretch * column.domain();
      logDomains[member] = JoinEstimator.log(domains[member]);
      double present = keys.get(member).dropsNulls() ? column.presentFraction() : 1;
      logPresent[member] =
          JoinEstimator.log(Math.max(present, 1 / Math.max(1, column.population())));
      if (fitsGrid && stretch == 1 && KeyGrid.accepts(column)) {
        gridBits[member] = 1 << onGrid.size();
        onGrid.add(column);
      }
    }
    grid = onGrid.size() < 2 ? null : new KeyGrid(onGrid);
    gridResults = new double[1 << onGrid.size()];
    Arrays.fill(gridResults, Double.NaN);
  }

  /** The domain of the smallest table whose size is known. */
  private static double referencedDomain(List<JoinKey> keys) {
    double fewestRows = Double.POSITIVE_INFINITY;
    double domain = Double.POSITIVE_INFINITY;
    for (JoinKey key : keys) {
      double rows = key.column().population();
      for (ColumnEstimate peer : key.column().peers()) {
        rows = Math.min(rows, peer.population());
      }
      // A scalar subquery's one value is compared with, but is no table that others refer to.
      boolean scalar = key.column().origin() == null && rows <= 1;
      if (key.sized()
          && !scalar
          && (rows < fewestRows || (rows == fewestRows && key.column().domain() < domain))) {
        fewestRows = rows;
        domain = key.column().domain();
      }
    }
    return domain;
  }

  List<JoinKey> keys() {
    return keys;
  }

  double domain(int member) {
    return domains[member];
  }

  /** Adds a member to the subset, and returns whether it is the first. */
  boolean add(int member) {
    logProduct += logPresent[member] - logDomains[member];
    minLogDomain = Math.min(minLogDomain, logDomains[member]);
    if (gridBits[member] != 0) {
      addedGridBits |= gridBits[member];
      gridLogProduct -= logDomains[member];
      gridMinLogDomain = Math.min(gridMinLogDomain, logDomains[member]);
    }
    return added++ == 0;
  }

  /** The subset's log selectivity. The next {@link #add} starts a new subset. */
  double takeLogSelectivity() {
    double result = added < 2 ? 0 : logProduct + minLogDomain;
    if (grid != null && Integer.bitCount(addedGridBits) > 1) {
      if (Double.isNaN(gridResults[addedGridBits])) {
        double byCounts = StrictMath.exp(gridLogProduct + gridMinLogDomain);
        double share = grid.selectivity(addedGridBits) + grid.unplaced(addedGridBits) * byCounts;
        gridResults[addedGridBits] = JoinEstimator.log(Math.min(1, share));
      }
      result +=
          Math.max(
              LOG_MIN_OVERLAP, gridResults[addedGridBits] - (gridLogProduct + gridMinLogDomain));
    }
    added = 0;
    addedGridBits = 0;
    logProduct = 0;
    gridLogProduct = 0;
    minLogDomain = Double.POSITIVE_INFINITY;
    gridMinLogDomain = Double.POSITIVE_INFINITY;
    return result;
  }
}
