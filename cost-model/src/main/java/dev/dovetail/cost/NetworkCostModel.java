package dev.dovetail.cost;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Adds to a model the time for which a join waits on links of a known speed.
 *
 * <p>Bytes sent stand for the work of packing and unpacking them, which executors share evenly.
 * Links are not loaded evenly, and a join waits for the busiest one:
 *
 * <ul>
 *   <li>A shuffle uses all N links at once. Each carries 1/N of the rows, less those that stay.
 *   <li>A broadcast goes through the driver's one link, in and then out. Spark cuts it into pieces.
 *       At first only the driver has any, so every executor gets one piece from there. Each later
 *       piece comes from any host that has it, which is the driver about ln(1 + N) times.
 * </ul>
 *
 * <p>The wait is priced as the bytes that all executors could have handled meanwhile. So the faster
 * the links, the nearer this comes to the model that it wraps.
 */
record NetworkCostModel(CostModel work, double bytesPerSecond) implements CostModel {
  /** About how many bytes one core sends and receives, or builds into a table, in a second. */
  private static final double WORK_BYTES_PER_SECOND = 200e6;

  /** Rows travel compressed, typically to this part of their size. */
  private static final double COMPRESSION = 0.6;

  /** The default of {@code spark.broadcast.blockSize}. */
  private static final double PIECE_BYTES = 4 << 20;

  NetworkCostModel {
    checkArgument(bytesPerSecond > 0, "A link's speed must be positive");
  }

  @Override
  public DistributionCost broadcast(JoinSizes sizes) {
    DistributionCost cost = work.broadcast(sizes);
    if (cost.networkBytes() == 0) {
      return cost;
    }
    double in = sizes.buildBytes() * COMPRESSION;
    double first = Math.min(in, PIECE_BYTES);
    double out = first * sizes.executors() + (in - first) * Math.log1p(sizes.executors());
    return waiting(cost, in + out, sizes);
  }

  @Override
  public DistributionCost partitioned(JoinSizes sizes) {
    DistributionCost cost = work.partitioned(sizes);
    double share = cost.networkBytes() * COMPRESSION / sizes.executors();
    return waiting(cost, share * (sizes.executors() - 1) / sizes.executors(), sizes);
  }

  @Override
  public double rowCost(double probeRows, double buildRows, double outputRows, boolean nestedLoop) {
    return work.rowCost(probeRows, buildRows, outputRows, nestedLoop);
  }

  private DistributionCost waiting(DistributionCost cost, double linkBytes, JoinSizes sizes) {
    double seconds = linkBytes / bytesPerSecond;
    return new DistributionCost(
        cost.networkBytes(),
        cost.builtBytes(),
        cost.memoryPerExecutor(),
        seconds * WORK_BYTES_PER_SECOND * sizes.executors());
  }
}
