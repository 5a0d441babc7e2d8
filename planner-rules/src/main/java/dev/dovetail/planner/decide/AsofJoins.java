package dev.dovetail.planner.decide;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Kinds;
import dev.dovetail.planner.algorithm.Inequality;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.NearestJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.SubqueryShuttle;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Takes over Calcite's ASOF joins, whose own operator finds the wrong row, before subqueries are
 * unnested.
 *
 * <p>Most become a {@link NearestJoin}, with their keys and match operands as columns. One that
 * reads an outer query's row or a recursion's, has a subquery in its condition, or compares arrays
 * or rows, becomes the LATERAL subquery with ORDER BY and LIMIT 1 that defines it.
 */
public final class AsofJoins {
  private AsofJoins() {}

  public static RelNode adopt(RelNode node) {
    List<RelNode> inputs = Each.map(node.getInputs(), AsofJoins::adopt);
    RelNode copy = inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    if (copy instanceof Join join
        && Kinds.isAsof(join.getJoinType())
        && !(join instanceof NearestJoin)) {
      return Nodes.convert(
          convert(join, inSubqueries(join.getCondition()), inSubqueries(matchOf(join))),
          join.getRowType());
    }
    return copy.accept(new SubqueryShuttle(AsofJoins::adopt));
  }

  private static RexNode inSubqueries(RexNode condition) {
    return condition.accept(new SubqueryShuttle(AsofJoins::adopt));
  }

  /** The class of Calcite's node is missing before 1.38. */
  private static RexNode matchOf(Join join) {
    try {
      return (RexNode) join.getClass().getMethod("getMatchCondition").invoke(join);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("An ASOF join has no match condition: " + join, e);
    }
  }

  private static RelNode convert(Join join, RexNode on, RexNode match) {
    RexBuilder rex = join.getCluster().getRexBuilder();
    int leftWidth = Nodes.width(join.getLeft());
    Inequality nearest = Inequality.of(rex, match, column -> column < leftWidth);
    List<RexNode> conjuncts = Expressions.conjuncts(on);
    conjuncts.add(match);
    boolean standsAlone =
        Opaque.isIndependent(Nodes.joinLike(join, join.getLeft(), join.getRight(), conjuncts))
            && Each.none(
                conjuncts, term -> Expressions.contains(term, RexSubQuery.class::isInstance));
    if (nearest == null || !standsAlone) {
      return lateral(join, conjuncts);
    }
    Join pairs =
        Nodes.join(
            join.getLeft(),
            join.getRight(),
            JoinRelType.INNER,
            Expressions.conjuncts(on),
            join.getHints());
    return nearest(pairs, join.getJoinType(), nearest);
  }

  /** An ASOF join of some type, with the inputs, the condition and the hints of a plain join. */
  static RelNode nearest(Join join, JoinRelType type, Inequality nearest) {
    RexBuilder rex = join.getCluster().getRexBuilder();
    int leftWidth = Nodes.width(join.getLeft());
    RelNode left = withColumn(join.getLeft(), nearest.probe());
    RelNode right = withColumn(join.getRight(), Expressions.shift(nearest.build(), -leftWidth));
    IntUnaryOperator moved = column -> column < leftWidth ? column : column + 1;
    List<RexNode> condition =
        Expressions.conjuncts(Expressions.renumber(join.getCondition(), moved));
    RexNode probe = Nodes.column(left, leftWidth);
    RexNode build = Expressions.shift(Util.last(Nodes.columns(right)), leftWidth + 1);
    condition.add(
        Expressions.predicate(
            rex,
            nearest.isStrict()
                ? SqlStdOperatorTable.LESS_THAN
                : SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
            nearest.buildIsLower() ? List.of(build, probe) : List.of(probe, build)));
    RelNode joined =
        JoinKeys.toColumns(Nodes.nearestJoin(left, right, type, condition, join.getHints()));
    return Nodes.project(
        joined,
        IntStream.range(0, Nodes.width(join))
            .<RexNode>mapToObj(i -> Nodes.column(joined, moved.applyAsInt(i)))
            .toList());
  }

  static RelNode withColumn(RelNode input, RexNode value) {
    List<RexNode> columns = Nodes.columns(input);
    columns.add(value);
    return Nodes.project(input, columns);
  }

  /** The last of the conjuncts is the match condition. */
  private static RelNode lateral(Join join, List<RexNode> conjuncts) {
    RexBuilder rex = join.getCluster().getRexBuilder();
    int leftWidth = Nodes.width(join.getLeft());
    int rightWidth = Nodes.width(join.getRight());
    CorrelationId id = join.getCluster().createCorrel();
    RexNode leftRow = rex.makeCorrel(join.getLeft().getRowType(), id);
    IntFunction<RexNode> columns =
        i ->
            i < leftWidth
                ? rex.makeFieldAccess(leftRow, i)
                : Nodes.column(join.getRight(), i - leftWidth);
    RexNode match = Util.last(conjuncts);
    int ofRight = Expressions.columns(Expressions.operand(match, 0)).length() > leftWidth ? 0 : 1;
    RelNode candidates =
        withColumn(
            Nodes.filter(
                join.getRight(),
                Each.map(conjuncts, term -> Expressions.substitute(rex, term, columns))),
            Expressions.substitute(rex, Expressions.operand(match, ofRight), columns));
    List<RelFieldCollation> order = new ArrayList<>();
    order.add(
        new RelFieldCollation(
            rightWidth,
            ofRight == Inequality.lowerOperand(match)
                ? RelFieldCollation.Direction.DESCENDING
                : RelFieldCollation.Direction.ASCENDING));
    // Of rows that are equally near, the same one wins as in a NearestJoin.
    Util.range(rightWidth)
        .forEach(i -> order.add(new RelFieldCollation(i, RelFieldCollation.Direction.DESCENDING)));
    RelNode first =
        LogicalSort.create(
            candidates, RelCollations.of(order), null, rex.makeExactLiteral(BigDecimal.ONE));
    return LogicalCorrelate.create(
        join.getLeft(),
        Nodes.project(first, Util.skipLast(Nodes.columns(first))),
        join.getHints(),
        id,
        Expressions.columns(conjuncts).intersect(ImmutableBitSet.range(leftWidth)),
        join.getJoinType().generatesNullsOnRight() ? JoinRelType.LEFT : JoinRelType.INNER);
  }
}
