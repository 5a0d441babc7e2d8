package dev.dovetail.benchmark;

import java.util.List;
import java.util.OptionalDouble;

/**
 * One join of the calibration grid, timed under both distributions.
 *
 * @param ratio probe rows for each build row
 * @param bytesBroadcast whether the planner broadcasts by default
 * @param speedBroadcasts whether it does once it has the links' speed
 */
record GridPoint(
    String speed,
    long probeRows,
    int ratio,
    double broadcastMillis,
    double partitionedMillis,
    boolean bytesBroadcast,
    boolean speedBroadcasts) {
  static final List<Integer> RATIOS = List.of(32, 16, 8, 4, 2, 1);

  /** A choice is good if it takes at most this multiple of the better time. */
  static final double TOLERANCE = 1.2;

  /** The time of a choice, as a multiple of the better time. */
  double loss(boolean broadcasts) {
    return (broadcasts ? broadcastMillis : partitionedMillis)
        / Math.min(broadcastMillis, partitionedMillis);
  }

  /**
   * The ratio at which both distributions take the same time, interpolated on logarithmic scales.
   * If noise gives several, it is the one with the largest build side.
   *
   * @param series differs only in the build side, which grows
   */
  static OptionalDouble crossover(List<GridPoint> series) {
    for (int i = series.size() - 1; i > 0; i--) {
      GridPoint smaller = series.get(i - 1);
      GridPoint larger = series.get(i);
      if (smaller.lead() >= 0 && larger.lead() < 0) {
        double part = smaller.lead() / (smaller.lead() - larger.lead());
        return OptionalDouble.of(
            smaller.ratio * Math.pow((double) larger.ratio / smaller.ratio, part));
      }
    }
    return OptionalDouble.empty();
  }

  private double lead() {
    return Math.log(partitionedMillis / broadcastMillis);
  }
}
