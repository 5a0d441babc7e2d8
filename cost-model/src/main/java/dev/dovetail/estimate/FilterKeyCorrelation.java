package dev.dovetail.estimate;

import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.SortedColumn;
import java.util.Arrays;
import java.util.List;

/**
 * How a table's filters shift its rows among the cells of a join key.
 *
 * <p>Filters are seldom independent of keys. {@code reputation > 1000} keeps the users with the
 * most posts; {@code d_year = 2000} keeps one stretch of date keys. The sample shows the rate at
 * which rows pass in each cell, but thinly, so each rate is pulled towards a broader one: a point's
 * towards that of all points, a range's towards that of all ranges, by as much as the differences
 * between ranges look like chance (empirical Bayes, with a gamma prior).
 */
final class FilterKeyCorrelation {
  /** Neighbouring ranges are pooled until they have this many sample rows. */
  private static final int MIN_POOLED_ROWS = 32;

  /** How many passing rows the broader rate is worth against a narrower one. */
  private static final double PRIOR_HITS = 1;

  /** How far from expectation a count must be to mean something, in standard deviations. */
  private static final double SIGNIFICANT_DEVIATIONS = 2.5;

  /** Sample rows, by number and by weight: all of them, and those that pass the filters. */
  private static final class Tally {
    double rows;
    double weight;
    double passingWeight;

    void add(Tally other) {
      rows += other.rows;
      weight += other.weight;
      passingWeight += other.passingWeight;
    }

    double rate() {
      return weight == 0 ? 0 : passingWeight / weight;
    }

    /** The rate, pulled towards {@code prior} as if that had been seen on {@code hits} rows. */
    double rate(double prior, double hits) {
      return Math.min(1, prior * (rows * rate() + hits) / (rows * prior + hits));
    }
  }

  private final ColumnEstimate column;
  private final KeyCells cells;
  private final double[] shares;

  /** The share of each cell's rows that pass. */
  private final double[] rates;

  /** The cell of each value in the sample. Empty if the sample says nothing about filters. */
  private int[] cellOfCode = new int[0];

  private double rangeRate = 1;

  /**
   * Measures the filters of a key's table.
   *
   * @param shares each cell's share of all non-NULL rows
   */
  FilterKeyCorrelation(ColumnEstimate column, KeyCells cells, double[] shares) {
    this.column = column;
    this.cells = cells;
    this.shares = shares;
    rates = new double[cells.size()];
    Arrays.fill(rates, 1);
    Origin origin = column.origin();
    SortedColumn sample = origin != null && origin.isFiltered() ? column.sample() : null;
    if (origin != null && sample != null) {
      cellOfCode = cells.cellsOf(sample);
      measure(tally(origin, sample), origin);
    }
    if (column.values().isRestricted()) {
      Arrays.setAll(
          rates, cell -> Math.min(rates[cell], cells.shareWithin(cell, column.values().allowed())));
    }
  }

  /** For each cell, its share of the filtered rows over its share of all rows. */
  double[] factors() {
    if (cellOfCode.length == 0 && !column.values().isRestricted()) {
      return rates;
    }
    double before = 0;
    double after = 0;
    for (int cell = 0; cell < rates.length; cell++) {
      before += shares[cell];
      after += shares[cell] * rates[cell];
    }
    double[] factors = new double[rates.length];
    for (int cell = 0; cell < rates.length; cell++) {
      factors[cell] = after > 0 ? rates[cell] * before / after : 1;
    }
    return factors;
  }

  /**
   * For a unique key: how much more often the rows that {@code partner} refers to pass than others
   * in the same ranges do. {@code comment_count > 5} keeps few posts, but those of most comments.
   * Found by looking up the partner's selected sample rows in this sample.
   */
  double liftAmong(ColumnEstimate partner) {
    Origin own = column.origin();
    Origin other = partner.origin();
    SortedColumn keys = cellOfCode.length == 0 ? null : column.sample();
    SortedColumn references = keys == null ? null : partner.sample();
    if (own == null || other == null || keys == null || references == null) {
      return 1;
    }
    Tally found = new Tally();
    double expectedWeight = lookUp(references.matchesIn(keys), other, own, keys, found);
    if (expectedWeight == 0) {
      return 1;
    }
    double expected = expectedWeight / found.weight;
    double deviation = Math.sqrt(Math.max(expected * (1 - expected), 1 / found.rows) / found.rows);
    return Math.abs(found.rate() - expected) <= SIGNIFICANT_DEVIATIONS * deviation
        ? 1
        : found.rate(expected, PRIOR_HITS) / expected;
  }

