package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.filter.KeyFilter;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Exchanges;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Query;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.operator.TableScan;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.exec.table.Shares;
import dev.dovetail.planner.physical.PhysicalExchange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;

/**
 * Collects what a stage reads, while its operators are being put together, and sizes it by that.
 *
 * <p>Every shuffle has the query's number of partitions. A stage with fewer tasks gives each a run
 * of neighbouring partitions, the same of every input, so rows that were hashed together stay
 * together and ranges stay in order.
 */
final class Stage {
  /** Fewer bytes than this reach the tasks sooner from the driver than from where they lie. */
  private static final int MAX_RELAYED_BYTES = 256 << 10;

  private final ClusterQuery query;
  private final List<PartitionedRows> inputs = new ArrayList<>();
  private final List<Read> scans = new ArrayList<>();
  private final Map<Integer, KeyFilter> filters = new HashMap<>();
  private double work;
  private long broadcastBytes;
  private long tableBytes;
  private int fixedTasks;

  Stage(ClusterQuery query) {
    this.query = query;
  }

  /** A leaf that reads its task's partitions of some rows, and counts them for a node. */
  Operator receive(int node, PartitionedRows rows) {
    inputs.add(rows);
    work += (double) rows.tally().plainBytes();
    return new Exchange(
        node,
        rows.types(),
        inputs.size() - 1,
        PhysicalExchange.Kind.HASH,
        List.of(),
        Exchange.Skew.NONE);
  }

  /** A leaf that gives each task all of some pages. */
  BroadcastRows receiveAll(List<ColumnType> types, List<BlockPage.Handle> pages, long plainBytes) {
    broadcastBytes += plainBytes;
    return new BroadcastRows(query.hiddenNode, types, pages);
  }

  /** A leaf that scans its task's share, with those of its filters that have been published. */
  Operator scan(Read read, Map<Integer, KeyFilter> published) {
    read.filters().forEach(use -> filters.computeIfAbsent(use.id(), published::get));
    scans.add(read);
    work += query.shares.bytes(read);
    if (query.shares.isBucketed(read)) {
      fixTasks(query.partitions);
    }
    return new Read(read.node(), read.types(), scans.size() - 1, List.of(), read.filters());
  }

  /** Scales the work so far by the rows that a join makes of each of its probe rows. */
  void multiplyWork(double factor) {
    work *= Math.max(1, factor);
  }

  void fixTasks(int tasks) {
    fixedTasks = tasks;
  }

  /** The memory that the stage's broadcast tables take together in each process. */
  long tableBytes() {
    return tableBytes;
  }

  void addTable(long bytes) {
    tableBytes += bytes;
  }

  int tasks() {
    return fixedTasks > 0 ? fixedTasks : query.tasksFor(work);
  }

  /** Whether the stage is one small task, all of whose rows the driver has or may scan. */
  boolean suitsDriver(boolean mayScan) {
    return tasks() == 1
        && (fixedTasks == 1 || work <= (double) query.taskBytes)
        && broadcastBytes < query.taskBytes
        && (mayScan || scans.isEmpty())
        && inputs.stream().allMatch(PartitionedRows::isOnDriver);
  }

  /** The context in which the driver runs the stage itself, with so many empty profiles. */
  Context onDriver(Context context, int nodes) {
    Query whole = context.query();
    Exchanges exchanges =
        (exchange, own) ->
            Blocks.flow(
                own, () -> BlockPage.blocksOf(pages(inputs.get(exchange.fragment()), 0, 1)));
    return new Context(
        new Query(
            whole.data(),
            whole.threads(),
            1,
            whole.memory(),
            whole.scratch(),
            exchanges,
            shares(0, 1).stream().<Source>map(TableScan::new).toList(),
            Stream.generate(() -> new NodeProfile(1)).limit(nodes).toList(),
            new ConcurrentHashMap<>(filters),
            whole.scannedRows()),
        context.scope());
  }

  /** The stage as Spark runs it. Its tasks share {@code copyBytes} for their reports. */
  StageRdd toRdd(
      Operator root,
      Outbox.Order order,
      long copyBytes,
      Fragment.Settings settings,
      Ledger ledger) {
    int tasks = tasks();
    List<Dependency<?>> parents = new ArrayList<>();
    List<IntFunction<StageRdd.Input>> readers =
        inputs.stream().map(rows -> reader(rows, tasks, parents)).toList();
    List<StageRdd.Assignment> assignments = new ArrayList<>();
    for (int i = 0; i < tasks; i++) {
      int task = i;
      assignments.add(
          new StageRdd.Assignment(
              task,
              readers.stream().map(reader -> reader.apply(task)).toList(),
              shares(task, tasks),
              // A process remembers what it has learnt of its share of a table.
              scans.isEmpty() ? List.of() : query.cluster.locationOf(task)));
    }
    Outbox.Allowance allowance =
        new Outbox.Allowance(copyBytes / tasks, JoinFilters.MAX_KEY_BYTES / tasks);
    Fragment fragment = new Fragment(root, order, allowance, filters, settings, ledger.inbox());
    return new StageRdd(query.cluster.spark(), fragment, parents, assignments);
  }

  private List<Scan> shares(int task, int tasks) {
    return scans.stream().map(read -> query.shares.of(read, tasks).get(task)).toList();
  }

  /** How each task reads some rows. Adds to {@code parents} what that makes it depend on. */
  private IntFunction<StageRdd.Input> reader(
      PartitionedRows rows, int tasks, List<Dependency<?>> parents) {
    int parent = parents.size();
    boolean isRelayed = rows.isOnDriver() && rows.tally().bytes() <= MAX_RELAYED_BYTES;
    if (!isRelayed && rows.shuffle() != null) {
      parents.add(rows.shuffle());
      return task ->
          new StageRdd.Shuffled(
              parent, task * query.partitions / tasks, (task + 1) * query.partitions / tasks);
    } else if (!isRelayed && rows.kept() != null) {
      StageRdd kept = rows.kept().rdd();
      parents.add(new StageRdd.Runs(kept, tasks));
      List<Partition> all = List.of(kept.partitions());
      return task -> new StageRdd.Stored(parent, List.copyOf(Shares.run(all, task, tasks)));
    }
    return task -> new StageRdd.Paged(pages(rows, task, tasks));
  }

  private static List<BlockPage.Handle> pages(PartitionedRows rows, int task, int tasks) {
    return Shares.run(requireNonNull(rows.pages()), task, tasks).stream()
        .flatMap(List::stream)
        .toList();
  }
}
