package dev.dovetail.exec.foreign;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one partition of a window, as a stretch of a batch without a selection. A value is
 * boxed only when a function asks for it.
 */
record Partition(Batch batch, List<ColumnType> types, int start, int size) {
  @Nullable Object get(int row, RexNode column) {
    int index = RowValues.index(column);
    return types.get(index).get(batch.column(index), start + row);
  }

  /** Whether two rows tie in every key. */
  boolean arePeers(int row, int other, List<RexFieldCollation> keys) {
    for (RexFieldCollation key : keys) {
      Vector values = batch.column(RowValues.index(key.left));
      if (!Keys.equal(values, start + row, values, start + other)) {
        return false;
      }
    }
    return true;
  }

  List<@Nullable Object[]> toList() {
    List<@Nullable Object[]> rows = new ArrayList<>(size);
    for (int row = 0; row < size; row++) {
      rows.add(batch.row(start + row, types));
    }
    return rows;
  }
}
