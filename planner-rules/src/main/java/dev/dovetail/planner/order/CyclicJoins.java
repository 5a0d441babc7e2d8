package dev.dovetail.planner.order;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimate;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.decide.JoinKeys;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.MarkJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.OrderedJoin;
import dev.dovetail.planner.logical.Repeated;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Lets each row choose its own way round a cycle of joins.
 *
 * <p>In {@code x JOIN y ON x.b = y.a JOIN z ON z.a = x.a AND z.b = y.b}, a few common keys can make
 * the pairs of any two inputs quadratic, though n rows have at most n<sup>1.5</sup> triangles. So
 * each row of x first learns how many partners it has in y and in z. It is joined to the input in
 * which it has fewer, and the other only checks the pairs:
 *
 * <pre>
 * counted = x JOIN (y's rows for each a) JOIN (z's rows for each a)
 * (counted WHERE inY &lt;= inZ) JOIN y JOIN z  UNION ALL  (counted WHERE inY &gt; inZ) JOIN z JOIN y
 * </pre>
 *
 * <p>That intersects from the shorter list, as a worst-case optimal join does, and keeps within the
 * same bound. It is made of ordinary joins, so it is distributed and spills as they do. An input
 * may itself be a join, which serves a longer cycle. EXISTS closes a cycle as a join to distinct
 * keys.
 */
final class CyclicJoins {
  /** Counting and building the inputs again costs about as much as half this many pairs a row. */
  private static final double MIN_PAIRS_PER_ROW = 16;

  private static final double MIN_PAIRS = 1e6;

  /** Where keys are equally common, either way round makes as many pairs. */
  private static final double MIN_SKEW = 2;

  private final Estimator estimator;
  private int nextSpoolId;

  CyclicJoins(Estimator estimator, int firstSpoolId) {
    this.estimator = estimator;
    this.nextSpoolId = firstSpoolId;
  }

  /** Returns a plan with the columns of an ordered join whose keys are columns, or the join. */
  RelNode apply(Join last) {
    boolean isSemi = last.getJoinType() == JoinRelType.SEMI && !MarkJoin.is(last);
    if (!(isSemi || last.getJoinType() == JoinRelType.INNER) || !last.getHints().isEmpty()) {
      return last;
    }
    RelNode pairs = last.getLeft();
    List<Project> between = new ArrayList<>();
    while (pairs instanceof Project project) {
      between.add(project);
      pairs = project.getInput();
    }
    if (!(pairs instanceof OrderedJoin first)
        || first.getJoinType() != JoinRelType.INNER
        || !first.getHints().isEmpty()
        || !makesManyPairs(first, last.getRight())) {
      return last;
    }
    RexBuilder rex = last.getCluster().getRexBuilder();
    List<RexNode> columns = Nodes.columns(last.getLeft());
    for (Project project : between) {
      if (!Each.all(project.getProjects(), CyclicJoins::isHarmless)) {
        return last;
      }
      columns.replaceAll(each -> Expressions.substitute(rex, each, project.getProjects()::get));
    }
    Nodes.columns(last.getRight())
        .forEach(column -> columns.add(Expressions.shift(column, Nodes.width(first))));
    List<RexNode> closing =
        Expressions.conjuncts(Expressions.substitute(rex, last.getCondition(), columns::get));
    Cycle cycle = new Cycle(first, last.getRight(), closing, estimator.estimate(last).rows());
    RelNode result = cycle.intersect(isSemi, columns.subList(0, Nodes.width(last)));
    return result == null ? last : result;
  }

  private static boolean isHarmless(RexNode value) {
    return Expressions.isMovable(value) && Effects.cannotFail(value);
  }

  private boolean makesManyPairs(OrderedJoin first, RelNode third) {
    double rows = 0;
    for (RelNode input : List.of(first.getLeft(), first.getRight(), third)) {
      if (!estimator.estimate(input).known()) {
        return false;
      }
      rows += estimator.estimate(input).rows();
    }
    return pairs(first) >= Math.max(MIN_PAIRS, MIN_PAIRS_PER_ROW * rows);
  }

