package dev.dovetail.stats;

/**
 * One range of a column's histogram. Common values are left out of every figure.
 *
 * @param low the lowest value in the range
 * @param high the highest value in the range
 * @param fraction the range's share of the column's non-NULL rows
 * @param distinctValues how many different values it holds
 * @param skew the mean square of those values' row counts over their squared mean: 1 if all are
 *     equally frequent, more otherwise
 */
public record Bucket(Object low, Object high, double fraction, double distinctValues, double skew) {
  public Bucket {
    Counts.check("A bucket's fraction", fraction);
    Counts.check("A bucket's number of distinct values", distinctValues);
    Counts.check("A bucket's skew", skew);
  }
}
