package dev.dovetail.exec.table;

import dev.dovetail.exec.adapter.BatchTable;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/**
 * A split of a {@link BatchTable}. Its batches are cut to the usual size, and a column is copied
 * only for the stretches in which the scan asks for it.
 *
 * @param names of all of the table's columns
 */
record BatchSplit(
    Enumerable<BatchTable.Columns> batches, List<String> names, ColumnarTable.Request request)
    implements Split {
  /** A guess, since only reading would tell. */
  @Override
  public long rowCount() {
    return Batch.TARGET_ROWS;
  }

  @Override
  public Bounds bounds(int column) {
    return Bounds.UNKNOWN;
  }

  @Override
  public Cursor open() {
    return new Stretches();
  }

  private final class Stretches implements Cursor {
    private final Enumerator<BatchTable.Columns> source = batches.enumerator();
    private final List<ArrowColumn> columns = new ArrayList<>();
    private int batchRows;
    private int from;
    private int count;

    @Override
    public int advance() {
      from += count;
      count = 0;
      while (from >= batchRows) {
        AtomicBoolean cancelled = DataContext.Variable.CANCEL_FLAG.get(request.context());
        if (cancelled != null && cancelled.get()) {
          throw new CancellationException("The scan was cancelled");
        } else if (!source.moveNext()) {
          return 0;
        }
        take(source.current());
      }
      count =
          Math.min(
              batchRows - from,
              Batch.rowsOf((long) Long.BYTES * columns.size(), Batch.TARGET_BYTES));
      while (count > 1 && variableBytes() > Batch.TARGET_BYTES) {
        count /= 2;
      }
      RowColumns.admit(request, variableBytes());
      return count;
    }

    private void take(BatchTable.Columns batch) {
      from = 0;
      batchRows = batch.rowCount();
      columns.clear();
      if (batchRows == 0) {
        return;
      }
      int wanted = request.columns().cardinality();
      if (batchRows < 0 || batch.columns().size() != wanted) {
        throw new DataException(
            "The adapter was asked for %d columns, and gave a batch of %d columns and %d rows"
                .formatted(wanted, batch.columns().size(), batchRows));
      }
      for (int column : request.columns()) {
        BatchTable.Column given = batch.columns().get(columns.size());
        columns.add(
            new ArrowColumn(names.get(column), request.types().get(column), given, batchRows));
      }
    }

    private long variableBytes() {
      return columns.stream().mapToLong(column -> column.variableBytes(from, count)).sum();
    }

    @Override
    public Vector column(int column, int @Nullable [] rows, int selected) {
      return columns
          .get(request.columns().indexOf(column))
          .read(from, count)
          .select(rows, selected);
    }

    @Override
    public void close() {
      source.close();
    }
  }
}
