package dev.dovetail.spark;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.join.JoinAdaptation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.jspecify.annotations.Nullable;

/**
 * The output of a stage that has ended, or of the driver, which can be read any number of times.
 *
 * @param receipts one for each sender
 * @param kept holds the rows on the executors, in a partition for each of its tasks
 * @param shuffle holds them there in the query's partitions
 * @param pages hold them on the driver, by partition: in place of those two or, if few, as well
 */
record PartitionedRows(
    List<ColumnType> types,
    List<Outbox.Receipt> receipts,
    @Nullable StageRun kept,
    @Nullable ShuffleDependency<Integer, byte[], byte[]> shuffle,
    @Nullable List<List<BlockPage.Handle>> pages) {
  /** The copies that came with the receipts, or null unless all came. */
  static @Nullable List<List<BlockPage.Handle>> copies(
      List<Outbox.Receipt> receipts, int partitions) {
    List<List<BlockPage.Handle>> pages =
        Stream.<List<BlockPage.Handle>>generate(ArrayList::new).limit(partitions).toList();
    for (Outbox.Receipt receipt : receipts) {
      if (receipt.copy() == null) {
        return null;
      }
      receipt.copy().forEach((to, blocks) -> pages.get(to).add(new BlockPage.Inline(blocks)));
    }
    return pages;
  }

  Tally tally() {
    return receipts.stream().map(Outbox.Receipt::tally).reduce(Tally.NONE, Tally::plus);
  }

  JoinAdaptation.Measured size() {
    Tally tally = tally();
    return new JoinAdaptation.Measured(tally.rows(), tally.plainBytes());
  }

  boolean isOnDriver() {
    return pages != null;
  }
}
