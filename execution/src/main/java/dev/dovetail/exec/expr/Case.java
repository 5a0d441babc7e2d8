package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import java.util.Arrays;
import java.util.List;

/** CASE or COALESCE. A branch is evaluated only for the rows that take it. */
final class Case extends Kernel {
  private static final long serialVersionUID = 1L;

  private final boolean isCoalesce;
  private final boolean isSimple;

  /** Takes COALESCE's arguments, or CASE's conditions and results in turn and then its ELSE. */
  Case(ColumnType type, boolean isCoalesce, List<Kernel> operands) {
    super(type, operands);
    this.isCoalesce = isCoalesce;
    this.isSimple =
        !isCoalesce
            && operands.size() == 3
            && operand(2) instanceof Constant.Literal
            && (type.layout() == ColumnType.Layout.LONG
                || type.layout() == ColumnType.Layout.DECIMAL);
  }

  @Override
  Vector evaluate(Batch batch, KernelState state) {
    return isSimple ? overDefault(batch, state) : byBranch(batch, state);
  }

  /** Writes one branch's numbers over a constant ELSE, as most conditional sums need. */
  private Vector overDefault(Batch batch, KernelState state) {
    int size = batch.size();
    Batch taken = operand(0).filter(batch, state);
    if (taken.size() == 0 || taken.size() == size) {
      return operand(taken.size() == 0 ? 2 : 1).evaluate(batch, state);
    }
    Operand values = operand(1).values(taken, state);
    Vector constant = operand(2).evaluate(Constant.ONE_ROW, state);
    int[] indexes = indexes(batch, taken, state);
    if (!(values.vector() instanceof LongVector && constant instanceof LongVector otherwise)) {
      return wide(values, indexes, constant, size);
    }
    long[] results = new long[size];
    if (!otherwise.isNull(0) && otherwise.values()[0] != 0) {
      Arrays.fill(results, otherwise.values()[0]);
    }
    scatter(values, indexes, results);
    boolean hasNulls = otherwise.isNull(0) || values.vector().nulls() != null;
    return new LongVector(
        results, hasNulls ? nulls(values, indexes, otherwise.isNull(0), size) : null, size);
  }

  /** Does the same for decimals that do not fit in longs. */
  private Vector wide(Operand values, int[] indexes, Vector otherwise, int size) {
    VectorBuilder results = VectorBuilder.of(type, 1 + values.count());
    results.append(otherwise, null, 1);
    results.append(values.vector(), values.rows(), values.count());
    int[] order = new int[size];
    for (int i = 0; i < values.count(); i++) {
      order[indexes[i]] = 1 + i;
    }
    return results.build().gather(order, size);
  }

  /** Returns the indexes, among a batch's rows, of some of them. */
  private static int[] indexes(Batch all, Batch some, KernelState state) {
    int[] positions = Selections.orAll(some.selection(), some.size());
    int[] selection = all.selection();
    if (selection == null) {
      return positions;
    }
    int[] byPosition = state.indexes(selection[all.size() - 1] + 1);
    for (int i = 0; i < all.size(); i++) {
      byPosition[selection[i]] = i;
    }
    return Selections.compose(byPosition, positions, some.size());
  }

  private static void scatter(Operand values, int[] indexes, long[] results) {
    long[] longs = values.longs();
    int[] rows = values.rows();
    for (int i = 0; i < values.count(); i++) {
      results[indexes[i]] = longs[rows[i]];
    }
  }

  private static boolean[] nulls(Operand values, int[] indexes, boolean elsewhere, int size) {
    boolean[] nulls = new boolean[size];
    Arrays.fill(nulls, elsewhere);
    for (int i = 0; i < values.count(); i++) {
      nulls[indexes[i]] = values.isNull(i);
    }
    return nulls;
  }

  /** Lays the branches' results end to end, then gathers them into the order of the rows. */
  private Vector byBranch(Batch batch, KernelState state) {
    int size = batch.size();
    VectorBuilder results = VectorBuilder.of(type, size);
    Undecided rows = new Undecided(batch);
    for (int next = 0; results.size() < size; next += isCoalesce ? 1 : 2) {
      boolean isTested = !isCoalesce && next < operands.size() - 1;
      Batch taken = isTested ? operand(next).filter(rows.left(state), state) : rows.left(state);
      if (taken.size() == 0) {
        continue;
      }
      Operand values = operand(isTested ? next + 1 : next).values(taken, state);
      int[] positions = values.rows();
      if (isCoalesce && next < operands.size() - 1 && values.vector().nulls() != null) {
        positions = Arrays.copyOf(Selections.orAll(null, taken.size()), taken.size());
        taken = narrow(taken, positions, values.dropNulls(positions, taken.size()));
        Selections.notNull(values.vector(), values.rows(), values.count(), positions);
      }
      boolean isDense = Selections.isAll(positions);
      if (taken.size() == size) {
        return isDense ? values.vector().prefix(size) : values.vector().gather(positions, size);
      }
      if (new Batch(new Vector[] {values.vector()}, taken.size()).textsMayExceed(Batch.MAX_BYTES)) {
        Parts.check(values.vector().variableBytes(positions, taken.size()), size, size);
      }
      rows.settle(taken);
      results.append(values.vector(), isDense ? null : positions, taken.size());
    }
    return results.build().gather(rows.order(state), size);
  }
}
