package dev.dovetail.exec.join;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.planner.physical.JoinKind;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Decides for one thread which rows match, for the joins that need not list the pairs. */
final class Matcher {
  // A probe row's mark. Their order makes the three-valued OR a maximum.
  static final byte FALSE = 0;
  static final byte UNKNOWN = 1;
  static final byte TRUE = 2;

  private final Context context;
  private final JoinSpec spec;
  private final Expression.@Nullable Filter residual;
  private final Expression.@Nullable Evaluator comparison;
  private final Hits keyHits = new Hits();
  private final Pairs pairs = new Pairs();

  Matcher(Context context, JoinSpec spec) {
    this.context = context;
    this.spec = spec;
    this.residual =
        spec.residual() == null ? null : spec.residual().condition().filter(context.data());
    this.comparison =
        spec.comparison() == null ? null : spec.comparison().condition().evaluator(context.data());
  }

  /** Keeps the pairs that are candidates: those with equal keys that pass the residual. */
  void retainCandidates(
      JoinTable table, KeyIndex index, JoinIndex.Candidates search, Batch probe, Pairs tested) {
    search.retain(tested);
    index.retainEqual(probe, tested);
    if (residual != null && tested.count > 0) {
      tested.retain(
          residual.apply(requireNonNull(spec.residual()).inputs(probe, table.rows, tested)));
    }
  }

  /** Raises the mark, by position, of each probe row to what this table's rows make it. */
  void markProbeRows(JoinTable table, Batch probe, byte[] marks) {
    mark(table, table.index, probe, marks, TRUE);
    if (table.unknownMatches != null) {
      table.unknownMatches.forEach(
          probe, (index, rows) -> mark(table, index, rows, marks, UNKNOWN));
    }
  }

  /** Flags the build rows that any of the probe rows matches. */
  void markBuildRows(JoinTable table, Batch probe) {
    KeyIndex index = table.index;
    boolean runsMatchWhole = residual == null && index.hitsAreMatches();
    index.lookUp(probe, keyHits);
    JoinIndex.Candidates search = table.search(context, index, probe, keyHits);
    pairs.clear(Batch.TARGET_ROWS);
    for (Hits hits = search.next(row -> false); hits != null; hits = search.next(row -> false)) {
      for (int i = 0; i < hits.count; i++) {
        if (runsMatchWhole && table.matched[index.firstRow(hits.entries[i])]) {
          continue;
        }
        int length = hits.lengths[i];
        for (int from = 0; from < length; ) {
          int taken = Math.min(length - from, Batch.TARGET_ROWS - pairs.count);
          pairs.add(hits, i, from, taken);
          from += taken;
          if (pairs.count == Batch.TARGET_ROWS) {
            flagPairs(table, search, probe);
          }
        }
      }
      flagPairs(table, search, probe);
    }
  }

  private void flagPairs(JoinTable table, JoinIndex.Candidates search, Batch probe) {
    context.check();
    dropFlagged(table.matched);
    retainCandidates(table, table.index, search, probe, pairs);
    Selections.mark(pairs.build, pairs.count, table.matched);
    pairs.count = 0;
  }

  private void dropFlagged(boolean[] matched) {
    int open = 0;
    for (int i = 0; i < pairs.count; i++) {
      int row = pairs.build[i];
      pairs.probe[open] = pairs.probe[i];
      pairs.build[open] = row;
      open += matched[row] ? 0 : 1;
    }
    pairs.count = open;
  }

  /**
   * Raises marks to {@code value}, or to the comparison's. Candidates are tried in rounds, a few
   * for each row, and a row leaves as soon as its mark is settled.
   */
  private void mark(JoinTable table, KeyIndex index, Batch probe, byte[] marks, byte value) {
    index.lookUp(probe, keyHits);
    if (spec.needsOnlyKeys() && index.hitsAreMatches()) {
      for (int i = 0; i < keyHits.count; i++) {
        raise(marks, keyHits.rows[i], value);
      }
      return;
    }
    JoinIndex.Candidates search = table.search(context, index, probe, keyHits);
    byte settled = spec.kind() == JoinKind.NULL_AWARE_LEFT_ANTI ? UNKNOWN : value;
    IntPredicate isSettled = row -> marks[row] >= settled;
    for (Hits hits = search.next(isSettled); hits != null; hits = search.next(isSettled)) {
      context.check();
      for (int from = 0; dropSettled(hits, marks, settled, from) > 0; ) {
        context.check();
        // No more than have been tried already, since the first few often settle it.
        int step = Math.max(1, Math.min(from, Batch.TARGET_ROWS / hits.count));
        pairs.clear(step * hits.count);
        for (int i = 0; i < hits.count; i++) {
          pairs.add(hits, i, from, Math.min(step, hits.lengths[i] - from));
        }
        from += step;
        retainCandidates(table, index, search, probe, pairs);
        raisePairs(table, probe, marks, value);
      }
    }
  }

  private void raisePairs(JoinTable table, Batch probe, byte[] marks, byte value) {
    if (comparison == null) {
      for (int i = 0; i < pairs.count; i++) {
        raise(marks, pairs.probe[i], value);
      }
    } else if (pairs.count > 0) {
      Batch inputs = requireNonNull(spec.comparison()).inputs(probe, table.rows, pairs);
      raiseTo((LongVector) comparison.evaluate(inputs), marks);
    }
  }

  private void raiseTo(LongVector compared, byte[] marks) {
    long[] values = compared.values();
    for (int i = 0; i < pairs.count; i++) {
      raise(marks, pairs.probe[i], compared.isNull(i) ? UNKNOWN : values[i] != 0 ? TRUE : FALSE);
    }
  }

  /** Keeps the hits whose mark is open and that have more than {@code tried} candidates. */
  private static int dropSettled(Hits hits, byte[] marks, byte settled, int tried) {
    int kept = 0;
    for (int i = 0; i < hits.count; i++) {
      int row = hits.rows[i];
      int length = hits.lengths[i];
      hits.rows[kept] = row;
      hits.entries[kept] = hits.entries[i];
      hits.lengths[kept] = length;
      kept += marks[row] < settled && length > tried ? 1 : 0;
    }
    hits.count = kept;
    return kept;
  }

  private static void raise(byte[] marks, int row, byte value) {
    marks[row] = (byte) Math.max(marks[row], value);
  }
}
