package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Selections;

/** The rows of a batch that no branch of a CASE, COALESCE, AND or OR has settled yet. */
final class Undecided {
  private Batch batch;

  /** For each row that is left, its index among the rows that there were at first. */
  private int[] indexes;

  Undecided(Batch batch) {
    this.batch = batch;
    this.indexes = Selections.orAll(null, batch.size());
  }

  Batch batch() {
    return batch;
  }

  boolean isEmpty() {
    return batch.size() == 0;
  }

  /** Returns the original index of the {@code i}th row that is left. */
  int index(int i) {
    return indexes[i];
  }

  /** Takes away the rows of a narrowing of {@link #batch}, and returns their original indexes. */
  int[] remove(Batch settled) {
    int size = batch.size();
    int count = settled.size();
    int[] before = indexes;
    if (count == 0 || count == size) {
      batch = count == 0 ? batch : batch.select(null, 0);
      return before;
    }
    int[] positions = Selections.orAll(batch.selection(), size);
    int[] settledPositions = Selections.orAll(settled.selection(), count);
    // Each row is written to both lists and counted in one, which needs a spare slot and no branch.
    int[] removed = new int[count + 1];
    int[] leftPositions = new int[size - count + 1];
    int[] leftIndexes = new int[size - count + 1];
    int taken = 0;
    for (int i = 0; i < size; i++) {
      int difference = positions[i] ^ settledPositions[Math.min(taken, count - 1)];
      removed[taken] = before[i];
      leftPositions[i - taken] = positions[i];
      leftIndexes[i - taken] = before[i];
      taken += (difference - 1) >>> 31;
    }
    batch = batch.select(leftPositions, size - count);
    indexes = leftIndexes;
    return removed;
  }
}
