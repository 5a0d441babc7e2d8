package dev.dovetail.exec.flow;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a flow into parts that are read one after another, with other work in between. A part ends
 * between two batches. The input's lanes then stay open, on no thread, and the next part goes on
 * with them. The context's scope closes those that are left.
 */
public final class Pausable implements AutoCloseable {
  private final Context context;
  private final Flow input;

  /** Lanes that are not at their end. Whoever takes one out closes it or puts it back. */
  private final Queue<Lane> paused = new ConcurrentLinkedQueue<>();

  private boolean ended;

  public Pausable(Context context, Flow input) {
    this.context = context;
    this.input = input;
  }

  /** The next rows, until there are enough. Each thread asks before each of its batches. */
  public Flow until(BooleanSupplier enough) {
    return () -> {
      if (ended || enough.getAsBoolean()) {
        return null;
      } else if (!paused.isEmpty()) {
        return resume(enough);
      }
      Pipeline pipeline = input.next();
      ended = pipeline == null;
      return pipeline == null ? null : pipeline.map(lane -> new Turn(lane, enough));
    };
  }

  /** Whether a part has reached the end of the input. */
  public boolean hasEnded() {
    return ended;
  }

  /** The last part: all rows that no other has given. */
  public Flow rest() {
    if (ended) {
      return Flow.NONE;
    }
    return paused.isEmpty() ? input : Flow.of(() -> resume(() -> false)).then(() -> input);
  }

  @Override
  public void close() {
    for (Lane lane = paused.poll(); lane != null; lane = paused.poll()) {
      lane.close();
    }
  }

  private Pipeline resume(BooleanSupplier enough) {
    return new Pipeline(paused.size(), () -> new Turn(null, enough));
  }

  /** Reads its own lane, if it has one, and then one paused lane after another. */
  private final class Turn extends Lane {
    private final BooleanSupplier enough;
    private @Nullable Lane lane;

    Turn(@Nullable Lane own, BooleanSupplier enough) {
      super(Pausable.this.context.unprofiled());
      this.lane = own;
      this.enough = enough;
    }

    @Override
    protected @Nullable Batch produce() {
      lane = lane == null ? paused.poll() : lane;
      if (lane == null) {
        return null;
      } else if (enough.getAsBoolean()) {
        paused.add(lane);
        lane = null;
        // Owned last, the lanes are closed before whatever they read from.
        context.scope().own(Pausable.this);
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
