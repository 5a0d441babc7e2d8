package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** AND or OR. An operand is evaluated only for the rows that those before it left open. */
final class Connective extends Kernel {
  private static final long serialVersionUID = 1L;

  private final boolean isAnd;

  Connective(boolean isAnd, List<Kernel> operands) {
    super(ColumnType.BOOLEAN, operands);
    this.isAnd = isAnd;
  }

  @Override
  Vector evaluate(Batch batch, Scope scope) {
    long decisive = isAnd ? 0 : 1;
    long[] truth = new long[batch.size()];
    Arrays.fill(truth, 1 - decisive);
    boolean[] nulls = null;
    Undecided open = new Undecided(batch);
    for (int next = 0; next < operands.size() && !open.isEmpty(); next++) {
      Values values = operand(next).values(open.batch(), scope);
      long[] operandTruth = values.longs();
      int[] settled = scope.indexes(values.count());
      int count = 0;
      for (int i = 0; i < values.count(); i++) {
        if (values.isNull(i)) {
          nulls = nulls == null ? new boolean[truth.length] : nulls;
          nulls[open.index(i)] = true;
        } else if (operandTruth[values.rows()[i]] == decisive) {
          settled[count++] = i;
          truth[open.index(i)] = decisive;
          if (nulls != null) {
            nulls[open.index(i)] = false;
          }
        }
      }
      open.remove(narrow(open.batch(), settled, count));
    }
    return new LongVector(truth, nulls, truth.length);
  }

  @Override
  Batch filter(Batch batch, Scope scope) {
    if (isAnd) {
      Batch left = batch;
      for (int next = 0; next < operands.size() && left.size() > 0; next++) {
        left = operand(next).filter(left, scope);
      }
      return left;
    }
    byte[] passes = new byte[batch.size()];
    Undecided open = new Undecided(batch);
    for (int next = 0; next < operands.size() && !open.isEmpty(); next++) {
      Batch passed = operand(next).filter(open.batch(), scope);
      int[] indexes = open.remove(passed);
      for (int i = 0; i < passed.size(); i++) {
        passes[indexes[i]] = 1;
      }
    }
    int[] indexes = scope.indexes(passes.length);
    int count = 0;
    for (int i = 0; i < passes.length; i++) {
      indexes[count] = i;
      count += passes[i];
    }
    return narrow(batch, indexes, count);
  }

  @Override
  boolean mayPass(IntFunction<Bounds> bounds, Scope scope) {
    for (Kernel operand : operands) {
      if (operand.mayPass(bounds, scope) != isAnd) {
        return !isAnd;
      }
    }
    return isAnd;
  }
}
