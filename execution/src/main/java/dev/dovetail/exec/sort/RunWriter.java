package dev.dovetail.exec.sort;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Sink;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.SpillFile;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds one thread's rows, and writes them to disk as a sorted run whenever memory is refused.
 *
 * <p>When only the first rows are wanted, it sorts whenever it has twice that many, and keeps the
 * first half. The last of those is a cutoff that most later rows fail on their prefix alone.
 */
final class RunWriter implements Sink {
  /** What {@link RowSorter} takes. */
  private static final int SORT_BYTES_PER_ROW = 24;

  private static final int BYTES_PER_BATCH = 256;

  /** No column of rows that cost this much is too long for an array. */
  private static final long MAX_COST = 3L << 30;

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

  /** One row that a row must precede to be wanted, once enough have been seen. */
  private @Nullable Batch cutoff;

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
    }
  }

  /** The rows in memory. */
  List<Batch> pending() {
    return pending;
  }

  boolean hasSpilled() {
    return !runs.isEmpty();
  }

  List<List<Chunk>> runs() {
    return runs;
  }

  /** Sorts the rows in memory into a run on disk. */
  void writeRun() {
    if (pendingRows == 0) {
      return;
    }
    Batch all = takePending();
    int step =
        (int)
            Math.max(
                1, Math.min(Batch.TARGET_ROWS, chunkBytes * all.size() / (all.byteSize() + 1)));
    List<Chunk> run = new ArrayList<>();
    RowSorter.sort(context, sort.keys(), all, wanted, step, part -> run.add(file.write(part, 0)));
    runs.add(run);
    release();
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

  /** Keeps a batch, and returns whether there was memory for it, its copy and its sorting. */
  private boolean hold(Batch batch) {
    pending.add(batch);
    pendingRows += batch.size();
    long cost = 2 * batch.byteSize() + (long) SORT_BYTES_PER_ROW * batch.size() + BYTES_PER_BATCH;
    if (memory.bytes() + cost > MAX_COST || !memory.tryGrow(cost)) {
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
