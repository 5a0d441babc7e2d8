package dev.dovetail.planner.decide;

import dev.dovetail.estimate.Estimate;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.estimate.HostScans;
import dev.dovetail.planner.distribute.EngineFeature;
import dev.dovetail.planner.distribute.PartitionedTable;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.OrderedJoin;
import dev.dovetail.planner.logical.Repeated;
import dev.dovetail.planner.physical.Bucketing;
import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.physical.JoinOperator;
import dev.dovetail.planner.physical.Size;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.Table;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Works out, for the nodes of a logical plan, how each join will run and how each node's rows will
 * be distributed. A decision depends only on the plan below, so a rule that sees one join in a
 * Volcano planner reaches the same one as a pass over the whole plan.
 *
 * <p>Joins, filters and projections are always counted on, and the rest as far as the {@link
 * EngineFeature}s say.
 */
public final class Placements {
  /** With fewer buckets than this, so many executors would idle that an exchange is better. */
  private static final double MIN_BUCKETS_PER_EXECUTOR = 0.5;

  private final Estimator estimator;
  private final JoinDecider decider;
  private final Set<EngineFeature> features;
  private final IdentityHashMap<RelNode, Placement> assumed = new IdentityHashMap<>();
  private final IdentityHashMap<RelNode, JoinPlan> joins = new IdentityHashMap<>();
  private final IdentityHashMap<TableScan, Optional<Bucketing>> bucketings =
      new IdentityHashMap<>();

  public Placements(Estimator estimator, JoinDecider decider, Set<EngineFeature> features) {
    this.estimator = estimator;
    this.decider = decider;
    this.features = features;
  }

  public boolean has(EngineFeature feature) {
    return features.contains(feature);
  }

  /** Starts the decisions again, with the same estimates. */
  public Placements withoutDecisions() {
    return new Placements(estimator, decider, features);
  }

  /** Declares a node's placement, whatever the plan below it. No node above may be planned yet. */
  public void assume(RelNode node, Placement placement) {
    assumed.put(node, placement);
  }

  public Estimator estimator() {
    return estimator;
  }

  public JoinDecider decider() {
    return decider;
  }

  /** Takes over the estimates that ordering has stamped on a plan's joins. */
  public void recall(RelNode plan) {
    plan.getInputs().forEach(this::recall);
    if (plan instanceof Join join) {
      OrderedJoin.of(join).ifPresent(stamp -> estimator.remember(join, stamp.rows()));
    }
  }

  public Size size(RelNode node) {
    Estimate estimate = estimator.estimate(node);
    return new Size(
        estimate.known() ? OptionalDouble.of(estimate.rows()) : OptionalDouble.empty(),
        estimate.rowBytes());
  }

  public Placement of(RelNode node) {
    Placement given = assumed.get(node);
    if (given != null) {
      return given;
    } else if (node instanceof Join join && Opaque.isOwnJoin(join)) {
      return joins.containsKey(join) || JoinKeys.areColumns(join)
          ? plan(join).output()
          : Placement.ANYWHERE;
    } else if (node instanceof Filter filter) {
      return ofEachCopy(filter, of(filter.getInput()));
    } else if (node instanceof Project project && !project.containsOver()) {
      return ofEachCopy(project, of(project.getInput()).select(project.getProjects()));
    } else if (node instanceof TableScan scan) {
      return has(EngineFeature.PLACED_TABLES) ? declared(scan) : bucketed(scan);
    } else if (node instanceof Exchange exchange) {
      return has(EngineFeature.PLACED_TABLES)
          ? Placement.of(exchange.getDistribution())
          : Placement.ANYWHERE;
    } else if (!has(EngineFeature.PLACED_AGGREGATES) || node instanceof Repeated) {
      return Placement.ANYWHERE;
    } else if (node instanceof Aggregate aggregate && NativeAggregates.canRun(aggregate)) {
      return afterAggregate(aggregate);
    } else if (node instanceof Union union && union.all) {
      boolean gathered = union.getInputs().stream().allMatch(input -> of(input).gathered());
      return gathered ? Placement.GATHERED : Placement.ANYWHERE;
    }
    return runsByPartition(node) ? Placement.ANYWHERE : Placement.GATHERED;
  }

