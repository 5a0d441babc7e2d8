package dev.dovetail.connector.parquet;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.ObjectValues;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.LargeValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Puts one row group's lists, maps or structs together from their leaves, as in the Dremel paper.
 *
 * <p>Each leaf has an entry for each of its values, and one for each NULL or empty list above it.
 * An entry's definition level says how deep its path is there, and its repetition level which list
 * it continues, 0 starting a row. All leaves below a node agree on the node's shape, so the first
 * is its guide.
 *
 * <pre>
 * ARRAY of INTEGER   [1, NULL]  []  NULL
 * repetition          0  1      0   0
 * definition          3  2      1   0
 * </pre>
 */
final class NestedReader {
  /** A list, a map's entry or a row, without what it holds. */
  static final int BYTES_PER_NODE = 32;

  private final ColumnType type;
  private final DataContext context;
  private final Node root;
  private long row;
  private long batchBytes;
  private long admittedBytes;

  /** Opens the leaves. */
  interface Source {
    ChunkEntry chunk(ParquetColumn leaf);

    ChunkReader open(ParquetColumn leaf) throws IOException;
  }

  /** A mapping that has a source, and all leaves that are read for it. A missing part is null. */
  private record Node(
      ColumnMapping mapping, ParquetField field, List<@Nullable Node> parts, List<Leaf> leaves) {}

  NestedReader(ColumnMapping mapping, Source source, DataContext context) throws IOException {
    this.type = mapping.wanted().type();
    this.context = context;
    this.root = node(mapping, source);
  }

  private Node node(ColumnMapping mapping, Source source) throws IOException {
    List<@Nullable Node> parts = new ArrayList<>();
    List<Leaf> leaves = new ArrayList<>();
    ParquetColumn own = mapping.ownLeaf();
    if (own != null) {
      leaves.add(new Leaf(mapping, source.chunk(own), source.open(own)));
    }
    for (ColumnMapping part : mapping.parts()) {
      Node node = part.source() == null ? null : node(part, source);
      parts.add(node);
      leaves.addAll(node == null ? List.of() : node.leaves);
    }
    return new Node(mapping, requireNonNull(mapping.source()), parts, leaves);
  }

  /** As {@link ChunkReader#read}. */
  Vector read(long firstRow, int @Nullable [] rows, int selected) throws IOException {
    VectorBuilder result = VectorBuilder.of(type, selected);
    batchBytes = 0;
    for (int i = 0; i < selected; i++) {
      int position = rows == null ? i : rows[i];
      for (Leaf leaf : root.leaves) {
        leaf.skipRows(firstRow + position - row);
      }
      result.appendValue(assemble(root));
      row = firstRow + position + 1;
      for (Leaf leaf : root.leaves) {
        Bytes.check(leaf.repetition() == 0, "the parts of a nested value differ in length");
      }
    }
    return result.build();
  }

  private @Nullable Object assemble(@Nullable Node node) throws IOException {
    if (node == null) {
      count(Integer.BYTES);
      return null;
    }
    Leaf guide = node.leaves.get(0);
    SqlTypeName kind = node.field.kind();
    if (kind == null) {
      Object value = guide.take();
      count(ObjectValues.byteSize(value));
      return value;
    }
    count(BYTES_PER_NODE);
    int depth = guide.definition() - node.field.definition();
    if (depth < 0 || (depth == 0 && kind != SqlTypeName.ROW)) {
      for (Leaf leaf : node.leaves) {
        leaf.skip(Integer.MAX_VALUE);
      }
      return depth < 0 ? null : kind == SqlTypeName.MAP ? Map.of() : List.of();
    } else if (kind == SqlTypeName.ROW) {
      @Nullable Object[] fields = new Object[node.parts.size()];
      for (int i = 0; i < fields.length; i++) {
        fields[i] = assemble(node.parts.get(i));
      }
      passOwnLeaf(node);
      return fields;
    } else if (kind == SqlTypeName.MAP) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      do {
        count(BYTES_PER_NODE);
        map.put(assemble(node.parts.get(0)), assemble(node.parts.get(1)));
        passOwnLeaf(node);
      } while (guide.repetition() == node.field.repetition());
      return map;
    }
    List<@Nullable Object> list = new ArrayList<>();
    do {
      list.add(assemble(node.parts.get(0)));
      passOwnLeaf(node);
    } while (guide.repetition() == node.field.repetition());
    return list;
  }

  /** Moves a guide that no part reads past a struct, or past one element. */
  private static void passOwnLeaf(Node node) throws IOException {
    if (node.mapping.ownLeaf() != null) {
      node.leaves.get(0).skip(node.field.repetition());
    }
  }

  /** A few bytes of a file can stand for a list of billions. */
  private void count(long bytes) {
    batchBytes += bytes;
    if (batchBytes > admittedBytes + Batch.MAX_BYTES) {
      admittedBytes = batchBytes;
      LargeValues.admit(context, 2 * batchBytes, "the lists, maps or structs of one batch of rows");
    }
  }

  /** One leaf's entries, one at a time. */
  private final class Leaf {
    private final ColumnMapping mapping;
    private final ChunkReader reader;
    private final long total;
    private final int entriesPerRead;
    private final boolean isRepeated;

    /** The numbers of the next entry, and of the first and the one after those that are at hand. */
    private long next;

    private long start;
    private long end;
    private ChunkReader.@Nullable Entries entries;

    Leaf(ColumnMapping mapping, ChunkEntry chunk, ChunkReader reader) {
      this.mapping = mapping;
      this.reader = reader;
      this.total = chunk.values();
      this.entriesPerRead =
          Batch.rowsOf(chunk.plainBytes() / Math.max(1, total), Batch.TARGET_BYTES);
      this.isRepeated = mapping.guide().repetition > 0;
    }

    /** Returns the next entry's level. The end counts as the start of a row. */
    int repetition() throws IOException {
      return isRepeated && next < total ? entries().repetitions()[(int) (next - start)] : 0;
    }

    int definition() throws IOException {
      return entries().definitions()[(int) (next - start)];
    }

    @Nullable Object take() throws IOException {
      return mapping.wanted().type().get(entries().values(), (int) (next++ - start));
    }

    /** Passes over an entry, and those after it that repeat at more than a level. */
    void skip(int level) throws IOException {
      do {
        next++;
      } while (repetition() > level);
    }

    void skipRows(long rows) throws IOException {
      if (isRepeated) {
        for (long i = 0; i < rows && next < total; i++) {
          skip(0);
        }
      } else {
        next += rows;
      }
    }

    private ChunkReader.Entries entries() throws IOException {
      if (entries == null || next >= end) {
        Bytes.check(next < total, "a column has fewer rows than its row group");
        StopCheck.of(context).run();
        ChunkReader.Entries read = reader.entries(next, entriesPerRead);
        entries =
            new ChunkReader.Entries(
                read.repetitions(), read.definitions(), mapping.convert(read.values()));
        start = next;
        end = next + read.repetitions().length;
      }
      return entries;
    }
  }
}
