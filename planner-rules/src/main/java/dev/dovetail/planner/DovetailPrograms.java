package dev.dovetail.planner;

import dev.dovetail.planner.distribute.JoinKeys;
import dev.dovetail.planner.distribute.NodeFactory;
import dev.dovetail.planner.distribute.Placements;
import dev.dovetail.planner.hint.OrderedJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.subquery.Subqueries;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.Programs;

/**
 * Dovetail's planning as Calcite {@link Program}s. Each ignores the planner that it is given, keeps
 * the plan's row type, and leaves every node but joins and exchanges logical, for the host's own
 * programs to convert afterwards.
 */
public final class DovetailPrograms {
  private DovetailPrograms() {}

  /** {@link #joinOrder}, then {@link #distribution}. */
  public static Program standard(PlannerContext context) {
    return Programs.sequence(joinOrder(context), distribution(context));
  }

  /** Replaces subqueries and correlations by semi, anti, mark and outer joins. */
  public static Program subqueries() {
    return program(Subqueries::toJoins);
  }

  /**
   * Replaces subqueries, pushes predicates down, trims columns and orders joins. In the result each
   * join's right input builds, unless its {@link OrderedJoin} stamp says otherwise.
   */
  public static Program joinOrder(PlannerContext context) {
    return program(plan -> Planner.order(plan, context));
  }

  /** Distributes each join as it stands, and has the context's {@link NodeFactory} make it. */
  public static Program distribution(PlannerContext context) {
    return program(
        plan -> {
          RelNode keyed = withKeyColumns(plan);
          Placements placements = context.newPlacements();
          placements.recall(keyed);
          return distribute(keyed, placements, context.nodeFactory());
        });
  }

  private static RelNode withKeyColumns(RelNode node) {
    RelNode done = Opaque.mapInputs(node, DovetailPrograms::withKeyColumns);
    return Nodes.convert(
        done instanceof Join join && !Opaque.is(join) ? JoinKeys.toColumns(join) : done,
        node.getRowType());
  }

  private static RelNode distribute(RelNode node, Placements placements, NodeFactory factory) {
    UnaryOperator<RelNode> below = input -> distribute(input, placements, factory);
    if (node instanceof Join join && !Opaque.is(join)) {
      return placements.plan(join).toNode(join.getInputs().stream().map(below).toList(), factory);
    }
    return Opaque.is(node) || node.getInputs().isEmpty()
        ? Opaque.mapInputs(node, below)
        : node.copy(node.getTraitSet(), node.getInputs().stream().map(below).toList());
  }

  private static Program program(UnaryOperator<RelNode> step) {
    return (planner, plan, traits, materializations, lattices) -> step.apply(plan);
  }
}
