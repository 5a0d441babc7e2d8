package dev.dovetail.exec.join;

import dev.dovetail.collect.Each;
import dev.dovetail.cost.CostModel;
import dev.dovetail.cost.JoinSizes;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.planner.decide.JoinDecider;
import dev.dovetail.planner.decide.JoinFacts;
import dev.dovetail.planner.distribute.JoinCapabilities;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinDecision;
import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a running join departs from its plan, in one process and on a cluster alike.
 *
 * <ul>
 *   <li>Which side is read first, and when the sides are the wrong way round. One process then
 *       filters the build side, with {@link BackwardFilters}; a cluster, which has both sides
 *       stored, also swaps them.
 *   <li>The distribution, which is the planner's own {@link JoinDecider} asked again with measured
 *       sizes. So hints, options and limits count as they did in planning. Cost overturns a plan
 *       only if it would with a margin, since a change has a price too.
 *   <li>What an exchange may do about hot keys and NULLs.
 * </ul>
 */
public final class JoinAdaptation {
  /** A smaller build side is over before a second look at it could pay. */
  private static final long MIN_BUILD_ROWS = 8 * Batch.TARGET_ROWS;

  /** Building a row costs about as much as reading this many. */
  private static final double SCANNED_ROWS_PER_BUILT_ROW = 8;

  /** How many times larger one figure must be than another, for a plan to be changed. */
  private static final int MARGIN = 2;

  /** A side that has ended, and the bytes that its rows take as batches. */
  public record Measured(long rows, long bytes) {}

  private final PhysicalJoin join;
  private final JoinDecision planned;
  private final Options options;
  private final JoinDecider decider;

  public JoinAdaptation(PhysicalJoin join, Options options) {
    this.join = join;
    this.planned = join.spec().decision();
    this.options = options;
    this.decider =
        new JoinDecider(options, CostModel.DEFAULT, JoinCapabilities.ALL, algorithm -> true);
  }

  /**
   * When a join looks at its probe side before its build side has ended, or null for never.
   *
   * @param scannedRows what the probe side must read to give its rows
   * @param pausesBuild whether the build side may be left open meanwhile
   */
  public static Join.@Nullable Backward backward(
      double probeRows,
      double scannedRows,
      OptionalDouble buildRows,
      boolean pausesBuild,
      Supplier<List<Join.PublishedFilter>> filters) {
    long probeCost = (long) (probeRows + scannedRows / SCANNED_ROWS_PER_BUILT_ROW);
    long enough = Math.max(MIN_BUILD_ROWS, probeCost);
    double clearlyLarger = (double) MARGIN * enough;
    boolean probeFirst =
        buildRows.isPresent()
            ? buildRows.getAsDouble() >= clearlyLarger
            : probeCost < MIN_BUILD_ROWS;
    if (!probeFirst && !pausesBuild) {
      return null;
    }
    long expected = probeFirst ? (long) buildRows.orElse(clearlyLarger) : enough;
    return new Join.Backward(probeFirst ? 0 : enough, expected, pausesBuild, filters.get());
  }

  /** A probe side that ends within so many rows would have been the better build side. */
  static long mostProbeRows(long buildRows) {
    return buildRows / MARGIN;
  }

  /** What the exchange that feeds one side of a partitioned join may do about skew. */
  public static Exchange.Skew skew(PhysicalJoin join, boolean ofProbe) {
    List<Integer> strictKeys =
        Each.map(
            Each.filter(join.condition().keys(), key -> key.nulls() == JoinKey.Nulls.NEVER_MATCH),
            key -> ofProbe ? key.probe() : key.build());
    boolean keepsUnmatched =
        ofProbe ? !join.kind().dropsUnmatchedProbeRows() : join.kind().keepsUnmatchedBuildRows();
    boolean mayMove = !join.spec().placementUsed();
    Exchange.NullKeys kept = mayMove ? Exchange.NullKeys.SPREAD : Exchange.NullKeys.HASH;
    return new Exchange.Skew(
        strictKeys, keepsUnmatched ? kept : Exchange.NullKeys.DROP, ofProbe && mayMove);
  }