  /** The pairs that have equal keys, which are made even if other conjuncts then drop them. */
  private double pairs(OrderedJoin join) {
    List<RexNode> keys = Expressions.conjuncts(join.getCondition());
    return keys.removeIf(conjunct -> !conjunct.isA(SqlKind.EQUALS))
        ? estimator.estimate(Nodes.joinLike(join, join.getLeft(), join.getRight(), keys)).rows()
        : join.rows();
  }

  private RelNode spool(RelNode node) {
    return new Repeated(node, nextSpoolId++);
  }

  private RelNode join(RelNode probe, RelNode build, List<RexNode> conjuncts, double rows) {
    Join join = Nodes.join(probe, build, JoinRelType.INNER, conjuncts, List.of());
    RelNode node = JoinKeys.toColumns(new OrderedJoin(join, rows, false, false));
    estimator.remember(node instanceof Join ? node : node.getInput(0), rows);
    return node;
  }

  /** An equality between a value of one input and a value of a later one. */
  private record Edge(RexNode from, RexNode to) {}

  /** Three inputs. Expressions read their columns in the order x, y, z. */
  private final class Cycle {
    private final RexBuilder rex;
    private final OrderedJoin first;
    private final RelNode z;
    private final List<RexNode> closing;
    private final List<RexNode> conjuncts;
    private final double resultRows;
    private final ImmutableBitSet ofX;
    private final ImmutableBitSet ofY;
    private final ImmutableBitSet ofZ;

    Cycle(OrderedJoin first, RelNode z, List<RexNode> closing, double resultRows) {
      this.rex = first.getCluster().getRexBuilder();
      this.first = first;
      this.z = z;
      this.closing = closing;
      this.resultRows = resultRows;
      conjuncts = Expressions.conjuncts(first.getCondition());
      conjuncts.addAll(closing);
      ofX = ImmutableBitSet.range(Nodes.width(first.getLeft()));
      ofY = ImmutableBitSet.range(ofX.length(), Nodes.width(first));
      ofZ = ImmutableBitSet.range(Nodes.width(first), Nodes.width(first) + Nodes.width(z));
    }

    /** Null if the inputs form no cycle, or nothing would be gained. */
    @Nullable RelNode intersect(boolean isSemi, List<RexNode> outputs) {
      List<Edge> xy = edges(ofX, ofY);
      List<Edge> xz = edges(ofX, ofZ);
      List<Edge> yz = edges(ofY, ofZ);
      boolean isCycle =
          Each.any(xz, edge -> Each.none(xy, key -> key.from.equals(edge.from)))
              && Each.any(yz, edge -> Each.none(xy, key -> key.to.equals(edge.from)));
      if (!isCycle
          || xy.isEmpty()
          || pairs(first) < MIN_SKEW * evenPairs(xy)
          || !Each.all(conjuncts, Expressions::isMovable)
          || (isSemi && !areOnlyKeys(xz, yz))) {
        return null;
      }
      RelNode y = spool(first.getRight());
      RelNode closer = spool(isSemi ? Nodes.distinct(z) : z);
      RelNode counted = withCount(withCount(first.getLeft(), y, xy, ofY), closer, xz, ofZ);
      List<RexNode> columns = new ArrayList<>(Nodes.columns(counted).subList(0, ofX.length()));
      columns.add(
          Expressions.predicate(
              rex,
              SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
              Nodes.columns(counted).subList(ofX.length(), ofX.length() + 2)));
      RelNode x = spool(Nodes.project(counted, columns));
      RexNode fewerInY = Nodes.column(x, ofX.length());
      RexNode fewerInZ = Expressions.predicate(rex, SqlStdOperatorTable.NOT, List.of(fewerInY));
      double pairs = evenPairs(xy) / 2;
      RelNode both =
          Nodes.unionAll(
              List.of(
                  branch(Nodes.filter(x, List.of(fewerInY)), y, ofY, closer, pairs, outputs),
                  branch(Nodes.filter(x, List.of(fewerInZ)), closer, ofZ, y, pairs, outputs)));
      estimator.remember(both, resultRows);
      return both;
    }

