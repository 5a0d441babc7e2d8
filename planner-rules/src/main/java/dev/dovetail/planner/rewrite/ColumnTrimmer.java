package dev.dovetail.planner.rewrite;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.MarkJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.PushedQuery;
import dev.dovetail.planner.logical.Repeated;
import dev.dovetail.planner.logical.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mappings;

/**
 * Drops the columns, aggregate calls and outer joins that nothing reads, and merges adjacent
 * projections.
 *
 * <p>Sizes, and so join order and distribution, count only the columns that are left. Every copy of
 * a {@link Repeated} subplan keeps the columns that any of them needs.
 */
public final class ColumnTrimmer {
  /**
   * A node that has some of the original's columns, in their order.
   *
   * @param kept which ones; it may be more than was asked for
   */
  private record Trimmed(RelNode node, ImmutableBitSet kept) {
    List<RexNode> renumber(List<RexNode> expressions) {
      return Expressions.renumber(expressions, kept);
    }
  }

  private final Map<Integer, ImmutableBitSet> neededBySpool = new HashMap<>();

  /** Whether a copy of a subplan was trimmed before another turned out to need more. */
  private boolean trimmedTooMuch;

  private ColumnTrimmer() {}

  public static RelNode trim(RelNode root) {
    ColumnTrimmer trimmer = new ColumnTrimmer();
    RelNode trimmed;
    do {
      trimmer.trimmedTooMuch = false;
      trimmed = trimmer.whole(root);
    } while (trimmer.trimmedTooMuch);
    return trimmed;
  }

  private RelNode whole(RelNode node) {
    return exactly(node, ImmutableBitSet.range(Nodes.width(node)));
  }

  private RelNode exactly(RelNode node, ImmutableBitSet needed) {
    Trimmed trimmed = atLeast(node, needed);
    if (trimmed.kept.equals(needed)) {
      return trimmed.node;
    }
    List<RexNode> columns = new ArrayList<>();
    int position = 0;
    for (int column : trimmed.kept) {
      if (needed.get(column)) {
        columns.add(Nodes.column(trimmed.node, position));
      }
      position++;
    }
    return merge(trimmed.node, columns);
  }

  private Trimmed atLeast(RelNode node, ImmutableBitSet needed) {
    Trimmed trimmed = rebuild(node, needed);
    return new Trimmed(Nodes.withHintsOf(node, trimmed.node), trimmed.kept);
  }

  private Trimmed rebuild(RelNode node, ImmutableBitSet needed) {
    if (node instanceof Project project) {
      List<RexNode> values = new ArrayList<>();
      for (int column : needed) {
        values.add(project.getProjects().get(column));
      }
      if (!Each.all(values, Expressions::isMovable)) {
        Trimmed input = only(project.getInput(), Expressions.columns(values));
        return new Trimmed(Nodes.project(input.node, input.renumber(values)), needed);
      }
      Trimmed input = atLeast(project.getInput(), Expressions.columns(values));
      return new Trimmed(merge(input.node, input.renumber(values)), needed);
    } else if (node instanceof Filter filter) {
      RexNode condition = filter.getCondition();
      ImmutableBitSet used = needed.union(Expressions.columns(condition));
      Trimmed input =
          Expressions.isMovable(condition)
              ? atLeast(filter.getInput(), used)
              : only(filter.getInput(), used);
      if (input.node == filter.getInput() && isPlain(filter)) {
        // The same node keeps its estimate.
        return new Trimmed(filter, input.kept);
      }
      List<RexNode> conjuncts = input.renumber(Expressions.conjuncts(condition));
      return new Trimmed(Nodes.filter(input.node, conjuncts), input.kept);
    } else if (node instanceof Join join && Opaque.isOwnJoin(join)) {
      return join(join, needed);
    } else if (node instanceof Aggregate aggregate && !Opaque.is(aggregate)) {
      return aggregate(aggregate, needed);
    } else if (node instanceof Sort sort) {
      return sort(sort, needed);
    } else if (node instanceof Union union && union.all) {
      ImmutableBitSet kept = needed.isEmpty() ? ImmutableBitSet.range(1) : needed;
      List<RelNode> inputs = Each.map(union.getInputs(), in -> exactly(in, kept));
      return new Trimmed(Nodes.unionAll(inputs), kept);
    } else if (node instanceof Repeated repeated) {
      return repeated(repeated, needed);
    } else if (node instanceof PushedQuery query && !needed.isEmpty()) {
      return new Trimmed(query.keep(needed), needed);
    }
    return new Trimmed(
        Opaque.mapInputs(node, this::whole), ImmutableBitSet.range(Nodes.width(node)));
  }

  /** Whether a filter or an aggregate has nothing that building it anew would drop. */
  private static boolean isPlain(RelNode node) {
    return (node instanceof LogicalFilter || node instanceof LogicalAggregate)
        && ((Hintable) node).getHints().isEmpty();
  }

  private Trimmed repeated(Repeated copy, ImmutableBitSet needed) {
    ImmutableBitSet earlier = neededBySpool.getOrDefault(copy.spoolId(), needed);
    trimmedTooMuch |= !earlier.contains(needed);
    ImmutableBitSet kept = earlier.union(needed);
    neededBySpool.put(copy.spoolId(), kept);
    return new Trimmed(new Repeated(exactly(copy.getInput(), kept), copy.spoolId()), kept);
  }

