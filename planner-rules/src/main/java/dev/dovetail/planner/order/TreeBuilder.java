package dev.dovetail.planner.order;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.decide.JoinKeys;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.OrderedJoin;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.BitSets;
import org.apache.calcite.util.Util;

/**
 * Turns the chosen {@link Subplan} into logical joins, each with its predicates, and with a
 * projection above that drops the columns that were last used there.
 */
final class TreeBuilder {
  /** A node, and the graph's number for each of its columns. */
  private record Built(RelNode node, List<Integer> columns) {}

  private final JoinGraph graph;
  private final Edges edges;
  private final LeafSets sets;
  private final Cardinalities cardinalities;
  private final Estimator estimator;
  private final Function<Join, RelNode> cycles;
  private final boolean led;
  private final RexBuilder rex;
  private final List<Edges.Edge> pending = new ArrayList<>();

  TreeBuilder(
      JoinGraph graph,
      Edges edges,
      LeafSets sets,
      Cardinalities cardinalities,
      Estimator estimator,
      Function<Join, RelNode> cycles,
      boolean led) {
    this.cycles = led ? same -> same : cycles;
    this.led = led;
    this.graph = graph;
    this.edges = edges;
    this.sets = sets;
    this.cardinalities = cardinalities;
    this.estimator = estimator;
    this.rex = graph.leaves().get(0).node().getCluster().getRexBuilder();
    Set<RexNode> seen = new HashSet<>();
    for (Edges.Edge edge : edges.others) {
      if (seen.add(edge.predicate())) {
        pending.add(edge);
      }
    }
  }

  /** A plan that is {@code straight} has one join, which keeps its STRAIGHT_JOIN. */
  RelNode toTree(Subplan plan, boolean straight) {
    Built root = build(plan, straight ? List.of(Hints.STRAIGHT_JOIN) : List.of());
    return Nodes.hinted(
        Nodes.project(root.node, renumber(graph.output(), root.columns)), graph.outputHints());
  }

  private Built build(Subplan plan, List<RelHint> kept) {
    Subplan.LastJoin join = plan.join();
    return join == null ? leaf(plan.set()) : join(plan.set(), join, kept);
  }

  private Built leaf(LeafSet set) {
    JoinGraph.Leaf leaf = graph.leaves().get(set.firstLeaf());
    List<Integer> columns = Util.range(leaf.offset(), leaf.end());
    List<RexNode> conjuncts = takePredicates(set);
    Map<Integer, Integer> firstOfClass = new HashMap<>();
    for (int column : columns) {
      Integer first = firstOfClass.putIfAbsent(edges.classes.classOf(column), column);
      if (first != null) {
        conjuncts.add(equal(first, column));
      }
    }
    return new Built(Nodes.filter(leaf.node(), renumber(conjuncts, columns)), columns);
  }

  private Built join(LeafSet set, Subplan.LastJoin join, List<RelHint> kept) {
    boolean buildLeft = !join.kind().outputsProbe();
    Subplan leftPlan = buildLeft ? join.build() : join.probe();
    Subplan rightPlan = buildLeft ? join.probe() : join.build();
    Built left = trim(build(leftPlan, kept), leftPlan.set());
    Built right = trim(build(rightPlan, kept), rightPlan.set());
    List<Integer> both = new ArrayList<>(left.columns);
    both.addAll(right.columns);
    List<RexNode> conjuncts = new ArrayList<>();
    List<RexNode> afterwards = new ArrayList<>();
    double rows = set.rows;
    boolean isOnClasses = false;
    if (join.attached() < 0) {
      conjuncts.addAll(classEqualities(left, right));
      isOnClasses = !conjuncts.addAll(takePredicates(set));
    } else {
      conjuncts.addAll(graph.attachment(join.attached()).conjuncts());
      afterwards.addAll(takePredicates(set));
      rows = rowsBeforeFilters(set, join);
    }
    List<RelHint> hints = new ArrayList<>(kept);
    hints.addAll(graph.hintsBetween(leftPlan.set().leaves, rightPlan.set().leaves));
    JoinHint hint = join.build().set().hint;
    if (hint != null) {
      hints.add(hint.withSide(buildLeft ? JoinHint.Side.LEFT : JoinHint.Side.RIGHT).toRelHint());
    }
    Join joined =
        JoinGraph.join(join.kind(), left.node, right.node, renumber(conjuncts, both), hints);
    Join ordered = new OrderedJoin(joined, rows, buildLeft, led);
    // The equalities of classes are keys as they are.
    RelNode node = isOnClasses ? ordered : JoinKeys.toColumns(ordered);
    Join keyed = (Join) (node instanceof Join ? node : node.getInput(0));
    estimator.remember(keyed, rows);
    RelNode closed = cycles.apply(keyed);
    node = node == keyed ? closed : Nodes.withInputs(node, List.of(closed));
    List<Integer> columns =
        joined.getJoinType().projectsRight() ? both : new ArrayList<>(left.columns);
    if (join.kind() == JoinKind.LEFT_MARK) {
      columns.add(graph.leaves().get(join.attached()).end());
    }
    return new Built(Nodes.filter(node, renumber(afterwards, columns)), columns);
  }

