package dev.dovetail.planner;

import static java.util.Objects.requireNonNull;

import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;

/**
 * The plain logical plan below a node that a rule has matched, without the planner's vertices or
 * subsets. The rules run the same passes as {@link Planner}, and those read whole trees.
 */
final class Subtree {
  private final IdentityHashMap<RelNode, RelNode> holders = new IdentityHashMap<>();
  final RelNode root;

  Subtree(RelNode matched) {
    root = unwrap(matched);
  }

  /** The planner's vertex or subset for a node of this tree, other than the root. */
  RelNode holderOf(RelNode node) {
    return requireNonNull(holders.get(node));
  }

  /** Whether the tree stands on its own, or is part of a correlated subquery. */
  boolean isIndependent() {
    return RelOptUtil.getVariablesUsed(root).isEmpty();
  }

  private RelNode unwrap(RelNode holder) {
    RelNode node =
        holder instanceof RelSubset subset
            ? requireNonNull(subset.getOriginal())
            : holder.stripped();
    List<RelNode> inputs = node.getInputs().stream().map(this::unwrap).toList();
    RelNode plain = inputs.isEmpty() ? node : node.copy(node.getTraitSet(), inputs);
    holders.put(plain, holder);
    return plain;
  }
}
