package dev.dovetail.exec.join;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table that is too small for threads to share its making, and so is made beside the join's
 * filters and its probe side. A helper makes it, or else the first lane to arrive. Other lanes read
 * ahead meanwhile, which in a chain of joins begins with making the tables below, so those are made
 * side by side.
 */
final class PendingTable {
  private static final long MAX_BACKLOG_BYTES_PER_THREAD = 4 << 20;

  private final Context context;
  private final JoinSpec spec;
  private final Backlog backlog;
  private final ReentrantLock making = new ReentrantLock();
  private final AtomicBoolean hasLane = new AtomicBoolean();
  private final Runnable awaitHelper;

  /** Null once it has run, since it holds a copy of the rows. */
  private @Nullable Supplier<JoinTable> make;

  private volatile @Nullable SlotOrder table;

  PendingTable(Context context, JoinSpec spec, long rows, Supplier<JoinTable> make) {
    this.context = context;
    this.spec = spec;
    this.make = make;
    this.backlog =
        new Backlog(context.reserve(), MAX_BACKLOG_BYTES_PER_THREAD * context.query().threads());
    this.awaitHelper = context.meanwhile(rows, this::get);
  }

  /** Waits for the table, or makes it. */
  SlotOrder get() {
    SlotOrder made = table;
    return made != null ? made : context.exclusively(making, this::makeOnce);
  }

  /** The first lane to ask waits for the table, in place of a helper that is making it. */
  private @Nullable SlotOrder poll() {
    if (table == null && !hasLane.getAndSet(true)) {
      awaitHelper.run();
      return get();
    }
    return table;
  }

  private SlotOrder makeOnce() {
    if (make != null) {
      table = new SlotOrder(context, make.get());
      make = null;
    }
    return requireNonNull(table);
  }

  Lane probeLane(Lane input) {
    return new ProbeLane(context, spec, input) {
      private boolean inputEnded;

      @Override
      boolean advance() {
        if (poll() == null && !inputEnded && !backlog.isFull()) {
          if (pullRows() != null) {
            backlog.add(input);
          }
          return true;
        }
        SlotOrder ready = get();
        Backlog.Entry early = backlog.poll();
        if (early != null) {
          moveTo(early.executor());
          prober.start(ready.forProbe(early.batch().size()), early.batch());
          return true;
        }
        Batch batch = inputEnded ? null : pullRows();
        if (batch != null) {
          prober.start(ready.forProbe(batch.size()), batch);
        }
        return !inputEnded;
      }

      private @Nullable Batch pullRows() {
        Batch batch = pull();
        inputEnded = batch == null;
        return batch == null || batch.size() == 0 ? null : batch;
      }
    };
  }
}
