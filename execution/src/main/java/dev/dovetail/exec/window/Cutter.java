package dev.dovetail.exec.window;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Cuts an input that is sorted by its partitions into runs of whole partitions: about a batch of
 * small ones, or one of any size. Lanes take turns at it, and work on their cuts side by side.
 */
public final class Cutter implements AutoCloseable {
  /** Turns one cut into output. */
  public interface Work {
    /** {@code context} is closed when the batches, of which some may be empty, have been read. */
    Iterator<Batch> on(PagedRows cut, Context context);
  }

  private final ReentrantLock turn = new ReentrantLock();
  private final int[] keys;
  private final BatchStream input;

  /** What is left of the input's last batch, or no rows at its end. */
  private Batch rest = Lane.EMPTY;

  private Cutter(Context context, Operator input, int[] keys) {
    this.keys = keys;
    this.input = new BatchStream(context, input);
  }

  /** What some work gives for each cut of an input, whose partitions differ in {@code keys}. */
  public static Flow flow(Context outer, Operator input, int[] keys, Work work) {
    return outer.inOwnScope(
        context -> {
          Cutter cutter = context.scope().own(new Cutter(context, input, keys));
          // The sort reads its input now, while no lane waits for it.
          cutter.advance();
          int width = keys.length == 0 ? 1 : context.query().threads();
          return Flow.of(() -> new Pipeline(width, () -> new CutLane(context, cutter, work)));
        });
  }

  private void advance() {
    rest = input.moveNext() ? input.current() : Lane.EMPTY;
  }

  /** Adds the next cut, which has no rows at the end. */
  private PagedRows fill(PagedRows cut) {
    Batch previous = Lane.EMPTY;
    while (rest.size() > 0) {
      int end = rest.size() - 1;
      while (end > 0 && samePartition(rest, end - 1, rest, end)) {
        end--;
      }
      if (end > 0 || (cut.size() > 0 && !samePartition(previous, previous.size() - 1, rest, 0))) {
        cut.append(rest.slice(0, end));
        rest = rest.slice(end, rest.size());
        break;
      }
      cut.append(rest);
      previous = rest;
      advance();
    }
    return cut;
  }

  private boolean samePartition(Batch left, int i, Batch right, int j) {
    for (int key : keys) {
      if (!Keys.equal(left.column(key), left.position(i), right.column(key), right.position(j))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void close() {
    turn.lock();
    try {
      input.close();
    } finally {
      turn.unlock();
    }
  }

  /** Puts out one cut after another, a batch at a time. */
  private static final class CutLane extends Lane {
    private final Cutter cutter;
    private final Work work;
    private @Nullable Context current;
    private Iterator<Batch> output = Collections.emptyIterator();

    CutLane(Context context, Cutter cutter, Work work) {
      super(context);
      this.cutter = cutter;
      this.work = work;
    }

    @Override
    protected @Nullable Batch produce() {
      if (output.hasNext()) {
        return output.next();
      }
      output = Collections.emptyIterator();
      if (current != null) {
        current.scope().close();
      }
      Context own = context.nested();
      current = own;
      PagedRows cut = context.exclusively(cutter.turn, () -> cutter.fill(new PagedRows(own)));
      if (cut.size() == 0) {
        return null;
      }
      output = work.on(cut, own);
      return EMPTY;
    }
  }
}
