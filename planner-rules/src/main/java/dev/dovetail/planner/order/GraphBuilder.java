package dev.dovetail.planner.order;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.decide.JoinFacts;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.NullRejection;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.BitSets;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Takes a tree of joins apart into a {@link JoinGraph}. */
final class GraphBuilder {
  /** Inlining one projection into another can double it, so only so many are looked through. */
  private static final int MAX_COMPUTING_PROJECTIONS = 4;

  private final RexBuilder rex;
  private final UnaryOperator<RelNode> orderLeaf;
  private final Predicate<RelNode> staysWhole;
  private final List<JoinGraph.Leaf> leaves = new ArrayList<>();
  private final List<Integer> attached = new ArrayList<>();
  private final List<RexNode> predicates = new ArrayList<>();
  private final List<RexInputRef> columns = new ArrayList<>();
  private final List<Integer> leafOfColumn = new ArrayList<>();

  private final List<JoinGraph.HostHints> joinHints = new ArrayList<>();
  private final List<RelHint> outputHints = new ArrayList<>();

  private GraphBuilder(
      RexBuilder rex, UnaryOperator<RelNode> orderLeaf, Predicate<RelNode> staysWhole) {
    this.rex = rex;
    this.orderLeaf = orderLeaf;
    this.staysWhole = staysWhole;
  }

  /**
   * Builds the graph of a node for which {@link #joinBelow} finds a join.
   *
   * @param staysWhole whether a join's input is to be one leaf, whatever joins it has
   * @param orderLeaf orders the joins inside a leaf
   */
  static JoinGraph build(
      RelNode root, Predicate<RelNode> staysWhole, UnaryOperator<RelNode> orderLeaf) {
    GraphBuilder builder =
        new GraphBuilder(root.getCluster().getRexBuilder(), orderLeaf, staysWhole);
    List<RexNode> output = builder.open(root, 0);
    for (int leaf : builder.attached) {
      builder.anchor(leaf);
    }
    return new JoinGraph(
        builder.leaves,
        builder.attached,
        builder.predicates,
        output,
        builder.columns,
        Ints.toArray(builder.leafOfColumn),
        builder.joinHints,
        builder.outputHints);
  }

  /** The join at or below a node, if only filters and projections that may move are between. */
  static @Nullable Join joinBelow(RelNode node) {
    return joinBelow(node, 0);
  }

  private static @Nullable Join joinBelow(RelNode node, int projections) {
    RelNode source = sourceOf(node);
    return source instanceof Join join && !Opaque.is(join) && mayMove(node, projections)
        ? join
        : null;
  }

  /** What lies below a node's filters and projections, or else the node. */
  static RelNode sourceOf(RelNode node) {
    RelNode source = node;
    while (source instanceof Project || source instanceof Filter) {
      source = source.getInput(0);
    }
    return source;
  }

  private static boolean mayMove(RelNode top, int projectionsAbove) {
    int projections = projectionsAbove;
    for (RelNode node = top; !(node instanceof Join); node = node.getInput(0)) {
      projections += computes(node) ? 1 : 0;
      if (!Each.all(Nodes.expressions(node), Expressions::isMovable)) {
        return false;
      }
    }
    return projections <= MAX_COMPUTING_PROJECTIONS;
  }

  private static boolean computes(RelNode node) {
    return node instanceof Project project && !Expressions.areColumns(project.getProjects());
  }

  /** Whether a join keeps its two inputs, whatever the joins around it do. */
  static boolean isFixed(Join join) {
    return join.getJoinType() == JoinRelType.FULL
        || Hints.isStraight(join)
        || !Expressions.isMovable(join.getCondition());
  }

  /** Whether a join, or one that may move with it, is an inner join without a condition. */
  static boolean hasCrossJoin(Join join) {
    if (isFixed(join)) {
      return false;
    }
    return (join.getJoinType() == JoinRelType.INNER && join.getCondition().isAlwaysTrue())
        || join.getInputs().stream()
            .map(GraphBuilder::joinBelow)
            .anyMatch(below -> below != null && hasCrossJoin(below));
  }

