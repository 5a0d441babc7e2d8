package dev.dovetail.connector.parquet;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.SharedDictionary;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.LargeValues;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Split;
import dev.dovetail.planner.options.Sizes;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.IntFunction;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Reads some rows of a row group. A column, and the file, is opened when it is first asked for. */
final class RowGroupCursor implements Split.Cursor, NestedReader.Source {
  /** Ordinary pages pass for batches, so that a small MEM_LIMIT does not refuse ordinary files. */
  private static final long MAX_UNCOUNTED_PAGE_BYTES = Runtime.getRuntime().maxMemory() / 16;

  private final Shared shared;
  private final ParquetFile file;
  private final ParquetRowGroup group;
  private final long endRow;
  private final int batchRows;
  private final Map<Integer, PageReader.Buffers> buffers;
  private final @Nullable ChunkReader[] flatReaders;
  private final @Nullable NestedReader[] nestedReaders;
  private final @Nullable PageIndex[] indexes;
  private final Map<Integer, Long> pageBytes = new HashMap<>();
  private long allPageBytes;
  private @Nullable FileChannel channel;
  private long firstRow;
  private int size;

  /** What the cursors of one scan of a file share. Leaves are known by their chunks' numbers. */
  static final class Shared {
    private final ParquetFile file;
    private final ColumnarTable.Request request;
    private final List<ParquetColumn> leaves;
    private final Map<Integer, SharedDictionary> dictionaries = new ConcurrentHashMap<>();
    private final Deque<Map<Integer, PageReader.Buffers>> spare = new ConcurrentLinkedDeque<>();
    private @Nullable FileChannel channel;
    private int holders;

    Shared(ParquetFile file, ColumnarTable.Request request) {
      this.file = file;
      this.request = request;
      this.leaves =
          request.columns().asList().stream()
              .flatMap(column -> file.mapping(column).leaves())
              .toList();
    }

    /**
     * Returns the file, which stays open while any cursor has it. Opening checks its whole path.
     */
    synchronized FileChannel acquire() throws IOException {
      channel = channel == null ? file.file.open() : channel;
      holders++;
      return channel;
    }

    synchronized void release() throws IOException {
      FileChannel open = channel;
      if (--holders == 0 && open != null) {
        channel = null;
        open.close();
      }
    }
  }

  RowGroupCursor(Shared shared, ParquetRowGroup group, long firstRow, long endRow) {
    this.shared = shared;
    this.file = shared.file;
    this.group = group;
    this.firstRow = firstRow;
    this.endRow = endRow;
    double bytes =
        (double) Long.BYTES
            * group.rowCount
            * Math.max(0, shared.request.columns().cardinality() - shared.leaves.size());
    for (ParquetColumn leaf : shared.leaves) {
      ChunkEntry chunk = group.chunk(leaf);
      boolean isNested = leaf.repetition > 0 || leaf.definition > 1;
      bytes +=
          Math.max(
              (double) chunk.plainBytes(),
              (double) chunk.values() * (isNested ? NestedReader.BYTES_PER_NODE : Long.BYTES));
    }
    this.batchRows =
        Batch.scanRowsOf((long) (bytes / Math.max(1, group.rowCount)), Batch.TARGET_BYTES);
    Map<Integer, PageReader.Buffers> used = shared.spare.poll();
    this.buffers = used == null ? new HashMap<>() : used;
    this.flatReaders = new ChunkReader[file.columns.size()];
    this.nestedReaders = new NestedReader[file.columns.size()];
    this.indexes = new PageIndex[file.columns.size()];
  }

  @Override
  public int advance() {
    firstRow += size;
    size = (int) Math.min(endRow - firstRow, batchRows);
    return size;
  }

  @Override
  public Vector column(int column, int @Nullable [] rows, int count) {
    ColumnMapping mapping = file.mapping(column);
    try {
      if (mapping.isFlat()) {
        ChunkReader reader = flatReader(column);
        return mapping.convert(Outlined.call(() -> reader.read(firstRow, size, rows, count)));
      } else if (mapping.source() == null) {
        return mapping.wanted().type().nulls(count);
      }
      NestedReader reader = nestedReaders[column];
      if (reader == null) {
        reader = new NestedReader(mapping, this, shared.request.context());
        nestedReaders[column] = reader;
      }
      return reader.read(firstRow, rows, count);
    } catch (IOException | RuntimeException e) {
      throw failure(column, e);
    }
  }

