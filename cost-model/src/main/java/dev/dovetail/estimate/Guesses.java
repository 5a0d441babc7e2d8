package dev.dovetail.estimate;

/** The share of rows that a predicate is taken to keep when no statistic says. */
final class Guesses {
  static final double EQUALS = 0.1;
  static final double INEQUALITY = 1.0 / 3;
  static final double BETWEEN = 0.15;
  static final double LIKE = 0.1;
  static final double IS_NULL = 0.1;
  static final double OTHER = 0.25;

  private Guesses() {}
}
