package dev.dovetail.exec.expr;

import com.google.common.math.LongMath;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.LongBuilder;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.Selections;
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
    BigInteger x = magnitude(left);
    BigInteger y = magnitude(right);
    BigInteger largest = operation == Operation.MULTIPLY ? x.multiply(y) : x.add(y);
    this.checksRange = max.bitLength() < Long.SIZE - 1 && largest.compareTo(max) > 0;
  }

  @Override
  Vector evaluate(Batch batch, KernelState state) {
    return compute(batch, state, new long[batch.size()]);
  }

  private Vector compute(Batch batch, KernelState state, long[] result) {
    Operand left = input(0, batch, state);
    Operand right = input(1, batch, state);
    boolean[] nulls = Operand.nullsOf(left, right);
    if (left.vector() instanceof LongVector && right.vector() instanceof LongVector) {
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
      if (!checksRange || fits(result, batch.size())) {
        return new LongVector(result, nulls, batch.size());
      }
    }
    return rowByRow(left, right);
  }

  /** Nobody else sees an intermediate result, so it goes to an array that stays in the cache. */
  private Operand input(int side, Batch batch, KernelState state) {
    if (!(operand(side) instanceof ExactArithmetic inner)) {
      return operand(side).values(batch, state);
    }
    long[][] spaces = state.state(this, () -> new long[2][0]);
    int size = batch.size();
    spaces[side] = spaces[side].length < size ? new long[size] : spaces[side];
    return new Operand(
        Outlined.call(() -> inner.compute(batch, state, spaces[side])),
        Selections.orAll(null, size),
        size);
  }

  private static void add(Operand left, Operand right, long[] out) {
    long[] x = left.longs();
    long[] y = right.longs();
    if (left.isDense() && right.isDense()) {
      for (int i = 0; i < left.count(); i++) {
        out[i] = Math.addExact(x[i], y[i]);
      }
    } else {
      for (int i = 0; i < left.count(); i++) {
        out[i] = Math.addExact(x[left.rows()[i]], y[right.rows()[i]]);
      }
    }
  }

  private static void subtract(Operand left, Operand right, long[] out) {
    long[] x = left.longs();
    long[] y = right.longs();
    if (left.isDense() && right.isDense()) {
      for (int i = 0; i < left.count(); i++) {
        out[i] = Math.subtractExact(x[i], y[i]);
      }
    } else {
      for (int i = 0; i < left.count(); i++) {
        out[i] = Math.subtractExact(x[left.rows()[i]], y[right.rows()[i]]);
      }
    }
  }

  private static void multiply(Operand left, Operand right, long[] out) {
    long[] x = left.longs();
    long[] y = right.longs();
    if (left.isDense() && right.isDense()) {
      for (int i = 0; i < left.count(); i++) {
        out[i] = Math.multiplyExact(x[i], y[i]);
      }
    } else {
      for (int i = 0; i < left.count(); i++) {
        out[i] = Math.multiplyExact(x[left.rows()[i]], y[right.rows()[i]]);
      }
    }
  }

  private void divide(Operand left, Operand right, boolean @Nullable [] nulls, long[] out) {
    long[] xs = left.longs();
    long[] ys = right.longs();
    for (int i = 0; i < left.count(); i++) {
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

  private boolean fits(long[] results, int count) {
    // The OR of the magnitudes is at least the largest, and settles nearly every batch.
    long magnitudes = 0;
    for (int i = 0; i < count; i++) {
      magnitudes |= results[i] ^ (results[i] >> 63);
    }
    long high = max.longValue();
    long low = min.longValue();
    return magnitudes < high
        || Arrays.stream(results, 0, count).allMatch(result -> low <= result && result <= high);
  }

  /** Returns a number that no unscaled value of an operand exceeds in magnitude. */
  private static BigInteger magnitude(Kernel operand) {
    if (operand instanceof Constant.Literal literal && literal.value instanceof Number value) {
      return new BigDecimal(value.toString())
          .movePointRight(operand.type.scale())
          .toBigInteger()
          .abs();
    }
    return Numbers.max(operand.type).add(BigInteger.ONE);
  }

  private Vector rowByRow(Operand left, Operand right) {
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
