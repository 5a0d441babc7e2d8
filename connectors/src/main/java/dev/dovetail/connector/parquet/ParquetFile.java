package dev.dovetail.connector.parquet;

import com.google.common.math.LongMath;
import dev.dovetail.connector.file.DataFile;
import dev.dovetail.connector.file.FileColumn;
import dev.dovetail.connector.file.FileContents;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Split;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet file, read as some columns of a table.
 *
 * <p>Each row group is a split, and a large one is cut into several, so that threads share it. The
 * cuts depend on the file alone, since samples and the shares of a cluster's tasks depend on them.
 */
final class ParquetFile implements FileContents {
  /** Each split decodes the dictionaries again, which this many rows make up for. */
  private static final long MIN_SPLIT_ROWS = 1 << 18;

  /** A page that is cut is decompressed twice. */
  private static final int MIN_PAGES_PER_SPLIT = 2;

  private static final int ENOUGH_SPLITS = 64;

  final DataFile file;
  final List<ChunkBounds> columns;
  private final List<ParquetRowGroup> groups = new ArrayList<>();
  private final long rowCount;
  private final long splitRows;

  ParquetFile(DataFile file, List<FileColumn> wanted) {
    this(file, wanted, UnaryOperator.identity());
  }

  /** Matches the columns to the file's fields as a function has renamed them. */
  ParquetFile(DataFile file, List<FileColumn> wanted, UnaryOperator<List<ParquetField>> naming) {
    Footer footer = Footer.read(file);
    this.file = file;
    try {
      this.columns =
          ColumnMapping.of(wanted, naming.apply(footer.columns())).stream()
              .map(
                  mapping ->
                      new ChunkBounds(
                          mapping, mapping.isFlat() && footer.isOrdered(mapping.guide())))
              .toList();
      long rows = 0;
      for (RowGroup group : footer.metadata().getRow_groups()) {
        groups.add(new ParquetRowGroup(group, rows, columns));
        rows += group.getNum_rows();
      }
      this.rowCount = rows;
      this.splitRows = splitRows();
    } catch (IOException | RuntimeException e) {
      throw Bytes.failure(file, "", e);
    }
  }

  ColumnMapping mapping(int column) {
    return columns.get(column).mapping();
  }

  /** Returns the fewest rows that a row group is cut into. */
  private long splitRows() throws IOException {
    long least =
        Math.max(MIN_SPLIT_ROWS, LongMath.divide(rowCount, ENOUGH_SPLITS, RoundingMode.UP));
    ParquetRowGroup large =
        groups.stream().filter(group -> group.rowCount / 2 >= least).findFirst().orElse(null);
    List<ParquetColumn> leaves =
        columns.stream().flatMap(column -> column.mapping().leaves()).toList();
    // Where a row starts in a list's leaf can be found only by reading all before it.
    if (large == null
        || leaves.isEmpty()
        || leaves.stream().anyMatch(leaf -> leaf.repetition > 0)) {
      return Long.MAX_VALUE;
    }
    ChunkEntry largest =
        Collections.max(
            leaves.stream().map(large::chunk).toList(),
            Comparator.comparing(ChunkEntry::plainBytes));
    try (FileChannel channel = file.open()) {
      PageReader pages =
          new PageReader(file, channel, largest, new PageReader.Buffers(false), bytes -> {});
      PageReader.Header page = pages.next();
      page = page.isData() ? page : pages.next();
      return Math.max(least, page.isData() ? (long) MIN_PAGES_PER_SPLIT * page.values() : 0);
    }
  }

  @Override
  public long rowCount() {
    return rowCount;
  }

  @Override
  public long byteSize() {
    return groups.stream().mapToLong(ParquetRowGroup::byteSize).sum();
  }

  @Override
  public List<? extends Split> splits(ColumnarTable.Request request) {
    for (int column : request.columns()) {
      String obstacle = mapping(column).obstacle();
      if (obstacle != null) {
        throw failure(column, new DataException(obstacle + "; select only the other columns"));
      }
    }
    RowGroupCursor.Shared shared = new RowGroupCursor.Shared(this, request);
    List<Split> splits = new ArrayList<>();
    for (ParquetRowGroup group : groups) {
      long count = Math.max(1, group.rowCount / splitRows);
      long size = group.rowCount / count;
      for (long i = 0; i < count; i++) {
        splits.add(
            new Rows(group, i * size, i == count - 1 ? group.rowCount : (i + 1) * size, shared));
      }
    }
    return splits;
  }

  RuntimeException failure(int column, Exception cause) {
    return Bytes.failure(file, "column " + mapping(column).wanted().name() + " of ", cause);
  }

  /** Some rows of a row group. */
  private final class Rows implements Split {
    private final ParquetRowGroup group;
    private final long from;
    private final long to;
    private final RowGroupCursor.Shared shared;

    Rows(ParquetRowGroup group, long from, long to, RowGroupCursor.Shared shared) {
      this.group = group;
      this.from = from;
      this.to = to;
      this.shared = shared;
    }

    @Override
    public long rowCount() {
      return to - from;
    }

    @Override
    public Bounds bounds(int column) {
      Bounds bounds = group.bounds(column);
      ChunkEntry chunk = flatChunk(column);
      if (chunk == null || chunk.bloomFilter() <= 0 || !SplitBlockFilter.suits(mapping(column))) {
        return bounds;
      }
      SplitBlockFilter members =
          new SplitBlockFilter(file, chunk.bloomFilter(), mapping(column).guide().storedType());
      return new Bounds(bounds.extremes(), bounds.mayHaveNulls(), bounds.mayHaveValues(), members);
    }

    @Override
    public OptionalLong nullCount(int column) {
      ChunkEntry chunk = flatChunk(column);
      return chunk != null
              && chunk.nulls() >= 0
              && chunk.nulls() <= rowCount()
              && rowCount() == group.rowCount
          ? OptionalLong.of(chunk.nulls())
          : Split.super.nullCount(column);
    }

    @Override
    public Cursor open() {
      return new RowGroupCursor(shared, group, from, to);
    }

    private @Nullable ChunkEntry flatChunk(int column) {
      return mapping(column).isFlat() ? group.chunk(mapping(column).guide()) : null;
    }
  }
}
