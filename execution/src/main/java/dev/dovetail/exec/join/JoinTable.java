package dev.dovetail.exec.join;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.Placed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Build rows in memory: one long vector for each column, and an index of their keys. */
final class JoinTable {
  /** The most that indexing a row takes, while the index is being built. */
  private static final int INDEX_BYTES_PER_ROW = 48;

  private static final int BYTES_PER_CHUNK = 256;

  /** The entries of this many slots stay in a core's first cache. */
  private static final int CACHED_SLOTS = 1 << 13;

  /** Tells when rows become too many for the arrays of one table, whatever memory there is. */
  static final class Capacity {
    private static final long MAX_ROWS = 1 << 28;
    private static final long MAX_TEXT_BYTES = Integer.MAX_VALUE - (1 << 20);

    private final AtomicLong rows = new AtomicLong();
    private final AtomicLongArray textBytes;

    Capacity(JoinSpec spec) {
      this.textBytes = new AtomicLongArray(spec.buildTypes().size());
    }

    /** A cost up to which any rows fit. */
    static long maxCost(JoinSpec spec) {
      boolean hasText =
          spec.buildTypes().stream().anyMatch(type -> type.layout() == ColumnType.Layout.TEXT);
      return Math.min(
          cost(spec, MAX_ROWS, 0), hasText ? cost(spec, 0, MAX_TEXT_BYTES) : Long.MAX_VALUE);
    }

    /** Counts a chunk, or with a sign of -1 takes it back. Returns whether all still fit. */
    boolean add(Chunk chunk, int sign) {
      boolean fits = rows.addAndGet((long) sign * chunk.rows()) <= MAX_ROWS;
      for (int c = 0; c < textBytes.length(); c++) {
        if (chunk.read().batch().column(c) instanceof TextVector text) {
          fits &=
              textBytes.addAndGet(c, sign * text.variableBytes(null, chunk.rows()))
                  <= MAX_TEXT_BYTES;
        }
      }
      return fits;
    }
  }

  /** Rows {@code from} up to {@code to}, which came from one executor. */
  record Segment(int from, int to, int executor) {}

  final JoinSpec spec;
  final Batch rows;
  final KeyIndex index;
  final List<Segment> segments;

  /** Which rows have matched. Threads only ever set a flag, so they need not agree on who does. */
  final boolean[] matched;

  final @Nullable UnknownMatches unknownMatches;
  private final @Nullable LazyIndex algorithmIndex;

  private JoinTable(
      Context context, JoinSpec spec, Batch rows, KeyIndex index, List<Segment> segments) {
    this.spec = spec;
    this.rows = rows;
    this.index = index;
    this.segments = segments;
    this.matched = new boolean[spec.kind().tracksBuildRows() ? rows.size() : 0];
    this.unknownMatches =
        spec.definiteKeys().size() == spec.keys().size()
            ? null
            : new UnknownMatches(context, spec, rows);
    JoinSpec.Indexing indexing = spec.indexing();
    this.algorithmIndex =
        indexing == null || (indexing.isFallback() && index.isUnique())
            ? null
            : new LazyIndex(indexing);
  }

  private JoinTable(JoinTable table, boolean[] matched) {
    this.spec = table.spec;
    this.rows = table.rows;
    this.index = table.index;
    this.segments = table.segments;
    this.matched = matched;
    this.unknownMatches = table.unknownMatches;
    this.algorithmIndex = table.algorithmIndex;
  }

  /** This table with flags that outlive it, for rows that are read more than once. */
  JoinTable withMatched(boolean[] flags) {
    return new JoinTable(this, flags);
  }

  /** How many slots there are, if {@link SlotOrder} applies, and otherwise 0. */
  int slotsWorthOrdering() {
    DirectDirectory directory = index.uniqueSlots();
    boolean applies =
        directory != null
            && spec.outputsPairs()
            && !spec.kind().tracksBuildRows()
            && algorithmIndex == null;
    int slots = applies ? requireNonNull(directory).slots() : 0;
    return slots > CACHED_SLOTS && slots <= 2L * rows.size() ? slots : 0;
  }

