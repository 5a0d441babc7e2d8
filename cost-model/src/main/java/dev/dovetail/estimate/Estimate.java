package dev.dovetail.estimate;

/** The expected output of one relational expression. */
public final class Estimate {
  private final boolean known;
  private final double rows;
  private final int columns;

  Estimate(boolean known, double rows, int columns) {
    this.known = known;
    this.rows = rows;
    this.columns = columns;
  }

  /** False if the size depends on a table without a row count. */
  public boolean known() {
    return known;
  }

  /** The number of rows: always finite, and a guess if not {@link #known()}. */
  public double rows() {
    return rows;
  }

  /** A column's width in bytes. */
  public double width(int column) {
    return 8;
  }

  /** The sum of all columns' widths. */
  public double rowBytes() {
    return 8.0 * columns;
  }

  /** How many different values a column has, NULL apart. */
  public double distinct(int column) {
    return rows;
  }
}
