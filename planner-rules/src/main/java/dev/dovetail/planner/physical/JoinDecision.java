package dev.dovetail.planner.physical;

import dev.dovetail.cost.DistributionCost;
import dev.dovetail.planner.hint.JoinHint;
import java.util.Optional;

/**
 * The distribution and the algorithm of a join, and what decided them.
 *
 * @param why the reason in words, as the plan's {@code why:} line has it
 * @param costs what each distribution would cost, if both sizes are known
 * @param hint the hint on the build side, which the join's meaning may have overruled
 * @param unhinted what the other rules choose for the same sides
 * @param straight whether STRAIGHT_JOIN, and not cost, settled the sides
 * @param led whether LEADING had a say in the order that the join is part of
 * @param fallback what the engine may turn to, if the algorithm has many pairs to test
 */
public record JoinDecision(
    JoinDistribution distribution,
    Rule rule,
    String why,
    Optional<Costs> costs,
    Optional<JoinHint> hint,
    JoinDistribution unhinted,
    boolean straight,
    boolean led,
    JoinAlgorithm algorithm,
    Optional<JoinAlgorithm> fallback) {

  /** The rules in the order in which they apply. The first that does decides. */
  public enum Rule {
    /** The join's meaning, or what the host can run, leaves no choice. */
    MEANING,
    HINT,
    /** JOIN_DISTRIBUTION_TYPE. */
    OPTION,
    /** BROADCAST_BYTES_LIMIT or MEM_LIMIT. */
    LIMIT,
    /** DEFAULT_JOIN_DISTRIBUTION_MODE. */
    UNKNOWN_SIZE,
    COST
  }

  /** Whether there is a hint and the join does as it asks. */
  public boolean obeysHint() {
    return hint.isPresent() && JoinDistribution.askedBy(hint.get()) == distribution;
  }

  /** The two sides of the comparison. */
  public record Costs(DistributionCost broadcast, DistributionCost partitioned) {}
}
