package dev.dovetail.exec.sort;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.spill.Chunk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted runs into one, in rounds that all threads share. A round holds the next few chunks
 * of each run. No unread row precedes the lowest of their last rows, so the rows up to that one are
 * the next of the result, and a {@link RangeSorter} puts them in order.
 */
final class Merger extends AbstractIterator<Batch> {
  private final Context context;
  private final Sort sort;
  private final int depth;
  private final List<Cursor> cursors = new ArrayList<>();
  private Iterator<Batch> ready = Collections.emptyIterator();

  /** Holds {@code depth} chunks of each run at a time. The caller counts the time. */
  Merger(Context context, Sort sort, List<List<Chunk>> runs, int depth) {
    this.context = context.unprofiled();
    this.sort = sort;
    this.depth = depth;
    if (runs.size() == 1) {
      ready = Iterators.transform(runs.get(0).iterator(), chunk -> chunk.read().batch());
    } else {
      runs.forEach(run -> cursors.add(new Cursor(run.iterator())));
    }
  }

  @Override
  protected @Nullable Batch computeNext() {
    while (!ready.hasNext()) {
      ready = Collections.emptyIterator();
      cursors.removeIf(cursor -> cursor.held.isEmpty() && !cursor.unread.hasNext());
      if (cursors.isEmpty()) {
        return endOfData();
      }
      ready = round();
    }
    return ready.next();
  }

  private Iterator<Batch> round() {
    long rows = (long) depth * cursors.size() * Batch.TARGET_ROWS;
    context.subtasks(depth == 1 ? 0 : rows, cursors.size(), i -> cursors.get(i).load());
    Batch bound = null;
    for (Cursor cursor : cursors) {
      Batch last = cursor.held.getLast();
      if (cursor.unread.hasNext() && (bound == null || !follows(last, last.size() - 1, bound))) {
        bound = last;
      }
    }
    List<Batch> taken = new ArrayList<>();
    for (Cursor cursor : cursors) {
      cursor.take(bound, taken);
    }
    return new RangeSorter(context, sort, taken).sortAll(Long.MAX_VALUE);
  }

  /** Whether a row comes after the last of {@code bound}. */
  private boolean follows(Batch batch, int row, Batch bound) {
    return SortKey.compare(sort.keys(), batch, row, bound, bound.size() - 1) > 0;
  }

  /** A place in one run. */
  private final class Cursor {
    final Iterator<Chunk> unread;
    final Deque<Batch> held = new ArrayDeque<>();

    /** How many rows of the first batch have been taken. */
    private int start;

    Cursor(Iterator<Chunk> run) {
      this.unread = run;
    }

    void load() {
      while (held.size() < depth && unread.hasNext()) {
        held.add(unread.next().read().batch());
      }
    }

    /** Moves to {@code taken} the rows up to a bound, or without one all that are held. */
    void take(@Nullable Batch bound, List<Batch> taken) {
      while (!held.isEmpty()) {
        Batch batch = held.getFirst();
        int end = bound == null ? batch.size() : firstAfter(batch, bound);
        if (end > start) {
          taken.add(batch.slice(start, end).dense());
        }
        if (end < batch.size()) {
          start = end;
          return;
        }
        start = 0;
        held.removeFirst();
      }
    }

    private int firstAfter(Batch batch, Batch bound) {
      int low = start;
      for (int high = batch.size(); low < high; ) {
        int middle = (low + high) >>> 1;
        boolean follows = follows(batch, middle, bound);
        high = follows ? middle : high;
        low = follows ? low : middle + 1;
      }
      return low;
    }
  }
}
