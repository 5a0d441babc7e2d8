package dev.dovetail.exec.join;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Joins probe batches to a table, for one thread. However many matches a batch has, they come out a
 * batch at a time. Last come the probe rows that are put out alone, by their marks.
 */
final class Prober {
  private final Context context;
  private final JoinSpec spec;
  private final Matcher matcher;
  private final Hits keyHits = new Hits();
  private final Pairs pairs = new Pairs();
  private final boolean outputsPairs;
  private final boolean tracksProbeRows;
  private final boolean keepsMarks;
  private final IntPredicate isSettled;
  private byte[] ownMarks = new byte[0];

  private @Nullable JoinTable table;
  private Batch probe = Lane.EMPTY;
  private byte[] marks = ownMarks;
  private boolean owesProbeRows;
  private JoinIndex.@Nullable Candidates search;
  private Hits hits = keyHits;

  // The next pair to put out: a hit, and an index into its entry's rows.
  private int nextHit;
  private int nextRow;

  Prober(Context context, JoinSpec spec) {
    this.context = context;
    this.spec = spec;
    this.matcher = new Matcher(context, spec);
    this.outputsPairs = spec.outputsPairs();
    this.tracksProbeRows = spec.tracksProbeRows();
    this.keepsMarks = tracksProbeRows || spec.asof() != null;
    this.isSettled = spec.asof() == null ? row -> false : row -> marks[row] == Matcher.TRUE;
  }

  /** Starts on a batch that has rows, all of whose candidates are in this table. */
  void start(JoinTable whole, Batch batch) {
    if (keepsMarks) {
      int end = batch.position(batch.size() - 1) + 1;
      if (ownMarks.length < end) {
        ownMarks = new byte[end];
      }
      Arrays.fill(ownMarks, batch.position(0), end, Matcher.FALSE);
    }
    start(whole, batch, ownMarks, true);
  }

  /**
   * Starts on a batch that meets its candidates in several tables.
   *
   * @param carried the rows' marks so far, by position
   */
  void start(JoinTable block, Batch batch, byte[] carried, boolean isLastBlock) {
    table = block;
    probe = batch;
    marks = carried;
    owesProbeRows = isLastBlock && tracksProbeRows;
    if (outputsPairs) {
      block.index.lookUp(batch, keyHits);
      search = block.search(context, block.index, batch, keyHits);
      nextHits(search);
    } else if (tracksProbeRows) {
      matcher.markProbeRows(block, batch, carried);
    } else {
      matcher.markBuildRows(block, batch);
    }
  }

  /** The next output for the current batch, which may be empty; or null if there is no more. */
  @Nullable Batch next() {
    if (search != null && nextHit == hits.count) {
      nextHits(search);
    }
    if (search != null) {
      return nextPairs(requireNonNull(table), search);
    } else if (owesProbeRows) {
      owesProbeRows = false;
      return probeRows();
    }
    return null;
  }

  private void nextHits(JoinIndex.Candidates open) {
    Hits more = open.next(isSettled);
    search = more == null ? null : open;
    hits = more == null ? keyHits : more;
    nextHit = 0;
    nextRow = 0;
  }

  private Batch nextPairs(JoinTable from, JoinIndex.Candidates open) {
    if (hits.areSingles) {
      pairs.setSingles(hits);
      nextHit = hits.count;
    } else {
      expand();
    }
    matcher.retainCandidates(from, from.index, open, probe, pairs);
    if (keepsMarks) {
      markPairs();
    }
    if (from.matched.length > 0) {
      Selections.mark(pairs.build, pairs.count, from.matched);
    }
    if (pairs.count == 0) {
      return Lane.EMPTY;
    }
    Vector[] probeColumns = probe.columns(spec.probeOutputs());
    Vector[] buildColumns = from.rows.columns(spec.buildOutputs());
    if (hits.areSingles && pairs.count == probe.size() && probe.selection() == null) {
      return beside(probeColumns, pairs.gather(new Vector[0], buildColumns).columns(), pairs.count);
    } else if (hits.areSingles && buildColumns.length == 0) {
      return new Batch(probeColumns, Arrays.copyOf(pairs.probe, pairs.count), pairs.count);
    } else if (hits.areSingles && keepsProbeVectors(probeColumns, buildColumns.length)) {
      return besideProbe(probeColumns, buildColumns);
    }
    return pairs.gather(probeColumns, buildColumns);
  }

