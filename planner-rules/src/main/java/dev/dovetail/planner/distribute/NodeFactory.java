package dev.dovetail.planner.distribute;

import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.Size;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelNode;

/** Makes the nodes for joins and exchanges, so that they come out as a host's own. */
public interface NodeFactory {
  /** Dovetail's own nodes. */
  NodeFactory PHYSICAL =
      new NodeFactory() {
        @Override
        public Convention convention() {
          return PhysicalNode.CONVENTION;
        }

        @Override
        public RelNode exchange(
            RelNode input, PhysicalExchange.Kind kind, List<Integer> keys, Size size) {
          return new PhysicalExchange(input, kind, keys, size);
        }

        @Override
        public RelNode join(RelNode probe, RelNode build, PhysicalJoin.Spec spec) {
          return PhysicalJoin.of(probe, build, spec);
        }
      };

  /** The convention of the nodes made, and of the inputs that they want. */
  Convention convention();

  /** Makes an exchange. Only a HASH exchange has keys. */
  RelNode exchange(RelNode input, PhysicalExchange.Kind kind, List<Integer> keys, Size size);

  /**
   * Makes a join, of row type {@code spec.rowType()}, over inputs that have their exchanges. Its
   * digest must tell apart specifications that differ, in {@code placementUsed} too.
   */
  RelNode join(RelNode probe, RelNode build, PhysicalJoin.Spec spec);
}
