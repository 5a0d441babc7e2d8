package dev.dovetail.exec.expr;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;

/** A compiled list of expressions: immutable, serializable, and shared by all threads. */
public final class Projection implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final double MIN_SELECTED_SHARE = 0.6;

  private final List<Kernel> kernels;

  private Projection(List<Kernel> kernels) {
    this.kernels = kernels;
  }

  /** Compiles expressions in which {@code $n} is column {@code n} of the batches to come. */
  public static Projection of(List<? extends RexNode> nodes, RexBuilder rexBuilder) {
    return new Projection(new Compiler(rexBuilder, nodes).compileAll(nodes));
  }

  public List<ColumnType> types() {
    return Each.map(kernels, kernel -> kernel.type);
  }

  /** Returns whether equal rows give equal results, throughout one query. */
  public boolean isDeterministic() {
    return Each.all(kernels, kernel -> kernel.dependence != Kernel.Dependence.CALL);
  }

  /** Returns a projector for one thread, which takes parameters from the context. */
  public Projector projector(DataContext context) {
    if (Each.all(kernels, Column.class::isInstance)) {
      int[] ordinals = new int[kernels.size()];
      Arrays.setAll(ordinals, i -> ((Column) kernels.get(i)).ordinal);
      return batch -> batch.project(ordinals);
    }
    return new Computing(new KernelState(context));
  }

  /**
   * Where most rows are selected, computes for all of them and keeps the selection: that is cheaper
   * than gathering the columns that only pass through. An error may then come from a row that is
   * not selected, so the first one sends this thread back to the exact way.
   */
  private final class Computing implements Projector {
    private final KernelState state;
    private final Parts parts;
    private final List<ColumnType> types = types();
    private boolean speculates = Each.none(kernels, kernel -> kernel.contains(Projection::isDear));

    Computing(KernelState state) {
      this.state = state;
      int maxRows = Batch.maxRows(kernels.size());
      this.parts =
          new Parts(state.context, maxRows < Batch.TARGET_ROWS ? maxRows : Integer.MAX_VALUE);
    }

    @Override
    public Batch apply(Batch batch) {
      return batch.size() == 0
          ? new BatchBuilder(types, 0).build()
          : parts.compute(batch, types, this::project);
    }

    @Override
    public Batch applyFrom(Batch batch, int from) {
      return parts.next(batch, from, this::project).result();
    }

    private Batch project(Batch batch) {
      int size = batch.size();
      int span = batch.position(size - 1) + 1;
      if (speculates && batch.selection() != null && size >= span * MIN_SELECTED_SHARE) {
        try {
          return compute(batch.select(null, span)).select(batch.selection(), size);
        } catch (DataException e) {
          speculates = false;
        }
      }
      return compute(batch);
    }

    private Batch compute(Batch batch) {
      Vector[] results = new Vector[kernels.size()];
      long textBytes = 0;
      for (int i = 0; i < results.length; i++) {
        results[i] = kernels.get(i).evaluate(batch, state);
        if (results[i] instanceof TextVector text
            && text.codes() == null
            && !(kernels.get(i) instanceof Column)) {
          textBytes += text.entries().offsets()[text.length()];
          Parts.check(textBytes, batch.size(), batch.size());
          Parts.admit(batch.size() == 1 ? textBytes : 0, state);
        }
      }
      return new Batch(results, batch.size());
    }
  }

  private static boolean isDear(Kernel kernel) {
    return kernel instanceof RowFunction
        || kernel instanceof TextFunction
        || kernel instanceof NumberToText
        || kernel instanceof LongFormula
        || kernel instanceof Quotient
        || kernel instanceof RoundDouble
        || kernel instanceof Match;
  }

  /** Computes a list of expressions. */
  public interface Projector {
    /** Returns one row for each selected row, in order. The result may have a selection. */
    Batch apply(Batch batch);

    /** As {@link #apply}, for as many rows from index {@code from} as make one batch. */
    default Batch applyFrom(Batch batch, int from) {
      return apply(from == 0 ? batch : batch.slice(from, batch.size()));
    }
  }
}
