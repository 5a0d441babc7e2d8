package dev.dovetail.planner.decide;

import com.google.common.collect.Iterables;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.algorithm.KeyTypes;
import dev.dovetail.planner.logical.CancelCheck;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Moves the expressions of a join's equalities into projections below it, so that every hash key is
 * a column, and both sides of a key have one type.
 */
public final class JoinKeys {
  private JoinKeys() {}

  /** Whether a join needs no such change. */
  public static boolean areColumns(Join join) {
    return Each.all(JoinPredicates.of(join).equalities(), JoinPredicates.Equality::isKey);
  }

  /** Returns the join itself, or a projection of a new join that has the same columns. */
  public static RelNode toColumns(Join join) {
    if (areColumns(join)) {
      return join;
    }
    RexBuilder rex = join.getCluster().getRexBuilder();
    JoinPredicates predicates = JoinPredicates.of(join);
    int leftWidth = Nodes.width(join.getLeft());
    List<RexNode> left = Nodes.columns(join.getLeft());
    List<RexNode> right = Nodes.columns(join.getRight());
    List<RexNode> leftGuards = guards(predicates, 0, leftWidth);
    List<RexNode> rightGuards = guards(predicates, leftWidth, right.size());
    List<int[]> keys = new ArrayList<>();
    for (JoinPredicates.Equality equality : predicates.equalities()) {
      CancelCheck.run(join);
      RexNode ofRight = Expressions.shift(equality.right(), -leftWidth);
      RexNode a = KeyTypes.alike(rex, equality.left(), ofRight);
      RexNode b = KeyTypes.alike(rex, ofRight, equality.left());
      keys.add(
          new int[] {
            register(left, guarded(rex, a, leftGuards)),
            register(right, guarded(rex, b, rightGuards))
          });
    }
    IntUnaryOperator moved = i -> i < leftWidth ? i : i - leftWidth + left.size();
    List<RexNode> conjuncts = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      int[] key = keys.get(i);
      List<RexNode> sides =
          List.of(
              new RexInputRef(key[0], left.get(key[0]).getType()),
              new RexInputRef(left.size() + key[1], right.get(key[1]).getType()));
      conjuncts.add(
          equality(rex, JoinFacts.kindOf(join), predicates.equalities().get(i).nulls(), sides));
    }
    for (RexNode other : Iterables.concat(predicates.residual(), predicates.comparison())) {
      conjuncts.add(Expressions.renumber(other, moved));
    }
    Join keyed =
        Nodes.joinLike(
            join,
            Nodes.project(join.getLeft(), left),
            Nodes.project(join.getRight(), right),
            conjuncts);
    return Nodes.project(
        keyed,
        IntStream.range(0, Nodes.width(join))
            .<RexNode>mapToObj(i -> Nodes.column(keyed, moved.applyAsInt(i)))
            .toList());
  }

  /** The conjuncts that read one input alone, and so rule out any match for some of its rows. */
  private static List<RexNode> guards(JoinPredicates predicates, int offset, int width) {
    ImmutableBitSet own = ImmutableBitSet.range(offset, offset + width);
    return Each.map(
        Each.filter(
            predicates.residual(),
            term -> own.contains(Expressions.columns(term)) && Expressions.isMovable(term)),
        term -> Expressions.shift(term, -offset));
  }

  /** In {@code LEFT JOIN u ON t.x <> 0 AND 10 / t.x = u.k}, a row with 0 must not get a key. */
  private static RexNode guarded(RexBuilder rex, RexNode key, List<RexNode> guards) {
    return guards.isEmpty() || Effects.cannotFail(key)
        ? key
        : Expressions.onlyIf(rex, Expressions.and(rex, guards), key);
  }

  private static int register(List<RexNode> columns, RexNode value) {
    if (!columns.contains(value)) {
      columns.add(value);
    }
    return columns.indexOf(value);
  }

  private static RexNode equality(
      RexBuilder rex, JoinKind type, JoinKey.Nulls nulls, List<RexNode> sides) {
    if (nulls == JoinKey.Nulls.MATCH) {
      return Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, sides);
    }
    RexNode equals = Expressions.predicate(rex, SqlStdOperatorTable.EQUALS, sides);
    if (nulls == JoinKey.Nulls.UNKNOWN && type == JoinKind.LEFT_ANTI) {
      return Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_FALSE, List.of(equals));
    }
    return nulls == JoinKey.Nulls.NEVER_MATCH && type == JoinKind.LEFT_MARK
        ? Expressions.predicate(rex, SqlStdOperatorTable.IS_TRUE, List.of(equals))
        : equals;
  }
}
