package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import dev.dovetail.exec.flow.Context;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;

/**
 * Brings a stage's rows to the driver, in the order of its tasks and as soon as each has ended. Few
 * rows have come with a task's report. The others are fetched: small partitions several at a time,
 * and a large one in pieces.
 *
 * <p>A piece is named by its offset. The partition may have been lost and recomputed in another
 * order since the last piece, so each comes with the checksum of all bytes before it.
 */
final class Download extends AbstractIterator<byte[]> {
  private static final int PIECE_BYTES = 32 << 20;

  /**
   * Cuts a piece on an executor: the checksum before it, its blocks, and whether it is the last.
   */
  private static final class Cut
      extends AbstractFunction1<
          scala.collection.Iterator<Tuple2<Integer, byte[]>>, Tuple3<Long, byte[], Boolean>>
      implements Serializable {
    private static final long serialVersionUID = 1L;

    private final long offset;

    Cut(long offset) {
      this.offset = offset;
    }

    @Override
    public Tuple3<Long, byte[], Boolean> apply(
        scala.collection.Iterator<Tuple2<Integer, byte[]>> blocks) {
      CRC32C before = new CRC32C();
      for (long skipped = 0; skipped < offset && blocks.hasNext(); ) {
        byte[] block = blocks.next()._2();
        before.update(block);
        skipped += block.length;
      }
      ByteArrayOutputStream piece = new ByteArrayOutputStream();
      while (piece.size() < PIECE_BYTES && blocks.hasNext()) {
        piece.writeBytes(blocks.next()._2());
      }
      return new Tuple3<>(before.getValue(), piece.toByteArray(), !blocks.hasNext());
    }
  }

  private final Jobs jobs;
  private final Context context;
  private final StageRun stage;
  private final int tasks;
  private final Consumer<Tally> listener;
  private final CRC32C received = new CRC32C();
  private final Map<Integer, CompletableFuture<Tuple3<Long, byte[], Boolean>>> asked =
      new HashMap<>();
  private int task;
  private long offset;

  /** Tells {@code listener} of each task whose rows it starts on. */
  Download(Jobs jobs, Context context, StageRun stage, Consumer<Tally> listener) {
    this.jobs = jobs;
    this.context = context;
    this.stage = stage;
    this.tasks = stage.rdd().getNumPartitions();
    this.listener = listener;
  }

  /** The blocks of rows that the driver has, or that a stage has kept. */
  static Iterator<byte[]> of(Jobs jobs, Context context, PartitionedRows rows) {
    return rows.pages() != null
        ? BlockPage.blocksOf(rows.pages().stream().flatMap(List::stream).toList())
        : new Download(jobs, context, requireNonNull(rows.kept()), tally -> {});
  }

  @Override
  protected byte @Nullable [] computeNext() {
    if (task == tasks) {
      return endOfData();
    }
    Outbox.Receipt receipt = stage.await(context, task);
    if (offset == 0) {
      listener.accept(receipt.tally());
    }
    if (receipt.copy() != null) {
      return receipt.copy().getOrDefault(task++, new byte[0]);
    } else if (!asked.containsKey(task)) {
      ask(receipt.tally().bytes());
    }
    Tuple3<Long, byte[], Boolean> piece = jobs.await(context, requireNonNull(asked.remove(task)));
    if (piece._1() != received.getValue()) {
      throw new Ledger.Diverged();
    }
    received.update(piece._2());
    offset += piece._2().length;
    if (piece._3()) {
      task++;
      offset = 0;
      received.reset();
    }
    return piece._2();
  }

  /** Asks in one job for the next piece, and for as many partitions as fit beside it. */
  private void ask(long ownBytes) {
    List<Integer> wanted = new ArrayList<>(List.of(task));
    long bytes = ownBytes;
    for (int next = task + 1; offset == 0 && next < tasks && stage.hasEnded(next); next++) {
      Outbox.Receipt receipt = stage.await(context, next);
      if (receipt.copy() == null) {
        bytes += receipt.tally().bytes();
        if (bytes > PIECE_BYTES) {
          break;
        }
        wanted.add(next);
      }
    }
    List<CompletableFuture<Tuple3<Long, byte[], Boolean>>> pieces =
        jobs.start(stage.rdd(), new Cut(offset), wanted);
    for (int i = 0; i < wanted.size(); i++) {
      asked.put(wanted.get(i), pieces.get(i));
    }
  }
}
