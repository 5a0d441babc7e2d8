package dev.dovetail.cost;

/**
 * What one way of distributing a join costs.
 *
 * @param networkBytes bytes sent between executors
 * @param builtBytes bytes built into hash tables, on all executors together
 * @param memoryPerExecutor bytes that each executor holds meanwhile
 */
public record DistributionCost(double networkBytes, double builtBytes, double memoryPerExecutor) {
  /** The figure by which distributions are compared. */
  public double total() {
    return networkBytes + builtBytes;
  }
}
