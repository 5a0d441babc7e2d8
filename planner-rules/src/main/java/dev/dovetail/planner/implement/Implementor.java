package dev.dovetail.planner.implement;

import static java.util.Objects.requireNonNull;

import dev.dovetail.estimate.Estimate;
import dev.dovetail.planner.decide.NativeAggregates;
import dev.dovetail.planner.decide.Placements;
import dev.dovetail.planner.distribute.NodeFactory;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.RankLimit;
import dev.dovetail.planner.logical.Repeated;
import dev.dovetail.planner.physical.Bucketing;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalFilter;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalReplay;
import dev.dovetail.planner.physical.PhysicalScan;
import dev.dovetail.planner.physical.PhysicalSort;
import dev.dovetail.planner.physical.PhysicalSpool;
import dev.dovetail.planner.physical.PhysicalUnion;
import dev.dovetail.planner.physical.PhysicalValues;
import dev.dovetail.planner.physical.Size;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.ImmutableIntList;
import org.jspecify.annotations.Nullable;

/**
 * Makes the physical nodes for one logical node at a time. What Dovetail has no operator for goes
 * to Calcite's, above a gather.
 */
public final class Implementor {
  private final Placements placements;
  private final Set<Integer> spools = new HashSet<>();

  public Implementor(Placements placements) {
    this.placements = placements;
  }

  /** Implements a whole plan, and gathers its result. */
  public PhysicalNode implementAll(RelNode root) {
    return gather(root, implementTree(root));
  }