  JoinTable inSlotOrder(Context context) {
    DirectDirectory directory = requireNonNull(index.uniqueSlots());
    int[] order = directory.rowsBySlot();
    KeyIndex bySlot = new KeyIndex(index, directory.inSlotOrder());
    return new JoinTable(context, spec, rows.gather(order, order.length), bySlot, List.of());
  }

  /** The memory that making a table takes for a chunk: the chunk, its copy and its index. */
  static long cost(JoinSpec spec, Chunk chunk) {
    return cost(spec, chunk.rows(), chunk.bytes());
  }

  static long cost(JoinSpec spec, long rows, long bytes) {
    return 2 * bytes
        + INDEX_BYTES_PER_ROW * rows
        + BYTES_PER_CHUNK
        + algorithmCost(spec, rows, bytes);
  }

  static long cost(JoinSpec spec, List<Chunk> chunks) {
    return chunks.stream().mapToLong(chunk -> cost(spec, chunk)).sum();
  }

  private static long algorithmCost(JoinSpec spec, long rows, long bytes) {
    return spec.indexing() == null ? 0 : spec.indexing().factory().cost(rows, bytes);
  }

  /** Reads chunks into a table. */
  static JoinTable of(Context context, JoinSpec spec, List<Chunk> chunks) {
    int size = Math.toIntExact(Chunk.rows(chunks));
    List<Placed> parts = new ArrayList<>();
    if (size == 0 || chunks.get(0) instanceof Chunk.Held) {
      chunks.forEach(chunk -> parts.addAll(chunk.pieces()));
    } else {
      Placed[][] pieces = new Placed[chunks.size()][];
      context.subtasks(
          size, pieces.length, i -> pieces[i] = chunks.get(i).pieces().toArray(Placed[]::new));
      Arrays.stream(pieces).forEach(each -> Collections.addAll(parts, each));
    }
    Batch rows =
        parts.size() == 1
            ? new Batch(parts.get(0).batch().columns(), size)
            : Batch.concat(spec.buildTypes(), Each.map(parts, Placed::batch), context.tasks(size));
    KeyIndex index = new KeyIndex(context, rows, spec.keys(), spec.needsOnlyKeys());
    return new JoinTable(
        context,
        spec,
        rows,
        index,
        spec.kind().tracksBuildRows() ? segments(parts.toArray(Placed[]::new)) : List.of());
  }

  /** Starts on the candidates of the hits that a probe batch had in one of this table's indexes. */
  JoinIndex.Candidates search(Context context, KeyIndex asked, Batch probe, Hits hits) {
    if (!hits.areSingles || !spec.outputsPairs() || algorithmIndex != null) {
      asked.measure(hits);
    }
    JoinIndex.Candidates narrowed =
        algorithmIndex == null || asked != index
            ? null
            : algorithmIndex.search(context, this, probe, hits);
    Iterator<Hits> all = List.of(hits).iterator();
    return narrowed != null ? narrowed : isSettled -> Iterators.getNext(all, null);
  }

  long byteSize() {
    return rows.byteSize()
        + index.byteSize()
        + matched.length
        + (algorithmIndex == null ? 0 : algorithmCost(spec, rows.size(), rows.byteSize()));
  }

  /** Cuts the rows into pieces of about a batch. */
  private static List<Segment> segments(Placed[] parts) {
    List<Segment> segments = new ArrayList<>();
    int from = 0;
    int to = 0;
    for (int i = 0; i < parts.length; i++) {
      to += parts[i].batch().size();
      if (i + 1 == parts.length
          || parts[i + 1].executor() != parts[i].executor()
          || to - from >= Batch.TARGET_ROWS) {
        segments.add(new Segment(from, to, parts[i].executor()));
        from = to;
      }
    }
    return segments;
  }
}
