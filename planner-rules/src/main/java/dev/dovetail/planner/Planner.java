package dev.dovetail.planner;

import dev.dovetail.planner.distribute.Placements;
import dev.dovetail.planner.foreign.Adapters;
import dev.dovetail.planner.implement.Finisher;
import dev.dovetail.planner.implement.Implementor;
import dev.dovetail.planner.order.JoinOrderer;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.rewrite.ColumnTrimmer;
import dev.dovetail.planner.rewrite.Normalizer;
import dev.dovetail.planner.rewrite.PredicatePushDown;
import dev.dovetail.planner.subquery.Subqueries;
import org.apache.calcite.rel.RelNode;

/**
 * Turns a logical plan into a physical one: subqueries to joins, push-down, trimming, join order,
 * distribution and runtime filters. Each step is one pass over the plan, with no rule engine
 * between.
 */
public final class Planner {
  private Planner() {}

  /**
   * Plans a query.
   *
   * @param logical as converted from SQL, with its subqueries in place. The result has its columns,
   *     but not always their names, and may find that one cannot be NULL.
   */
  public static PlannedQuery plan(RelNode logical, PlannerContext context) {
    Placements placements = context.newPlacements(false);
    JoinOrderer orderer = context.newOrderer(placements);
    RelNode pushed = Adapters.pushDown(pushDown(Subqueries.toJoins(logical)));
    RelNode ordered = orderer.order(ColumnTrimmer.trim(pushed));
    PhysicalNode root =
        Finisher.finish(new Implementor(placements).implementAll(ordered), context.options());
    return new PlannedQuery(root, Warnings.of(logical, root), orderer.choices());
  }

  static RelNode pushDown(RelNode plan) {
    return PredicatePushDown.pushDown(Normalizer.normalize(plan));
  }
}
