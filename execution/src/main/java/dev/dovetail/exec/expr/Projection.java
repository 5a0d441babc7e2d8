package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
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
    return new Projection(nodes.stream().map(new Compiler(rexBuilder, nodes)::compile).toList());
  }

  public List<ColumnType> types() {
    return kernels.stream().map(kernel -> kernel.type).toList();
  }

  /** Returns a projector for one thread, which takes parameters from the context. */
  public Projector projector(DataContext context) {
    if (kernels.stream().allMatch(Column.class::isInstance)) {
      int[] ordinals = kernels.stream().mapToInt(kernel -> ((Column) kernel).ordinal).toArray();
      return batch -> batch.project(ordinals);
    }
    Scope scope = new Scope(context);
    return batch ->
        batch.size() == 0 ? new BatchBuilder(types(), 0).build() : project(batch, scope);
  }

  private Batch project(Batch batch, Scope scope) {
    Vector[] results = new Vector[kernels.size()];
    for (int i = 0; i < results.length; i++) {
      results[i] = kernels.get(i).evaluate(batch, scope);
    }
    return new Batch(results, batch.size());
  }

  /** Computes a list of expressions. */
  public interface Projector {
    /** Returns one row for each selected row, in order. The result may have a selection. */
    Batch apply(Batch batch);
  }
}