  private double rowsBeforeFilters(LeafSet set, Subplan.LastJoin join) {
    if (!set.isGrounded()) {
      return set.rows;
    }
    LeafSet preserved = join.probe().set().isGrounded() ? join.probe().set() : join.build().set();
    return set.rows
        * StrictMath.exp(
            cardinalities.lateLogSelectivity(preserved.leaves)
                - cardinalities.lateLogSelectivity(set.leaves));
  }

  private List<RexNode> takePredicates(LeafSet set) {
    List<RexNode> taken = new ArrayList<>();
    if (set.isGrounded() && !pending.isEmpty()) {
      pending.removeIf(
          edge -> LeafSets.contains(set.leaves, edge.leaves()) && taken.add(edge.predicate()));
    }
    return taken;
  }

  /** One equality for each class that both sides have: one that the query wrote, if possible. */
  private List<RexNode> classEqualities(Built left, Built right) {
    Map<Integer, Integer> leftMembers = new HashMap<>();
    for (int column : left.columns) {
      leftMembers.putIfAbsent(edges.classes.classOf(column), column);
    }
    Map<Integer, RexNode> equalities = new TreeMap<>();
    BitSet inLeft = BitSets.of(left.columns);
    BitSet inRight = BitSets.of(right.columns);
    for (int[] pair : edges.written) {
      int side = inLeft.get(pair[0]) ? 0 : 1;
      if (inLeft.get(pair[side]) && inRight.get(pair[1 - side])) {
        equalities.putIfAbsent(edges.classes.classOf(pair[0]), equal(pair[side], pair[1 - side]));
      }
    }
    for (int column : right.columns) {
      Integer partner = leftMembers.get(edges.classes.classOf(column));
      if (partner != null && !equalities.containsKey(edges.classes.classOf(column))) {
        equalities.put(edges.classes.classOf(column), equal(partner, column));
      }
    }
    return List.copyOf(equalities.values());
  }

  /** Keeps the columns that are read later, and one for each class that is still open. */
  private Built trim(Built built, LeafSet set) {
    BitSet kept = new BitSet();
    BitSet lacking = (BitSet) set.openClasses.clone();
    for (int column : built.columns) {
      if (sets.isNeeded(column, set)) {
        kept.set(column);
        lacking.clear(edges.classes.classOf(column));
      }
    }
    BitSet present = BitSets.of(built.columns);
    List<Integer> preferred = new ArrayList<>();
    for (int[] pair : edges.written) {
      int side = present.get(pair[0]) ? 0 : 1;
      if (present.get(pair[side]) && !set.leaves.get(graph.leafOfColumn()[pair[1 - side]])) {
        preferred.add(pair[side]);
      }
    }
    preferred.addAll(built.columns);
    for (int column : preferred) {
      if (lacking.get(edges.classes.classOf(column))) {
        lacking.clear(edges.classes.classOf(column));
        kept.set(column);
      }
    }
    if (kept.cardinality() == built.columns.size()) {
      return built;
    }
    List<Integer> columns = new ArrayList<>();
    List<RexNode> values = new ArrayList<>();
    for (int i = 0; i < built.columns.size(); i++) {
      if (kept.get(built.columns.get(i))) {
        columns.add(built.columns.get(i));
        values.add(Nodes.column(built.node, i));
      }
    }
    return new Built(Nodes.project(built.node, values), columns);
  }

  private RexNode equal(int a, int b) {
    return Expressions.predicate(
        rex, SqlStdOperatorTable.EQUALS, List.of(graph.columns().get(a), graph.columns().get(b)));
  }

  private List<RexNode> renumber(List<RexNode> expressions, List<Integer> columns) {
    if (expressions.isEmpty()) {
      return expressions;
    }
    int[] positions = new int[graph.columns().size()];
    Arrays.fill(positions, -1);
    for (int i = 0; i < columns.size(); i++) {
      positions[columns.get(i)] = i;
    }
    IntUnaryOperator position = i -> positions[i];
    return Each.map(expressions, e -> Expressions.renumber(e, position));
  }
}
