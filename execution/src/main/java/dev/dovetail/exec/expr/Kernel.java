package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import java.io.Serializable;
import java.util.function.IntFunction;

/** A node of a compiled expression. */
abstract class Kernel implements Serializable {
  private static final long serialVersionUID = 1L;

  final ColumnType type;

  Kernel(ColumnType type) {
    this.type = type;
  }

  abstract Vector evaluate(Batch batch, Scope scope);

  abstract Batch filter(Batch batch, Scope scope);

  abstract boolean mayPass(IntFunction<Bounds> bounds, Scope scope);
}
