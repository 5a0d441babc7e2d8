package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.calcite.sql.SqlKind;

/** Compares two operands of one layout and scale. */
final class Comparison extends Kernel {
  private static final long serialVersionUID = 1L;

  /**
   * Every comparison is {@code <} or {@code <>}, perhaps negated, perhaps with its sides swapped.
   */
  private final boolean isOrder;

  private final boolean negated;
  private final boolean nullIsValue;

  private Comparison(
      Kernel left, Kernel right, boolean isOrder, boolean negated, boolean nullIsValue) {
    super(ColumnType.BOOLEAN, List.of(left, right));
    this.isOrder = isOrder;
    this.negated = negated;
    this.nullIsValue = nullIsValue;
  }

  static Comparison of(SqlKind kind, Kernel left, Kernel right) {
    return switch (kind) {
      case LESS_THAN -> new Comparison(left, right, true, false, false);
      case GREATER_THAN -> new Comparison(right, left, true, false, false);
      case LESS_THAN_OR_EQUAL -> new Comparison(right, left, true, true, false);
      case GREATER_THAN_OR_EQUAL -> new Comparison(left, right, true, true, false);
      case NOT_EQUALS -> new Comparison(left, right, false, false, false);
      case EQUALS -> new Comparison(left, right, false, true, false);
      case IS_DISTINCT_FROM -> new Comparison(left, right, false, false, true);
      case IS_NOT_DISTINCT_FROM -> new Comparison(left, right, false, true, true);
      default -> throw new IllegalArgumentException("Not a comparison: " + kind);
    };
  }

  @Override
  Vector evaluate(Batch batch, KernelState state) {
    Operand left = operand(0).values(batch, state);
    Operand right = operand(1).values(batch, state);
    int[] passed = state.indexes(batch.size());
    int count = select(left, right, passed);
    return truth(passed, count, nullIsValue ? null : Operand.nullsOf(left, right), batch.size());
  }

  @Override
  Batch filter(Batch batch, KernelState state) {
    Operand left = operand(0).values(batch, state);
    Operand right = operand(1).values(batch, state);
    int[] passed = state.indexes(batch.size());
    int count = Outlined.call(() -> select(left, right, passed));
    return narrow(
        batch,
        passed,
        nullIsValue ? count : left.dropNulls(passed, right.dropNulls(passed, count)));
  }

  @Override
  boolean mayPass(IntFunction<Bounds> bounds, KernelState state) {
    if (nullIsValue) {
      return true;
    }
    Bounds left = operand(0).bounds(bounds, state);
    Bounds right = operand(1).bounds(bounds, state);
    Vector x = left.extremes();
    Vector y = right.extremes();
    if (x == null || y == null) {
      return left.mayHaveValues() && right.mayHaveValues();
    } else if (isOrder) {
      return negated ? Keys.compare(x, 1, y, 0) >= 0 : Keys.compare(x, 0, y, 1) < 0;
    }
    return !negated || (left.mayOverlap(y, 0, 1) && right.mayOverlap(x, 0, 1));
  }

  private int select(Operand left, Operand right, int[] out) {
    Vector x = left.vector();
    Vector y = right.vector();
    boolean nullsMatter = nullIsValue && (x.nulls() != null || y.nulls() != null);
    if (x instanceof LongVector && y instanceof LongVector && !nullsMatter) {
      return isOrder ? selectLess(left, right, out) : selectDifferent(left, right, out);
    } else if (x instanceof TextVector && !isOrder && !nullsMatter) {
      return selectDifferentTexts(left, right, out);
    }
    int count = 0;
    for (int i = 0; i < left.count(); i++) {
      int l = left.rows()[i];
      int r = right.rows()[i];
      boolean holds = isOrder ? Keys.compare(x, l, y, r) < 0 : !Keys.equal(x, l, y, r);
      out[count] = i;
      count += holds == negated ? 0 : 1;
    }
    return count;
  }

  private int selectLess(Operand left, Operand right, int[] out) {
    long[] xs = left.longs();
    long[] ys = right.longs();
    int[] l = left.rows();
    int[] r = right.rows();
    int flip = negated ? 1 : 0;
    int size = left.count();
    int count = 0;
    boolean isDense = left.isDense() && right.isDense();
    for (int i = 0; i < size; i++) {
      long x = xs[isDense ? i : l[i]];
      long y = ys[isDense ? i : r[i]];
      long difference = x - y;
      out[count] = i;
      // The sign of the difference, corrected for overflow: a branch here would be unpredictable.
      count += (int) ((difference ^ ((x ^ y) & (difference ^ x))) >>> 63) ^ flip;
    }
    return count;
  }

  private int selectDifferentTexts(Operand left, Operand right, int[] out) {
    TextVector x = (TextVector) left.vector();
    TextVector y = (TextVector) right.vector();
    int[] l = left.rows();
    int[] r = right.rows();
    int count = 0;
    for (int i = 0; i < left.count(); i++) {
      out[count] = i;
      count += x.entries().equal(x.entry(l[i]), y.entries(), y.entry(r[i])) == negated ? 1 : 0;
    }
    return count;
  }

  private int selectDifferent(Operand left, Operand right, int[] out) {
    long[] xs = left.longs();
    long[] ys = right.longs();
    int[] l = left.rows();
    int[] r = right.rows();
    int flip = negated ? 1 : 0;
    int size = left.count();
    int count = 0;
    for (int i = 0; i < size; i++) {
      long bits = xs[l[i]] ^ ys[r[i]];
      out[count] = i;
      count += (int) ((bits | -bits) >>> 63) ^ flip;
    }
    return count;
  }
}
