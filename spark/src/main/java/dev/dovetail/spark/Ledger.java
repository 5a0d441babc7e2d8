package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.rpc.RpcEndpoint;

/**
 * Collects the tasks' reports, and notices when a retry has changed the facts.
 *
 * <p>When an executor is lost, Spark runs its tasks again, but not the readers that have finished.
 * That is right only if each task sends the same rows to the same partitions as before, and it need
 * not: hot keys are dealt in the order in which rows arrive, and RAND, ANY_VALUE and sums of
 * doubles vary. Some rows would be lost and others doubled. So every run of a task reports a digest
 * of what it sent where, and no result is used once two runs disagree.
 */
final class Ledger {
  /** One run of a task to its end. */
  record Report(
      int stage, int partition, Outbox.Receipt receipt, long scannedRows, List<NodeCounts> nodes)
      implements Serializable {}

  /** What has been computed cannot be trusted. Starting from nothing mends that. */
  static final class Diverged extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Diverged() {
      super(
          "A Spark executor was lost, and the rows computed in its place differ from those that"
              + " were already used. Run the query again.");
    }
  }

  private final Inbox inbox;
  private final RpcEndpoint endpoint;
  private final Map<List<Integer>, Long> digests = new HashMap<>();
  private final Map<List<Integer>, Report> untaken = new HashMap<>();
  private final Set<Integer> mayDiffer = new HashSet<>();
  private boolean diverged;

  Ledger(SparkContext spark) {
    this.inbox = Inbox.unique(spark.env().rpcEnv());
    this.endpoint = inbox.listen(spark.env().rpcEnv(), this::add);
  }

  Inbox inbox() {
    return inbox;
  }

  /** Exempts a stage whose tasks' runs are equally good, since only the driver reads its rows. */
  synchronized void allowDifferences(int stage) {
    mayDiffer.add(stage);
  }

  /** Takes no more reports. */
  void close() {
    endpoint.stop();
  }

  private synchronized void add(Report report) {
    List<Integer> task = List.of(report.stage, report.partition);
    long digest = report.receipt.tally().digest();
    Long earlier = digests.putIfAbsent(task, digest);
    if (earlier == null) {
      untaken.put(task, report);
    } else if (!mayDiffer.contains(report.stage)) {
      diverged |= earlier != digest;
    }
  }

  /** Throws {@link Diverged} if two runs of any task have differed. */
  synchronized void check() {
    if (diverged) {
      throw new Diverged();
    }
  }

  /** Hands over, once, the report of a task that has ended. */
  synchronized Report take(int stage, int partition) {
    check();
    return requireNonNull(untaken.remove(List.of(stage, partition)));
  }
}
