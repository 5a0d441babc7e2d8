package dev.dovetail.planner.order;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimate;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.estimate.JoinEstimator;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.BitSets;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * The number of rows in the join of a set of leaves. It depends on the set alone, not on the order
 * in which the set was joined, or the search could not compare orders.
 *
 * <p>It is a product, kept as a logarithm since hundreds of tables overflow a double: the rows of
 * the inner leaves, the selectivity of the predicates among them, for each attached leaf the factor
 * by which its join changes the rows that it is given, and the selectivity of each predicate that
 * reads an attached leaf.
 */
final class Cardinalities {
  /** Far more than any real result, and small enough that a product of two is still a double. */
  private static final double MAX_LOG_ROWS = 300;

  /** Stands for no rows, which have no logarithm. */
  private static final double FEWEST_ROWS = 1e-3;

  private final JoinGraph graph;
  private final Estimator estimator;
  private final JoinEstimator innerJoins;
  private final BitSet inner = new BitSet();
  private final double[] logRows;
  private final double[] logFactors;
  private final List<Edges.Edge> lateFilters = new ArrayList<>();
  private final List<Double> lateLogSelectivities = new ArrayList<>();
  private final Map<ImmutableBitSet, Double> logCorrections = new LinkedHashMap<>();

  Cardinalities(JoinGraph graph, Edges edges, Estimator estimator) {
    this.graph = graph;
    this.estimator = estimator;
    int count = graph.leaves().size();
    logRows = new double[count];
    logFactors = new double[count];
    List<Estimate> estimates = new ArrayList<>();
    int[] marksBefore = new int[count + 1];
    for (int leaf = 0; leaf < count; leaf++) {
      RelNode node = graph.leaves().get(leaf).node();
      estimates.add(estimator.estimate(node));
      logRows[leaf] = logRows(node);
      inner.set(leaf, graph.isInner(leaf));
      marksBefore[leaf + 1] = marksBefore[leaf] + (graph.leaves().get(leaf).hasMark() ? 1 : 0);
    }
    UnaryOperator<RexNode> withoutMarks =
        term ->
            marksBefore[count] == 0
                ? term
                : Expressions.renumber(term, i -> i - marksBefore[graph.leafOfColumn()[i]]);
    List<RexNode> conjuncts = new ArrayList<>();
    for (RexNode predicate : graph.predicates()) {
      if (graph.attached().isEmpty() || BitSets.contains(inner, graph.leavesToTest(predicate))) {
        conjuncts.add(withoutMarks.apply(predicate));
      }
    }
    Map<Integer, List<RexNode>> semiJoins = new TreeMap<>();
    for (int leaf : graph.attached()) {
      JoinGraph.Attachment join = graph.attachment(leaf);
      if (join.type() == JoinKind.LEFT_SEMI && BitSets.contains(inner, join.requires())) {
        semiJoins.put(leaf, Each.map(join.conjuncts(), withoutMarks));
      }
    }
    innerJoins = estimator.joins(estimates, conjuncts, semiJoins);
    for (int leaf : graph.attached()) {
      RelNode joined = new Excerpt(ImmutableBitSet.of(leaf)).node;
      logFactors[leaf] = logRows(joined) - logRows(joined.getInput(0));
    }
    for (Edges.Edge edge : edges.others) {
      if (!BitSets.contains(inner, edge.leaves())) {
        Excerpt joined = new Excerpt(edge.leaves());
        RelNode filtered = Nodes.filter(joined.node, joined.renumber(List.of(edge.predicate())));
        lateFilters.add(edge);
        lateLogSelectivities.add(logRows(filtered) - logRows(joined.node));
      }
    }
  }

  /** Gives a grounded set so many rows, and scales each set that contains it to match. */
  void declare(BitSet leaves, double rows) {
    logCorrections.merge(
        ImmutableBitSet.fromBitSet(leaves),
        StrictMath.log(Math.max(1, rows)) - logRows(leaves, -1),
        Double::sum);
  }

  /**
   * The rows of a set.
   *
   * @param root the root if the set floats, or -1
   */
  double rows(BitSet leaves, int root) {
    return Math.max(1, StrictMath.exp(Math.min(logRows(leaves, root), MAX_LOG_ROWS)));
  }

  private double logRows(RelNode node) {
    return StrictMath.log(Math.max(FEWEST_ROWS, estimator.estimate(node).rows()));
  }

  private double logRows(BitSet leaves, int root) {
    double log = 0;
    for (int leaf = leaves.nextSetBit(0); leaf >= 0; leaf = leaves.nextSetBit(leaf + 1)) {
      log += leaf == root || inner.get(leaf) ? logRows[leaf] : logFactors[leaf];
    }
    if (root < 0) {
      log += innerJoins.logSelectivity(leaves) + lateLogSelectivity(leaves);
      for (Map.Entry<ImmutableBitSet, Double> correction : logCorrections.entrySet()) {
        log += LeafSets.contains(leaves, correction.getKey()) ? correction.getValue() : 0;
      }
    }
    return log;
  }

  /** The logarithm of the share that is kept by a set's predicates on attached leaves. */
  double lateLogSelectivity(BitSet leaves) {
    double log = 0;
    for (int i = 0; i < lateFilters.size(); i++) {
      log +=
          BitSets.contains(leaves, lateFilters.get(i).leaves()) ? lateLogSelectivities.get(i) : 0;
    }
    return log;
  }

  /** A small plan in which some attached leaves get their joins, made only to be estimated. */
  private final class Excerpt {
    private final Map<Integer, Integer> positions = new HashMap<>();
    private final RelNode node;

    Excerpt(ImmutableBitSet wanted) {
      BitSet needed = wanted.toBitSet();
      BitSet joined = new BitSet();
      for (int leaf : Lists.reverse(graph.attached())) {
        if (wanted.get(leaf) || (needed.get(leaf) && graph.leaves().get(leaf).hasMark())) {
          joined.set(leaf);
          needed.or(graph.attachment(leaf).requires().toBitSet());
        }
      }
      needed.andNot(joined);
      RelNode plan = null;
      for (int leaf : BitSets.toIter(needed)) {
        RelNode next = place(leaf, plan == null ? 0 : Nodes.width(plan));
        plan =
            plan == null ? next : Nodes.join(plan, next, JoinRelType.INNER, List.of(), List.of());
      }
      for (int leaf : graph.attached()) {
        if (joined.get(leaf)) {
          JoinGraph.Attachment join = graph.attachment(leaf);
          int width = Nodes.width(requireNonNull(plan));
          RelNode right = place(leaf, width);
          plan = JoinGraph.join(join.type(), plan, right, renumber(join.conjuncts()), List.of());
          if (graph.leaves().get(leaf).hasMark()) {
            positions.put(graph.leaves().get(leaf).end(), width);
          }
        }
      }
      node = requireNonNull(plan);
    }

    private RelNode place(int index, int position) {
      JoinGraph.Leaf leaf = graph.leaves().get(index);
      for (int column = leaf.offset(); column < leaf.end(); column++) {
        positions.put(column, position + column - leaf.offset());
      }
      return leaf.node();
    }

    List<RexNode> renumber(List<RexNode> conjuncts) {
      return Each.map(
          conjuncts, term -> Expressions.renumber(term, i -> requireNonNull(positions.get(i))));
    }
  }
}
