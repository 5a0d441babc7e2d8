package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.planner.logical.Effects;
import java.io.Serializable;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * A compiled scalar expression: immutable, serializable, and shared by all threads. Each thread
 * makes its own {@link Evaluator} or {@link Filter} from it.
 */
public final class Expression implements Serializable {
  private static final long serialVersionUID = 1L;

  final Kernel kernel;
  private final boolean needsGeneratedCode;
  private final boolean isSafe;

  private Expression(Kernel kernel, boolean needsGeneratedCode, boolean isSafe) {
    this.isSafe = isSafe;
    this.kernel = kernel;
    this.needsGeneratedCode = needsGeneratedCode;
  }

  /** Compiles an expression in which {@code $n} is column {@code n} of the batches to come. */
  public static Expression of(RexNode node, RexBuilder rexBuilder) {
    Compiler compiler = new Compiler(rexBuilder, List.of(node));
    Kernel kernel = compiler.compile(node);
    return new Expression(kernel, compiler.hasGenerated(), Effects.cannotFail(node));
  }

  /** Returns a literal's value, as rows hold it. */
  public static @Nullable Object valueOf(RexLiteral literal, RexBuilder rexBuilder) {
    ColumnType type = ColumnType.of(literal.getType());
    return Literals.kernel(literal, type) instanceof Constant.Literal constant
        ? constant.value
        : type.get(
            of(literal, rexBuilder).evaluator(DataContexts.EMPTY).evaluate(Constant.ONE_ROW), 0);
  }

  /** Returns the cast of column 0 between two types, if a kernel does it. Numbers round half up. */
  public static Optional<Expression> cast(ColumnType from, ColumnType to) {
    return Optional.ofNullable(Casts.of(new Column(from, 0), to, RoundingMode.HALF_UP))
        .map(kernel -> new Expression(kernel, false, false));
  }

  /** Returns whether some part has no kernel, so that a class is compiled when it first runs. */
  public boolean needsGeneratedCode() {
    return needsGeneratedCode;
  }

  /** Returns whether it does no harm to evaluate this for rows that a guard would have removed. */
  public boolean isSafe() {
    return isSafe;
  }

  /** Returns whether equal rows give equal results, throughout one query. */
  public boolean isDeterministic() {
    return kernel.dependence != Kernel.Dependence.CALL;
  }

  /** Returns whether this only names a column. */
  public boolean isColumn() {
    return kernel instanceof Column;
  }

  public ColumnType type() {
    return kernel.type;
  }

  /** Returns an evaluator for one thread, which takes parameters from the context. */
  public Evaluator evaluator(DataContext context) {
    KernelState state = new KernelState(context);
    Parts parts = new Parts(context, Integer.MAX_VALUE);
    List<ColumnType> types = List.of(type());
    UnaryOperator<Batch> work =
        part -> new Batch(new Vector[] {kernel.evaluate(part, state)}, part.size());
    return batch ->
        batch.size() == 0 ? type().nulls(0) : parts.compute(batch, types, work).column(0);
  }

  /** Returns, for one thread, a filter that keeps the rows for which this condition is TRUE. */
  public Filter filter(DataContext context) {
    KernelState state = new KernelState(context);
    Parts parts = new Parts(context, Integer.MAX_VALUE);
    UnaryOperator<Batch> work = part -> kernel.filter(part, state);
    return batch -> batch.size() == 0 ? batch : parts.filter(batch, work);
  }

  /** Returns, for one thread, a test of this condition against the bounds of stored rows. */
  public Pruner pruner(DataContext context) {
    KernelState state = new KernelState(context);
    return bounds -> !kernel.mayPass(bounds, state);
  }

  /** Rules out rows without reading them. */
  public interface Pruner {
    /** Returns true only if no row passes whose columns lie within the given bounds. */
    boolean excludes(IntFunction<Bounds> bounds);
  }

  /** Computes an expression. */
  public interface Evaluator {
    /**
     * Returns a vector whose position {@code i} holds the value for the {@code i}th selected row.
     */
    Vector evaluate(Batch batch);
  }

  /** Applies a condition. */
  public interface Filter {
    /** Returns the same vectors with a selection narrowed to the rows that pass, perhaps none. */
    Batch apply(Batch batch);
  }
}
