package dev.dovetail.planner.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimate;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.MarkJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.NullRejection;
import dev.dovetail.planner.logical.OrderedJoin;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Carries the calls of an {@link EarlyAggregation} down ordered joins, and groups where it pays.
 */
final class JoinReducer {
  /**
   * Grouping pays if it merges this many rows into one, most of them would have been joined, and it
   * adds no exchange to a join that needs none.
   */
  private static final double STRONG_REDUCTION = 4;

  private static final double MOST = 0.75;

  /** It also pays for a slight reduction, if joins would have made this many of each row. */
  private static final double STRONG_FAN_OUT = 4;

  private static final double SLIGHT_REDUCTION = 1.5;

  /** Below this many joined rows, nothing is worth another operator. */
  static final double FEW_ROWS = 10_000;

  private final Estimator estimator;
  private final Predicate<Join> leavesRowsInPlace;
  private final Weights weights;
  private final RexBuilder rex;

  JoinReducer(Estimator estimator, Predicate<Join> leavesRowsInPlace, Weights weights) {
    this.estimator = estimator;
    this.leavesRowsInPlace = leavesRowsInPlace;
    this.weights = weights;
    this.rex = weights.rex();
  }

  /**
   * Groups early somewhere below a node, or returns null if that pays nowhere.
   *
   * @param joinedRows the most rows that any join above makes
   */
  @Nullable Reduced reduce(
      RelNode node, ImmutableBitSet read, List<Reduced.Carried> carried, double joinedRows) {
    if (node instanceof Project project
        && Each.all(project.getProjects(), Expressions::isMovable)) {
      List<RexNode> values = project.getProjects();
      if (!Each.all(carried, call -> Expressions.canInline(call.value(), values::get))) {
        return null;
      }
      Reduced input =
          reduce(
              project.getInput(),
              Expressions.columns(Util.select(values, read.asList())),
              Each.map(
                  carried,
                  call -> call.over(Expressions.substitute(rex, call.value(), values::get))),
              joinedRows);
      return input == null || !Each.all(Util.select(values, read.asList()), input::canInline)
          ? null
          : new Reduced(
              input.node(),
              Maps.toMap(read, i -> moved(values.get(i), input.columns())),
              input.carried(),
              input.weight());
    } else if (node instanceof Filter filter && Expressions.isMovable(filter.getCondition())) {
      RexNode condition = filter.getCondition();
      Reduced input =
          reduce(
              filter.getInput(), read.union(Expressions.columns(condition)), carried, joinedRows);
      return input == null
          ? null
          : new Reduced(
              Nodes.filter(input.node(), List.of(moved(condition, input.columns()))),
              input.columns(),
              input.carried(),
              input.weight());
    }
    return node instanceof Join join
            && OrderedJoin.of(join).isPresent()
            && !MarkJoin.is(join)
            && !Hints.isStraight(join)
            && Expressions.isMovable(join.getCondition())
            && estimator.estimate(join).known()
        ? join(join, read, carried, Math.max(joinedRows, estimator.estimate(join).rows()))
        : null;
  }

