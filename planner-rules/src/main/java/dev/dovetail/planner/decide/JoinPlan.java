package dev.dovetail.planner.decide;

import dev.dovetail.planner.distribute.NodeFactory;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.Size;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;

/**
 * How one logical join runs: its operator, its distribution and the exchanges that this takes.
 *
 * @param output how the joined rows are distributed
 * @param cost of the join and its exchanges, in the cost model's bytes
 */
public record JoinPlan(
    Input probe, Input build, PhysicalJoin.Spec spec, Placement output, double cost) {
  /**
   * One side of the join.
   *
   * @param ordinal which input of the logical join it is
   * @param exchange how its rows must move, if at all
   * @param keys the columns of a HASH exchange
   */
  public record Input(
      int ordinal, Optional<PhysicalExchange.Kind> exchange, List<Integer> keys, Size size) {
    private RelNode toNode(List<RelNode> inputs, NodeFactory factory) {
      RelNode input = inputs.get(ordinal);
      return exchange.isEmpty() ? input : factory.exchange(input, exchange.get(), keys, size);
    }
  }

  public JoinPlan withPlacementUsed(boolean used) {
    return new JoinPlan(probe, build, spec.withPlacementUsed(used), output, cost);
  }

  /**
   * Makes the join and its exchanges, over the logical join's inputs in the factory's convention.
   */
  public RelNode toNode(List<RelNode> inputs, NodeFactory factory) {
    return factory.join(probe.toNode(inputs, factory), build.toNode(inputs, factory), spec);
  }
}