    private List<Edge> edges(ImmutableBitSet from, ImmutableBitSet to) {
      List<Edge> edges = new ArrayList<>();
      for (RexNode conjunct : conjuncts) {
        for (int side = 0; side < 2 && conjunct.isA(SqlKind.EQUALS); side++) {
          RexNode a = Expressions.operand(conjunct, side);
          RexNode b = Expressions.operand(conjunct, 1 - side);
          if (reads(a, from)
              && reads(b, to)
              && b instanceof RexInputRef
              && isHarmless(a)
              && Expressions.heldAlike(a.getType(), b.getType())) {
            edges.add(new Edge(a, b));
          }
        }
      }
      return edges;
    }

    private boolean reads(RexNode value, ImmutableBitSet input) {
      ImmutableBitSet read = Expressions.columns(value);
      return !read.isEmpty() && input.contains(read);
    }

    /** Whether at most one distinct row of z matches a pair. */
    private boolean areOnlyKeys(List<Edge> xz, List<Edge> yz) {
      return closing.size() == xz.size() + yz.size() && Expressions.columns(closing).contains(ofZ);
    }

    /** The pairs of x and y if all keys were equally common. */
    private double evenPairs(List<Edge> xy) {
      Estimate x = estimator.estimate(first.getLeft());
      Estimate y = estimator.estimate(first.getRight());
      double keys = 1;
      for (Edge edge : xy) {
        keys *= Math.max(1, y.distinct(((RexInputRef) edge.to).getIndex() - ofX.length()));
      }
      return x.rows() * Math.max(1, y.rows() / keys);
    }

    /** Appends to each row its number of partners in an input, and drops those that have none. */
    private RelNode withCount(RelNode rows, RelNode input, List<Edge> edges, ImmutableBitSet own) {
      ImmutableBitSet keys = Expressions.columns(Each.map(edges, Edge::to)).shift(-own.nth(0));
      RelNode counts = Nodes.aggregate(input, keys, List.of(keys), List.of(Nodes.count(input)));
      int width = Nodes.width(rows);
      List<RexNode> equalities = new ArrayList<>();
      for (Edge edge : edges) {
        RexNode key = Expressions.renumber(edge.to, i -> width + keys.indexOf(i - own.nth(0)));
        equalities.add(
            Expressions.predicate(rex, SqlStdOperatorTable.EQUALS, List.of(edge.from, key)));
      }
      RelNode joined = join(rows, counts, equalities, estimator.estimate(rows).rows());
      List<RexNode> columns = Nodes.columns(joined);
      columns.subList(width, columns.size() - 1).clear();
      return Nodes.project(joined, columns);
    }

    /** Joins some rows of x to the input that has the columns {@code own}, then to the other. */
    private RelNode branch(
        RelNode x,
        RelNode second,
        ImmutableBitSet own,
        RelNode third,
        double pairs,
        List<RexNode> outputs) {
      int width = ofX.length();
      int ofThird = (own.equals(ofY) ? ofZ : ofY).nth(0);
      IntUnaryOperator position =
          i ->
              i < width
                  ? i
                  : own.get(i) ? width + i - own.nth(0) : width + own.cardinality() + i - ofThird;
      List<RexNode> early = new ArrayList<>();
      List<RexNode> late = new ArrayList<>();
      for (RexNode conjunct : conjuncts) {
        boolean isEarly = reads(conjunct, ofX.union(own)) && Effects.cannotFail(conjunct);
        (isEarly ? early : late).add(Expressions.renumber(conjunct, position));
      }
      RelNode rows = Nodes.project(x, Nodes.columns(x).subList(0, width));
      return Nodes.project(
          join(join(rows, second, early, pairs), third, late, resultRows / 2),
          Each.map(outputs, output -> Expressions.renumber(output, position)));
    }
  }
}
