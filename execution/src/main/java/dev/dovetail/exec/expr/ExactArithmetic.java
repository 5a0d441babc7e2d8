package dev.dovetail.exec.expr;

import com.google.common.math.LongMath;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.LongBuilder;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.WideVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on integers and unscaled decimals, checked against the range of the result's type.
 * Scales are not its concern: {@link Numbers} lines them up first.
 *
 * <p>A batch is tried on longs, NULL positions included. If anything in it overflows or divides by
 * zero, it is done again row by row on BigIntegers, which gives the answer or the true error.
 */
final class ExactArithmetic extends Kernel {
  private static final long serialVersionUID = 1L;

  private final Operation operation;
  private final RoundingMode rounding;
  private final BigInteger min;
  private final BigInteger max;

  /** Whether the types leave room for a result that fits a long but not its type. */
  private final boolean checksRange;

  /** What to compute. */
  enum Operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER
  }

  ExactArithmetic(
      ColumnType type, Operation operation, RoundingMode rounding, Kernel left, Kernel right) {
    super(type, List.of(left, right));
    this.operation = operation;
    this.rounding = rounding;
    this.max = Numbers.max(type);
    this.min = type.name() == SqlTypeName.DECIMAL ? max.negate() : max.not();
    BigInteger x = Numbers.max(left.type).add(BigInteger.ONE);
    BigInteger y = Numbers.max(right.type).add(BigInteger.ONE);
    BigInteger largest = operation == Operation.MULTIPLY ? x.multiply(y) : x.add(y);
    this.checksRange = max.bitLength() < Long.SIZE - 1 && largest.compareTo(max) > 0;
  }

  @Override
  boolean failsItself() {
    return true;
  }

  @Override
  Vector evaluate(Batch batch, Scope scope) {
    Values left = operand(0).values(batch, scope);
    Values right = operand(1).values(batch, scope);
    boolean[] nulls = Values.nullsOf(left, right);
    if (left.vector() instanceof LongVector && right.vector() instanceof LongVector) {
      long[] result = new long[batch.size()];
      try {
        switch (operation) {
          case ADD -> add(left, right, result);
          case SUBTRACT -> subtract(left, right, result);
          case MULTIPLY -> multiply(left, right, result);
          case DIVIDE, REMAINDER -> divide(left, right, nulls, result);
        }
      } catch (ArithmeticException e) {
        return rowByRow(left, right);
      }
      if (!checksRange || fits(result)) {
        return new LongVector(result, nulls, result.length);
      }
    }
    return rowByRow(left, right);
  }

  private static void add(Values left, Values right, long[] out) {
    long[] x = left.longs();
    long[] y = right.longs();
    if (left.isDense() && right.isDense()) {
      for (int i = 0; i < out.length; i++) {
        out[i] = Math.addExact(x[i], y[i]);
      }
    } else {
      for (int i = 0; i < out.length; i++) {
        out[i] = Math.addExact(x[left.rows()[i]], y[right.rows()[i]]);
      }
    }
  }

  private static void subtract(Values left, Values right, long[] out) {
    long[] x = left.longs();
    long[] y = right.longs();
    if (left.isDense() && right.isDense()) {
      for (int i = 0; i < out.length; i++) {
        out[i] = Math.subtractExact(x[i], y[i]);
      }
    } else {
      for (int i = 0; i < out.length; i++) {
        out[i] = Math.subtractExact(x[left.rows()[i]], y[right.rows()[i]]);
      }
    }
  }

  private static void multiply(Values left, Values right, long[] out) {
    long[] x = left.longs();
    long[] y = right.longs();
    if (left.isDense() && right.isDense()) {
      for (int i = 0; i < out.length; i++) {
        out[i] = Math.multiplyExact(x[i], y[i]);
      }
    } else {
      for (int i = 0; i < out.length; i++) {
        out[i] = Math.multiplyExact(x[left.rows()[i]], y[right.rows()[i]]);
      }
    }
  }

  private void divide(Values left, Values right, boolean @Nullable [] nulls, long[] out) {
    long[] xs = left.longs();
    long[] ys = right.longs();
    for (int i = 0; i < out.length; i++) {
      if (nulls == null || !nulls[i]) {
        long x = xs[left.rows()[i]];
        long y = ys[right.rows()[i]];
        if (operation == Operation.REMAINDER) {
          out[i] = x % y;
        } else {
          out[i] = y == -1 ? Math.negateExact(x) : LongMath.divide(x, y, rounding);
        }
      }
    }
  }

  private boolean fits(long[] results) {

    // The OR of the magnitudes is at least the largest, and settles nearly every batch.
    long magnitudes = 0;
    for (long result : results) {
      magnitudes |= result ^ (result >> 63);
    }
    long high = max.longValue();
    long low = min.longValue();
    return magnitudes < high
        || Arrays.stream(results).allMatch(result -> low <= result && result <= high);
  }

  private Vector rowByRow(Values left, Values right) {
    LongBuilder results = new LongBuilder(type, left.count());
    for (int i = 0; i < left.count(); i++) {
      if (left.isNull(i) || right.isNull(i)) {
        results.appendNull();
        continue;
      }
      BigInteger result =
          apply(
              WideVector.unscaled(left.vector(), left.rows()[i]),
              WideVector.unscaled(right.vector(), right.rows()[i]));
      if (result.compareTo(min) < 0 || result.compareTo(max) > 0) {
        throw DataException.overflow(type);
      }
      results.appendUnscaled(result);
    }
    return results.build();
  }

  private BigInteger apply(BigInteger x, BigInteger y) {
    if (y.signum() == 0 && (operation == Operation.DIVIDE || operation == Operation.REMAINDER)) {
      throw Numbers.divisionByZero();
    }
    return switch (operation) {
      case ADD -> x.add(y);
      case SUBTRACT -> x.subtract(y);
      case MULTIPLY -> x.multiply(y);
      case DIVIDE -> new BigDecimal(x).divide(new BigDecimal(y), 0, rounding).toBigInteger();
      case REMAINDER -> x.remainder(y);
    };
  }
}
