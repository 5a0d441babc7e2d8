package dev.dovetail.planner.subquery;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.MarkJoin;
import dev.dovetail.planner.logical.Nodes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RepeatUnion;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Replaces the subqueries and correlations of a logical plan with joins, innermost first.
 *
 * <table>
 *   <caption>What a subquery becomes</caption>
 *   <tr><td>IN, EXISTS or ANY as a conjunct<td>a SEMI join
 *   <tr><td>NOT EXISTS as a conjunct<td>an ANTI join
 *   <tr><td>NOT IN or ALL as a conjunct<td>an ANTI join on {@code comparison IS NOT FALSE}
 *   <tr><td>any of those elsewhere<td>a {@link MarkJoin}, whose mark is the three-valued OR of the
 *       condition over all right rows
 *   <tr><td>a scalar subquery<td>a LEFT join with at most one match, or an INNER join with one row
 * </table>
 *
 * <p>A correlated subquery that cannot be unnested soundly is left as a {@link LogicalCorrelate},
 * to be run for each outer row.
 */
public final class Subqueries {
  private Subqueries() {}

  /**
   * Returns a plan with the same rows and row type, and no subquery. Each correlation variable must
   * be declared by the node whose input row it stands for. The result may use a node twice.
   */
  public static RelNode toJoins(RelNode written) {
    RelNode plan = OuterFilters.pushOnce(written);
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode input : plan.getInputs()) {
      inputs.add(toJoins(input));
    }
    RelNode node = inputs.equals(plan.getInputs()) ? plan : plan.copy(plan.getTraitSet(), inputs);
    RelNode result = rewrite(node);
    return result == node ? node : Nodes.withHintsOf(plan, Rels.conform(result, plan.getRowType()));
  }

  /**
   * The distinct values of some columns of a plan, if they can be read a second time.
   *
   * @param exact false allows more values, which may be cheaper to find
   */
  public static Optional<RelNode> domain(RelNode plan, ImmutableBitSet columns, boolean exact) {
    try {
      return Optional.of(exact ? Domain.exact(plan, columns) : Domain.covering(plan, columns));
    } catch (CannotUnnest e) {
      return Optional.empty();
    }
  }

  /** A mark join as a correlation, which reads its left input once. */
  public static RelNode markPerRow(Join markJoin) {
    return PerRow.withoutMarkJoins(markJoin);
  }

  private static RelNode rewrite(RelNode node) {
    if (node instanceof Filter filter && ExpressionBuilder.hasSubquery(filter.getCondition())) {
      OuterRows rows = new OuterRows(filter.getInput(), filter.getVariablesSet());
      rows.filter(filter.getCondition());
      return rows.rel();
    }
    if (node instanceof Project project
        && Each.any(project.getProjects(), ExpressionBuilder::hasSubquery)) {
      OuterRows rows = new OuterRows(project.getInput(), project.getVariablesSet());
      List<RexNode> values = Each.map(project.getProjects(), rows::evaluate);
      return Nodes.project(rows.rel(), values);
    }
    if (node instanceof LogicalJoin join && ExpressionBuilder.hasSubquery(join.getCondition())) {
      return OnClause.rewrite(join);
    }
    if (node instanceof LogicalCorrelate correlate) {
      OuterRows rows = new OuterRows(correlate.getLeft(), correlate.getVariablesSet());
      return rows.lateral(correlate.getRight(), correlate.getJoinType(), correlate.getHints());
    }
    return node instanceof RepeatUnion ? PerRow.withoutMarkJoins(node) : node;
  }
}
