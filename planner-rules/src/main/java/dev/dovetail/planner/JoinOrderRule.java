package dev.dovetail.planner;

import dev.dovetail.planner.hint.OrderedJoin;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.order.JoinOrderer;
import java.util.List;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.rules.SubstitutionRule;

/**
 * Orders all joins at and below a node, after pushing predicates down and trimming columns. See
 * {@link JoinOrderer}.
 *
 * <p>It should meet the top of a plan first: in Hep, use {@code HepMatchOrder.TOP_DOWN}. It prunes
 * what it replaces, so that Volcano does not weigh the written order against it by another cost.
 */
public final class JoinOrderRule extends RelRule<RuleConfig> implements SubstitutionRule {
  JoinOrderRule(RuleConfig config) {
    super(config);
  }

  @Override
  public boolean matches(RelOptRuleCall call) {
    RelNode node = call.rel(0);
    return node instanceof Project || node instanceof Filter || node instanceof Join;
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    Subtree tree = new Subtree(call.rel(0));
    if (needsOrder(tree.root) && tree.isIndependent()) {
      call.transformTo(Planner.order(tree.root, config.context()));
      call.getPlanner().prune(call.rel(0));
    }
  }

  private static boolean needsOrder(RelNode node) {
    List<RelNode> inputs = Opaque.is(node) ? Opaque.independentInputs(node) : node.getInputs();
    return (node instanceof LogicalJoin join && !Opaque.is(join) && OrderedJoin.of(join).isEmpty())
        || inputs.stream().anyMatch(JoinOrderRule::needsOrder);
  }
}
