package dev.dovetail.cost;

/**
 * What one way of distributing a join costs.
 *
 * @param networkBytes bytes sent between executors
 * @param builtBytes bytes built into hash tables, on all executors together
 * @param memoryPerExecutor bytes that each executor holds meanwhile
 * @param waitBytes bytes that the executors could have handled while they wait for the network
 */
public record DistributionCost(
    double networkBytes, double builtBytes, double memoryPerExecutor, double waitBytes) {
  /** The cost on a network that keeps no executor waiting. */
  public DistributionCost(double networkBytes, double builtBytes, double memoryPerExecutor) {
    this(networkBytes, builtBytes, memoryPerExecutor, 0);
  }

  /** The figure by which distributions are compared. */
  public double total() {
    return networkBytes + builtBytes + waitBytes;
  }
}