  /**
   * Whether a node that needs sorted partitions runs on all executors. One whose input is gathered
   * already does not, nor one with any part that needs all rows together.
   */
  public boolean runsByPartition(RelNode node) {
    return decider.executors() > 1
        && has(EngineFeature.PARTITIONED_WINDOWS)
        && hasPartitions(node)
        && Opaque.isIndependent(node.getInput(0))
        && !of(node.getInput(0)).gathered();
  }

  private static boolean hasPartitions(RelNode node) {
    if (node instanceof Project project) {
      Predicate<RexCall> isWhole =
          call -> call instanceof RexOver over && over.getWindow().partitionKeys.isEmpty();
      return project.containsOver()
          && project.getProjects().stream().noneMatch(each -> Expressions.contains(each, isWhole));
    } else if (node instanceof Aggregate aggregate) {
      return !NativeAggregates.canRun(aggregate)
          && !aggregate.getGroupSets().contains(ImmutableBitSet.of());
    }
    return node instanceof Match match && !match.getPartitionKeys().isEmpty();
  }

  /** Copies of a replicated input stop agreeing once each executor draws its own random numbers. */
  private static Placement ofEachCopy(RelNode node, Placement placement) {
    boolean diverges =
        placement.replicated()
            && !Nodes.expressions(node).stream().allMatch(RexUtil::isDeterministic);
    return diverges ? Placement.ANYWHERE : placement;
  }

  /** The buckets by which a scan can place its rows. The table is asked once, as it may change. */
  public Optional<Bucketing> bucketing(TableScan scan) {
    int executors = decider.executors();
    if (executors == 1 || !has(EngineFeature.BUCKETED_SCANS)) {
      return Optional.empty();
    }
    return bucketings.computeIfAbsent(
        scan,
        unused ->
            scan.getTable()
                .maybeUnwrap(Bucketing.class)
                .filter(by -> by.buckets() >= MIN_BUCKETS_PER_EXECUTOR * executors));
  }

  private Placement bucketed(TableScan scan) {
    Bucketing by = bucketing(scan).orElse(null);
    if (by == null) {
      return Placement.ANYWHERE;
    }
    int key = HostScans.ordinals(scan).indexOf(by.column());
    return key < 0 ? Placement.ANYWHERE : Placement.hashedBy(List.of(key), by.hash());
  }

  private static Placement declared(TableScan scan) {
    PartitionedTable partitioned = scan.getTable().unwrap(PartitionedTable.class);
    // RelOptTable has a distribution too, but one kind of it says "broadcast" by default.
    Table table = scan.getTable().unwrap(Table.class);
    Placement ofTable =
        partitioned != null
            ? Placement.hashedBy(partitioned.partitionColumns())
            : Placement.of(table == null ? null : table.getStatistic().getDistribution());
    List<Integer> ordinals = HostScans.ordinals(scan);
    List<Integer> keys = ofTable.keys().stream().map(key -> ordinals.indexOf(key.nth(0))).toList();
    if (keys.isEmpty()) {
      return ofTable;
    }
    return keys.contains(-1) ? Placement.ANYWHERE : Placement.hashedBy(keys);
  }

  private Placement afterAggregate(Aggregate aggregate) {
    Placement input = of(aggregate.getInput());
    List<Integer> keys = aggregate.getGroupSet().asList();
    if (keys.isEmpty() || input.gathered()) {
      return Placement.GATHERED;
    } else if (aggregate.getGroupSets().size() > 1 || decider.executors() == 1) {
      return Placement.ANYWHERE;
    }
    return input.keepsGroupsOf(keys)
        ? input.select(Util.select(Nodes.columns(aggregate.getInput()), keys))
        : Placement.hashedBy(Util.range(keys.size()));
  }

  /** Plans a join whose keys are columns; see {@link JoinKeys}. */
  public JoinPlan plan(Join join) {
    JoinPlan plan = joins.get(join);
    if (plan == null) {
      plan = new JoinPlanner(join, this).plan(null);
      joins.put(join, plan);
    }
    return plan;
  }

  /**
   * Plans a join with this operator, if it is the one chosen, or lost only on cost.
   *
   * @return whether it did
   */
  public boolean choose(Join join, JoinOperator operator) {
    JoinDistribution wanted =
        operator == JoinOperator.SHUFFLE_HASH
            ? JoinDistribution.PARTITIONED
            : JoinDistribution.BROADCAST;
    joins.put(join, new JoinPlanner(join, this).plan(wanted));
    return plan(join).spec().operator() == operator;
  }
}
