package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Context;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Finds the build rows that pass some inequalities with a probe row, in a {@link RangeTree}. */
public final class RangeIndex implements JoinIndex {
  private static final int BYTES_PER_ROW = 40;
  private static final int BYTES_PER_VALUE = 24;

  /** A join that needs one match asks for few candidates first, then for this many times more. */
  private static final int GROWTH = 4;

  /**
   * A value of the probe row, and a value of the build row that is lower or higher than it. A NULL
   * passes nothing, or if so stated everything.
   */
  public record Limit(
      Expression probe,
      Expression build,
      boolean buildIsLower,
      boolean isStrict,
      boolean nullProbePasses,
      boolean nullBuildPasses)
      implements Serializable {}

  /** The inequalities that every match passes. */
  public record Limits(List<Limit> all) implements Factory {
    @Override
    public long cost(long rows, long bytes) {
      return rows * (BYTES_PER_ROW + (long) BYTES_PER_VALUE * all.size());
    }

    @Override
    public JoinIndex build(Context context, JoinTable table, Batch probe, Hits keyHits) {
      return new RangeIndex(context, all, table, probe, keyHits);
    }
  }

  private final List<Limit> inequalities;
  private final List<Thresholds> thresholds = new ArrayList<>();
  private final RangeTree tree;
  private final boolean needsOneMatch;

  /** For a join that puts out only build rows, those that need not be found again. */
  private final boolean @Nullable [] matched;

  private RangeIndex(
      Context context, List<Limit> inequalities, JoinTable table, Batch probe, Hits keyHits) {
    this.inequalities = inequalities;
    this.needsOneMatch = !table.spec.kind().outputsBuild();
    this.matched = table.spec.kind().outputsProbe() ? null : table.matched;
    for (Limit each : inequalities) {
      Vector values = LazyIndex.evaluate(context, each.build, table);
      Thresholds own =
          new Thresholds(context, values, table.rows.size(), each.buildIsLower, each.isStrict);
      own.letNullsPass(each.nullProbePasses, each.nullBuildPasses);
      thresholds.add(own);
    }
    long[][] sample;
    try {
      sample = limits(context, probe, keyHits);
    } catch (DataException e) {
      // These probe rows are tested against every row, and later ones can still use the index.
      sample = new long[inequalities.size()][keyHits.count];
    }
    this.tree = RangeLayout.arrange(context, table.index.runs(), thresholds, keyHits, sample);
  }

  private long[][] limits(Context context, Batch probe, Hits keyHits) {
    long[][] limits = new long[inequalities.size()][];
    for (int k = 0; k < limits.length; k++) {
      Vector values = LazyIndex.evaluate(context, inequalities.get(k).probe, probe);
      limits[k] = thresholds.get(k).limits(values, keyHits);
    }
    return limits;
  }

  @Override
  public Candidates search(Context context, Batch probe, Hits keyHits) {
    return new TreeSearch(context, keyHits, limits(context, probe, keyHits));
  }

  /** Goes round the hits, and cuts from each the places that it has searched. */
  private final class TreeSearch implements Candidates {
    private final Context context;
    private final Hits open;
    private final long[][] limits;
    private final Hits page = new Hits();

    /** The rows of the page, from index 1, since an entry of {@link Hits} points before its run. */
    private final int[] found = new int[1 + Batch.TARGET_ROWS + RangeTree.FAN_OUT];

    private int end;
    private int quota = needsOneMatch ? 1 : Batch.TARGET_ROWS;
    private int hit;
    private boolean needsAnotherRound;

    // The places that the current hit has left.
    private int from;
    private int to;

    TreeSearch(Context context, Hits keyHits, long[][] limits) {
      this.context = context;
      this.open = keyHits;
      this.limits = limits;
    }

    @Override
    public @Nullable Hits next(IntPredicate isSettled) {
      if (hit == open.count) {
        if (!needsAnotherRound) {
          return null;
        }
        needsAnotherRound = false;
        hit = 0;
        quota = Math.min(Batch.TARGET_ROWS, GROWTH * quota);
      }
      page.clear(open.count);
      page.runs = found;
      end = 1;
      while (hit < open.count && end <= Batch.TARGET_ROWS) {
        if (open.lengths[hit] > 0 && !isSettled.test(open.rows[hit])) {
          searchHit();
        }
        if (needsOneMatch || open.lengths[hit] == 0) {
          needsAnotherRound |= open.lengths[hit] > 0 && !isSettled.test(open.rows[hit]);
          hit++;
        }
      }
      return page;
    }

    private void searchHit() {
      context.check();
      int start = end;
      if (open.entries[hit] > 0) {
        found[end++] = open.entries[hit] - 1;
        open.lengths[hit] = 0;
      } else {
        from = 1 - open.entries[hit];
        to = from + open.lengths[hit];
        int level = RangeTree.levelAbove(from, to);
        int block = from >> (level * RangeTree.FAN_OUT_BITS) >> RangeTree.FAN_OUT_BITS;
        boolean isDone = collect(level, block, Math.min(end + quota, 1 + Batch.TARGET_ROWS));
        open.entries[hit] = 1 - from;
        open.lengths[hit] = isDone ? 0 : to - from;
      }
      if (end > start) {
        page.rows[page.count] = open.rows[hit];
        page.entries[page.count] = 1 - start;
        page.lengths[page.count++] = end - start;
      }
    }

    /** Adds the rows under a block. Returns false if it stopped at {@link #from}, having enough. */
    private boolean collect(int level, int block, int enough) {
      int shift = level * RangeTree.FAN_OUT_BITS;
      int first = block * RangeTree.FAN_OUT;
      int passing =
          tree.passing(level, block, limits, hit)
              & (-1 << Math.max(0, (from >> shift) - first))
              & ((2 << Math.min(RangeTree.FAN_OUT, ((to - 1) >> shift) - first)) - 1);
      for (; passing != 0; passing &= passing - 1) {
        int entry = first + Integer.numberOfTrailingZeros(passing);
        if (level == 0) {
          add(entry);
        } else if (end >= enough) {
          from = entry << shift;
          return false;
        } else if (!collect(level - 1, entry, enough)) {
          return false;
        }
      }
      return true;
    }

    private void add(int place) {
      int row = tree.runs[place];
      if (matched != null && matched[row]) {
        tree.remove(place);
      } else {
        found[end++] = row;
      }
    }
  }
}
