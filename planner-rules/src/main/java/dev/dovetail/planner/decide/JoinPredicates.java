package dev.dovetail.planner.decide;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.algorithm.KeyTypes;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.JoinCondition;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A join's conjuncts, sorted by the part that each plays. See {@link JoinCondition} for the parts.
 *
 * @param comparison the conjuncts of a mark join that may be UNKNOWN and are not keys
 */
public record JoinPredicates(
    List<Equality> equalities, List<RexNode> residual, List<RexNode> comparison) {

  /** An equality between an expression over the left input and one over the right. */
  public record Equality(RexNode left, RexNode right, JoinKey.Nulls nulls) {
    /** Whether both sides are columns that can be hashed as they are. */
    public boolean isKey() {
      return left instanceof RexInputRef
          && right instanceof RexInputRef
          && Expressions.heldAlike(left.getType(), right.getType());
    }
  }

  public static JoinPredicates of(Join join) {
    int leftWidth = Nodes.width(join.getLeft());
    return of(
        JoinFacts.kindOf(join), Expressions.conjuncts(join.getCondition()), i -> i < leftWidth);
  }

  public static JoinPredicates of(JoinKind type, List<RexNode> conjuncts, IntPredicate isLeft) {
    List<Equality> equalities = new ArrayList<>();
    List<RexNode> residual = new ArrayList<>();
    List<RexNode> comparison = new ArrayList<>();
    boolean mark = type == JoinKind.LEFT_MARK;
    boolean keysAllowed =
        !mark
            || Each.all(
                conjuncts,
                term -> !term.getType().isNullable() || equality(term, type, isLeft) != null);
    for (RexNode conjunct : conjuncts) {
      boolean threeValued = mark && conjunct.getType().isNullable();
      Equality equality = equality(conjunct, type, isLeft);
      if (equality != null && (keysAllowed || !threeValued)) {
        equalities.add(equality);
      } else {
        (threeValued ? comparison : residual).add(conjunct);
      }
    }
    return new JoinPredicates(equalities, residual, comparison);
  }

  /** Whether a NULL key on the build side can concern any probe row. */
  public boolean isNullAware() {
    return Each.any(equalities, equality -> equality.nulls == JoinKey.Nulls.UNKNOWN);
  }

  private static @Nullable Equality equality(RexNode term, JoinKind type, IntPredicate isLeft) {
    SqlKind wrapper = term.getKind();
    boolean notIn = wrapper == SqlKind.IS_NOT_FALSE && type == JoinKind.LEFT_ANTI;
    RexNode core = notIn || wrapper == SqlKind.IS_TRUE ? Expressions.operand(term, 0) : term;
    if (core.getKind() != SqlKind.EQUALS && core.getKind() != SqlKind.IS_NOT_DISTINCT_FROM) {
      return null;
    }
    RexNode a = Expressions.operand(core, 0);
    RexNode b = Expressions.operand(core, 1);
    if (!Expressions.isMovable(core) || !KeyTypes.canHash(a.getType(), b.getType())) {
      return null;
    }
    JoinKey.Nulls nulls = JoinKey.Nulls.NEVER_MATCH;
    if (core.getKind() == SqlKind.IS_NOT_DISTINCT_FROM) {
      nulls = JoinKey.Nulls.MATCH;
    } else if ((notIn || (type == JoinKind.LEFT_MARK && core == term))
        && (a.getType().isNullable() || b.getType().isNullable())) {
      nulls = JoinKey.Nulls.UNKNOWN;
    }
    if (readsOnly(a, isLeft, true) && readsOnly(b, isLeft, false)) {
      return new Equality(a, b, nulls);
    }
    return readsOnly(b, isLeft, true) && readsOnly(a, isLeft, false)
        ? new Equality(b, a, nulls)
        : null;
  }

  private static boolean readsOnly(RexNode node, IntPredicate isLeft, boolean left) {
    if (node instanceof RexInputRef column) {
      return isLeft.test(column.getIndex()) == left;
    }
    ImmutableBitSet columns = Expressions.columns(node);
    return !columns.isEmpty() && Each.all(columns.asList(), column -> isLeft.test(column) == left);
  }
}
