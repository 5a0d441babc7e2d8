package dev.dovetail.exec.foreign;

import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Fold} over any range of a partition in logarithmic time: a segment tree (Leis et al.,
 * "Efficient Processing of Window Functions in Analytical SQL Queries", 2015). The rows' states are
 * the second half of an array, and entry i combines entries 2i and 2i + 1.
 *
 * <p>Most frames start at the first row and only grow. Those need one running state, and no tree.
 */
final class FoldTree {
  private final Fold fold;
  private final Partition rows;
  private final List<RexNode> arguments;
  private final int size;
  private @Nullable Object[] states = new Object[0];

  /** The state of the rows before {@code runningEnd}. */
  private @Nullable Object running;

  private int runningEnd;

  FoldTree(Fold fold, Partition rows, List<RexNode> arguments) {
    this.fold = fold;
    this.rows = rows;
    this.arguments = arguments;
    this.size = rows.size();
  }

  /** The result for pairs of start and end. */
  @Nullable Object over(int[] ranges) {
    if (ranges.length == 2 && ranges[0] == 0 && ranges[1] >= runningEnd) {
      for (; runningEnd < ranges[1]; runningEnd++) {
        running = fold.combine(running, state(runningEnd));
      }
      return fold.finish(running);
    }
    if (states.length == 0) {
      buildTree();
    }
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

  private void buildTree() {
    states = new Object[2 * size];
    for (int i = 0; i < size; i++) {
      states[size + i] = state(i);
    }
    for (int i = size - 1; i > 0; i--) {
      states[i] = fold.combine(states[2 * i], states[2 * i + 1]);
    }
  }

  private @Nullable Object state(int row) {
    return fold.state(arguments.size(), i -> rows.get(row, arguments.get(i)));
  }
}
