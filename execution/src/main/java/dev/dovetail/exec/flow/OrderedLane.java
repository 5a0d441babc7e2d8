package dev.dovetail.exec.flow;

import com.google.common.base.Throwables;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.Reservation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of some parts in the order of the parts, while helpers work on those to come.
 *
 * <p>Each part has a lane of its own. A helper runs the first that nobody has taken, and queues its
 * batches until it ends or memory is refused; the consumer runs what is left of it when it gets
 * there. No more parts are in hand than there are threads, plus one, so a slow consumer holds
 * little memory and no thread. A part's failure is thrown in its place among the rows.
 */
final class OrderedLane extends Lane {
  /** A part that has been taken. Its fields belong to a helper for as long as it is busy. */
  private static final class Part {
    final int number;
    final Deque<Batch> queue = new ArrayDeque<>();
    @Nullable Lane lane;
    @Nullable Throwable failure;
    boolean hasEnded;
    boolean isBusy;

    Part(int number) {
      this.number = number;
    }
  }

  private final int count;
  private final int threads;
  private final Reservation memory;

  /** Null once this is closed: a call for help can outlive it, and must not hold the rows. */
  private volatile @Nullable IntFunction<Lane> lanes;

  // These four are guarded by this object's monitor.
  private final Deque<Part> inHand = new ArrayDeque<>();
  private int taken;
  private int helpers;
  private int working;

  OrderedLane(Context context, int count, IntFunction<Lane> lanes) {
    super(context.unprofiled());
    this.count = count;
    this.threads = context.query().threads();
    this.memory = context.reserve();
    this.lanes = lanes;
  }

  @Override
  protected @Nullable Batch produce() {
    Part part;
    boolean isAhead = false;
    synchronized (this) {
      part = inHand.isEmpty() ? take() : inHand.element();
      for (; helpers < Math.min(threads - 1, vacancies()); helpers++) {
        Workers.submit(this::help);
      }
      if (part == null) {
        return null;
      } else if (part.isBusy) {
        part = take();
        if (part == null) {
          awaitHelper();
          return EMPTY;
        }
        isAhead = true;
      }
    }
    if (isAhead) {
      runAhead(part);
      return EMPTY;
    }
    return read(part);
  }

  /** The next batch of the first part in hand. */
  private Batch read(Part part) {
    Batch batch = part.queue.poll();
    if (batch != null) {
      memory.shrink(bytes(batch));
      return batch;
    } else if (part.failure != null) {
      Throwables.throwIfUnchecked(part.failure);
    }
    batch = next(part);
    if (batch == null) {
      synchronized (this) {
        inHand.remove();
      }
    }
    return batch == null ? EMPTY : batch;
  }

  private int vacancies() {
    return lanes == null ? 0 : Math.min(count - taken, threads + 1 - inHand.size());
  }

  private synchronized @Nullable Part take() {
    if (vacancies() == 0) {
      return null;
    }
    inHand.add(new Part(taken++));
    return inHand.getLast();
  }

  private @Nullable Batch next(Part part) {
    IntFunction<Lane> open = lanes;
    if (open == null || part.hasEnded) {
      return null;
    }
    Lane lane = part.lane == null ? open.apply(part.number) : part.lane;
    part.lane = lane;
    if (lane.moveNext()) {
      return lane.current();
    }
    part.hasEnded = true;
    part.lane = null;
    lane.close();
    return null;
  }

  private void runAhead(Part part) {
    try {
      for (Batch batch = next(part); batch != null; batch = next(part)) {
        part.queue.add(batch);
        if (!memory.tryGrow(bytes(batch))) {
          memory.grow(bytes(batch));
          return;
        }
      }
    } catch (RuntimeException | Error e) {
      part.failure = e;
    }
  }

  /** The texts of a gathered batch are shared with the others of its part. */
  private static long bytes(Batch batch) {
    return batch.flatBytes();
  }

  private void help() {
    for (Part part = startHelping(); part != null; part = startHelping()) {
      Part own = part;
      context.scope().parallelTime().begin();
      StopCheck.during(
          context::check,
          () -> {
            runAhead(own);
            return own;
          });
      context.scope().parallelTime().end();
      synchronized (this) {
        part.isBusy = false;
        working--;
        notifyAll();
      }
    }
  }

  private synchronized @Nullable Part startHelping() {
    Part part = take();
    if (part == null) {
      helpers--;
    } else {
      part.isBusy = true;
      working++;
    }
    return part;
  }

  @SuppressWarnings("WaitNotInLoop") // The next call of produce looks at the state again.
  private void awaitHelper() {
    context.scope().parallelTime().end();
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      context.scope().parallelTime().begin();
    }
  }

  /** Waits for each helper to finish the batch that it is making. */
  @Override
  public synchronized void close() {
    lanes = null;
    boolean interrupted = false;
    while (working > 0) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    for (Part part = inHand.poll(); part != null; part = inHand.poll()) {
      if (part.lane != null) {
        part.lane.close();
      }
    }
    memory.close();
  }
}
