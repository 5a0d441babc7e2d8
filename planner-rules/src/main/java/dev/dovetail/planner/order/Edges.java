package dev.dovetail.planner.order;

import com.google.common.collect.Iterables;
import dev.dovetail.collect.UnionFind;
import dev.dovetail.planner.algorithm.KeyTypes;
import dev.dovetail.planner.decide.JoinPredicates;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A graph's predicates in the form that the search reads.
 *
 * <p>Equalities between the columns of inner leaves become <em>classes</em>. A class connects any
 * two of its leaves, whether or not the query compares those two, and within a set of leaves all of
 * its columns have been found equal. So a join tests one pair of columns for each class that its
 * sides share, and redundant equalities cost nothing. A class is known by its lowest column.
 */
final class Edges {
  /**
   * A predicate that is not part of a class.
   *
   * @param equality its two sides, if it can be a hash key, with {@code leftLeaves} read by the
   *     first
   */
  record Edge(
      RexNode predicate,
      ImmutableBitSet leaves,
      JoinPredicates.@Nullable Equality equality,
      ImmutableBitSet leftLeaves) {}

  final UnionFind classes;

  /** The equalities that made the classes, as pairs of columns. */
  final List<int[]> written = new ArrayList<>();

  final List<Edge> others = new ArrayList<>();

  /** For each attached leaf, its join's predicates. */
  final Map<Integer, JoinPredicates> attachments = new HashMap<>();

  /** For each leaf, those with which it shares a class, a predicate or a join. */
  final BitSet[] neighbours;

  /** For each column of a class, the class's leaves; for the others, none. */
  final ImmutableBitSet[] classLeaves;

  /** For each column, the leaves of the other predicates and joins that read it. */
  final ImmutableBitSet[] readers;

  /** The columns that {@link #others} read. */
  final BitSet filtered = new BitSet();

  private final JoinGraph graph;

  Edges(JoinGraph graph) {
    this.graph = graph;
    int columnCount = graph.columns().size();
    classes = new UnionFind(columnCount);
    neighbours = new BitSet[graph.leaves().size()];
    for (int leaf = 0; leaf < neighbours.length; leaf++) {
      neighbours[leaf] = new BitSet();
    }
    classLeaves = new ImmutableBitSet[columnCount];
    readers = new ImmutableBitSet[columnCount];
    Arrays.fill(classLeaves, ImmutableBitSet.of());
    Arrays.fill(readers, ImmutableBitSet.of());
    for (RexNode predicate : graph.predicates()) {
      addPredicate(predicate);
    }
    for (int leaf : graph.attached()) {
      addAttachment(leaf);
    }
    collectClasses();
  }

  private void addPredicate(RexNode predicate) {
    int[] pair = Expressions.equalColumns(predicate);
    if (pair != null && canShareClass(pair[0], pair[1])) {
      classes.merge(pair[0], pair[1]);
      written.add(pair);
      return;
    }

    ImmutableBitSet leaves = graph.leavesToTest(predicate);
    JoinPredicates.Equality equality = equality(predicate);
    others.add(
        new Edge(
            predicate,
            leaves,
            equality,
            equality == null ? leaves : graph.leavesOf(equality.left())));
    ImmutableBitSet columns = Expressions.columns(predicate);
    filtered.or(columns.toBitSet());
    connect(leaves, columns);
  }

  private boolean canShareClass(int a, int b) {
    int[] leafOf = graph.leafOfColumn();
    return leafOf[a] != leafOf[b]
        && graph.isInner(leafOf[a])
        && graph.isInner(leafOf[b])
        && KeyTypes.canHash(graph.columns().get(a).getType(), graph.columns().get(b).getType());
  }

  private JoinPredicates.@Nullable Equality equality(RexNode predicate) {
    if (!(predicate instanceof RexCall call) || call.getOperands().size() != 2) {
      return null;
    }
    ImmutableBitSet first = graph.leavesOf(call.getOperands().get(0));
    IntPredicate isLeft = column -> first.get(graph.leafOfColumn()[column]);
    return Iterables.getFirst(
        JoinPredicates.of(JoinKind.INNER, List.of(predicate), isLeft).equalities(), null);
  }

  private void addAttachment(int leaf) {
    JoinGraph.Attachment join = graph.attachment(leaf);
    IntPredicate isLeft = column -> graph.leafOfColumn()[column] != leaf;
    attachments.put(leaf, JoinPredicates.of(join.type(), join.conjuncts(), isLeft));
    connect(join.requires().set(leaf), Expressions.columns(join.conjuncts()));
  }

  private void connect(ImmutableBitSet leaves, ImmutableBitSet columns) {
    BitSet all = leaves.toBitSet();
    for (int leaf : leaves) {
      neighbours[leaf].or(all);
    }
    for (int column : columns) {
      readers[column] = readers[column].union(leaves);
    }
  }

  private void collectClasses() {
    for (int[] pair : written) {
      int id = classes.classOf(pair[0]);
      classLeaves[id] =
          classLeaves[id].union(
              ImmutableBitSet.of(graph.leafOfColumn()[pair[0]], graph.leafOfColumn()[pair[1]]));
    }
    for (int[] pair : written) {
      for (int column : pair) {
        classLeaves[column] = classLeaves[classes.classOf(column)];
        neighbours[graph.leafOfColumn()[column]].or(classLeaves[column].toBitSet());
      }
    }
  }

  boolean isInClass(int column) {
    return !classLeaves[column].isEmpty();
  }

  /** The class of a join key, which need not have other members, or -1 if it is computed. */
  int classOf(RexNode key) {
    return key instanceof RexInputRef column ? classes.classOf(column.getIndex()) : -1;
  }
}