  /** Whether the sides should be swapped. A probe side that has not ended goes by its estimate. */
  public boolean swaps(Measured build, @Nullable Measured probe) {
    boolean isFree =
        !planned.straight()
            && !planned.led()
            && planned.hint().isEmpty()
            && options.joinReorderingStrategy() == Options.ReorderingStrategy.AUTOMATIC;
    // An index is made for one side's columns.
    boolean hasMirror =
        join.kind().swapped().isPresent()
            && join.algorithm() instanceof JoinAlgorithm.Basic
            && planned.fallback().isEmpty()
            && join.condition().comparison() == null;
    return isFree
        && hasMirror
        && build.rows >= MIN_BUILD_ROWS
        && probeRows(probe).orElse(Double.POSITIVE_INFINITY) <= (double) mostProbeRows(build.rows);
  }

  /** Why a limit forbids a broadcast of a side, if one does. */
  public Optional<String> overLimit(Measured side) {
    JoinFacts facts = facts(JoinKind.INNER, (double) side.bytes, 0, false);
    return decider.choose(facts).rule() == JoinDecision.Rule.LIMIT
        ? Optional.of(decider.overLimit(facts))
        : Optional.empty();
  }

  /** Whether a planned broadcast has become clearly dearer than shuffling both sides. */
  public boolean prefersPartitioned(Measured build, @Nullable Measured probe) {
    OptionalDouble probeRows = probeRows(probe);
    return planned.rule() != JoinDecision.Rule.MEANING
        && build.rows >= MIN_BUILD_ROWS
        && probeRows.isPresent()
        && costChooses(
            JoinDistribution.PARTITIONED,
            facts(
                join.kind(),
                bytes(join.build(), (double) build.rows) / MARGIN,
                bytes(join.probe(), probeRows.getAsDouble()),
                false));
  }

  /** Whether broadcasting a partitioned build side is clearly cheaper than shuffling the other. */
  public boolean prefersBroadcast(Measured build) {
    OptionalDouble probeRows = probeRows(null);
    return probeRows.isPresent()
        && overLimit(build).isEmpty()
        && costChooses(
            JoinDistribution.BROADCAST,
            facts(
                join.kind(),
                bytes(join.build(), (double) build.rows) * MARGIN,
                bytes(join.probe(), probeRows.getAsDouble()),
                true));
  }

  /** Whether the sides should be swapped, and the former probe side broadcast. */
  public boolean prefersSwappedBroadcast(Measured build, Measured probe) {
    return swaps(build, probe)
        && overLimit(probe).isEmpty()
        && costChooses(
            JoinDistribution.BROADCAST,
            facts(
                join.kind().swapped().orElseThrow(),
                bytes(join.probe(), (double) probe.rows),
                bytes(join.build(), (double) build.rows),
                false));
  }

  private boolean costChooses(JoinDistribution distribution, JoinFacts facts) {
    return decider.executors() > 1
        && decider
            .choose(facts)
            .equals(new JoinDecider.Choice(distribution, JoinDecision.Rule.COST));
  }

  private OptionalDouble probeRows(@Nullable Measured probe) {
    return probe == null ? join.probe().size().rows() : OptionalDouble.of((double) probe.rows);
  }

  /** With the planner's width of a row, so that only the count can have changed. */
  private static double bytes(PhysicalNode side, double rows) {
    return rows * side.size().rowBytes();
  }

  /** The rows are left out, as they cost the same under any distribution. */
  private JoinFacts facts(JoinKind kind, double build, double probe, boolean buildPartitioned) {
    return new JoinFacts(
        kind,
        true,
        false,
        new JoinSizes(probe, build, decider.executors(), false, buildPartitioned),
        new JoinAlgorithm.RowCounts(0, 0, 0),
        true,
        true,
        planned.hint().orElse(null));
  }
}
