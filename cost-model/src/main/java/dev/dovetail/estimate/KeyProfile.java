package dev.dovetail.estimate;

import dev.dovetail.estimate.Frequencies.Span;
import java.util.List;

/** One column's statistics, laid over the cells of its class. See {@link KeyGrid}. */
final class KeyProfile {
  /** The least and the most relatedness that is believed of two different columns. */
  private static final double MIN_RELATEDNESS = 0.25;

  private static final double MAX_RELATEDNESS = 0.75;

  /** A unique column with this share of the class's largest domain is taken to be referred to. */
  private static final double REFERENCED_SHARE = 0.9;

  /**
   * The column as one member among others.
   *
   * @param shares for each cell, the share of the filtered rows that one key has
   * @param spread the column's spread, raised to its relatedness
   * @param referenced whether it is the unique key that the others refer to
   */
  record Fitted(
      double[] shares, double spread, boolean referenced, FilterKeyCorrelation correlation) {}

  private final ColumnEstimate column;
  private final Frequencies frequencies;
  private final KeyCells cells;

  /** The share of rows in each cell; 0 for a point that is not among the common values. */
  private final double[] fractions;

  private final double[] distinct;
  private double leastCommon = 1;

  KeyProfile(ColumnEstimate column, Frequencies frequencies, KeyCells cells) {
    this.column = column;
    this.frequencies = frequencies;
    this.cells = cells;
    fractions = new double[cells.size()];
    distinct = new double[cells.size()];
    for (int cell = 0, next = 0;
        next < frequencies.commonCount() && cell < cells.points();
        cell++) {
      if (cells.point(cell).compareTo(frequencies.commonValue(next)) == 0) {
        fractions[cell] = frequencies.commonFraction(next++);
        leastCommon = Math.min(leastCommon, fractions[cell]);
      }
    }
    cells.spread(frequencies.spans(), fractions, distinct);
  }

  /** Raises the number of keys in each range cell to that of the column's values there. */
  void raiseToDistinct(double[] keys) {
    for (int cell = cells.points(); cell < keys.length; cell++) {
      keys[cell] = Math.max(keys[cell], distinct[cell]);
    }
  }

  /**
   * Fits the column to its class.
   *
   * @param keys how many different keys the class has in each cell
   */
  Fitted fit(double[] keys, List<KeyProfile> all) {
    double largest = 0;
    for (KeyProfile member : all) {
      largest = Math.max(largest, member.domain());
    }
    Origin origin = column.origin();
    boolean referenced =
        domain()
            >= REFERENCED_SHARE
                * Math.max(largest, origin == null ? column.population() : origin.tableRows());
    double spread = referenced ? 1 : StrictMath.pow(spread(keys), relatedness(all));

    // What is referred to has every key that the others have, however its buckets are cut.
    double[] perKey = perKey(referenced ? distinct : keys);
    double[] rows = moveToPoints(perKey, spread);
    FilterKeyCorrelation correlation = new FilterKeyCorrelation(column, cells, rows);
    // The points took rows out of the ranges, but no keys: a referenced key is in both.
    scale(perKey, correlation.factors(), referenced ? fractions : rows);
    return new Fitted(perKey, spread, referenced, correlation);
  }

  /** The share of rows that one key has in each cell, given the number of keys there. */
  private double[] perKey(double[] keys) {
    double[] perKey = fractions.clone();
    for (int cell = cells.points(); cell < keys.length; cell++) {
      perKey[cell] = distinct[cell] == 0 ? 0 : fractions[cell] / keys[cell];
    }
    return perKey;
  }

  /**
   * Gives a share to the points that are not common here, and returns each cell's share of rows.
   */
  private double[] moveToPoints(double[] perKey, double spread) {
    double[] rows = fractions.clone();
    for (int cell = 0; cell < cells.points(); cell++) {
      int range = fractions[cell] > 0 ? -1 : cells.rangeOf(cells.point(cell));
      if (frequencies.unplacedFraction() > 0) {
        perKey[cell] = frequencies.fractionAt(cells.point(cell));
      } else if (range >= 0) {
        // A key that is common elsewhere is probably above the average here.
        perKey[cell] = Math.min(leastCommon, perKey[range] * spread);
        rows[cell] = Math.min(perKey[cell], rows[range]);
        rows[range] -= rows[cell];
      }
    }
    return rows;
  }

  /** Applies a factor to each cell, and to each range the part of its rows that it has left. */
  private void scale(double[] perKey, double[] factors, double[] rows) {
    for (int cell = 0; cell < perKey.length; cell++) {
      boolean depleted = cell >= cells.points() && fractions[cell] > 0;
      perKey[cell] *= factors[cell] * (depleted ? rows[cell] / fractions[cell] : 1);
    }
  }

  private double domain() {
    return column.values().statistics().distinctValues().orElse(1);
  }

  private double spread(double[] keys) {
    double presence = 0;
    for (int cell = cells.points(); cell < keys.length; cell++) {
      presence += distinct[cell] > 0 ? fractions[cell] * distinct[cell] / keys[cell] : 0;
    }
    double skew = 0;
    for (Span span : frequencies.spans()) {
      skew += span.fraction() * span.skew();
    }
    return presence > 0 ? Math.max(1, skew / presence) : 1;
  }

  /** From 0 to 1: how far this column's frequent keys are some other member's too. */
  private double relatedness(List<KeyProfile> all) {
    double most = MIN_RELATEDNESS;
    for (KeyProfile other : all) {
      if (other != this && other.column.values().statistics() == column.values().statistics()) {
        return 1;
      }
      int possible = Math.min(frequencies.commonCount(), other.frequencies.commonCount());
      if (other != this && possible > 0) {
        double both = 0;
        for (int cell = 0; cell < cells.points(); cell++) {
          both += fractions[cell] > 0 && other.fractions[cell] > 0 ? 1 : 0;
        }
        most = Math.max(most, Math.min(MAX_RELATEDNESS, Math.sqrt(both / possible)));
      }
    }
    return most;
  }
}