  private @Nullable Reduced join(
      Join join, ImmutableBitSet read, List<Reduced.Carried> carried, double joinedRows) {
    int leftWidth = Nodes.width(join.getLeft());
    int[] sideOf = new int[carried.size()];
    ImmutableBitSet.Builder needed =
        read.rebuild().addAll(Expressions.columns(join.getCondition()));
    List<List<Reduced.Carried>> own = List.of(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < sideOf.length; i++) {
      Reduced.Carried call = carried.get(i);
      sideOf[i] = sideOf(join, call.value());
      if (sideOf[i] < 0) {
        needed.addAll(Expressions.columns(call.value()));
      } else {
        own.get(sideOf[i]).add(call.over(Expressions.shift(call.value(), -sideOf[i] * leftWidth)));
      }
    }
    ImmutableBitSet all = needed.build();
    ImmutableBitSet leftRead = all.intersect(ImmutableBitSet.range(leftWidth));
    ImmutableBitSet rightRead = all.except(leftRead).shift(-leftWidth);
    Reduced newLeft = input(join, join.getLeft(), leftRead, own.get(0), joinedRows);
    Reduced newRight =
        join.getJoinType().projectsRight()
            ? input(join, join.getRight(), rightRead, own.get(1), joinedRows)
            : null;
    if (newLeft == null && newRight == null) {
      return null;
    }
    Reduced left =
        (newLeft == null ? Reduced.of(join.getLeft(), leftRead, own.get(0)) : newLeft)
            .materialize(0);
    Reduced right =
        (newRight == null ? Reduced.of(join.getRight(), rightRead, own.get(1)) : newRight)
            .materialize(Nodes.width(left.node()));
    Map<Integer, RexNode> columns = new TreeMap<>(left.columns());
    right.columns().forEach((column, value) -> columns.put(column + leftWidth, value));
    Join joined = rejoin(join, left.node(), right.node(), moved(join.getCondition(), columns));
    RexNode[] ofSide = {
      weights.padded(left.weight(), joined), weights.padded(right.weight(), joined)
    };
    List<Iterator<RexNode>> partial =
        List.of(left.carried().iterator(), right.carried().iterator());
    RexNode weight = weights.times(ofSide[0], ofSide[1]);
    List<RexNode> values = new ArrayList<>();
    for (int i = 0; i < sideOf.length; i++) {
      RexNode value =
          sideOf[i] < 0 ? moved(carried.get(i).value(), columns) : partial.get(sideOf[i]).next();
      RexNode factor = sideOf[i] < 0 ? weight : ofSide[1 - sideOf[i]];
      values.add(carried.get(i).isSum() ? requireNonNull(weights.times(value, factor)) : value);
    }
    return new Reduced(
        joined, Maps.toMap(read, i -> requireNonNull(columns.get(i))), values, weight);
  }

  /** The input on which a value can be computed, also for rows that find no match, or -1. */
  private static int sideOf(Join join, RexNode value) {
    ImmutableBitSet columns = Expressions.columns(value);
    int leftWidth = Nodes.width(join.getLeft());
    int side = columns.length() <= leftWidth ? 0 : columns.nth(0) >= leftWidth ? 1 : -1;
    boolean padded =
        side == 0
            ? join.getJoinType().generatesNullsOnLeft()
            : join.getJoinType().generatesNullsOnRight();
    return Effects.cannotFail(value) && (!padded || NullRejection.isNull(value, columns::get))
        ? side
        : -1;
  }

  private Join rejoin(Join old, RelNode left, RelNode right, RexNode condition) {
    List<RexNode> conjuncts = Expressions.conjuncts(condition);
    Join joined = Nodes.joinLike(old, left, right, conjuncts);
    estimator.remember(
        joined, Math.min(estimator.estimate(joined).rows(), estimator.estimate(old).rows()));
    return joined;
  }

  /** Reduces below a join's input, and then groups the input itself if that pays. */
  private @Nullable Reduced input(
      Join join,
      RelNode node,
      ImmutableBitSet read,
      List<Reduced.Carried> carried,
      double joinedRows) {
    Reduced below = reduce(node, read, carried, joinedRows);
    Estimate estimate = estimator.estimate(node);
    double rows = below == null ? estimate.rows() : estimator.estimate(below.node()).rows();
    double groups = 1;
    for (int column : read) {
      groups *= Math.max(1, estimate.distinct(column));
    }
    boolean pays =
        (rows >= STRONG_REDUCTION * groups
                && joinedRows >= MOST * rows
                && !leavesRowsInPlace.test(join))
            || (rows >= SLIGHT_REDUCTION * groups && joinedRows >= STRONG_FAN_OUT * rows);
    // Without a key, an aggregate would make a row of no rows.
    if (!pays || joinedRows < FEW_ROWS || read.isEmpty()) {
      return below;
    }
    return (below == null ? Reduced.of(node, read, carried) : below).grouped(carried, weights);
  }

  private RexNode moved(RexNode expression, Map<Integer, RexNode> columns) {
    return Expressions.substitute(rex, expression, i -> requireNonNull(columns.get(i)));
  }
}
