package dev.dovetail.exec.foreign;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Fold} over any range of a partition in logarithmic time: a segment tree (Leis et al.,
 * "Efficient Processing of Window Functions in Analytical SQL Queries", 2015). The rows' states are
 * the second half of an array, and entry i combines entries 2i and 2i + 1.
 */
final class FoldTree {
  private final Fold fold;
  private final int size;
  private final @Nullable Object[] states;

  FoldTree(Fold fold, List<@Nullable Object[]> rows, List<Integer> arguments) {
    this.fold = fold;
    this.size = rows.size();
    this.states = new Object[2 * size];
    for (int i = 0; i < size; i++) {
      states[size + i] = fold.state(rows.get(i), arguments);
    }
    for (int i = size - 1; i > 0; i--) {
      states[i] = fold.combine(states[2 * i], states[2 * i + 1]);
    }
  }

  /** The result for pairs of start and end. */
  @Nullable Object over(int[] ranges) {
    Object state = null;
    for (int i = 0; i < ranges.length; i += 2) {
      for (int low = ranges[i] + size, high = ranges[i + 1] + size;
          low < high;
          low /= 2, high /= 2) {
        if (low % 2 == 1) {
          state = fold.combine(state, states[low++]);
        }
        if (high % 2 == 1) {
          state = fold.combine(state, states[--high]);
        }
      }
    }
    return fold.finish(state);
  }
}
