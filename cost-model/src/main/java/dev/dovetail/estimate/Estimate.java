package dev.dovetail.estimate;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.util.ImmutableBitSet;

/** The expected output of one relational expression. */
public final class Estimate {
  /** Far above any real count, and low enough that products with it stay finite. */
  private static final double MAX_ROWS = 1e100;

  private final boolean known;
  private final double rows;
  private final List<ColumnEstimate> columns;

  Estimate(boolean known, double rows, List<ColumnEstimate> columns) {
    this.known = known;
    this.rows = Math.min(rows, MAX_ROWS);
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
    return columns.get(column).width();
  }

  /** The sum of all columns' widths. */
  public double rowBytes() {
    double bytes = 0;
    for (ColumnEstimate column : columns) {
      bytes += column.width();
    }
    return bytes;
  }

  /** How many different values a column has, NULL apart. */
  public double distinct(int column) {
    return Math.min(rows, columns.get(column).distinct());
  }

  List<ColumnEstimate> columns() {
    return columns;
  }

  List<ColumnEstimate> columns(ImmutableBitSet indexes) {
    List<ColumnEstimate> some = new ArrayList<>();
    for (int index : indexes) {
      some.add(columns.get(index));
    }
    return some;
  }

  /** The columns of a random fraction of the rows, in a list that the caller may change. */
  List<ColumnEstimate> thinned(double fraction) {
    List<ColumnEstimate> thinned = new ArrayList<>(columns.size());
    for (ColumnEstimate column : columns) {
      thinned.add(column.thinned(fraction));
    }
    return thinned;
  }

  /** A random subset of the rows or, if there are to be more, the same rows repeated. */
  Estimate withRows(double count) {
    double fraction = count < rows ? count / rows : 1;
    return new Estimate(known, count, fraction == 1 ? columns : thinned(fraction));
  }

  /** Statistics cannot prove that a result is empty, and zero would hide all costs above it. */
  static double atLeastOne(double rows, double mostRows) {
    return Math.max(rows, Math.min(1, mostRows));
  }

  @Override
  public String toString() {
    return (known ? "" : "unknown, perhaps ") + rows + " rows of " + rowBytes() + " bytes";
  }
}
