package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import java.util.List;

/** A batch without a selection that is kept in memory, and the bounds of its columns. */
record RowGroup(Batch rows, List<Bounds> bounds) implements Split {
  static RowGroup of(Batch rows) {
    List<Bounds> bounds = Arrays.stream(rows.columns()).map(Bounds::of).toList();
    Vector[] columns = new Vector[bounds.size()];
    Arrays.setAll(
        columns,
        i ->
            rows.column(i) instanceof LongVector longs
                ? longs.withSketch(bounds.get(i))
                : rows.column(i));
    return new RowGroup(new Batch(columns, rows.size()), bounds);
  }

  @Override
  public long rowCount() {
    return rows.size();
  }

  @Override
  public Bounds bounds(int column) {
    return bounds.get(column);
  }

  @Override
  public Cursor open() {
    return Cursor.over(List.of(rows).iterator());
  }
}
