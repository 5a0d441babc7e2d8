package dev.dovetail.stats;

/** Offered, directly or through {@code unwrap}, by a table that knows how many rows it has. */
@FunctionalInterface
public interface ExactRowCount {
  /** The number of rows now. Called while planning, so it must not scan the table. */
  long exactRowCount();
}
