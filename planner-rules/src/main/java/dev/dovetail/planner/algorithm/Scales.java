package dev.dovetail.planner.algorithm;

import dev.dovetail.estimate.Kinds;
import dev.dovetail.planner.logical.Expressions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;

/**
 * Moves a constant limit inside a product, a quotient, a root or a sum of squares. {@code (p.x -
 * b.x) / 60 <= 2} implies {@code p.x - b.x <= 180}, and {@code SQRT(dx * dx + dy * dy) < 5} implies
 * {@code ABS(dx) <= 5} and {@code ABS(dy) <= 5}, or nearly: each step widens the limit by what its
 * operation may have rounded away.
 */
final class Scales {
  private static final double RELATIVE_ERROR = 1e-6;

  /** A floating-point result below this may have lost all its digits. */
  private static final double TINY = 1e-30;

  /** A larger limit might not fit the decimals that {@link Differences} adds in. */
  private static final double MAX_LIMIT = 1e15;

  private static final int MAX_SCALE = 9;

  private final Sides sides;
  private final List<RexNode> implied = new ArrayList<>();

  private Scales(Sides sides) {
    this.sides = sides;
  }

  /** Other inequalities that hold wherever one does, if any. */
  static List<RexNode> implied(RexNode comparison, Sides sides) {
    Scales scales = new Scales(sides);
    for (int i = 0; i < 2 && comparison.isA(Inequality.KINDS); i++) {
      int sign = i == Inequality.lowerOperand(comparison) ? 1 : -1;
      double limit = sign * Expressions.number(Expressions.operand(comparison, 1 - i));
      scales.descend(Expressions.operand(comparison, i), sign, limit, false);
    }
    return scales.implied;
  }

  /**
   * Follows {@code sign * value <= limit} into the operands.
   *
   * @param hasMoved whether this says more than the comparison as written
   */
  private void descend(RexNode value, int sign, double limit, boolean hasMoved) {
    if (!(Math.abs(limit) < MAX_LIMIT)
        || !(value instanceof RexCall call)
        || !sides.readsBoth(value)
        || !SqlTypeName.NUMERIC_TYPES.contains(value.getType().getSqlTypeName())) {
      return;
    }
    double wider = limit + RELATIVE_ERROR * Math.abs(limit) + lastDigit(value.getType());
    SqlKind kind = Kinds.unchecked(call);
    List<RexNode> operands = call.getOperands();
    double last =
        operands.isEmpty() ? Double.NaN : Expressions.number(operands.get(operands.size() - 1));
    if (kind == SqlKind.CAST && SqlTypeUtil.isNumeric(operands.get(0).getType())) {
      descend(operands.get(0), sign, wider, hasMoved);
    } else if (kind == SqlKind.DIVIDE && last > 0) {
      descend(operands.get(0), sign, wider * last, true);
    } else if (kind == SqlKind.TIMES && last > 0) {
      descend(operands.get(0), sign, wider / last, true);
    } else if (kind == SqlKind.TIMES && Expressions.number(operands.get(0)) > 0) {
      descend(operands.get(1), sign, wider / Expressions.number(operands.get(0)), true);
    } else if (sign > 0 && (isNamed(call, "SQRT") || (isNamed(call, "POWER") && last == 0.5))) {
      descend(operands.get(0), 1, wider * wider, true);
    } else if (sign > 0 && isSquare(call)) {
      RexNode root = operands.get(0);
      RexNode size = sides.rex().makeCall(root.getType(), SqlStdOperatorTable.ABS, List.of(root));
      descend(size, 1, Math.sqrt(Math.max(0, wider)), true);
    } else if (sign > 0 && kind == SqlKind.PLUS && isSumOfSquares(call)) {
      operands.forEach(term -> descend(term, 1, wider, true));
    } else if (hasMoved) {
      RexNode bound = literal(value.getType(), sign, wider);
      implied.add(
          Expressions.predicate(
              sides.rex(),
              SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
              sign > 0 ? List.of(value, bound) : List.of(bound, value)));
    }
  }

  private RexNode literal(RelDataType type, int sign, double limit) {
    if (SqlTypeUtil.isApproximateNumeric(type)) {
      return sides.rex().makeApproxLiteral(BigDecimal.valueOf(sign * limit));
    }
    int scale = Math.max(0, Math.min(MAX_SCALE, type.getScale()));
    BigDecimal rounded = BigDecimal.valueOf(limit).setScale(scale, RoundingMode.CEILING);
    return sides.rex().makeExactLiteral(sign > 0 ? rounded : rounded.negate());
  }

  private static double lastDigit(RelDataType type) {
    return SqlTypeUtil.isApproximateNumeric(type) ? TINY : StrictMath.pow(10, -type.getScale());
  }

  private static boolean isSquare(RexCall call) {
    return Kinds.unchecked(call) == SqlKind.TIMES
        ? call.operands.get(0).equals(call.operands.get(1))
        : isNamed(call, "POWER") && Expressions.number(call.operands.get(1)) == 2;
  }

  private static boolean isSumOfSquares(RexNode value) {
    return value instanceof RexCall call
        && (isSquare(call)
            || ((Kinds.unchecked(call) == SqlKind.PLUS || call.isA(SqlKind.CAST))
                && call.operands.stream().allMatch(Scales::isSumOfSquares)));
  }

  private static boolean isNamed(RexCall call, String name) {
    return call.getOperator().getName().equals(name)
        && !(call.getOperator() instanceof SqlUserDefinedFunction);
  }
}
