package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.spill.Slices;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Builds a table's {@link JoinIndex} when it is first needed. One that the plan only keeps in
 * reserve is built once the probes have had enough candidates to pay for it.
 *
 * <p>An index computes its expressions for all rows, and the join's condition may guard them. So if
 * that fails, every pair is tested instead, which reports the error only if nothing guards it.
 */
final class LazyIndex {
  /** Fewer candidates than this are tested faster than they are searched. */
  private static final int MIN_PAIRS_PER_PROBE = 12;

  /** Indexing a row costs about as much as testing this many pairs. */
  private static final int PAIRS_PER_INDEXED_ROW = 12;

  private final JoinSpec.Indexing indexing;
  private final AtomicLong pairsSeen = new AtomicLong();
  private final ReentrantLock building = new ReentrantLock();
  private volatile @Nullable JoinIndex index;
  private volatile boolean hasFailed;

  LazyIndex(JoinSpec.Indexing indexing) {
    this.indexing = indexing;
  }

  /** A search of the index, or null if all rows of the measured hits are to be tested. */
  JoinIndex.@Nullable Candidates search(Context context, JoinTable table, Batch probe, Hits hits) {
    if (hits.count == 0 || (indexing.isFallback() && !pays(hits, table.rows.size()))) {
      return null;
    }
    try {
      JoinIndex built =
          index != null || hasFailed
              ? index
              : context.<@Nullable JoinIndex>exclusively(
                  building, () -> index(context, table, probe, hits));
      return built == null ? null : built.search(context, probe, hits);
    } catch (DataException e) {
      return null;
    }
  }

  private boolean pays(Hits hits, long rows) {
    long pairs = 0;
    for (int i = 0; i < hits.count; i++) {
      pairs += hits.lengths[i];
    }
    return pairs >= (long) MIN_PAIRS_PER_PROBE * hits.count
        && pairsSeen.addAndGet(pairs) >= PAIRS_PER_INDEXED_ROW * rows;
  }

  private @Nullable JoinIndex index(Context context, JoinTable table, Batch probe, Hits hits) {
    if (index == null && !hasFailed) {
      try {
        index = indexing.factory().build(context, table, probe, hits);
      } catch (DataException e) {
        hasFailed = true;
      }
    }
    return index;
  }

  /** An index's expression for all rows of a table, a batch at a time and on all threads. */
  static Vector evaluate(Context context, Expression expression, JoinTable table) {
    Batch rows = table.rows;
    Batch[] parts = new Batch[Slices.count(rows)];
    if (parts.length <= 1 || expression.isColumn()) {
      return evaluate(context, expression, rows);
    }
    Tasks tasks = context.tasks(rows.size());
    // A task that threw would fail the query.
    AtomicReference<@Nullable DataException> failure = new AtomicReference<>();
    tasks.run(
        parts.length,
        part -> {
          int from = part * Batch.TARGET_ROWS;
          Batch own = rows.slice(from, Math.min(rows.size(), from + Batch.TARGET_ROWS));
          try {
            parts[part] = new Batch(new Vector[] {compute(context, expression, own)}, own.size());
          } catch (DataException e) {
            failure.set(e);
          }
        });
    DataException thrown = failure.get();
    if (thrown != null) {
      throw thrown;
    }
    return Batch.concat(List.of(expression.type()), List.of(parts), tasks).column(0);
  }

  /** An index's expression for some rows, each value at its row's position. */
  static Vector evaluate(Context context, Expression expression, Batch rows) {
    Vector values = compute(context, expression, rows);
    if (rows.selection() == null) {
      return values;
    }
    int[] indexes = new int[rows.position(rows.size() - 1) + 1];
    for (int i = 0; i < rows.size(); i++) {
      indexes[rows.position(i)] = i;
    }
    return values.gather(indexes, indexes.length);
  }

  private static Vector compute(Context context, Expression expression, Batch rows) {
    try {
      return expression.evaluator(context.data()).evaluate(rows);
    } catch (RuntimeException e) {
      context.check();
      // A user's function may throw anything.
      throw new DataException("A join cannot compute a value to look up", e);
    }
  }
}
