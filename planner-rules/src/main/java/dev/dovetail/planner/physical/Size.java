package dev.dovetail.planner.physical;

import java.util.OptionalDouble;

/**
 * The estimated output of a node, over all executors.
 *
 * @param rows empty when a table below has no row count
 * @param rowBytes the summed widths of the columns
 */
public record Size(OptionalDouble rows, double rowBytes) {
  public OptionalDouble bytes() {
    return rows.isPresent() ? OptionalDouble.of(rows.getAsDouble() * rowBytes) : rows;
  }
}
