package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import java.io.Serializable;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;

/** A compiled list of expressions: immutable, serializable, and shared by all threads. */
public final class Projection implements Serializable {
  private static final long serialVersionUID = 1L;

  private final List<Kernel> kernels;

  private Projection(List<Kernel> kernels) {
    this.kernels = kernels;
  }

  /** Compiles expressions in which {@code $n} is column {@code n} of the batches to come. */
  public static Projection of(List<? extends RexNode> nodes, RexBuilder rexBuilder) {
    return new Projection(nodes.stream().map(new Compiler(rexBuilder)::compile).toList());
  }

  public List<ColumnType> types() {
    return kernels.stream().map(kernel -> kernel.type).toList();
  }

  /** Returns a projector for one thread, which takes parameters from the context. */
  public Projector projector(DataContext context) {
    Scope scope = new Scope(context);
    return batch ->
        new Batch(
            kernels.stream().map(k -> k.evaluate(batch, scope)).toArray(Vector[]::new),
            batch.size());
  }

  /** Computes a list of expressions. */
  public interface Projector {
    /** Returns one row for each selected row, in order. The result may have a selection. */
    Batch apply(Batch batch);
  }
}
