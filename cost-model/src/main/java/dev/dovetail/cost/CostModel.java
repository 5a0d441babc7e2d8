package dev.dovetail.cost;

/**
 * Prices a join, in bytes. A host overrides the methods in which its engine differs. The join
 * enumerator calls them for every pair that it tries, so they must be cheap and pure.
 */
public interface CostModel {
  /** Counts bytes sent, bytes built into hash tables, and a few bytes for each row handled. */
  CostModel DEFAULT = new CostModel() {};

  /** Probing is cheap, since runtime filters drop most rows that would miss. */
  double BYTES_PER_PROBE = 2;

  /** A hash table's own work for one row, beside the row's bytes. */
  double BYTES_PER_INSERT = 16;

  double BYTES_PER_OUTPUT_ROW = 4;

  /** Every executor receives and builds the whole build side; the probe side stays in place. */
  default DistributionCost broadcast(JoinSizes sizes) {
    double copies = sizes.buildBytes() * sizes.executors();
    boolean isThere = sizes.executors() == 1 || sizes.buildReplicated();
    return new DistributionCost(isThere ? 0 : copies, copies, sizes.buildBytes());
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

  /** The work under any distribution: rows probed (all pairs, in a nested loop), built, put out. */
  default double rowCost(
      double probeRows, double buildRows, double outputRows, boolean nestedLoop) {
    double probes = nestedLoop ? probeRows * Math.max(1, buildRows) : probeRows;
    return BYTES_PER_PROBE * probes
        + BYTES_PER_INSERT * buildRows
        + BYTES_PER_OUTPUT_ROW * outputRows;
  }

  /**
   * This model, with the wait for the network added, as Dovetail's joins wait on Spark. The option
   * {@code NETWORK_SPEED} does the same.
   *
   * @param bytesPerSecond the speed of an executor's link, divided by its cores
   */
  default CostModel onNetwork(double bytesPerSecond) {
    return new NetworkCostModel(this, bytesPerSecond);
  }
}
