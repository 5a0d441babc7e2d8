package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Selections;
import java.util.Arrays;

/**
 * Chooses the order in which one thread applies a scan's predicates and filters.
 *
 * <p>The best order takes first what costs least for each row that it removes, which the planner
 * cannot know of a runtime filter. So now and then each step goes first for a batch, and the steps
 * are ranked by what they did there. A step that could raise an error is never put ahead of one
 * that was written before it, since that one may be its guard. Nothing depends on the clock.
 */
final class StepOrder {
  /** A scan of fewer batches than this is not worth reordering. */
  private static final int FIRST_TRIAL_BATCH = 2;

  /** After each step has had one trial, one batch in this many is a trial. */
  private static final int BATCHES_PER_TRIAL = 32;

  private final boolean[] movable;
  private final double[] costPerRemovedRow;
  private int[] order;
  private long batches;
  private int trials;
  private boolean isStale;

  /** Takes, for each step in written order, whether it may be put earlier. */
  StepOrder(boolean[] movable) {
    this.movable = movable;
    this.costPerRemovedRow = new double[movable.length];
    this.order = Selections.upTo(movable.length);
    Arrays.fill(costPerRemovedRow, Double.MAX_VALUE);
  }

  /** Returns the order for the next batch. */
  int[] next() {
    long sinceFirst = batches++ - FIRST_TRIAL_BATCH;
    if (order.length > 1
        && sinceFirst >= 0
        && (sinceFirst < order.length || sinceFirst % BATCHES_PER_TRIAL == 0)) {
      isStale = true;
      return ranked(trials++ % order.length);
    } else if (isStale) {
      isStale = false;
      order = ranked(-1);
    }
    return order;
  }

  /** Notes what a step did to a batch that no other step had narrowed. */
  void record(int step, double costPerRow, int rows, int kept) {
    costPerRemovedRow[step] = costPerRow * rows / (rows - kept + 1);
  }

  private int[] ranked(int onTrial) {
    int[] ranked = new int[order.length];
    boolean[] placed = new boolean[order.length];
    for (int place = 0; place < ranked.length; place++) {
      int best = -1;
      for (int step = 0; step < ranked.length; step++) {
        boolean isBetter =
            best < 0
                || (movable[step]
                    && best != onTrial
                    && (step == onTrial || costPerRemovedRow[step] < costPerRemovedRow[best]));
        best = !placed[step] && isBetter ? step : best;
      }
      ranked[place] = best;
      placed[best] = true;
    }
    return ranked;
  }
}
