package dev.dovetail.planner;

import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexVisitorImpl;
import org.jspecify.annotations.Nullable;

/** What a query has, found in one walk, so that the passes for what it lacks need not run. */
final class Constructs extends RexVisitorImpl<@Nullable Void> {
  private boolean hints;
  private boolean subqueries;
  private boolean unusualNodes;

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
    for (RexNode expression : Nodes.expressions(node)) {
      expression.accept(this);
    }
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
