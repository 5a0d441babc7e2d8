package dev.dovetail.spark;

import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Set;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.shuffle.MetadataFetchFailedException;
import org.junit.jupiter.api.Test;
import scala.Tuple2;

/** A task may recompute and store one input, and then fail to fetch another. */
class LedgerTest {
  @Test
  void hearsFromATaskThatThenLosesAShuffle() {
    try (JavaSparkContext spark = new JavaSparkContext(OnHostContext.startContext())) {
      JavaPairRDD<Integer, Integer> shuffled =
          spark.parallelizePairs(List.of(new Tuple2<>(1, 1))).partitionBy(new HashPartitioner(1));
      int shuffle = ((ShuffleDependency<?, ?, ?>) shuffled.rdd().dependencies().head()).shuffleId();
      Ledger ledger = new Ledger(spark.sc());
      Inbox inbox = ledger.inbox();
      shuffled.foreachPartition(
          rows -> {
            int attempt = TaskContext.get().stageAttemptNumber();
            Tally tally = new Tally(1, 1, 1, attempt, 0, Set.of());
            inbox.send(
                new Ledger.Report(0, 0, new Outbox.Receipt(tally, null, null), 0, List.of()));
            if (attempt == 0) {
              throw new MetadataFetchFailedException(shuffle, 0, "lost");
            }
          });
      assertThrows(Ledger.Diverged.class, ledger::check);
    }
  }
}
