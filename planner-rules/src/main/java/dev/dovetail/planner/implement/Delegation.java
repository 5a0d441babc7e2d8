package dev.dovetail.planner.implement;

import dev.dovetail.planner.logical.RankLimit;
import dev.dovetail.planner.physical.PhysicalDelegate;
import dev.dovetail.planner.physical.PhysicalDelegate.Outline;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.Size;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.calcite.rel.RelNode;

/**
 * Plans the work that has no physical node of its own. The {@code execution} module provides this
 * service. Without that module a plan is only read, so the defaults here only name the work.
 */
public interface Delegation {
  Delegation INSTALLED =
      ServiceLoader.load(Delegation.class, Delegation.class.getClassLoader())
          .findFirst()
          .orElseGet(() -> new Delegation() {});

  /**
   * Replaces what the source of a table runs itself by a {@link
   * dev.dovetail.planner.logical.PushedQuery}. Predicates should already stand as low as they can.
   */
  default RelNode pushDown(RelNode query) {
    return query;
  }

  /** The input of a window, less any rows that are sure to be past a limit on its rank. */
  default PhysicalNode firstRows(RankLimit limit, PhysicalNode input) {
    return input;
  }

  /**
   * Plans a subtree. Its rows come out on the first executor.
   *
   * @param cut descendants of {@code logical}, by identity, that are computed outside
   * @param inputs the gathered plan of each
   */
  default PhysicalNode plan(
      RelNode logical, List<RelNode> cut, List<PhysicalNode> inputs, Size size) {
    return new PhysicalDelegate(
        logical.getCluster(), inputs, logical.getRowType(), Outline.of(logical), size);
  }

  /**
   * Plans a node that {@linkplain dev.dovetail.planner.decide.Placements#runsByPartition runs by
   * partition}. The rows of its input, and its own, may be on any executor.
   */
  default PhysicalNode planByPartition(RelNode logical, PhysicalNode input, Size size) {
    PhysicalNode gathered =
        new PhysicalExchange(input, PhysicalExchange.Kind.UNPARTITIONED, List.of(), input.size());
    return plan(logical, logical.getInputs(), List.of(gathered), size);
  }
}
