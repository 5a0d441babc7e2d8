package dev.dovetail.planner.subquery;

import dev.dovetail.planner.logical.Expressions;
import java.util.function.Predicate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/**
 * A lifted predicate {@code inner = outer}, or its null-safe form. The inner rows that one outer
 * row sees all have the same {@code inner}, so grouping by it keeps outer rows apart.
 */
record Key(RexNode inner, SqlOperator equality, RexNode outer) {
  /** Reads a predicate as a key; null if it is none. */
  static @Nullable Key of(RexNode predicate, Correlation correlation) {
    return of(
        predicate,
        inner -> !Expressions.columns(inner).isEmpty() && !correlation.isReadBy(inner),
        outer -> Expressions.columns(outer).isEmpty());
  }

  /** Reads an equality between two kinds of value; null if it is anything else. */
  static @Nullable Key of(
      RexNode predicate, Predicate<RexNode> isInner, Predicate<RexNode> isOuter) {
    if (!predicate.isA(SqlKind.EQUALS) && !predicate.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
      return null;
    }
    RexCall call = (RexCall) predicate;
    for (int side = 0; side < 2; side++) {
      RexNode inner = call.getOperands().get(side);
      RexNode outer = call.getOperands().get(1 - side);
      if (isInner.test(inner)
          && isOuter.test(outer)
          && ExpressionBuilder.compareExactly(inner.getType(), outer.getType())
          && !Expressions.isGuarded(predicate)) {
        return new Key(inner, call.getOperator(), outer);
      }
    }
    return null;
  }

  boolean isNullSafe() {
    return equality.getKind() == SqlKind.IS_NOT_DISTINCT_FROM;
  }

  /** The predicate, once a node has moved the inner value. */
  RexNode on(ExpressionBuilder expressions, RexNode movedInner) {
    return expressions.call(equality, movedInner, outer);
  }
}
