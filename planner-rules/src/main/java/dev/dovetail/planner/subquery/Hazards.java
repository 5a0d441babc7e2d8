package dev.dovetail.planner.subquery;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Effects.Failure;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;

/**
 * Finds the parts of a subquery that unnesting would compute for values that no outer row asks
 * about, and asks {@link Effects} whether they can fail.
 *
 * <p>Unnesting computes a subquery for every key that its tables hold, or for a domain with extra
 * values. That would raise errors which the query as written does not, so a subquery that can fail
 * gets the exact domain instead.
 */
final class Hazards {
  private Hazards() {}

  /**
   * Whether a subquery may run only for the values that {@code outer} has. If those cannot be read
   * twice, it would have to run for each row, and a mere overflow is not worth that.
   */
  static boolean needsExactDomain(RelNode subquery, RelNode outer, Correlation correlation) {
    Failure failure = failure(subquery, correlation, false);
    return failure == Failure.ON_SOME_VALUES
        || (failure == Failure.ON_OVERFLOW && Effects.isRepeatable(outer));
  }

  /** Whether a condition should be tested only on the rows that an outer row asks for. */
  static boolean mustWait(RexNode condition) {
    return Effects.failureForSomeRows(condition) == Failure.ON_SOME_VALUES
        && Expressions.isMovable(condition);
  }

  /** Whether a node, such as a view, computes a column that should wait in the same way. */
  static boolean mustWait(RelNode rel) {
    return rel instanceof Project project
        && Each.all(project.getProjects(), Expressions::isMovable)
        && Each.any(project.getProjects(), Hazards::mustWait);
  }

  /** A projection is lifted unevaluated unless an operator above has {@code consumed} it. */
  private static Failure failure(RelNode rel, Correlation correlation, boolean consumed) {
    if (correlation.columns(rel).isEmpty()) {
      return Failure.NEVER;
    } else if (rel instanceof Filter && mustWait(rel.getInput(0))) {
      return Failure.ON_SOME_VALUES;
    }
    Failure worst = rel instanceof Aggregate aggregate ? Effects.failure(aggregate) : Failure.NEVER;
    for (RexNode expression : Nodes.expressions(rel)) {
      boolean eager = rel instanceof Project && (consumed || RexOver.containsOver(expression));
      for (RexNode part : Expressions.conjuncts(expression)) {
        if (eager
            || correlation.isReadBy(part)
            || Expressions.isGuarded(part)
            || (!(rel instanceof Project) && mustWait(part))) {
          worst = worst.or(Effects.failureForSomeRows(part));
        }
      }
    }
    boolean consumes = consumed || !(rel instanceof Project || rel instanceof Filter);
    for (RelNode input : rel.getInputs()) {
      worst = worst.or(failure(input, correlation, consumes));
    }
    return worst;
  }
}
