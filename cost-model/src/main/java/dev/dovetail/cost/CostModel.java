package dev.dovetail.cost;

/**
 * Prices a join, in bytes. A host overrides the methods in which its engine differs. The join
 * enumerator calls them for every pair that it tries, so they must be cheap and pure.
 */
public interface CostModel {
  /** Counts bytes sent, bytes built into hash tables, and {@link #BYTES_PER_ROW} for each row. */
  CostModel DEFAULT = new CostModel() {};

  /** What probing or putting out one row costs: about as much as moving its key. */
  double BYTES_PER_ROW = 8;

  /** Every executor receives and builds the whole build side; the probe side stays in place. */
  default DistributionCost broadcast(JoinSizes sizes) {
    double copies = sizes.buildBytes() * sizes.executors();
    return new DistributionCost(sizes.executors() == 1 ? 0 : copies, copies, sizes.buildBytes());
  }

  /** Each side is sent by the hash of its keys, unless already there; each row is built once. */
  default DistributionCost partitioned(JoinSizes sizes) {
    double sent =
        (sizes.probePartitioned() ? 0 : sizes.probeBytes())
            + (sizes.buildPartitioned() ? 0 : sizes.buildBytes());
    return new DistributionCost(
        sizes.executors() == 1 ? 0 : sent,
        sizes.buildBytes(),
        sizes.buildBytes() / sizes.executors());
  }

  /** The work under any distribution: rows probed (every pair, in a nested loop) and put out. */
  default double rowCost(
      double probeRows, double buildRows, double outputRows, boolean nestedLoop) {
    return BYTES_PER_ROW
        * ((nestedLoop ? probeRows * Math.max(1, buildRows) : probeRows) + outputRows);
  }
}
