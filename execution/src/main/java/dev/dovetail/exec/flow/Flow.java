package dev.dovetail.exec.flow;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One run of an operator: a sequence of pipelines whose rows together are its output.
 *
 * <p>The consumer reads a pipeline, closes all of its lanes, and only then asks for the next. That
 * is the executor's only barrier. A full outer join, say, builds its table in the first call, gives
 * the pipelines of its probe side with a probe on top, and last a pipeline of the build rows that
 * nothing matched.
 */
@FunctionalInterface
public interface Flow {
  /** No rows. */
  Flow NONE = () -> null;

  /** Does whatever must be complete first, and returns the next pipeline, or null at the end. */
  @Nullable Pipeline next();

  /** A flow of the flows that {@code flows} gives, until it gives null. Each is made when due. */
  static Flow sequence(Supplier<@Nullable Flow> flows) {
    return new Flow() {
      private @Nullable Flow current = NONE;

      @Override
      public @Nullable Pipeline next() {
        while (current != null) {
          Pipeline pipeline = current.next();
          if (pipeline != null) {
            return pipeline;
          }
          // The finished flow's tables must be garbage before the next one is made.
          current = null;
          current = flows.get();
        }
        return null;
      }
    };
  }

  /** This flow, followed by one that is made when this one has ended. */
  default Flow then(Supplier<Flow> following) {
    Deque<Supplier<Flow>> parts = new ArrayDeque<>(List.of(() -> this, following));
    return sequence(() -> parts.isEmpty() ? null : parts.remove().get());
  }

  /** This flow, with an action at its end. */
  default Flow atEnd(Runnable action) {
    return then(
        () -> {
          action.run();
          return NONE;
        });
  }

  /** A flow of one pipeline, which is made when it is asked for. */
  static Flow of(Supplier<Pipeline> pipeline) {
    AtomicBoolean given = new AtomicBoolean();
    return () -> given.getAndSet(true) ? null : pipeline.get();
  }

  /** This flow with {@code step} on top of every lane. */
  default Flow map(UnaryOperator<Lane> step) {
    return () -> {
      Pipeline pipeline = next();
      return pipeline == null ? null : pipeline.map(step);
    };
  }

  /**
   * As {@link #map}. If the step's output for a row depends on nothing but that row, it runs on all
   * threads even where the rows are {@linkplain Pipeline#ordered in order}.
   */
  default Flow map(UnaryOperator<Lane> step, BooleanSupplier isStateless) {
    return () -> {
      Pipeline pipeline = next();
      return pipeline == null ? null : pipeline.map(step, isStateless);
    };
  }
}
