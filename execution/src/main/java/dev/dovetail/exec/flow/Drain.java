package dev.dovetail.exec.flow;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs an input on all threads, into one sink for each. It can pause between batches, and then go
 * on, or give the rest of the input as a flow.
 *
 * @param <S> the sinks
 */
public final class Drain<S extends Sink> implements AutoCloseable {
  private final Context context;
  private final Flow input;
  private final Supplier<S> newSink;
  private final List<S> sinks = new ArrayList<>();

  /** Lanes that are not at their end. Whoever takes one out closes it or puts it back. */
  private final Queue<Lane> paused = new ConcurrentLinkedQueue<>();

  private boolean ended;

  /** Reads nothing yet. The context's scope closes whatever is left open. */
  public Drain(Context context, Operator input, Supplier<S> newSink) {
    this.context = context;
    this.input = context.start(input);
    this.newSink = newSink;
  }

  /** Reads to the end, and returns the sinks. */
  public List<S> finish() {
    runUntil(() -> false);
    return sinks;
  }

  /** Reads until any thread finds that there is enough, and returns whether the input has ended. */
  public boolean runUntil(BooleanSupplier enough) {
    while (!ended && !enough.getAsBoolean()) {
      if (!paused.isEmpty()) {
        run(paused.size(), paused::poll, enough);
        continue;
      }
      Pipeline pipeline = input.next();
      ended = pipeline == null;
      if (pipeline != null) {
        run(Math.min(context.query().threads(), pipeline.width()), pipeline::enumerator, enough);
      }
    }
    if (!paused.isEmpty()) {
      context.scope().own(this);
    }
    return ended;
  }

  public List<S> sinks() {
    return sinks;
  }

  /** The rows that no sink has had. */
  public Flow rest() {
    if (ended) {
      return Flow.NONE;
    }
    return Flow.of(() -> new Pipeline(paused.size(), Resumed::new)).then(() -> input);
  }

  @Override
  public void close() {
    for (Lane lane = paused.poll(); lane != null; lane = paused.poll()) {
      lane.close();
    }
  }

  private void run(int count, Supplier<@Nullable Lane> lanes, BooleanSupplier enough) {
    while (sinks.size() < count) {
      sinks.add(newSink.get());
    }
    try {
      Workers.run(context.scope(), count, count, i -> pour(lanes.get(), sinks.get(i), enough));
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  private void pour(@Nullable Lane lane, Sink sink, BooleanSupplier enough) {
    if (lane == null) {
      return;
    }
    boolean pauses = false;
    long nanos = 0;
    try {
      while (!pauses && lane.moveNext()) {
        if (lane.current().size() > 0) {
          long start = System.nanoTime();
          sink.accept(lane);
          nanos += System.nanoTime() - start;
        }
        pauses = enough.getAsBoolean();
      }
    } finally {
      context.profile().addNanos(nanos);
      if (pauses) {
        paused.add(lane);
      } else {
        lane.close();
      }
    }
  }

  /** Goes on with one paused lane after another. */
  private final class Resumed extends Lane {
    private @Nullable Lane lane;

    Resumed() {
      super(Drain.this.context.unprofiled());
    }

    @Override
    protected @Nullable Batch produce() {
      lane = lane == null ? paused.poll() : lane;
      if (lane == null) {
        return null;
      } else if (!lane.moveNext()) {
        close();
        return EMPTY;
      }
      moveTo(lane.executor());
      return lane.current();
    }

    @Override
    public int keyOwner() {
      return requireNonNull(lane).keyOwner();
    }

    @Override
    public void close() {
      Lane open = lane;
      lane = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
