package dev.dovetail.connector.file;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Split;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Where each of a table's columns comes from: its files, or the names of their folders. */
final class TableLayout {
  /**
   * The table's columns: those declared or found in the files, then the other partition columns.
   */
  final List<FileColumn> columns;

  /** The columns that are read from the files. */
  final List<FileColumn> stored;

  final Partitioning partitioning;

  /**
   * For each column its place among the stored ones, or the complement of its partition column's.
   */
  private final int[] sources;

  TableLayout(List<FileColumn> named, Partitioning partitioning) {
    List<FileColumn> all = new ArrayList<>(named);
    for (FileColumn column : partitioning.columns()) {
      int position = indexOf(all, column.name());
      if (position < 0) {
        all.add(column);
      } else {
        all.set(position, column);
      }
    }
    this.columns = List.copyOf(all);
    this.stored = all.stream().filter(column -> !partitioning.columns().contains(column)).toList();
    this.partitioning = partitioning;
    this.sources =
        all.stream()
            .mapToInt(
                column ->
                    stored.contains(column)
                        ? stored.indexOf(column)
                        : ~partitioning.columns().indexOf(column))
            .toArray();
  }

  static int indexOf(List<FileColumn> columns, String name) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  /** Returns a request in terms of the stored columns. */
  ColumnarTable.Request toStored(ColumnarTable.Request request) {
    int[] wanted =
        Arrays.stream(request.columns().toArray())
            .map(column -> sources[column])
            .filter(source -> source >= 0)
            .toArray();
    return new ColumnarTable.Request(
        stored.stream().map(FileColumn::type).toList(),
        ImmutableBitSet.of(wanted),
        request.context());
  }

  /** Returns what a file's folders say of one of the table's columns. */
  Bounds partitionBounds(DataFile file, int column) {
    int source = sources[column];
    return source >= 0 ? Bounds.UNKNOWN : Bounds.of(partitioning.values(file).get(~source));
  }

  /** Returns a split of all of the table's columns, given one of the stored columns of a file. */
  Split widen(Split split, DataFile file, List<Vector> partitionValues) {
    return new Split() {
      @Override
      public long rowCount() {
        return split.rowCount();
      }

      @Override
      public Bounds bounds(int column) {
        int source = sources[column];
        return source >= 0 ? split.bounds(source) : Bounds.of(partitionValues.get(~source));
      }

      @Override
      public OptionalLong nullCount(int column) {
        return sources[column] >= 0
            ? split.nullCount(sources[column])
            : Split.super.nullCount(column);
      }

      @Override
      public Cursor open() {
        return new WideCursor(split, file, partitionValues);
      }

      @Override
      public boolean canOpen() {
        return split.canOpen();
      }
    };
  }

  /** Adds the partition columns to a file's, and holds it to NOT NULL. */
  private final class WideCursor implements Split.Cursor {
    private final Split split;
    private final Split.Cursor cursor;
    private final DataFile file;
    private final List<Vector> partitionValues;

    WideCursor(Split split, DataFile file, List<Vector> partitionValues) {
      this.split = split;
      this.cursor = split.open();
      this.file = file;
      this.partitionValues = partitionValues;
    }

    @Override
    public int advance() {
      return cursor.advance();
    }

    @Override
    public Vector column(int column, int @Nullable [] rows, int count) {
      int source = sources[column];
      if (source < 0) {
        return partitionValues.get(~source).repeat(0, count);
      }
      Vector values = cursor.column(source, rows, count);
      if (!columns.get(column).nullable() && values.withoutEmptyMask().nulls() != null) {
        throw new DataException(
            "File "
                + file.path()
                + " has a NULL in column "
                + columns.get(column).name()
                + ", which is declared NOT NULL");
      }
      return values;
    }

    @Override
    public @Nullable IntFunction<Bounds> bounds() {
      IntFunction<Bounds> stored = cursor.bounds();
      return stored == null
          ? null
          : column -> sources[column] >= 0 ? stored.apply(sources[column]) : Bounds.UNKNOWN;
    }

    @Override
    public Split.@Nullable Coded coded(int column) {
      // Codes would slip a NULL past the check.
      boolean mayBeCoded =
          sources[column] >= 0
              && (columns.get(column).nullable() || !split.bounds(sources[column]).mayHaveNulls());
      return mayBeCoded ? cursor.coded(sources[column]) : null;
    }

    @Override
    public void close() {
      cursor.close();
    }
  }
}
