package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a cursor's step that have passed a scan's tests so far, and the columns that were
 * fetched for them.
 *
 * <p>Stored vectors stay as they are, under a selection. Other columns are decoded for just these
 * rows, so there the batch has no selection, and each test shortens the vectors that are needed
 * again.
 */
final class SelectedRows {
  private final Split.Cursor cursor;
  private final boolean[] neededAgain;
  private final boolean isStored;
  private Batch batch;

  /** Where the cursor has the rows of a batch that is not stored; null if they are all. */
  private int @Nullable [] positions;

  /** Takes, for each column of the table, whether it is put out or more than one test reads it. */
  SelectedRows(Split.Cursor cursor, int rows, boolean[] neededAgain) {
    Batch stored = cursor.stored();
    this.cursor = cursor;
    this.neededAgain = neededAgain;
    this.isStored = stored != null;
    this.batch = stored != null ? stored : new Batch(new Vector[neededAgain.length], rows);
  }

  /** Returns a batch as wide as the table, with no vector for a column that was not fetched. */
  Batch batch() {
    return batch;
  }

  int @Nullable [] positions() {
    return positions;
  }

  /** Returns a column's codes, if it has some and was not decoded. */
  Split.@Nullable Coded coded(int column) {
    return isStored || batch.columns()[column] != null ? null : cursor.coded(column);
  }

  /** Makes sure that the batch has some columns. */
  void fetch(int[] columns) {
    Vector[] vectors = batch.columns();
    for (int column : columns) {
      if (vectors[column] == null) {
        vectors[column] = Outlined.call(() -> cursor.column(column, positions, batch.size()));
      }
    }
  }

  /** Keeps only some rows of the batch. */
  void retain(Batch passed) {
    int[] kept = passed.selection();
    int count = passed.size();
    if (isStored || count == 0) {
      batch = passed;
    } else if (count < batch.size()) {
      kept = Selections.orAll(kept, count);
      Vector[] vectors = new Vector[neededAgain.length];
      for (int column = 0; column < vectors.length; column++) {
        if (neededAgain[column] && batch.columns()[column] != null) {
          vectors[column] = batch.column(column).gather(kept, count);
        }
      }
      batch = new Batch(vectors, count);
      positions = positions == null ? kept : Selections.compose(positions, kept, count);
    }
  }
}
