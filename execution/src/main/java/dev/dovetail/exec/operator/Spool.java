package dev.dovetail.exec.operator;

import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.flow.Sink;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.Stash;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a plan reads in several places and computes once. Every reader names the same input;
 * the first to need the rows runs it, and the last to finish frees them.
 *
 * <p>The rows belong to the whole query, but the work to the reader that does it. If that reader is
 * stopped half-way, the next one starts again.
 */
public final class Spool implements Source {
  private final ReentrantLock computing = new ReentrantLock();
  private final AtomicInteger unfinishedReaders = new AtomicInteger();
  private volatile @Nullable Contents contents;

  private record Contents(Stash stash, List<Chunk> chunks) {}

  /** Counts one more place in the plan that reads the rows. */
  public void addReader() {
    unfinishedReaders.incrementAndGet();
  }

  /** A spool for one run of a plan that runs many times. This one must not be read. */
  public Spool copy() {
    Spool copy = new Spool();
    copy.unfinishedReaders.set(unfinishedReaders.get());
    return copy;
  }

  @Override
  public Flow start(Context context, List<Operator> inputs, List<FilterUse> filters) {
    int executors = context.query().executors();
    return Flow.of(
            () -> {
              List<Chunk> chunks = contents(context, inputs.get(0)).chunks();
              return Pipeline.of(
                  context,
                  chunks.size(),
                  i -> new Placed(chunks.get(i).read().batch(), i % executors));
            })
        .atEnd(this::finishReader);
  }

  /** Computes the rows ahead of their readers. */
  void fill(Context context, Operator input) {
    contents(context, input);
  }

  private Contents contents(Context context, Operator input) {
    return StopCheck.locked(
        computing,
        context::check,
        () -> {
          Contents ready = contents;
          if (ready == null) {
            ready = compute(context, input);
            contents = ready;
          }
          return ready;
        });
  }

  private static Contents compute(Context context, Operator input) {
    Stash stash = context.outermost().stash();
    Queue<Chunk> chunks = new ConcurrentLinkedQueue<>();
    context.<Sink>drain(
        input, () -> lane -> chunks.add(stash.keep(lane.current(), lane.executor())));
    return new Contents(stash, List.copyOf(chunks));
  }

  private void finishReader() {
    Contents finished = contents;
    if (unfinishedReaders.decrementAndGet() == 0 && finished != null) {
      contents = null;
      finished.stash().close();
    }
  }
}
