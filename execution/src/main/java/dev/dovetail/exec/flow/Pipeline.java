package dev.dovetail.exec.flow;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.spill.Placed;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.jspecify.annotations.Nullable;

/**
 * Streaming operators over one shared source of morsels (Leis et al., "Morsel-driven parallelism",
 * 2014). Each enumerator is a lane for one thread. Lanes take morsels as they need them, so every
 * row comes out of exactly one, and one lane alone gives all rows.
 */
public class Pipeline extends AbstractEnumerable<Batch> {
  private final int width;
  private final Supplier<Lane> lanes;

  /** A pipeline worth at most {@code width} lanes. One whose rows are in order has a width of 1. */
  public Pipeline(long width, Supplier<Lane> lanes) {
    this.width = Math.max(1, Ints.saturatedCast(width));
    this.lanes = lanes;
  }

  /**
   * A pipeline of one lane, which gives the rows of some parts one after another, while other
   * threads work on the parts that come next.
   *
   * @param part makes the lane of the part with a number. Its rows are on the first executor.
   */
  public static Pipeline ordered(Context context, int parts, IntFunction<Lane> part) {
    if (parts == 1) {
      return new Pipeline(1, () -> part.apply(0));
    }
    return new Pipeline(1, () -> new OrderedLane(context, parts, part)) {
      @Override
      Pipeline map(UnaryOperator<Lane> step, BooleanSupplier isStateless) {
        return isStateless.getAsBoolean()
            ? ordered(context, parts, index -> step.apply(part.apply(index)))
            : map(step);
      }
    };
  }

  /** A pipeline whose morsels are made on demand, by their number. */
  public static Pipeline of(Context context, int morsels, IntFunction<Placed> morsel) {
    AtomicInteger taken = new AtomicInteger();
    return new Pipeline(
        morsels,
        () ->
            new Lane(context) {
              @Override
              protected @Nullable Batch produce() {
                int index = taken.getAndIncrement();
                return index < morsels ? place(morsel.apply(index)) : null;
              }
            });
  }

  public int width() {
    return width;
  }

  @Override
  public Lane enumerator() {
    return lanes.get();
  }

  /** This pipeline with {@code step} on top of every lane. */
  public Pipeline map(UnaryOperator<Lane> step) {
    return new Pipeline(width, () -> step.apply(lanes.get()));
  }

  Pipeline map(UnaryOperator<Lane> step, BooleanSupplier isStateless) {
    return map(step);
  }
}
