package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.expr.ExactArithmetic.Operation;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.stream.Stream;
import org.apache.calcite.sql.type.SqlTypeName;

/** Builds the kernels for arithmetic, by way of intermediate decimals that cannot overflow. */
final class Numbers {
  /**
   * More digits than a product of two rescaled DECIMALs has, or a double at any DECIMAL's scale.
   */
  static final int INTERMEDIATE_DIGITS = 400;

  private static final BigInteger[] LARGEST_BY_DIGITS =
      Stream.iterate(
              BigInteger.ZERO, nines -> nines.multiply(BigInteger.TEN).add(BigInteger.valueOf(9)))
          .limit(INTERMEDIATE_DIGITS + 1)
          .toArray(BigInteger[]::new);

  private Numbers() {}

  static boolean isExact(ColumnType type) {
    return type.name() == SqlTypeName.DECIMAL
        || (SqlTypeName.INT_TYPES.contains(type.name()) && type.layout() == ColumnType.Layout.LONG);
  }

  static boolean isApproximate(ColumnType type) {
    return type.layout() == ColumnType.Layout.DOUBLE;
  }

  static boolean isNumber(ColumnType type) {
    return isExact(type) || isApproximate(type);
  }

  static DataException divisionByZero() {
    return new DataException("Division by zero");
  }

  /** Returns the largest unscaled value of an exact type or an interval. */
  static BigInteger max(ColumnType type) {
    return switch (type.name()) {
      case DECIMAL -> LARGEST_BY_DIGITS[Math.min(type.precision(), INTERMEDIATE_DIGITS)];
      case TINYINT -> BigInteger.valueOf(Byte.MAX_VALUE);
      case SMALLINT -> BigInteger.valueOf(Short.MAX_VALUE);
      case INTEGER, INTERVAL_YEAR, INTERVAL_YEAR_MONTH, INTERVAL_MONTH ->
          BigInteger.valueOf(Integer.MAX_VALUE);
      default -> BigInteger.valueOf(Long.MAX_VALUE);
    };
  }

  /** Returns {@code left operation right}. A quotient that is not a DECIMAL drops its fraction. */
  static Kernel arithmetic(ColumnType type, Operation operation, Kernel left, Kernel right) {
    if (isApproximate(type)) {
      return new DoubleArithmetic(type, operation, toDouble(left), toDouble(right));
    } else if (type.rangeOfResults() != type) {
      return Retype.of(type, arithmetic(type.rangeOfResults(), operation, left, right));
    }
    int leftScale = left.type.scale();
    int rightScale = right.type.scale();
    if (operation == Operation.DIVIDE) {
      int divisorScale = Math.max(rightScale, leftScale - type.scale());
      Kernel divisor = widen(right, divisorScale);
      if (type.name() != SqlTypeName.DECIMAL) {
        return new ExactArithmetic(
            type, operation, RoundingMode.DOWN, widen(left, divisorScale), divisor);
      }
      int digits = divisorScale + type.scale() - leftScale;
      return rescale(
          new Quotient(intermediate(type.scale()), left, divisor, digits),
          type,
          RoundingMode.HALF_UP);
    }
    boolean isProduct = operation == Operation.MULTIPLY;
    int scale = isProduct ? leftScale + rightScale : Math.max(leftScale, rightScale);
    Kernel result =
        new ExactArithmetic(
            scale == type.scale() ? type : intermediate(scale),
            operation,
            RoundingMode.UNNECESSARY,
            isProduct ? left : widen(left, scale),
            isProduct ? right : widen(right, scale));
    return rescale(result, type, RoundingMode.HALF_UP);
  }

  static Kernel negate(ColumnType type, Kernel operand) {
    return arithmetic(
        type, Operation.MULTIPLY, operand, new Constant.Literal(ColumnType.BIGINT, -1L));
  }

  /** Rounds a number to some fraction digits, which may be negative, and gives it a type. */
  static Kernel round(ColumnType type, Kernel operand, int digits, RoundingMode rounding) {
    if (isApproximate(operand.type)) {
      int bounded = Math.max(-INTERMEDIATE_DIGITS, Math.min(digits, INTERMEDIATE_DIGITS));
      return isApproximate(type)
          ? new RoundDouble(type, operand, bounded, rounding)
          : rescale(
              new RoundDouble(intermediate(bounded), operand, bounded, rounding), type, rounding);
    }
    int scale = Math.max(-INTERMEDIATE_DIGITS / 2, Math.min(digits, operand.type.scale()));
    return rescale(rescale(operand, intermediate(scale), rounding), type, rounding);
  }

  /** Converts between exact types, rounding if the scale shrinks and checking the range. */
  private static Kernel rescale(Kernel operand, ColumnType type, RoundingMode rounding) {
    int shift = type.scale() - operand.type.scale();
    if (shift == 0 && max(operand.type).compareTo(max(type)) <= 0) {
      return Compiler.fold(Retype.of(type, operand));
    }
    Kernel power =
        new Constant.Literal(intermediate(0), BigDecimal.ONE.movePointRight(Math.abs(shift)));
    return Compiler.fold(
        new ExactArithmetic(
            type, shift < 0 ? Operation.DIVIDE : Operation.MULTIPLY, rounding, operand, power));
  }

  /** Gives an exact number a scale that is no smaller than its own. */
  static Kernel widen(Kernel operand, int scale) {
    return scale == operand.type.scale()
        ? operand
        : rescale(operand, intermediate(scale), RoundingMode.UNNECESSARY);
  }

  static Kernel toDouble(Kernel operand) {
    return isApproximate(operand.type) ? operand : Compiler.fold(new ToDouble(operand));
  }

  private static ColumnType intermediate(int scale) {
    return new ColumnType(SqlTypeName.DECIMAL, INTERMEDIATE_DIGITS, scale);
  }
}
