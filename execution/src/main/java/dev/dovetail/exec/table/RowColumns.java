package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.ObjectValues;
import dev.dovetail.exec.batch.SharedDictionary;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.memory.LargeValues;
import dev.dovetail.planner.options.Sizes;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that one scan takes from an adapter's rows, numbered from 0. Thread-safe. */
final class RowColumns {
  /** While no row is longer than this, only some are measured. */
  static final int SHORT_ROW_BYTES = 1024;

  /** One short row in this many is measured, since that fetches its values from memory. */
  static final int ROWS_PER_MEASURE = 7;

  /** Where in a row each column is. */
  final int[] fields;

  /** The columns of texts and objects. */
  final int[] variable;

  /** The most rows of a batch. */
  final int maxRows;

  final ColumnarTable.Request request;
  private final List<ColumnType> types;
  private final List<SharedDictionary> dictionaries;

  RowColumns(int[] fields, ColumnarTable.Request request) {
    this.fields = fields;
    this.request = request;
    this.types = request.columns().asList().stream().map(request.types()::get).toList();
    this.variable = IntStream.range(0, fields.length).filter(this::hasVariableWidth).toArray();
    this.maxRows = Batch.rowsOf((long) Long.BYTES * fields.length, Batch.TARGET_BYTES);
    this.dictionaries = Stream.generate(SharedDictionary::new).limit(fields.length).toList();
  }

  private boolean hasVariableWidth(int column) {
    ColumnType.Layout layout = types.get(column).layout();
    return layout == ColumnType.Layout.TEXT || layout == ColumnType.Layout.OBJECT;
  }

  ColumnType type(int column) {
    return types.get(column);
  }

  /** Returns the number of one of the table's columns. */
  int indexOf(int tableColumn) {
    return request.columns().indexOf(tableColumn);
  }

  Vector vector(int column, @Nullable Object[] values) {
    ColumnType type = types.get(column);
    Vector coded =
        type.layout() == ColumnType.Layout.TEXT ? dictionaries.get(column).encode(values) : null;
    return coded != null ? coded : type.vectorOf(values);
  }

  static long byteSize(@Nullable Object value) {
    return value instanceof String text ? text.length() : ObjectValues.byteSize(value);
  }

  /** Counts a row whose texts and objects take so many bytes, if they are many. */
  long admit(long bytes) {
    return admit(request, bytes);
  }

  static long admit(ColumnarTable.Request request, long bytes) {
    if (bytes > Batch.MAX_BYTES) {
      LargeValues.admit(
          request.context(),
          LargeValues.COPIES * bytes,
          "a row of " + Sizes.format((double) bytes));
    }
    return bytes;
  }
}
