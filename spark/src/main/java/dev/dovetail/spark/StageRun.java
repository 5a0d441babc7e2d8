package dev.dovetail.spark;

import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.profile.NodeProfile;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.calcite.util.Util;
import scala.Tuple2;
import scala.runtime.AbstractFunction1;

/** A stage that has been submitted. It adds each task to the query's profile as it is awaited. */
final class StageRun {
  /** Computing a partition is what stores it. */
  private static final class Compute
      extends AbstractFunction1<scala.collection.Iterator<Tuple2<Integer, byte[]>>, Boolean>
      implements Serializable {
    private static final long serialVersionUID = 1L;

    @Override
    public Boolean apply(scala.collection.Iterator<Tuple2<Integer, byte[]>> blocks) {
      return true;
    }
  }

  private final Jobs jobs;
  private final StageRdd rdd;
  private final List<CompletableFuture<Boolean>> tasks;
  private final Map<Integer, Outbox.Receipt> receipts = new HashMap<>();
  private final Map<Integer, Integer> finishedTasksByNode = new HashMap<>();

  private StageRun(Jobs jobs, StageRdd rdd, List<CompletableFuture<Boolean>> tasks) {
    this.jobs = jobs;
    this.rdd = rdd;
    this.tasks = tasks;
  }

  /** Starts a stage whose rows stay with its tasks. */
  static StageRun keep(Jobs jobs, StageRdd rdd) {
    jobs.keep(rdd);
    return new StageRun(
        jobs, rdd, jobs.start(rdd, new Compute(), Util.range(rdd.getNumPartitions())));
  }

  /** A stage that has written its shuffle. */
  static StageRun ended(Jobs jobs, StageRdd rdd) {
    return new StageRun(
        jobs,
        rdd,
        Collections.nCopies(rdd.getNumPartitions(), CompletableFuture.completedFuture(true)));
  }

  StageRdd rdd() {
    return rdd;
  }

  boolean hasEnded(int task) {
    return tasks.get(task).isDone();
  }

  List<Outbox.Receipt> awaitAll(Context context) {
    return IntStream.range(0, tasks.size()).mapToObj(task -> await(context, task)).toList();
  }

  synchronized Outbox.Receipt await(Context context, int task) {
    jobs.await(context, tasks.get(task));
    return receipts.computeIfAbsent(
        task, key -> account(context, jobs.ledger().take(rdd.id(), key)));
  }

  private Outbox.Receipt account(Context context, Ledger.Report report) {
    for (NodeCounts counts : report.nodes()) {
      NodeProfile profile = context.query().profiles().get(counts.node());
      counts.addTo(profile, report.partition(), tasks.size());
      if (counts.finished()
          && finishedTasksByNode.merge(counts.node(), 1, Integer::sum) == tasks.size()) {
        profile.finish();
      }
    }
    context.query().scannedRows().addAndGet(report.scannedRows());
    return report.receipt();
  }
}
