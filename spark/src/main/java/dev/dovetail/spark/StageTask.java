package dev.dovetail.spark;

import com.google.common.collect.AbstractIterator;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchanges;
import dev.dovetail.exec.flow.Query;
import dev.dovetail.exec.flow.Scope;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.operator.TableScan;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.spill.Scratch;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Runs a fragment on its partitions, as a query of one executor, and gives its blocks.
 *
 * <p>It uses only the task's thread. Spark has given it one core, and learns of a lost shuffle
 * through that thread.
 */
final class StageTask extends AbstractIterator<Tuple2<Integer, byte[]>> {
  private final int stage;
  private final int partition;
  private final Fragment fragment;
  private final Query query;
  private final Scope scope;
  private final BatchStream rows;
  private final Outbox outbox;
  private final Deque<Tuple2<Integer, byte[]>> ready = new ArrayDeque<>();
  private boolean ended;

  StageTask(
      int stage,
      Fragment fragment,
      StageRdd.Assignment own,
      Exchanges exchanges,
      TaskContext task) {
    Fragment.Settings settings = fragment.settings();
    Path scratch = SparkEnv.get().blockManager().diskBlockManager().localDirs()[0].toPath();
    this.stage = stage;
    this.partition = own.index();
    this.fragment = fragment;
    this.scope = new Scope(task::isInterrupted);
    this.query =
        new Query(
            settings.data(),
            1,
            1,
            scope.own(MemoryBudget.ofJvm().open(settings.memoryBytes())),
            Scratch.in(scratch, settings.scratchBytes()),
            exchanges,
            own.scans().stream().<Source>map(TableScan::new).toList(),
            Stream.generate(() -> new NodeProfile(1)).limit(settings.nodes()).toList(),
            new ConcurrentHashMap<>(fragment.filters()),
            new AtomicLong());
    // First, since starting an operator may already reserve memory, and then fail.
    task.addTaskCompletionListener((TaskCompletionListener) unused -> scope.close());
    Context context = new Context(query, scope);
    this.outbox =
        new Outbox(
            fragment.root().types(),
            fragment.order(),
            fragment.allowance(),
            partition,
            settings.partitions(),
            context.reserve(),
            (block, target) -> ready.add(new Tuple2<>(target, block)));
    this.rows = scope.own(new BatchStream(context, fragment.root()));
  }

  @Override
  protected @Nullable Tuple2<Integer, byte[]> computeNext() {
    while (ready.isEmpty() && !ended) {
      if (rows.moveNext()) {
        outbox.add(rows.current());
      } else {
        ended = true;
        report(outbox.finish());
      }
    }
    return ready.isEmpty() ? endOfData() : ready.remove();
  }

  private void report(Outbox.Receipt receipt) {
    scope.close();
    List<NodeCounts> nodes = NodeCounts.of(query.profiles());
    fragment
        .inbox()
        .send(new Ledger.Report(stage, partition, receipt, query.scannedRows().get(), nodes));
  }
}