  @Override
  public Split.@Nullable Coded coded(int column) {
    ColumnMapping mapping = file.mapping(column);
    if (!mapping.isFlat() || mapping.cast() != null) {
      return null;
    }
    try {
      Vector dictionary = flatReader(column).dictionary(firstRow, size);
      return dictionary == null ? null : new Codes(column, dictionary);
    } catch (IOException | RuntimeException e) {
      throw failure(column, e);
    }
  }

  @Override
  public @Nullable IntFunction<Bounds> bounds() {
    return group.hasPageIndex ? this::pageBounds : null;
  }

  private Bounds pageBounds(int column) {
    ColumnMapping mapping = file.mapping(column);
    if (!mapping.isFlat() || !PageIndex.exists(chunk(mapping.guide()))) {
      return Bounds.UNKNOWN;
    }
    try {
      PageIndex index = indexes[column];
      if (index == null) {
        index = new PageIndex(channel(), chunk(mapping.guide()), file.columns.get(column));
        file.file.checkUnchanged();
        indexes[column] = index;
      }
      return index.bounds(firstRow, size);
    } catch (IOException | RuntimeException e) {
      throw failure(column, e);
    }
  }

  @Override
  public ChunkEntry chunk(ParquetColumn leaf) {
    return group.chunk(leaf);
  }

  @Override
  public ChunkReader open(ParquetColumn leaf) throws IOException {
    PageReader pages =
        new PageReader(
            file.file,
            channel(),
            chunk(leaf),
            buffers.computeIfAbsent(
                leaf.chunk, unused -> new PageReader.Buffers(leaf.storedType() == Type.BYTE_ARRAY)),
            bytes -> admit(leaf, bytes));
    SharedDictionary dictionary =
        shared.dictionaries.computeIfAbsent(leaf.chunk, unused -> new SharedDictionary());
    return new ChunkReader(pages, leaf, chunk(leaf).values(), dictionary);
  }

  private ChunkReader flatReader(int column) throws IOException {
    ChunkReader reader = flatReaders[column];
    if (reader == null) {
      reader = Outlined.call(() -> open(file.mapping(column).guide()));
      flatReaders[column] = reader;
    }
    return reader;
  }

  private FileChannel channel() throws IOException {
    channel = channel == null ? shared.acquire() : channel;
    return channel;
  }

  /** A file that was overwritten looks damaged. */
  private RuntimeException failure(int column, Exception cause) {
    if (cause instanceof ClosedChannelException) {
      // Interrupting one of the threads that share the file closes it for all.
      return StopCheck.interrupted();
    }
    try {
      file.file.checkUnchanged();
      return file.failure(column, cause);
    } catch (IOException | DataException change) {
      return file.failure(column, change);
    }
  }

  private void admit(ParquetColumn leaf, long bytes) {
    long more = bytes - pageBytes.getOrDefault(leaf.chunk, 0L);
    if (more > 0) {
      allPageBytes += more;
      pageBytes.put(leaf.chunk, bytes);
      if (allPageBytes > MAX_UNCOUNTED_PAGE_BYTES) {
        LargeValues.admit(
            shared.request.context(),
            allPageBytes,
            "a page of each column, " + Sizes.format((double) allPageBytes) + " in all,");
      }
    }
  }

  @Override
  public void close() {
    shared.spare.push(buffers);
    try {
      if (channel != null) {
        channel = null;
        shared.release();
      }
    } catch (IOException e) {
      throw Bytes.failure(file.file, "", e);
    }
  }

  private final class Codes implements Split.Coded {
    private final int column;
    private final Vector dictionary;

    Codes(int column, Vector dictionary) {
      this.column = column;
      this.dictionary = dictionary;
    }

    @Override
    public Vector dictionary() {
      return dictionary;
    }

    @Override
    public int[] codes(int @Nullable [] rows, int count) {
      try {
        return flatReader(column).codes(firstRow, size, rows, count);
      } catch (IOException | RuntimeException e) {
        throw failure(column, e);
      }
    }
  }
}
