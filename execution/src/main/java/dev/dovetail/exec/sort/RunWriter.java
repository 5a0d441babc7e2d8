package dev.dovetail.exec.sort;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Sink;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.SpillFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds one thread's rows, and writes them to disk as a sorted run whenever memory is refused.
 *
 * <p>Rows that are becoming too many for one batch are sorted into a run that stays in memory.
 *
 * <p>When only the first rows are wanted, it sorts whenever it has twice that many, and keeps the
 * first half. The last of those is a cutoff that most later rows fail on their prefix alone.
 */
final class RunWriter implements Sink {
  /** What {@link RowSorter} takes. */
  private static final int SORT_BYTES_PER_ROW = 24;

  private static final int BYTES_PER_BATCH = 256;

  /** No column of rows that cost this much is too long for an array. */
  static final long MAX_COST = 3L << 30;

  private static final int MIN_TRIMMED_ROWS = 1024;

  private final Context context;
  private final Sort sort;
  private final long wanted;
  private final Reservation memory;
  private final SpillFile file;
  private final long chunkBytes;
  private final long maxCost;
  private final List<Batch> pending = new ArrayList<>();
  private final List<List<Chunk>> runs = new ArrayList<>();
  private long pendingRows;
  private long reserved;
  private boolean hasSpilled;

  /** One row that a row must precede to be wanted, once enough have been seen. */
  private @Nullable Batch cutoff;

  /**
   * Runs are cut into chunks of about {@code chunkBytes}, and cost no more than about {@code
   * maxCost}.
   */
  RunWriter(
      Context context,
      Sort sort,
      long wanted,
      Reservation memory,
      SpillFile file,
      long chunkBytes,
      long maxCost) {
    this.context = context;
    this.sort = sort;
    this.wanted = wanted;
    this.memory = memory;
    this.file = file;
    this.chunkBytes = chunkBytes;
    this.maxCost = maxCost;
  }

  @Override
  public void accept(Lane lane) {
    Batch batch = lane.current();
    Batch rows = cutoff == null ? batch : before(cutoff, batch);
    if (rows.size() == 0) {
      return;
    }
    boolean fits = hold(rows.compact());
    if (pendingRows / 2 >= wanted && (!fits || pendingRows >= MIN_TRIMMED_ROWS)) {
      Batch all = takePending();
      int[] order = RowSorter.order(context, sort.keys(), all, (int) wanted);
      Batch kept = all.gather(order, (int) wanted).compact();
      cutoff = kept.gather(new int[] {kept.size() - 1}, 1).compact();
      release();
      fits = hold(kept);
    }
    if (!fits) {
      writeRun();
    } else if (reserved > maxCost) {
      holdRun();
    }
  }

  /** The rows in memory. */
  List<Batch> pending() {
    return pending;
  }

  boolean hasSpilled() {
    return hasSpilled;
  }

  List<List<Chunk>> runs() {
    return runs;
  }

  /** Sorts the rows in memory into a run on disk. */
  void writeRun() {
    if (pendingRows == 0) {
      return;
    }
    sortRun(chunkBytes, part -> file.write(part, 0));
    hasSpilled = true;
    release();
  }

  /** Sorts the rows in memory into a run that stays there. */
  void holdRun() {
    if (pendingRows > 0) {
      sortRun(Batch.TARGET_BYTES, part -> Chunk.of(part, 0));
      // Half was the room for sorting. The rest is held until the sort ends.
      reserved /= 2;
      release();
    }
  }

  private void sortRun(long maxBytes, Function<Batch, Chunk> store) {
    List<Chunk> run = new ArrayList<>();
    RowSorter.sort(context, sort.keys(), takePending(), wanted, maxBytes)
        .forEachRemaining(part -> run.add(store.apply(part)));
    runs.add(run);
  }

  private Batch before(Batch limit, Batch batch) {
    SortKey key = sort.keys().get(0);
    long limitPrefix = key.prefix(limit, 0);
    int[] kept = new int[batch.size()];
    int count = 0;
    for (int i = 0; i < kept.length; i++) {
      int row = batch.position(i);
      long prefix = key.prefix(batch, row);
      if (prefix < limitPrefix
          || (prefix == limitPrefix && SortKey.compare(sort.keys(), batch, row, limit, 0) < 0)) {
        kept[count++] = row;
      }
    }
    return batch.select(kept, count);
  }

  /** The memory that sorting takes for a chunk: itself, its copy and its order. */
  static long cost(Chunk chunk) {
    return 2 * chunk.bytes() + (long) SORT_BYTES_PER_ROW * chunk.rows() + BYTES_PER_BATCH;
  }

  /** Keeps a batch, and returns whether there was memory for it, its copy and its sorting. */
  private boolean hold(Batch batch) {
    pending.add(batch);
    pendingRows += batch.size();
    long cost = cost(Chunk.of(batch, 0));
    if (!memory.tryGrow(cost)) {
      return false;
    }
    reserved += cost;
    return true;
  }

  private Batch takePending() {
    Batch all = Batch.concat(sort.types(), pending);
    pending.clear();
    pendingRows = 0;
    return all;
  }

  private void release() {
    memory.shrink(reserved);
    reserved = 0;
  }
}
