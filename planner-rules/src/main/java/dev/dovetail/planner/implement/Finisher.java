package dev.dovetail.planner.implement;

import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.physical.PhysicalAggregate;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/**
 * Adds to a physical plan what no single node can know: runtime filters, and who needs placement.
 */
public final class Finisher {
  private Finisher() {}

  /** Returns a plan that is ready to run, in which no node stands twice. */
  public static PhysicalNode finish(PhysicalNode root, Options options) {
    return RuntimeFilters.place(markPlacementUse(root, false), options.runtimeFilterMode());
  }

  private static PhysicalNode markPlacementUse(PhysicalNode node, boolean used) {
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode input : node.getInputs()) {
      inputs.add(markPlacementUse((PhysicalNode) input, usesPlacement(node, used)));
    }
    return node instanceof PhysicalJoin join
        ? PhysicalJoin.of(inputs.get(0), inputs.get(1), join.spec().withPlacementUsed(used))
        : node.withInputs(inputs);
  }

  /** Whether a node counts on its inputs' distribution, given whether its own parent does. */
  private static boolean usesPlacement(PhysicalNode node, boolean usedAbove) {
    if (node instanceof PhysicalAggregate aggregate) {
      return aggregate.phase() != PhysicalAggregate.Phase.PARTIAL;
    } else if (node instanceof PhysicalJoin join) {
      return usedAbove || join.distribution() == JoinDistribution.PARTITIONED;
    }
    return usedAbove && !(node instanceof PhysicalExchange);
  }
}
