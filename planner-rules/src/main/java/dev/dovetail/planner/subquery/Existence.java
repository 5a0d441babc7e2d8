package dev.dovetail.planner.subquery;

import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.jspecify.annotations.Nullable;

/**
 * A conjunct that asks only whether a subquery has a matching row.
 *
 * @param keepsMatches whether outer rows with a match pass (a semi join) or fail (an anti join)
 * @param unknownMatches whether a row whose comparison is unknown counts as a match, as for NOT IN
 */
record Existence(RexSubQuery subquery, boolean keepsMatches, boolean unknownMatches) {
  /** Reads a conjunct; null if it is of another form. */
  static @Nullable Existence of(RexNode conjunct) {
    return of(conjunct, true, false, false);
  }

  /** The arguments tell whether an outer row passes when the expression has that value. */
  private static @Nullable Existence of(
      RexNode expression, boolean ifTrue, boolean ifFalse, boolean ifUnknown) {
    if (Quantifier.isQuantified(expression)) {
      return new Existence((RexSubQuery) expression, ifTrue, ifUnknown == ifTrue);
    }
    if (!(expression instanceof RexCall call) || call.getOperands().size() != 1) {
      return null;
    }
    RexNode operand = call.getOperands().get(0);
    return switch (call.getKind()) {
      case NOT -> of(operand, ifFalse, ifTrue, ifUnknown);
      case IS_TRUE -> of(operand, ifTrue, ifFalse, ifFalse);
      case IS_NOT_TRUE -> of(operand, ifFalse, ifTrue, ifTrue);
      case IS_FALSE -> of(operand, ifFalse, ifTrue, ifFalse);
      case IS_NOT_FALSE -> of(operand, ifTrue, ifFalse, ifTrue);
      default -> null;
    };
  }
}