  private RelNode implementTree(RelNode node) {
    if (node instanceof Repeated repeated) {
      int id = repeated.spoolId();
      return spools.add(id)
          ? new PhysicalSpool(implementTree(repeated.getInput()), id, placements.size(node))
          : new PhysicalReplay(node.getCluster(), id, node.getRowType(), placements.size(node));
    }
    RankLimit limit = RankLimit.of(node);
    if (limit != null) {
      RelNode window = node.getInput(0);
      RelNode rows = window.getInput(0);
      Size size = placements.size(window);
      boolean byPartition = placements.runsByPartition(window);
      PhysicalNode input = (PhysicalNode) implementTree(rows);
      PhysicalNode first =
          Delegation.INSTALLED.firstRows(limit, byPartition ? input : gather(rows, input));
      PhysicalNode ranked =
          byPartition
              ? Delegation.INSTALLED.planByPartition(window, first, size)
              : Delegation.INSTALLED.plan(window, List.of(rows), List.of(first), size);
      return implement(node, List.of(ranked));
    }
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode input : inputsOf(node)) {
      inputs.add(implementTree(input));
    }
    return implement(node, inputs);
  }

  /** The logical nodes that must be implemented before this one. A scan takes in its filter. */
  private static List<RelNode> inputsOf(RelNode node) {
    if (scanBelow(node) != null) {
      return List.of();
    }
    return Opaque.is(node) ? Opaque.independentInputs(node) : node.getInputs();
  }

  /** Whether a logical node has a physical one, and need not be delegated. */
  public static boolean hasNode(RelNode node) {
    return Opaque.isOwnJoin(node)
        || node instanceof Filter
        || (node instanceof Project project && !project.containsOver())
        || (node instanceof Aggregate aggregate && NativeAggregates.canRun(aggregate))
        || node instanceof Sort
        || (node instanceof Union union && union.all)
        || node instanceof Values;
  }

  /** Whether a node is {@code [Project] [Filter] Scan}, which one physical scan can do. */
  public static boolean isScan(RelNode node) {
    return scanBelow(node) != null;
  }

  /** Implements one node over the physical forms of its inputs, or a whole scan over none. */
  public RelNode implement(RelNode node, List<RelNode> inputs) {
    Size size = placements.size(node);
    TableScan scan = inputs.isEmpty() ? scanBelow(node) : null;
    if (scan != null) {
      return scan(node, scan, size);
    } else if (!hasNode(node)) {
      return delegate(node, inputs, size);
    } else if (node instanceof Join join) {
      return placements.plan(join).toNode(inputs, NodeFactory.PHYSICAL);
    } else if (node instanceof Filter filter) {
      return new PhysicalFilter(inputs.get(0), filter.getCondition(), size);
    } else if (node instanceof Project project) {
      return new PhysicalProject(inputs.get(0), project.getProjects(), node.getRowType(), size);
    } else if (node instanceof Aggregate aggregate) {
      return new AggregateImplementor(aggregate, placements).implement(inputs.get(0));
    } else if (node instanceof Sort sort) {
      return sort(sort, inputs.get(0), size);
    } else if (node instanceof Values values) {
      return new PhysicalValues(node.getCluster(), node.getRowType(), values.getTuples(), size);
    }
    return new PhysicalUnion(inputs, node.getRowType(), size);
  }

  private RelNode delegate(RelNode node, List<RelNode> inputs, Size size) {
    if (placements.runsByPartition(node)) {
      return Delegation.INSTALLED.planByPartition(node, (PhysicalNode) inputs.get(0), size);
    }
    List<RelNode> cut = inputsOf(node);
    List<PhysicalNode> gathered = new ArrayList<>();
    for (int i = 0; i < cut.size(); i++) {
      gathered.add(gather(cut.get(i), inputs.get(i)));
    }
    return Delegation.INSTALLED.plan(node, cut, gathered, size);
  }

  /** The scan of {@code [Project] [Filter] Scan}, if a node is that. */
  private static @Nullable TableScan scanBelow(RelNode node) {
    RelNode below =
        node instanceof Project project && !project.containsOver() ? node.getInput(0) : node;
    below = below instanceof Filter ? below.getInput(0) : below;
    return below instanceof TableScan scan ? scan : null;
  }

  private RelNode scan(RelNode top, TableScan scan, Size size) {
    RelNode rows = top instanceof Project ? top.getInput(0) : top;
    List<RexNode> values =
        top instanceof Project project ? project.getProjects() : Nodes.columns(top);
    ImmutableBitSet columns = Expressions.columns(values);
    Estimate estimate = placements.estimator().estimate(rows);
    double width = 0;
    for (int column : columns) {
      width += estimate.width(column);
    }
    PhysicalScan physical =
        new PhysicalScan(
            scan,
            ImmutableIntList.of(columns.toArray()),
            rows instanceof Filter filter
                ? Expressions.conjuncts(filter.getCondition())
                : List.of(),
            List.of(),
            new Size(size.rows(), width));
    Optional<Bucketing> bucketing = placements.bucketing(scan);
    if (bucketing.isPresent() && !placements.of(top).keys().isEmpty()) {
      physical = physical.withBucketing(bucketing.get());
    }
    List<RexNode> moved = Expressions.renumber(values, columns);
    return physical.getRowType().equals(top.getRowType()) && Nodes.isIdentity(physical, moved)
        ? physical
        : new PhysicalProject(physical, moved, top.getRowType(), size);
  }

  private RelNode sort(Sort sort, RelNode input, Size size) {
    RelNode rows = input;
    int executors = placements.decider().executors();
    if (executors > 1 && !placements.of(sort.getInput()).gathered()) {
      Size sent = placements.size(sort.getInput());
      RexNode enough = enoughRows(sort);
      if (enough != null) {
        sent = enough instanceof RexLiteral count ? atMost(sent, count(count) * executors) : sent;
        rows = new PhysicalSort(rows, sort.getCollation(), null, enough, sent);
      }
      rows = new PhysicalExchange(rows, PhysicalExchange.Kind.UNPARTITIONED, List.of(), sent);
    }
    return new PhysicalSort(rows, sort.getCollation(), sort.offset, sort.fetch, size);
  }

  /** How many of its first rows each executor must send, if that is known. */
  private static @Nullable RexNode enoughRows(Sort sort) {
    if (sort.offset instanceof RexLiteral offset && sort.fetch instanceof RexLiteral fetch) {
      double sum = count(offset) + count(fetch);
      return sum <= Integer.MAX_VALUE
          ? sort.getCluster().getRexBuilder().makeExactLiteral(BigDecimal.valueOf((long) sum))
          : null;
    }
    return sort.offset == null ? sort.fetch : null;
  }

  private static double count(RexLiteral literal) {
    return requireNonNull(literal.getValueAs(BigDecimal.class)).doubleValue();
  }

  private static Size atMost(Size size, double rows) {
    return new Size(OptionalDouble.of(Math.min(rows, size.rows().orElse(rows))), size.rowBytes());
  }

  /** Brings a node's rows to the first executor, unless they are there. */
  private PhysicalNode gather(RelNode logical, RelNode physical) {
    return placements.of(logical).gathered()
        ? (PhysicalNode) physical
        : new PhysicalExchange(
            physical, PhysicalExchange.Kind.UNPARTITIONED, List.of(), placements.size(logical));
  }
}