  /** Projects a node. If that is a projection too, one takes the place of both where that pays. */
  private static RelNode merge(RelNode input, List<RexNode> values) {
    if (!(input instanceof Project below) || !canMerge(values, below.getProjects())) {
      return Nodes.project(input, values);
    }
    RexBuilder rex = input.getCluster().getRexBuilder();
    return Nodes.withHintsOf(
        below,
        Nodes.project(below.getInput(), Expressions.substitute(rex, values, below.getProjects())));
  }

  /** Merging must compute nothing twice, and put no window inside another expression. */
  private static boolean canMerge(List<RexNode> above, List<RexNode> below) {
    int[] uses = new int[below.size()];
    new Rewriter() {
      @Override
      public RexNode visitInputRef(RexInputRef column) {
        uses[column.getIndex()]++;
        return column;
      }
    }.visitEach(above);
    for (int i = 0; i < uses.length; i++) {
      if (uses[i] > 1 && below.get(i) instanceof RexCall) {
        return false;
      }
    }
    return Expressions.areColumns(above)
        || !(RexOver.containsOver(above, null) || RexOver.containsOver(below, null));
  }

  private Trimmed join(Join join, ImmutableBitSet needed) {
    int leftWidth = Nodes.width(join.getLeft());
    JoinRelType type = join.getJoinType();
    ImmutableBitSet leftColumns = ImmutableBitSet.range(leftWidth);
    if (type == JoinRelType.LEFT && leftColumns.contains(needed) && isNeedless(join, 1)) {
      return only(join.getLeft(), needed);
    } else if (type == JoinRelType.RIGHT
        && !leftColumns.intersects(needed)
        && isNeedless(join, 0)) {
      return new Trimmed(exactly(join.getRight(), needed.shift(-leftWidth)), needed);
    }
    ImmutableBitSet used =
        Expressions.columns(join.getCondition())
            .union(type.projectsRight() ? needed : needed.intersect(leftColumns));
    Trimmed left = only(join.getLeft(), used.intersect(leftColumns));
    Trimmed right = only(join.getRight(), used.except(leftColumns).shift(-leftWidth));
    ImmutableBitSet both = left.kept.union(right.kept.shift(leftWidth));
    RexNode condition = Expressions.renumber(join.getCondition(), both);
    return new Trimmed(
        Nodes.joinLike(join, left.node, right.node, Expressions.conjuncts(condition)),
        type.projectsRight() ? both : left.kept.setIf(leftWidth, MarkJoin.is(join)));
  }

  /** Whether an outer join, of whose padded input nothing is read, gives each other row once. */
  private static boolean isNeedless(Join join, int padded) {
    return join.getHints().isEmpty()
        && Expressions.isMovable(join.getCondition())
        && UniqueKeys.matchesOnce(join, padded);
  }

  private Trimmed only(RelNode input, ImmutableBitSet needed) {
    return new Trimmed(exactly(input, needed), needed);
  }

  private Trimmed aggregate(Aggregate aggregate, ImmutableBitSet needed) {
    int keyCount = aggregate.getGroupCount();
    ImmutableBitSet kept = needed.union(ImmutableBitSet.range(keyCount));
    if (kept.isEmpty() && !aggregate.getAggCallList().isEmpty()) {
      kept = ImmutableBitSet.of(0);
    }
    List<AggregateCall> calls = new ArrayList<>();
    ImmutableBitSet.Builder used = aggregate.getGroupSet().rebuild();
    for (int column : kept.except(ImmutableBitSet.range(keyCount))) {
      AggregateCall call = aggregate.getAggCallList().get(column - keyCount);
      calls.add(call);
      used.addAll(call.getArgList()).addAll(call.collation.getKeys());
      used.addAll(call.hasFilter() ? List.of(call.filterArg) : List.of());
      used.addAll(call.distinctKeys == null ? ImmutableBitSet.of() : call.distinctKeys);
    }
    ImmutableBitSet columns = used.build();
    if (isPlain(aggregate)
        && kept.cardinality() == Nodes.width(aggregate)
        && columns.cardinality() == Nodes.width(aggregate.getInput())) {
      return new Trimmed(
          Nodes.withInputs(aggregate, List.of(exactly(aggregate.getInput(), columns))), kept);
    }
    Mappings.TargetMapping mapping = mapping(columns, aggregate.getInput());
    return new Trimmed(
        Nodes.aggregate(
            exactly(aggregate.getInput(), columns),
            aggregate.getGroupSet().permute(mapping),
            Each.map(aggregate.getGroupSets(), set -> set.permute(mapping)),
            Each.map(calls, call -> call.transform(mapping))),
        kept);
  }

  private Trimmed sort(Sort sort, ImmutableBitSet needed) {
    ImmutableBitSet kept = needed.union(ImmutableBitSet.of(sort.getCollation().getKeys()));
    RelCollation collation =
        kept.length() == kept.cardinality()
            ? sort.getCollation()
            : RexUtil.apply(mapping(kept, sort), sort.getCollation());
    RelNode input = exactly(sort.getInput(), kept);
    return new Trimmed(LogicalSort.create(input, collation, sort.offset, sort.fetch), kept);
  }

  private static Mappings.TargetMapping mapping(ImmutableBitSet kept, RelNode original) {
    return Mappings.target(kept.toList(), Nodes.width(original));
  }
}
