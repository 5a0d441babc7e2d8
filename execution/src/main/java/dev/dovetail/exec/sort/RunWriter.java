package dev.dovetail.exec.sort;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Sink;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.SpillFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Turns one thread's rows into sorted runs: one in memory, after others on disk if they did not
 * fit.
 *
 * <p>When only the first rows are wanted, it sorts whenever it has twice that many, and keeps the
 * first half. The last of those is a cutoff that most later rows fail on their prefix alone.
 */
final class RunWriter implements Sink {
  /** What {@link RowSorter} takes. */
  private static final int SORT_BYTES_PER_ROW = 24;

  private static final int BYTES_PER_BATCH = 256;

  /** No column of a run that costs this much is too long for an array. */
  private static final long MAX_RUN_COST = 2L << 30;

  private static final int MIN_TRIMMED_ROWS = 1024;

  private final Context context;
  private final Sort sort;
  private final long wanted;
  private final Reservation memory;
  private final SpillFile file;
  private final long chunkBytes;
  private final List<Batch> pending = new ArrayList<>();
  private final List<List<Chunk>> runs = new ArrayList<>();
  private long pendingRows;
  private long reserved;
  private long cutoff = Long.MAX_VALUE;

  /** Spilled runs are cut into chunks of about {@code chunkBytes}. */
  RunWriter(
      Context context,
      Sort sort,
      long wanted,
      Reservation memory,
      SpillFile file,
      long chunkBytes) {
    this.context = context;
    this.sort = sort;
    this.wanted = wanted;
    this.memory = memory;
    this.file = file;
    this.chunkBytes = chunkBytes;
  }

  /** How many rows make a chunk of a size, if they are like these. */
  static int chunkRows(long chunkBytes, long rows, long bytes) {
    return (int) Math.max(1, Math.min(Batch.TARGET_ROWS, chunkBytes * rows / Math.max(1, bytes)));
  }

  @Override
  public void accept(Batch batch, int executor) {
    Batch rows = cutoff == Long.MAX_VALUE ? batch : withinCutoff(batch);
    if (rows.size() == 0) {
      return;
    }
    boolean fits = hold(rows.compact());
    if (pendingRows / 2 >= wanted && (!fits || pendingRows >= MIN_TRIMMED_ROWS)) {
      Batch all = takePending();
      Batch best =
          all.gather(RowSorter.order(context, sort.keys(), all, (int) wanted), (int) wanted);
      cutoff = sort.keys().get(0).prefix(best, best.size() - 1);
      release();
      fits = hold(best.compact());
    }
    if (!fits) {
      writeRun(true);
    }
  }

  long pendingRows() {
    return pendingRows;
  }

  boolean hasSpilled() {
    return !runs.isEmpty();
  }

  List<List<Chunk>> runs() {
    return runs;
  }

  /** Sorts the rows that are held into a run. */
  void writeRun(boolean toDisk) {
    if (pendingRows == 0) {
      return;
    }
    Batch all = takePending();
    int size = (int) Math.min(wanted, all.size());
    int[] order = RowSorter.order(context, sort.keys(), all, size);
    int step = toDisk ? chunkRows(chunkBytes, all.size(), all.byteSize()) : Batch.TARGET_ROWS;
    List<Chunk> run = new ArrayList<>();
    for (int from = 0; from < size; from += step) {
      context.check();
      int[] rows = Arrays.copyOfRange(order, from, Math.min(size, from + step));
      Batch sorted = all.gather(rows, rows.length);
      run.add(toDisk ? file.write(sorted, 0) : Chunk.of(sorted, 0));
    }
    runs.add(run);
    if (toDisk) {
      release();
    }
  }

  private Batch withinCutoff(Batch batch) {
    SortKey key = sort.keys().get(0);
    int[] kept = new int[batch.size()];
    int count = 0;
    for (int i = 0; i < kept.length; i++) {
      int row = batch.position(i);
      if (key.prefix(batch, row) <= cutoff) {
        kept[count++] = row;
      }
    }
    return batch.select(kept, count);
  }

  /** Keeps a batch, and returns whether there was memory for it, its copy and its sorting. */
  private boolean hold(Batch batch) {
    pending.add(batch);
    pendingRows += batch.size();
    long cost = 2 * batch.byteSize() + (long) SORT_BYTES_PER_ROW * batch.size() + BYTES_PER_BATCH;
    if (reserved + cost > MAX_RUN_COST || !memory.tryGrow(cost)) {
      return false;
    }
    reserved += cost;
    return true;
  }

  private Batch takePending() {
    BatchBuilder all = new BatchBuilder(sort.types(), (int) pendingRows);
    pending.forEach(all::append);
    pending.clear();
    pendingRows = 0;
    return all.build();
  }

  private void release() {
    memory.shrink(reserved);
    reserved = 0;
  }
}
