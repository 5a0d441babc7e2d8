package dev.dovetail.iceberg;

import dev.dovetail.connector.file.DataFile;
import dev.dovetail.connector.file.FileColumn;
import dev.dovetail.connector.parquet.FieldIds;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Split;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.apache.calcite.DataContext;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.jspecify.annotations.Nullable;

/**
 * Some columns of one Parquet file of a table. A column's values are the first of: the file's
 * partition value, the file's own, the column's initial default, and NULL.
 */
final class ColumnSource {
  final List<IcebergColumn> columns;
  final List<? extends Split> splits;
  private final Path path;

  /** For each column its one value, or null if it is read. */
  private final @Nullable Vector[] constants;

  /** Opens a data or delete file, of which only {@code wanted} will be read. */
  ColumnSource(
      IcebergSnapshot.Reading reading,
      ContentFile<?> entry,
      List<IcebergColumn> columns,
      ImmutableBitSet wanted,
      Function<IcebergColumn, @Nullable Vector> partitionValue,
      DataContext context) {
    DataFile file = reading.paths().find(entry);
    List<FileColumn> sql = columns.stream().map(IcebergColumn::sql).toList();
    FieldIds.Opened opened = IcebergColumn.ids(columns, reading.mapping()).open(file, sql);
    this.columns = columns;
    this.path = file.path();
    this.constants = new Vector[columns.size()];
    if (opened.contents().rowCount() != entry.recordCount()) {
      throw new DataException(
          "File %s has %s rows, and its manifest says %s"
              .formatted(path, opened.contents().rowCount(), entry.recordCount()));
    }
    for (int i : wanted) {
      IcebergColumn column = columns.get(i);
      constants[i] = partitionValue.apply(column);
      if (constants[i] == null && opened.absent().contains(i)) {
        if (entry.content() != FileContent.DATA) {
          throw new DataException(
              "The delete file " + path + " lacks its column " + column.sql().name());
        }
        constants[i] = column.vector(column.field().initialDefault());
      }
    }
    this.splits =
        opened
            .contents()
            .splits(
                new ColumnarTable.Request(
                    sql.stream().map(FileColumn::type).toList(), wanted, context));
  }

  /** Opens all of some columns of a delete file. */
  static ColumnSource of(
      IcebergSnapshot.Reading reading,
      DeleteFile file,
      List<IcebergColumn> columns,
      DataContext context) {
    return new ColumnSource(
        reading, file, columns, ImmutableBitSet.range(columns.size()), column -> null, context);
  }

  /** Returns a column's one value, or null if it is read from the file. */
  @Nullable Vector constant(int column) {
    return constants[column];
  }

  /** As {@link Split.Cursor#column}. */
  Vector read(Split.Cursor cursor, int column, int @Nullable [] rows, int count) {
    Vector constant = constants[column];
    Vector values =
        constant == null ? cursor.column(column, rows, count) : constant.repeat(0, count);
    FileColumn sql = columns.get(column).sql();
    if (!sql.nullable() && values.withoutEmptyMask().nulls() != null) {
      throw new DataException(
          "File " + path + " has a NULL in column " + sql.name() + ", which is required");
    }
    return values;
  }

  /**
   * Gives all columns of the steps that have rows from one position up to another, each with its
   * first row's.
   */
  void forEach(long from, long to, Runnable stopCheck, ObjLongConsumer<Batch> consumer) {
    long start = 0;
    for (Split split : splits) {
      if (start < to && start + split.rowCount() > from) {
        try (Split.Cursor cursor = split.open()) {
          long first = start;
          for (int size = cursor.advance(); size > 0 && first < to; size = cursor.advance()) {
            stopCheck.run();
            if (first + size > from) {
              Vector[] vectors = new Vector[columns.size()];
              for (int i = 0; i < vectors.length; i++) {
                vectors[i] = read(cursor, i, null, size);
              }
              consumer.accept(new Batch(vectors, size), first);
            }
            first += size;
          }
        }
      }
      start += split.rowCount();
    }
  }
}
