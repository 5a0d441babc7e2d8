package dev.dovetail.estimate;

import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.SortedColumn;
import java.util.Arrays;
import java.util.BitSet;

/**
 * How a table's filters shift its rows among the cells of a join key.
 *
 * <p>Filters are seldom independent of keys. {@code reputation > 1000} keeps the users with the
 * most posts; {@code d_year = 2000} keeps one stretch of date keys. The sample shows the rate at
 * which rows pass in each cell, but thinly, so each rate is pulled towards a broader one: a point's
 * towards that of all points, a range's towards that of all ranges, by as much as the differences
 * between ranges look like chance (empirical Bayes, with a gamma prior).
 */
final class FilterTilt {
  /** Neighbouring ranges are pooled until they have this many sample rows. */
  private static final int MIN_POOLED_ROWS = 32;

  /** How many passing rows the broader rate is worth against a point's own. */
  private static final double PRIOR_HITS = 1;

  /**
   * A join weighs the keys of a range by their frequency, so a filter that favours common keys
   * gains in the ranges too, by this power of what it gains on the common keys.
   */
  private static final double TAIL_RESEMBLANCE = 0.3;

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

  private FilterTilt() {}

  /**
   * For each cell, its share of the filtered rows over its share of all rows.
   *
   * @param shares each cell's share of all non-NULL rows
   * @param referenced whether the column is the key that the other members refer to
   */
  static double[] of(ColumnEstimate column, KeyCells cells, double[] shares, boolean referenced) {
    double[] rates = new double[cells.size()];
    Arrays.fill(rates, 1);
    Origin origin = column.origin();
    SortedColumn sample = origin != null && origin.isFiltered() ? column.sample() : null;
    double commonKeyLift = 1;
    if (origin != null && sample != null) {
      commonKeyLift = measure(tally(origin, sample, cells), cells.points(), shares, origin, rates);
    }
    boolean restricted = column.values().isRestricted();
    double before = 0;
    double after = 0;
    for (int cell = 0; cell < rates.length; cell++) {
      if (restricted) {
        double allowed = cells.shareWithin(cell, column.values().allowed());
        rates[cell] = sample == null ? allowed : Math.min(rates[cell], allowed);
      }
      before += shares[cell];
      after += shares[cell] * rates[cell];
    }
    double tailLift = referenced ? StrictMath.pow(commonKeyLift, TAIL_RESEMBLANCE) : 1;
    for (int cell = 0; cell < rates.length; cell++) {
      rates[cell] =
          after > 0 ? rates[cell] * before / after * (cell < cells.points() ? 1 : tailLift) : 1;
    }
    return rates;
  }

  private static Tally[] tally(Origin origin, SortedColumn column, KeyCells cells) {
    Tally[] tallies = new Tally[cells.size()];
    Arrays.setAll(tallies, unused -> new Tally());
    int[] cellOfCode = cells.cellsOf(column);
    RowSample sample = origin.sample();
    BitSet selected = origin.selected();
    long[] words = Arrays.copyOf(selected.toLongArray(), sample.size() / Long.SIZE + 1);
    for (int row = 0; row < sample.size(); row++) {
      int code = column.code(row);
      if (code != SortedColumn.NULL && cellOfCode[code] >= 0) {
        Tally tally = tallies[cellOfCode[code]];
        tally.rows++;
        tally.weight += sample.weight(row);
        tally.passingWeight += (double) (words[row >>> 6] >>> row & 1) * sample.weight(row);
      }
    }
    return tallies;
  }

  /** Fills in the rates, and returns how much more often common keys pass than all keys do. */
  private static double measure(
      Tally[] tallies, int points, double[] shares, Origin origin, double[] rates) {
    Tally allPoints = sum(tallies, 0, points);
    Tally allRanges = sum(tallies, points, tallies.length);
    Tally all = sum(tallies, 0, tallies.length);
    if (all.passingWeight == 0) {
      return 1;
    }
    double pointRate = allPoints.rate(all.rate(), PRIOR_HITS);
    for (int cell = 0; cell < points; cell++) {
      Tally tally = tallies[cell];
      double seen =
          tally.rows
              / Math.max(Math.max(1, tally.rows), Math.rint(shares[cell] * origin.tableRows()));
      rates[cell] = seen * tally.rate() + (1 - seen) * tally.rate(pointRate, PRIOR_HITS);
    }
    measureRanges(
        tallies, points, allRanges.rate(all.rate(), PRIOR_HITS), origin.isComplete(), rates);
    return pointRate / all.rate();
  }

  private static void measureRanges(
      Tally[] tallies, int first, double rate, boolean complete, double[] rates) {
    Tally[] pools = new Tally[tallies.length];
    Tally pool = new Tally();
    double excess = 0;
    double squares = 0;
    for (int cell = first; cell < tallies.length; cell++) {
      pool.add(tallies[cell]);
      pools[cell] = pool;
      if (pool.rows >= (complete ? 1 : MIN_POOLED_ROWS)) {
        double expected = pool.rows * rate;
        double deviation = pool.rows * pool.rate() - expected;
        excess += deviation * deviation - (complete ? 0 : expected * (1 - rate));
        squares += expected * expected;
        pool = new Tally();
      }
    }
    for (int cell = first; cell < tallies.length; cell++) {
      if (complete && pools[cell].rows > 0) {
        rates[cell] = pools[cell].rate();
      } else {
        rates[cell] = excess > 0 ? pools[cell].rate(rate, squares / excess) : rate;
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
