package dev.dovetail.stats;

/**
 * One of a column's most common values.
 *
 * @param value the value, never NULL
 * @param fraction its share of the column's non-NULL rows
 */
public record CommonValue(Object value, double fraction) {
  public CommonValue {
    Counts.check("A common value's fraction", fraction);
  }
}
