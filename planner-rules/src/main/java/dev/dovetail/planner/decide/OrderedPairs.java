package dev.dovetail.planner.decide;

import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.algorithm.Inequality;
import dev.dovetail.planner.algorithm.KeyTypes;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions about each left row's matches in a join on inequalities, without making all the
 * pairs. Within a key, the right rows that pass {@code q.tick <= t.tick} are consecutive in the
 * order of {@code q.tick}, and an ASOF join finds where they begin. So
 *
 * <ul>
 *   <li>the first match is the ASOF join's row;
 *   <li>the first k are those whose rank in their key is less than k past that row's;
 *   <li>an aggregate of them all is a running total at that row.
 * </ul>
 */
final class OrderedPairs {
  private final Join join;
  private final RexBuilder rex;
  private final int leftWidth;

  /** The equalities, and the conjuncts on the left row alone. They take or leave a whole key. */
  private final List<RexNode> onKeys = new ArrayList<>();

  /** The right side of each equality, over the right input. */
  private final List<RexNode> keys = new ArrayList<>();

  private final List<RexNode> others = new ArrayList<>();

  /** Takes an inner or a left join. */
  OrderedPairs(Join join) {
    this.join = join;
    this.rex = join.getCluster().getRexBuilder();
    this.leftWidth = Nodes.width(join.getLeft());
    for (RexNode term : Expressions.conjuncts(join.getCondition())) {
      RexNode key = key(term);
      if (key != null) {
        keys.add(onRight(key));
      }
      boolean wholeKey = key != null || (readsLeftOnly(term) && isSafe(term));
      (wholeKey ? onKeys : others).add(term);
    }
  }

  /** Without one, nothing here applies. */
  boolean hasInequality() {
    return Each.any(others, term -> bound(term) != null);
  }

  private @Nullable RexNode key(RexNode term) {
    boolean isEquality = term.isA(SqlKind.EQUALS) || term.isA(SqlKind.IS_NOT_DISTINCT_FROM);
    for (int side = 0; side < 2 && isEquality; side++) {
      RexNode left = Expressions.operand(term, side);
      RexNode right = Expressions.operand(term, 1 - side);
      if (readsLeftOnly(left)
          && isSafe(left)
          && isRightValue(right)
          && KeyTypes.canHash(left.getType(), right.getType())) {
        return KeyTypes.alike(rex, right, left);
      }
    }
    return null;
  }

  /**
   * The join, with only the matches of each left row whose rank is at most {@code rows}. Null
   * unless the order starts with a value that an inequality bounds.
   */
  @Nullable RelNode first(SqlAggFunction rank, List<RexFieldCollation> order, int rows) {
    RexFieldCollation leading = order.get(0);
    Inequality start = null;
    List<RexNode> ends = new ArrayList<>();
    List<RexNode> rest = new ArrayList<>();
    for (RexNode term : others) {
      Inequality bound = bound(term);
      if (bound == null || !unwidened(bound.build()).equals(unwidened(leading.left))) {
        rest.add(term);
      } else if (bound.buildIsLower() != leading.getDirection().isDescending()) {
        ends.add(term);
      } else if (start == null) {
        start = bound;
      } else {
        rest.add(term);
      }
    }
    if ((start == null && ends.isEmpty())
        || !rest.stream().allMatch(OrderedPairs::isSafe)
        || !order.stream().allMatch(key -> isRightValue(key.left))) {
      return null;
    }
    boolean anyOne = rows == 1 && order.size() == 1 && rank.getKind() == SqlKind.ROW_NUMBER;
    if (start != null && anyOne && (ends.isEmpty() || join.getJoinType() == JoinRelType.INNER)) {
      rest.addAll(0, onKeys);
      return Nodes.filter(nearest(join.getRight(), rest, start), ends);
    }
    return rest.isEmpty() && Effects.isRepeatable(join.getRight())
        ? byRank(rank, order, rows, start, ends)
        : null;
  }

  private RelNode byRank(
      SqlAggFunction rank,
      List<RexFieldCollation> order,
      int rows,
      @Nullable Inequality start,
      List<RexNode> ends) {
    RelNode right = withValue(order.get(0).left);
    RelNode ranked = AsofJoins.withColumn(right, rank(rank, order));
    RexNode position = Util.last(Nodes.columns(ranked));
    RexNode count = rex.makeExactLiteral(BigDecimal.valueOf(rows), position.getType());
    List<RexNode> on = new ArrayList<>(onKeys);
    on.addAll(ends);
    if (start == null) {
      RexNode isEarly = compare(SqlStdOperatorTable.LESS_THAN_OR_EQUAL, position, count);
      RelNode pairs =
          Nodes.joinLike(join, join.getLeft(), Nodes.filter(ranked, List.of(isEarly)), on);
      return Nodes.project(pairs, Util.skipLast(Nodes.columns(pairs)));
    }
    // Rows that tie in the leading value share this rank, so it does not matter which is nearest.
    RexNode firstOfTies = rank(SqlStdOperatorTable.RANK, order.subList(0, 1));
    RelNode found = nearest(AsofJoins.withColumn(right, firstOfTies), onKeys, start);
    List<RexNode> columns = Nodes.columns(found);
    columns.subList(leftWidth, columns.size() - 1).clear();
    RelNode left = Nodes.project(found, columns);
    RexNode first = Nodes.column(left, leftWidth);
    RexNode own = Expressions.shift(position, leftWidth + 1);
    on.replaceAll(term -> Expressions.renumber(term, i -> i < leftWidth ? i : i + 1));
    if (rows == 1) {
      on.add(compare(SqlStdOperatorTable.EQUALS, own, first));
    } else {
      RexNode end = rex.makeCall(SqlStdOperatorTable.PLUS, first, count);
      on.add(compare(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, own, first));
      on.add(compare(SqlStdOperatorTable.LESS_THAN, own, end));
    }
    RelNode pairs = Nodes.joinLike(join, left, ranked, on);
    List<RexNode> original = Nodes.columns(pairs);
    original.remove(leftWidth);
    return Nodes.project(pairs, Util.skipLast(original));
  }

