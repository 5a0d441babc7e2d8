package dev.dovetail.planner.order;

import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.decide.Placements;
import dev.dovetail.planner.distribute.EngineFeature;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.Repeated;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.rewrite.EarlyAggregation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Orders the joins of a logical plan, and makes each one's right input its build side.
 *
 * <p>Each group of adjacent joins becomes a {@link JoinGraph}, is searched without building a node,
 * and is put together again. A join that must keep its inputs is a graph of two leaves, so that one
 * path serves STRAIGHT_JOIN, full joins and every strategy. Inner groups come first, as the outer
 * ones need their sizes and placements. For the same reason each aggregate goes through {@link
 * EarlyAggregation} here, once the joins below it are ordered.
 */
public final class JoinOrderer {
  private static final String STRATEGY = "JOIN_REORDERING_STRATEGY";

  private final Placements placements;
  private final Options options;
  private final Runnable cancelCheck;
  private final List<OrderChoice> choices = new ArrayList<>();
  private final Set<String> forcedBy = new LinkedHashSet<>();
  private final List<String> orders = new ArrayList<>();
  private final Steering steering;
  private @Nullable RelNode unordered;
  private boolean comparing;
  private double cost;
  private boolean costKnown = true;
  private Function<Join, RelNode> cycles = join -> join;

  /**
   * Creates an orderer for one query.
   *
   * @param cancelCheck is run now and then, and throws to stop the work
   */
  public JoinOrderer(Placements placements, Options options, Runnable cancelCheck) {
    this(placements, options, cancelCheck, new Steering());
  }

  private JoinOrderer(
      Placements placements, Options options, Runnable cancelCheck, Steering steering) {
    this.steering = steering;
    this.placements = placements;
    this.options = options;
    this.cancelCheck = cancelCheck;
  }

  /** Takes the LEADING and ROWS hints of a query, before any pass has rewritten it. */
  public void readHints(RelNode logical) {
    steering.read(logical);
  }

  /** The hints of {@link #readHints} that ordering could not use. */
  public List<String> warnings() {
    return steering.warnings();
  }

  /** As {@link #order}, for a whole plan. A cycle may need spools, if the engine has them. */
  public RelNode orderAll(RelNode root, boolean hasSpools) {
    unordered = root;
    if (hasSpools && options.joinReorderingStrategy() == Options.ReorderingStrategy.AUTOMATIC) {
      cycles = new CyclicJoins(placements.estimator(), Repeated.nextId(root))::apply;
    }
    return order(root);
  }

  /**
   * Returns a plan with the same columns. Predicates should be pushed down, and columns trimmed.
   */
  public RelNode order(RelNode node) {
    cancelCheck.run();
    if (GraphBuilder.sourceOf(node) instanceof TableScan) {
      return node;
    }
    Join join = GraphBuilder.joinBelow(node);
    if (join == null) {
      RelNode ordered = Opaque.mapInputs(node, this::order);
      return ordered instanceof Aggregate aggregate
              && !Opaque.is(aggregate)
              && options.earlyAggregation()
              && placements.has(EngineFeature.EARLY_AGGREGATION)
          ? new EarlyAggregation(placements.estimator(), this::isBroadcastOnCluster)
              .apply(aggregate)
          : ordered;
    }
    return orderJoins(node, join);
  }

  private RelNode orderJoins(RelNode node, Join join) {
    Options.ReorderingStrategy strategy = options.joinReorderingStrategy();
    Estimator estimator = placements.estimator();
    boolean oneJoin =
        GraphBuilder.isFixed(join)
            || (!steering.leads(join)
                && (strategy == Options.ReorderingStrategy.NONE
                    || (strategy == Options.ReorderingStrategy.ELIMINATE_CROSS_JOINS
                        && !GraphBuilder.hasCrossJoin(join))));
    JoinGraph graph =
        GraphBuilder.build(
            node,
            input -> oneJoin || steering.isDeclared(input),
            input -> steering.leaf(input, this::order, estimator));
    Edges edges = new Edges(graph);
    Cardinalities cardinalities = new Cardinalities(graph, edges, estimator);
    steering.declareJoins(graph, cardinalities, estimator);
    LeafSets sets = new LeafSets(graph, edges, cardinalities, placements);
    JoinCosts costs = new JoinCosts(graph, edges, sets, placements.decider());
    LostOrders lost = new LostOrders(graph);
    List<LeafSet> singles = sets.singles();
    OrderSearch search = new OrderSearch(graph, costs, singles, cancelCheck, lost);
    boolean straight = Hints.isStraight(join);
    List<LeafSet> units = straight ? singles : steering.units(graph, singles, costs, search);
    boolean led = units.size() < singles.size();
    if (led) {
      forcedBy.addAll(steering.leading());
    }
    Subplan plan;
    if (straight) {
      forcedBy.add(Hints.STRAIGHT_JOIN.hintName);
      plan = search.straight(join.getHints().contains(Hints.STRAIGHT_JOIN_MIRRORED));
    } else if (strategy != Options.ReorderingStrategy.AUTOMATIC) {
      forcedBy.add(STRATEGY + "=" + strategy);
      plan = search.asWritten(units);
    } else {
      plan = search.byCost(units);
      if (options.explainLevel() == Options.ExplainLevel.VERBOSE && plan.set().known && !led) {
        List<OrderChoice.Order> ranking = lost.ranking(plan, search.asWritten(units));
        choices.add(new OrderChoice(ranking.get(0), Util.skip(ranking)));
      }
    }
    cost += plan.cost();
    costKnown &= plan.set().known;
    if (comparing) {
      orders.add(lost.asHint(plan));
    }
    return new TreeBuilder(graph, edges, sets, cardinalities, estimator, cycles, led)
        .toTree(plan, straight);
  }

  /** Orders a plan for a comparison, and returns the hints that would ask for its order. */
  OrderChoice.Order cheapest(RelNode unordered) {
    comparing = true;
    cost = 0;
    orders.clear();
    order(unordered);
    return new OrderChoice.Order(String.join(" ", orders), cost);
  }

  private boolean isBroadcastOnCluster(Join join) {
    return options.executors() > 1
        && placements.plan(join).spec().decision().distribution() == JoinDistribution.BROADCAST;
  }

  /**
   * What was chosen for the plan of {@link #orderAll}, innermost first. Choices by cost are kept
   * only at VERBOSE. An option may be there to spare the search, so the order that one forces is
   * compared only then.
   */
  public List<OrderChoice> choices() {
    if (unordered == null
        || !costKnown
        || forcedBy.isEmpty()
        || (options.joinReorderingStrategy() != Options.ReorderingStrategy.AUTOMATIC
            && options.explainLevel() != Options.ExplainLevel.VERBOSE)) {
      return List.copyOf(choices);
    }
    return new OrderChoices(
        List.copyOf(choices),
        new OrderChoice.Order(String.join(" and ", forcedBy), cost),
        new JoinOrderer(
            placements,
            options.with(STRATEGY, "AUTOMATIC"),
            cancelCheck,
            steering.withoutLeading()),
        unordered);
  }
}