  /** Adds a node's joins to the graph, and returns the expressions for the node's columns. */
  private List<RexNode> open(RelNode node, int projections) {
    if (node instanceof Project project) {
      outputHints.addAll(Hints.ofHost(project));
      return inline(
          project.getProjects(),
          open(project.getInput(), projections + (computes(project) ? 1 : 0)));
    } else if (node instanceof Filter filter) {
      List<RexNode> input = open(filter.getInput(), projections);
      predicates.addAll(inline(Expressions.conjuncts(filter.getCondition()), input));
      return input;
    }
    Join join = (Join) node;
    RelNode regrouped = staysWhole.test(join.getRight()) ? null : regroupLeftJoins(join);
    return regrouped == null ? openJoin(join, projections) : open(regrouped, projections);
  }

  private List<RexNode> openJoin(Join join, int projections) {
    JoinKind type = JoinFacts.kindOf(join);
    boolean leftAttached = type == JoinKind.RIGHT_OUTER;
    boolean rightAttached = type != JoinKind.INNER && !leftAttached;
    int firstLeaf = leaves.size();
    List<RexNode> left = input(join, JoinHint.Side.LEFT, leftAttached, projections);
    List<RexNode> both = new ArrayList<>(left);
    int split = leaves.size();
    both.addAll(input(join, JoinHint.Side.RIGHT, rightAttached, projections));
    List<RelHint> hints = Hints.ofHost(join);
    if (!hints.isEmpty()) {
      joinHints.add(
          new JoinGraph.HostHints(
              hints, BitSets.range(firstLeaf, split), BitSets.range(split, leaves.size())));
    }
    List<RexNode> conjuncts = inline(Expressions.conjuncts(join.getCondition()), both);
    if (type == JoinKind.INNER) {
      predicates.addAll(conjuncts);
    } else {
      attach(leftAttached ? firstLeaf : leaves.size() - 1, type, conjuncts);
    }
    if (type == JoinKind.LEFT_MARK) {
      RelDataType mark = Util.last(join.getRowType().getFieldList()).getType();
      both.add(left.size(), addColumn(mark));
    }
    // Padding makes columns nullable, which decides whether a NOT IN above must be null-aware.
    List<RexNode> output = new ArrayList<>();
    for (RelDataTypeField field : join.getRowType().getFieldList()) {
      RexNode value = both.get(field.getIndex());
      output.add(
          value instanceof RexInputRef column
              ? new RexInputRef(column.getIndex(), field.getType())
              : value);
    }
    return output;
  }

  private List<RexNode> input(Join join, JoinHint.Side side, boolean whole, int projections) {
    RelNode input = side == JoinHint.Side.LEFT ? join.getLeft() : join.getRight();
    JoinHint hint = JoinFacts.hintOn(join, side);
    Join below =
        whole || hint != null || staysWhole.test(input) ? null : joinBelow(input, projections);
    if (below != null && !isFixed(below)) {
      return open(input, projections);
    }
    RelNode ordered = orderLeaf.apply(input);
    leaves.add(new JoinGraph.Leaf(ordered, columns.size(), hint, null));
    List<RexNode> added = new ArrayList<>();
    for (RelDataTypeField field : input.getRowType().getFieldList()) {
      added.add(addColumn(field.getType()));
    }
    return added;
  }

  private RexNode addColumn(RelDataType type) {
    columns.add(new RexInputRef(columns.size(), type));
    leafOfColumn.add(leaves.size() - 1);
    return Util.last(columns);
  }