  /** Tallies the rows that are referred to, and returns the weight that was expected to pass. */
  private double lookUp(
      List<SortedColumn.Match> matches, Origin from, Origin to, SortedColumn keys, Tally found) {
    boolean[] isFound = new boolean[cellOfCode.length];
    long[] referring = from.selectedWords();
    long[] passing = to.selectedWords();
    RowSample references = from.sample();
    RowSample referred = to.sample();
    double expectedWeight = 0;
    for (int i = 0, size = matches.size(), points = cells.points(); i < size; i++) {
      SortedColumn.Match match = matches.get(i);
      int reference = match.row();
      int code = match.code();
      if ((referring[reference / Long.SIZE] >>> reference & 1) != 0 && cellOfCode[code] >= points) {
        int row = keys.row(code);
        double weight = references.weight(reference) * referred.weight(row);
        // References to one row pass or fail together, so they are one observation.
        found.rows += isFound[code] ? 0 : 1;
        isFound[code] = true;
        found.weight += weight;
        found.passingWeight += (double) (passing[row / Long.SIZE] >>> row & 1) * weight;
        expectedWeight += weight * rates[cellOfCode[code]];
      }
    }
    return expectedWeight;
  }

  /** The lift at which all rows in the ranges would pass. */
  double maxLift() {
    return 1 / rangeRate;
  }

  private Tally[] tally(Origin origin, SortedColumn keys) {
    Tally[] tallies = new Tally[cells.size()];
    for (int cell = 0; cell < tallies.length; cell++) {
      tallies[cell] = new Tally();
    }
    RowSample sample = origin.sample();
    long[] selected = origin.selectedWords();
    for (int row = 0, size = sample.size(); row < size; row++) {
      int code = keys.code(row);
      if (code != SortedColumn.NULL && cellOfCode[code] >= 0) {
        Tally tally = tallies[cellOfCode[code]];
        tally.rows++;
        double weight = sample.weight(row);
        tally.weight += weight;
        tally.passingWeight += (double) (selected[row / Long.SIZE] >>> row & 1) * weight;
      }
    }
    return tallies;
  }

  private void measure(Tally[] tallies, Origin origin) {
    double overall = sum(tallies, 0, tallies.length).rate();
    if (overall == 0) {
      return;
    }
    double pointRate = sum(tallies, 0, cells.points()).rate(overall, PRIOR_HITS);
    for (int cell = 0; cell < cells.points(); cell++) {
      Tally tally = tallies[cell];
      double seen =
          tally.rows
              / Math.max(Math.max(1, tally.rows), Math.rint(shares[cell] * origin.tableRows()));
      rates[cell] = seen * tally.rate() + (1 - seen) * tally.rate(pointRate, PRIOR_HITS);
    }
    rangeRate = sum(tallies, cells.points(), tallies.length).rate(overall, PRIOR_HITS);
    measureRanges(tallies, origin.isComplete());
  }

  private void measureRanges(Tally[] tallies, boolean complete) {
    Tally[] pools = new Tally[tallies.length];
    Tally pool = new Tally();
    double excess = 0;
    double squares = 0;
    for (int cell = cells.points(); cell < tallies.length; cell++) {
      pool.add(tallies[cell]);
      pools[cell] = pool;
      if (pool.rows >= (complete ? 1 : MIN_POOLED_ROWS)) {
        double expected = pool.rows * rangeRate;
        double deviation = pool.rows * pool.rate() - expected;
        excess += deviation * deviation - (complete ? 0 : expected * (1 - rangeRate));
        squares += expected * expected;
        pool = new Tally();
      }
    }
    for (int cell = cells.points(); cell < tallies.length; cell++) {
      if (complete && pools[cell].rows > 0) {
        rates[cell] = pools[cell].rate();
      } else {
        rates[cell] = excess > 0 ? pools[cell].rate(rangeRate, squares / excess) : rangeRate;
      }
    }
  }

  private static Tally sum(Tally[] tallies, int from, int to) {
    Tally sum = new Tally();
    for (int cell = from; cell < to; cell++) {
      sum.add(tallies[cell]);
    }
    return sum;
  }
}