  private void markPairs() {
    for (int i = 0; i < pairs.count; i++) {
      marks[pairs.probe[i]] = Matcher.TRUE;
    }
  }

  /** Whether gathering build values for every position copies less than gathering both sides. */
  private boolean keepsProbeVectors(Vector[] probeColumns, int buildWidth) {
    return probeColumns.length > 0
        && (buildWidth + 1L) * probeColumns[0].length()
            < (long) (probeColumns.length + buildWidth) * pairs.count;
  }

  /** The pairs as a selection of the probe batch. Other positions get any build row. */
  private Batch besideProbe(Vector[] probeColumns, Vector[] buildColumns) {
    int[] buildRows = new int[probeColumns[0].length()];
    int[] selection = Arrays.copyOf(pairs.probe, pairs.count);
    for (int i = 0; i < selection.length; i++) {
      buildRows[selection[i]] = pairs.build[i];
    }
    Vector[] gathered = new Batch(buildColumns, 0).gather(buildRows, buildRows.length).columns();
    return beside(probeColumns, gathered, 0).select(selection, selection.length);
  }

  private void expand() {
    int maxRows = Batch.maxRows(spec.outputWidth());
    pairs.clear(maxRows);
    int hit = nextHit;
    int from = nextRow;
    while (hit < hits.count && pairs.count < maxRows) {
      int remaining = hits.lengths[hit] - from;
      int taken = Math.min(remaining, maxRows - pairs.count);
      pairs.add(hits, hit, from, taken);
      if (taken == remaining) {
        hit++;
        from = 0;
      } else {
        from += taken;
      }
    }
    nextHit = hit;
    nextRow = from;
  }

  private Batch probeRows() {
    Batch rows = probe.project(spec.probeOutputs());
    return switch (spec.kind()) {
      case LEFT_SEMI -> marked(rows, Matcher.TRUE);
      case LEFT_ANTI, NULL_AWARE_LEFT_ANTI -> marked(rows, Matcher.FALSE);
      case LEFT_MARK -> beside(rows.dense().columns(), new Vector[] {markColumn()}, rows.size());
      default -> {
        Batch unmatched = marked(rows, Matcher.FALSE);
        int size = unmatched.size();
        yield size == 0
            ? Lane.EMPTY
            : beside(
                unmatched.dense().columns(),
                nulls(spec.buildTypes(), spec.buildOutputs(), size),
                size);
      }
    };
  }

  private Batch marked(Batch rows, byte wanted) {
    int[] positions = Selections.orAll(rows.selection(), rows.size());
    int[] kept = new int[rows.size()];
    int count = 0;
    for (int i = 0; i < kept.length; i++) {
      kept[count] = positions[i];
      count += ((marks[positions[i]] ^ wanted) - 1) >>> 31;
    }
    return count == kept.length ? rows : rows.select(kept, count);
  }

  private Vector markColumn() {
    long[] values = new long[probe.size()];
    boolean[] unknown = new boolean[values.length];
    for (int i = 0; i < values.length; i++) {
      byte mark = marks[probe.position(i)];
      values[i] = mark == Matcher.TRUE ? 1 : 0;
      unknown[i] = mark == Matcher.UNKNOWN;
    }
    return new LongVector(values, unknown, values.length);
  }

  /** Columns of NULLs, to pad the rows of an outer join. */
  static Vector[] nulls(List<ColumnType> types, int[] columns, int size) {
    return Arrays.stream(columns).mapToObj(c -> types.get(c).nulls(size)).toArray(Vector[]::new);
  }

  static Batch beside(Vector[] left, Vector[] right, int size) {
    Vector[] columns = Arrays.copyOf(left, left.length + right.length);
    System.arraycopy(right, 0, columns, left.length, right.length);
    return new Batch(columns, size);
  }
}