  /**
   * One match of each left row, followed by each call's result over all of them. Null unless the
   * join has one inequality, and the calls read its right side.
   *
   * @param columns what the calls' arguments stand for, over the join
   */
  @Nullable RelNode totals(List<AggregateCall> calls, List<RexNode> columns) {
    Inequality bound = others.size() == 1 ? bound(others.get(0)) : null;
    if (bound == null) {
      return null;
    }
    RexFieldCollation order =
        new RexFieldCollation(
            bound.build(), bound.buildIsLower() ? Set.of() : Set.of(SqlKind.DESCENDING));
    RelNode right = withValue(bound.build());
    List<RexNode> values = Nodes.columns(right);
    boolean pads = join.getJoinType() != JoinRelType.INNER;
    for (AggregateCall call : calls) {
      List<RexNode> arguments = new ArrayList<>(Util.select(columns, call.getArgList()));
      if (!arguments.stream().allMatch(e -> e instanceof RexLiteral || isRightValue(e))
          || (pads && !arguments.stream().allMatch(RexInputRef.class::isInstance))) {
        return null;
      }
      // Above a left join every right column is nullable.
      arguments.replaceAll(
          e ->
              e instanceof RexInputRef ref
                  ? Expressions.shift(Nodes.column(right, ref.getIndex() - leftWidth), leftWidth)
                  : e);
      values.add(running(call.getAggregation(), call.getType(), arguments, List.of(order)));
    }
    RelNode found = nearest(Nodes.project(right, values), onKeys, bound);
    List<RexNode> results = Nodes.columns(found);
    for (int i = 0, at = results.size() - calls.size(); i < calls.size(); i++, at++) {
      // COUNT(*) counts a padded row too.
      if (pads && calls.get(i).getArgList().isEmpty()) {
        RexNode one = rex.makeBigintLiteral(BigDecimal.ONE);
        results.set(at, rex.makeCall(SqlStdOperatorTable.COALESCE, results.get(at), one));
      }
    }
    return Nodes.project(found, results);
  }

  /**
   * Reads an inequality that an ASOF join can search by. Its left value is computed for every left
   * row, as a key's is, so it may overflow only if no other conjunct could be its guard.
   */
  private @Nullable Inequality bound(RexNode term) {
    Inequality bound = Inequality.of(rex, term, column -> column < leftWidth);
    if (bound == null || !isRightValue(bound.build()) || !Expressions.isMovable(term)) {
      return null;
    }
    Effects.Failure failure = Effects.failureForSomeRows(bound.probe());
    return failure == Effects.Failure.NEVER
            || (failure == Effects.Failure.ON_OVERFLOW && onKeys.size() == keys.size())
        ? bound
        : null;
  }

  private RelNode nearest(RelNode right, List<RexNode> on, Inequality bound) {
    JoinRelType type =
        JoinRelType.valueOf(join.getJoinType() == JoinRelType.INNER ? "ASOF" : "LEFT_ASOF");
    return AsofJoins.nearest(Nodes.joinLike(join, join.getLeft(), right, on), type, bound);
  }

  /** The right rows in which a bounded value is not NULL. The others match nothing. */
  private RelNode withValue(RexNode value) {
    RexNode test =
        Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_NULL, List.of(onRight(value)));
    return Nodes.filter(join.getRight(), value.getType().isNullable() ? List.of(test) : List.of());
  }

  private RexNode rank(SqlAggFunction function, List<RexFieldCollation> order) {
    return running(
        function, rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT), List.of(), order);
  }

  /** A window function over the right rows of a key, up to the current row's last peer. */
  private RexNode running(
      SqlAggFunction function,
      RelDataType type,
      List<RexNode> arguments,
      List<RexFieldCollation> order) {
    return rex.makeOver(
        type,
        function,
        arguments.stream().map(this::onRight).toList(),
        keys.stream().distinct().toList(),
        order.stream()
            .map(key -> new RexFieldCollation(onRight(key.left), key.right))
            .collect(ImmutableList.toImmutableList()),
        RexWindowBounds.UNBOUNDED_PRECEDING,
        RexWindowBounds.CURRENT_ROW,
        false,
        true,
        false,
        false,
        false);
  }

  private RexNode compare(SqlOperator operator, RexNode a, RexNode b) {
    return Expressions.predicate(rex, operator, List.of(a, b));
  }

  /** A value without the casts that keep its order and its ties. */
  private static RexNode unwidened(RexNode value) {
    return value.isA(SqlKind.CAST)
            && Effects.widens(Expressions.operand(value, 0).getType(), value.getType())
        ? unwidened(Expressions.operand(value, 0))
        : value;
  }

  private RexNode onRight(RexNode value) {
    return Expressions.shift(value, -leftWidth);
  }

  private boolean readsLeftOnly(RexNode value) {
    return Expressions.columns(value).length() <= leftWidth;
  }

  /** Whether a value reads the right row alone, and may be computed for every one. */
  private boolean isRightValue(RexNode value) {
    return Expressions.columns(value).nextSetBit(0) >= leftWidth && isSafe(value);
  }

  private static boolean isSafe(RexNode value) {
    return Expressions.isMovable(value) && Effects.cannotFail(value);
  }
}
