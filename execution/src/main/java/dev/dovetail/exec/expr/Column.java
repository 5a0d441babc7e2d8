package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import java.util.function.IntFunction;
import org.apache.calcite.util.ImmutableBitSet;

/** A column of the input. */
final class Column extends Kernel {
  private static final long serialVersionUID = 1L;

  final int ordinal;

  Column(ColumnType type, int ordinal) {
    super(type, Dependence.ROW, ImmutableBitSet.of(ordinal));
    this.ordinal = ordinal;
  }

  @Override
  Vector evaluate(Batch batch, KernelState state) {
    int[] selection = batch.selection();
    Vector vector = batch.column(ordinal);
    return selection == null ? vector.prefix(batch.size()) : vector.gather(selection, batch.size());
  }

  @Override
  Operand values(Batch batch, KernelState state) {
    return new Operand(
        batch.column(ordinal), Selections.orAll(batch.selection(), batch.size()), batch.size());
  }

  @Override
  Bounds bounds(IntFunction<Bounds> bounds, KernelState state) {
    return bounds.apply(ordinal);
  }
}
