package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import java.util.Arrays;
import java.util.List;

/** CASE or COALESCE. A branch is evaluated only for the rows that take it. */
final class Choice extends Kernel {
  private static final long serialVersionUID = 1L;

  private final boolean isCoalesce;

  /** Takes COALESCE's arguments, or CASE's conditions and results in turn and then its ELSE. */
  Choice(ColumnType type, boolean isCoalesce, List<Kernel> operands) {
    super(type, operands);
    this.isCoalesce = isCoalesce;
  }

  /** Lays the branches' results end to end, then gathers them into the order of the rows. */
  @Override
  Vector evaluate(Batch batch, Scope scope) {
    int size = batch.size();
    VectorBuilder results = VectorBuilder.of(type, size);
    int[] order = new int[size];
    Undecided open = new Undecided(batch);
    for (int next = 0; !open.isEmpty(); next += isCoalesce ? 1 : 2) {
      boolean isLast = next == operands.size() - 1;
      Batch taken = isLast || isCoalesce ? open.batch() : operand(next).filter(open.batch(), scope);
      if (taken.size() == 0) {
        continue;
      }
      Values values = operand(isLast || isCoalesce ? next : next + 1).values(taken, scope);
      int[] rows = values.rows();
      if (isCoalesce && !isLast && values.vector().nulls() != null) {
        int[] present = Arrays.copyOf(Selections.orAll(null, taken.size()), taken.size());
        taken = narrow(taken, present, values.dropNulls(present, taken.size()));
        rows = present;
        Selections.notNull(values.vector(), values.rows(), values.count(), rows);
      }
      if (taken.size() == size) {
        return values.vector().gather(rows, size);
      }
      int[] indexes = open.remove(taken);
      for (int i = 0; i < taken.size(); i++) {
        order[indexes[i]] = results.size() + i;
      }
      results.append(values.vector(), rows, taken.size());
    }
    return results.build().gather(order, size);
  }
}