  private void attach(int leaf, JoinKind type, List<RexNode> conjuncts) {
    ImmutableBitSet.Builder read = ImmutableBitSet.builder();
    for (int column : Expressions.columns(conjuncts)) {
      read.set(leafOfColumn.get(column));
    }
    ImmutableBitSet requires = read.build().clear(leaf);
    boolean writtenLeft = type == JoinKind.RIGHT_OUTER;
    JoinKind mirrored = writtenLeft ? JoinKind.LEFT_OUTER : type;
    boolean regroups =
        mirrored == JoinKind.LEFT_OUTER
            && NullRejection.rejects(conjuncts, column -> requires.get(leafOfColumn.get(column)));
    setAttachment(
        leaf, new JoinGraph.Attachment(mirrored, conjuncts, requires, regroups, writtenLeft));
    attached.add(leaf);
  }

  private void setAttachment(int index, JoinGraph.Attachment attachment) {
    JoinGraph.Leaf leaf = leaves.get(index);
    leaves.set(index, new JoinGraph.Leaf(leaf.node(), leaf.offset(), leaf.hint(), attachment));
  }

  /**
   * A join that reads nothing on its left, as an uncorrelated subquery's, is legal anywhere. Ties
   * it to one inner leaf, if possible one with which a predicate compares it.
   */
  private void anchor(int leaf) {
    JoinGraph.Attachment free = requireNonNull(leaves.get(leaf).attachment());
    if (!free.requires().isEmpty()) {
      return;
    }
    List<Integer> candidates = new ArrayList<>();
    for (RexNode predicate : predicates) {
      List<Integer> read =
          Lists.transform(Expressions.columns(predicate).asList(), leafOfColumn::get);
      candidates.addAll(read.contains(leaf) ? read : List.of());
    }
    candidates.addAll(Util.range(leaves.size()));
    int anchor =
        candidates.stream()
            .filter(i -> leaves.get(i).attachment() == null)
            .findFirst()
            .orElseThrow();
    setAttachment(
        leaf,
        new JoinGraph.Attachment(
            free.type(), free.conjuncts(), ImmutableBitSet.of(anchor), false, free.writtenLeft()));
  }

  /**
   * Writes {@code a LEFT JOIN (b LEFT JOIN c)} as {@code (a LEFT JOIN b) LEFT JOIN c} if they are
   * the same, so that the search can try both.
   */
  private static @Nullable RelNode regroupLeftJoins(Join outer) {
    if (outer.getJoinType() != JoinRelType.LEFT) {
      return null;
    }
    RelNode right = outer.getRight();
    List<RexNode> view =
        right instanceof Project project ? project.getProjects() : Nodes.columns(right);
    if (!((right instanceof Project ? right.getInput(0) : right) instanceof Join inner)
        || !isPlainLeftJoin(outer)
        || !isPlainLeftJoin(inner)
        || !Expressions.areColumns(view)) {
      return null;
    }
    int widthA = Nodes.width(outer.getLeft());
    int widthB = Nodes.width(inner.getLeft());
    IntUnaryOperator flat =
        i -> i < widthA ? i : widthA + ((RexInputRef) view.get(i - widthA)).getIndex();
    RexNode first = Expressions.renumber(outer.getCondition(), flat);
    if (Expressions.columns(first).length() > widthA + widthB
        || !NullRejection.rejects(Expressions.conjuncts(inner.getCondition()), i -> i < widthB)) {
      return null;
    }
    RelNode lower = leftJoin(outer.getLeft(), inner.getLeft(), first, outer);
    RelNode upper =
        leftJoin(lower, inner.getRight(), Expressions.shift(inner.getCondition(), widthA), inner);
    return Nodes.project(
        upper, Each.map(Nodes.columns(outer), column -> Expressions.renumber(column, flat)));
  }

  private static boolean isPlainLeftJoin(Join join) {
    return join.getJoinType() == JoinRelType.LEFT
        && !Opaque.is(join)
        && !isFixed(join)
        && JoinHint.of(join).isEmpty();
  }

  private static RelNode leftJoin(RelNode left, RelNode right, RexNode condition, Join written) {
    return Nodes.joinLike(written, left, right, Expressions.conjuncts(condition));
  }

  private List<RexNode> inline(List<RexNode> expressions, List<RexNode> input) {
    return Expressions.substitute(rex, expressions, input);
  }
}
