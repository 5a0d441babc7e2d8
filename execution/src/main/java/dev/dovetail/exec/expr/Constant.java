package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Collections;
import java.util.function.IntFunction;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** A value that is the same for every row: a literal, a parameter, or a function of those. */
abstract class Constant extends Kernel {
  private static final long serialVersionUID = 1L;

  /** What a constant expression is evaluated on. */
  static final Batch ONE_ROW = new Batch(new Vector[0], 1);

  Constant(ColumnType type, Dependence dependence) {
    super(type, dependence, ImmutableBitSet.of());
  }

  /** Returns the value of a kernel that is a literal text, or else null. */
  static @Nullable String text(Kernel kernel) {
    return kernel instanceof Literal literal && literal.value instanceof String text ? text : null;
  }

  /** Returns a vector of the one value. Called once for each thread, and only if a row needs it. */
  abstract Vector compute(KernelState state);

  @Override
  final Vector evaluate(Batch batch, KernelState state) {
    Cache cache = cache(state);
    if (cache.repeated.length() < batch.size()) {
      int length = Math.max(batch.size(), Math.min(2 * cache.repeated.length(), Batch.TARGET_ROWS));
      cache.repeated = cache.repeated.repeat(0, length);
    }
    return cache.repeated.prefix(batch.size());
  }

  @Override
  boolean mayPass(IntFunction<Bounds> bounds, KernelState state) {
    return bounds(bounds, state).mayOverlap(1, 1);
  }

  @Override
  Bounds bounds(IntFunction<Bounds> bounds, KernelState state) {
    return cache(state).bounds;
  }

  private Cache cache(KernelState state) {
    return state.state(this, () -> new Cache(compute(state)));
  }

  /** The value, as many times as the largest batch so far needed it. */
  private static final class Cache {
    final Bounds bounds;
    Vector repeated;

    Cache(Vector value) {
      repeated = value instanceof TextVector text ? DictionaryBuilder.encode(text) : value;
      bounds = Bounds.of(value);
    }
  }

  /** A value known when compiling, boxed. */
  static final class Literal extends Constant {
    private static final long serialVersionUID = 1L;

    final @Nullable Object value;

    Literal(ColumnType type, @Nullable Object value) {
      super(type, Dependence.NOTHING);
      this.value = value;
    }

    @Override
    Vector compute(KernelState state) {
      return type.vectorOf(Collections.singletonList(value));
    }
  }

  /** A {@code ?} of a prepared statement. */
  static final class Parameter extends Constant {
    private static final long serialVersionUID = 1L;

    private final int index;

    Parameter(ColumnType type, int index) {
      super(type, Dependence.QUERY);
      this.index = index;
    }

    @Override
    Vector compute(KernelState state) {
      return type.vectorOf(Collections.singletonList(state.context.get("?" + index)));
    }
  }

  /** An expression without columns that could not be computed when compiling. */
  static final class Deferred extends Constant {
    private static final long serialVersionUID = 1L;

    private final Kernel expression;

    Deferred(Kernel expression) {
      super(expression.type, Dependence.QUERY);
      this.expression = expression;
    }

    @Override
    Vector compute(KernelState state) {
      Vector value = expression.evaluate(ONE_ROW, state);
      state.constantBytes += value.variableBytes(null, 1);
      Parts.admit(state.constantBytes, state);
      return value;
    }

    @Override
    Bounds bounds(IntFunction<Bounds> bounds, KernelState state) {
      try {
        return super.bounds(bounds, state);
      } catch (DataException e) {
        // The error belongs to the first row that gets this far, and there may be none.
        return Bounds.UNKNOWN;
      }
    }
  }
}
