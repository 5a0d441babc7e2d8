package dev.dovetail.planner;

import dev.dovetail.planner.decide.AsofJoins;
import dev.dovetail.planner.decide.InequalityJoins;
import dev.dovetail.planner.decide.Placements;
import dev.dovetail.planner.distribute.EngineFeature;
import dev.dovetail.planner.distribute.JoinCapabilities;
import dev.dovetail.planner.distribute.NodeFactory;
import dev.dovetail.planner.hint.TableHints;
import dev.dovetail.planner.implement.Delegation;
import dev.dovetail.planner.implement.Finisher;
import dev.dovetail.planner.implement.Implementor;
import dev.dovetail.planner.lower.JoinLowering;
import dev.dovetail.planner.order.JoinOrderer;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.rewrite.ColumnTrimmer;
import dev.dovetail.planner.rewrite.ConstantLists;
import dev.dovetail.planner.rewrite.Normalizer;
import dev.dovetail.planner.rewrite.PlainNodes;
import dev.dovetail.planner.rewrite.PredicatePushDown;
import dev.dovetail.planner.rewrite.RepeatedSubplans;
import dev.dovetail.planner.rewrite.SharedResults;
import dev.dovetail.planner.subquery.LostVariables;
import dev.dovetail.planner.subquery.Subqueries;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;

/**
 * The passes up to join order, for one query. It is public for the executor's rules, and no part of
 * the API.
 */
public final class Passes {
  /** What takes the ordered plan. */
  enum Target {
    /** Dovetail's implementor. */
    PHYSICAL,
    /** The distribution rules, with a node factory. */
    DISTRIBUTION,
    /** A planner of which nothing is known, and so perhaps Calcite's own operators. */
    STANDARD
  }

  private final PlannerContext context;
  private final Target target;
  private final Placements placements;
  private final JoinOrderer orderer;
  private List<String> warnings = List.of();

  /** Plans for the features that the context names, or else for those of its nodes. */
  public Passes(PlannerContext context) {
    this(
        context,
        context.nodeFactory() == NodeFactory.PHYSICAL ? EngineFeature.DOVETAIL : EngineFeature.HOST,
        Target.PHYSICAL);
  }

  private Passes(PlannerContext context, Set<EngineFeature> features, Target target) {
    this.context = context;
    this.target = target;
    this.placements = context.newPlacements(features);
    this.orderer = context.newOrderer(placements);
  }

  /** For a plan that stays logical, and so can have no spools or pushed queries. */
  static Passes logical(PlannerContext context, Target target) {
    return new Passes(context, EngineFeature.HOST, target);
  }

  public Placements placements() {
    return placements;
  }

  /** Returns the plan with its joins ordered, and tells the context's listener of any warning. */
  public RelNode order(RelNode logical) {
    boolean physical = target == Target.PHYSICAL;
    boolean shares = physical && placements.has(EngineFeature.SHARED_SUBPLANS);
    Constructs constructs = Constructs.of(logical);
    boolean hints = constructs.mayHaveHints();
    boolean subqueries = constructs.mayHaveSubqueries();
    boolean adopts =
        physical && context.nodeFactory() == NodeFactory.PHYSICAL && constructs.hasUnusualNodes();
    if (hints) {
      orderer.readHints(logical);
    }
    RelNode plan = constructs.mayHaveLostVariables() ? LostVariables.declare(logical) : logical;
    plan = shares && hints ? SharedResults.share(plan) : plan;
    plan = adopts ? AsofJoins.adopt(plan) : plan;
    plan = subqueries ? Subqueries.toJoins(plan) : plan;
    plan = hints ? TableHints.toJoins(plan) : plan;
    plan = adopts ? PlainNodes.of(plan) : plan;
    placements.estimator().readForeignKeys(plan);
    plan = PredicatePushDown.pushDown(Normalizer.normalize(plan));
    placements.estimator().readColumnNeeds(plan);
    JoinCapabilities joins = context.capabilities(JoinCapabilities.ALL);
    plan =
        target == Target.STANDARD
            ? JoinLowering.lowerForHost(plan, joins)
            : JoinLowering.lower(plan, joins);
    if (physical && placements.has(EngineFeature.SOURCE_PUSH_DOWN)) {
      plan = Delegation.INSTALLED.pushDown(plan);
    }
    if (physical
        && context.nodeFactory() == NodeFactory.PHYSICAL
        && joins == JoinCapabilities.ALL) {
      plan = InequalityJoins.rewrite(ConstantLists.toJoins(plan), placements.estimator());
    }
    if (shares) {
      plan = RepeatedSubplans.mark(plan, placements.estimator());
    }
    plan = ColumnTrimmer.trim(plan);
    RelNode ordered = orderer.orderAll(plan, shares);
    warnings =
        context.report(
            Warnings.of(hints ? logical : null, ordered, placements, orderer.warnings()));
    return ordered;
  }

  PlannedQuery plan(RelNode logical) {
    return implement(order(logical));
  }

  PlannedQuery implement(RelNode ordered) {
    PhysicalNode root = new Implementor(placements).implementAll(ordered);
    return new PlannedQuery(Finisher.finish(root, context.options()), warnings, orderer.choices());
  }
}
