package dev.dovetail.cost;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Adds to a model the time for which a join waits on links of a known speed, as it runs on Spark.
 *
 * <p>Bytes sent stand for the work of packing and unpacking them, which executors share evenly.
 * Links are not loaded evenly, and a join waits for the busiest one:
 *
 * <ul>
 *   <li>A shuffled side leaves by the links of all its tasks at once, less the rows that stay.
 *   <li>A broadcast side goes through the driver's one link, in and then out. Spark cuts it into
 *       pieces. At first only the driver has any, so each of n receivers gets one piece from there.
 *       Each later piece comes from any host that has it, which is the driver about ln(1 + n)
 *       times. A side of one task's size does not come in, since the driver reads it itself.
 * </ul>
 *
 * <p>Any other side that moves is a stage of its own, whose launch the join waits for too.
 *
 * <p>The wait is priced as the bytes that all executors could have handled meanwhile. A broadcast
 * is packed only once, so the bytes of its further copies are no work, and count towards its wait.
 */
record NetworkCostModel(CostModel work, double bytesPerSecond) implements CostModel {
  /** About how many bytes one core sends and receives, or builds into a table, in a second. */
  private static final double WORK_BYTES_PER_SECOND = 200e6;

  /** Rows travel compressed, typically to this part of their size. */
  private static final double COMPRESSION = 0.4;

  /**
   * The part of its speed that a link gives while all hosts send to all. Acknowledgements queue
   * behind data, senders share a receiver unevenly, and the slowest counts.
   */
  private static final double SHUFFLE_EFFICIENCY = 2.0 / 3;

  /** The default of {@code spark.broadcast.blockSize}. */
  private static final double PIECE_BYTES = 4 << 20;

  /** The default of {@code spark.dovetail.taskBytes}: the work that takes as long as a launch. */
  private static final double TASK_BYTES = 4 << 20;

  private static final double LAUNCH_SECONDS = TASK_BYTES / WORK_BYTES_PER_SECOND;

  NetworkCostModel {
    checkArgument(bytesPerSecond > 0, "A link's speed must be positive");
  }

  @Override
  public DistributionCost broadcast(JoinSizes sizes) {
    double bytes = sizes.buildBytes() * COMPRESSION;
    double receivers = tasks(sizes.probeBytes(), sizes);
    double first = Math.min(bytes, PIECE_BYTES);
    double out = (first * receivers + (bytes - first) * Math.log1p(receivers)) / bytesPerSecond;
    double in = sizes.buildBytes() <= TASK_BYTES ? 0 : LAUNCH_SECONDS + bytes / bytesPerSecond;
    DistributionCost cost = work.broadcast(sizes);
    double copies = Math.max(0, cost.networkBytes() - sizes.buildBytes());
    return withWait(cost, Math.max(0, price(in + out, sizes) - copies));
  }

  @Override
  public DistributionCost partitioned(JoinSizes sizes) {
    double seconds =
        (sizes.probePartitioned() ? 0 : shuffleSeconds(sizes.probeBytes(), sizes))
            + (sizes.buildPartitioned() ? 0 : shuffleSeconds(sizes.buildBytes(), sizes));
    return withWait(work.partitioned(sizes), price(seconds, sizes));
  }

  @Override
  public double rowCost(double probeRows, double buildRows, double outputRows, boolean nestedLoop) {
    return work.rowCost(probeRows, buildRows, outputRows, nestedLoop);
  }

  private double shuffleSeconds(double bytes, JoinSizes sizes) {
    double leaving = bytes * COMPRESSION * (sizes.executors() - 1) / sizes.executors();
    return LAUNCH_SECONDS + leaving / tasks(bytes, sizes) / (bytesPerSecond * SHUFFLE_EFFICIENCY);
  }

  /** How many executors work on a side, which are fewer than all if it is small. */
  private static double tasks(double bytes, JoinSizes sizes) {
    return Math.max(1, Math.min(sizes.executors(), Math.ceil(bytes / TASK_BYTES)));
  }

  private static double price(double seconds, JoinSizes sizes) {
    return seconds * WORK_BYTES_PER_SECOND * sizes.executors();
  }

  private static DistributionCost withWait(DistributionCost cost, double waitBytes) {
    return new DistributionCost(
        cost.networkBytes(),
        cost.builtBytes(),
        cost.memoryPerExecutor(),
        cost.networkBytes() == 0 ? 0 : waitBytes);
  }
}
