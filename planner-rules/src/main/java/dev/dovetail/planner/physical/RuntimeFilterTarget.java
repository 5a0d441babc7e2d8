package dev.dovetail.planner.physical;

import java.util.List;

/**
 * A leaf that can drop rows whose keys a join's finished build side does not hold. Applying a
 * filter is always optional. Every target lies in the probe input of the join that publishes.
 */
public interface RuntimeFilterTarget {
  /**
   * One filter on one column.
   *
   * @param id names the {@link PhysicalJoin.RuntimeFilter}; several leaves may use one filter
   * @param column an output column of the leaf. It holds its values as the join's key does, except
   *     that it may be an integer of fewer bytes.
   */
  record Use(int id, int column) {}

  List<Use> runtimeFilters();

  PhysicalNode withRuntimeFilters(List<Use> filters);
}
