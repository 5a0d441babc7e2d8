package dev.dovetail.planner;

import com.google.common.collect.Sets;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import java.util.Set;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexVisitorImpl;
import org.jspecify.annotations.Nullable;

/** What a query has, found in one walk, so that the passes for what it lacks need not run. */
final class Constructs extends RexVisitorImpl<@Nullable Void> {
  private boolean hints;
  private boolean subqueries;
  private boolean unusualNodes;
  private boolean doubtfulVariables;

  /** The variables that the nodes around an expression plainly declare. */
  private Set<CorrelationId> declared = Set.of();

  private Constructs() {
    super(true);
  }

  static Constructs of(RelNode plan) {
    Constructs found = new Constructs();
    found.visit(plan);
    return found;
  }

  private void visit(RelNode node) {
    hints |= node instanceof Hintable hintable && !hintable.getHints().isEmpty();
    unusualNodes |= Opaque.is(node) || node instanceof Bindables.BindableTableScan;
    Set<CorrelationId> around = declared;
    if (!node.getVariablesSet().isEmpty()
        && node instanceof SingleRel single
        && !(single.getInput() instanceof Aggregate)) {
      declared = Sets.union(around, node.getVariablesSet());
    }
    for (RexNode expression : Nodes.expressions(node)) {
      expression.accept(this);
    }
    declared = around;
    for (RelNode input : node.getInputs()) {
      visit(input);
    }
  }

  @Override
  public @Nullable Void visitSubQuery(RexSubQuery subquery) {
    subqueries = true;
    visit(subquery.rel);
    return super.visitSubQuery(subquery);
  }

  @Override
  public @Nullable Void visitCorrelVariable(RexCorrelVariable variable) {
    doubtfulVariables |= !declared.contains(variable.id);
    return null;
  }

  boolean mayHaveLostVariables() {
    return doubtfulVariables || unusualNodes;
  }

  /** Whether it has a node that only some passes understand, and that may hide anything. */
  boolean hasUnusualNodes() {
    return unusualNodes;
  }

  boolean mayHaveHints() {
    return hints || unusualNodes;
  }

  boolean mayHaveSubqueries() {
    return subqueries || unusualNodes;
  }
}
