package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import dev.dovetail.exec.flow.Context;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;

/**
 * Brings a stage's rows to the driver, a partition at a time and a large one in pieces.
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
    private final int bytes;
    private final boolean wholeOrNothing;

    Cut(long offset, int bytes, boolean wholeOrNothing) {
      this.offset = offset;
      this.bytes = bytes;
      this.wholeOrNothing = wholeOrNothing;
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
      while (piece.size() < bytes && blocks.hasNext()) {
        piece.writeBytes(blocks.next()._2());
      }
      boolean isLast = !blocks.hasNext();
      return new Tuple3<>(
          before.getValue(), wholeOrNothing && !isLast ? new byte[0] : piece.toByteArray(), isLast);
    }
  }

  private final Jobs jobs;
  private final Context context;
  private final Rows rows;
  private final RDD<Tuple2<Integer, byte[]>> stage;
  private final CRC32C received = new CRC32C();
  private int partition;
  private long offset;

  private Download(Jobs jobs, Context context, Rows rows) {
    this.jobs = jobs;
    this.context = context;
    this.rows = rows;
    this.stage = rows.rdds().get(0);
  }

  /**
   * Runs a stage that keeps its rows, and returns the partitions of about {@code bytes} or less.
   */
  static Map<Integer, byte[]> runAndFetchSmall(
      Jobs jobs, Context context, StageRdd stage, int bytes) {
    List<Integer> all = IntStream.range(0, stage.getNumPartitions()).boxed().toList();
    Map<Integer, byte[]> small = new HashMap<>();
    jobs.run(context, stage, new Cut(0, bytes, true), all)
        .forEach(
            (partition, piece) -> {
              if (piece._3()) {
                small.put(partition, piece._2());
              }
            });
    return small;
  }

  /** The blocks of rows that the driver sent, or that a stage has kept. */
  static Iterator<byte[]> of(Jobs jobs, Context context, Rows rows) {
    return rows.rdds().isEmpty()
        ? Page.blocksOf(rows.pages().stream().flatMap(List::stream).toList())
        : new Download(jobs, context, rows);
  }

  @Override
  protected byte @Nullable [] computeNext() {
    if (partition == stage.getNumPartitions()) {
      return endOfData();
    } else if (rows.fetched().containsKey(partition)) {
      return rows.fetched().get(partition++);
    }
    Cut cut = new Cut(offset, PIECE_BYTES, false);
    Tuple3<Long, byte[], Boolean> piece =
        requireNonNull(jobs.run(context, stage, cut, List.of(partition)).get(partition));
    if (piece._1() != received.getValue()) {
      throw new Ledger.Diverged();
    }
    received.update(piece._2());
    offset += piece._2().length;
    if (piece._3()) {
      partition++;
      offset = 0;
      received.reset();
    }
    return piece._2();
  }
}
