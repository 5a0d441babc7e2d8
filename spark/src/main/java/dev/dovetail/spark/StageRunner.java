package dev.dovetail.spark;

import com.google.common.collect.Sets;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.operator.Spool;
import dev.dovetail.exec.operator.TableScan;
import dev.dovetail.exec.operator.Union;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;

/**
 * Runs a part of a plan on the executors, stage by stage from the leaves up.
 *
 * <p>A stage is the operators between exchanges. While they are put together, each input that comes
 * through an exchange is run to its end, so what is known of it can shape the rest: a build side's
 * keys filter the probe side's scans, its size decides how the join is distributed, and the sizes
 * of all inputs decide how many tasks there are. Meanwhile a {@link Lookahead} runs the inputs that
 * wait for no filter.
 *
 * <p>A job costs more than a small stage's work. So few rows come to the driver with their tasks'
 * reports, and the driver itself runs a small stage whose rows it has.
 */
final class StageRunner {
  /** What rows are kept for, and how many tasks' worth of them come to the driver unasked. */
  enum Use {
    /** The driver reads them. */
    GATHER(8),
    /** They pass through the driver in any case, so it may scan a small table for them. */
    BROADCAST(8),
    /** The driver sorts them if it gets them all. */
    SORT(2),
    /** Later stages read them. */
    LATER(0.25),
    /** As that, and each row must stay in the partition that it was hashed to. */
    IN_PLACE(0.25);

    private final double copiedTasks;

    Use(double copiedTasks) {
      this.copiedTasks = copiedTasks;
    }
  }

  /** The most that the reports of one stage bring, however large its tasks are. */
  private static final long MAX_COPY_BYTES = 32 << 20;

  final ClusterQuery query;
  final Jobs jobs;
  final Context context;
  private final DriverExchanges driver;
  private final Fragment.Settings settings;
  private final Lookahead<PartitionedRows> ahead;

  StageRunner(ClusterQuery query, DriverExchanges driver, Jobs jobs, Context context) {
    this(query, driver, jobs, context, new Lookahead<>());
  }

  private StageRunner(
      ClusterQuery query,
      DriverExchanges driver,
      Jobs jobs,
      Context context,
      Lookahead<PartitionedRows> ahead) {
    this.ahead = ahead;
    this.query = query;
    this.driver = driver;
    this.jobs = jobs;
    this.context = context;
    this.settings = query.taskSettings(context.data());
  }

  /** Returns an operator as a stage's tasks run it, having run all that it receives. */
  Operator place(Operator operator, Stage stage) {
    if (!query.sites.onExecutors(operator)) {
      return stage.receive(query.hiddenNode, keep(operator, Use.LATER));
    } else if (operator instanceof Exchange exchange) {
      return stage.receive(
          exchange.node(), ahead.take(exchange, context, () -> exchange(exchange, false)));
    } else if (operator instanceof Join join) {
      return new JoinStages(this, join, stage).place();
    } else if (operator instanceof RangeSort sort) {
      return sort.place(this, stage);
    } else if (operator instanceof Read read) {
      return placeRead(read, stage);
    } else if (operator instanceof Union) {
      lookAhead(operator, Set.of());
    }
    return Operators.replaceInputs(operator, input -> place(input, stage));
  }

  private Operator placeRead(Read read, Stage stage) {
    Source source = query.plan.sources().get(read.source());
    if (source instanceof TableScan) {
      return stage.scan(read, context.query().filters());
    } else if (source instanceof Spool) {
      DriverExchanges.Kept spool = driver.spool(read, context);
      jobs.readFrom(spool.jobs());
      return stage.receive(read.node(), spool.rows());
    }
    List<Operator> inputs = read.inputs().stream().map(input -> place(input, stage)).toList();
    return new Sourced(read.node(), read.types(), source, inputs);
  }

  /** Starts those stages below an operator that use none of some filters, which are yet to come. */
  void lookAhead(Operator operator, Set<Integer> pending) {
    if (!query.sites.onExecutors(operator)) {
      return;
    } else if (operator instanceof Join join) {
      if (JoinStages.probesFirst(query, join)) {
        return;
      } else if (JoinStages.hasBuildStage(join) && query.sites.mayRunAhead(join.build(), pending)) {
        int[] keyColumns = new JoinFilters(this, join, false).columns();
        ahead.start(join, context, alone -> in(alone).runBuild(join, keyColumns));
      }
      lookAheadInProbe(join, pending);
    } else if (operator instanceof Exchange exchange) {
      if (query.sites.mayRunAhead(exchange, pending)) {
        ahead.start(exchange, context, alone -> in(alone).exchange(exchange, false));
      } else {
        lookAhead(query.sender(exchange), pending);
      }
    } else if (!(operator instanceof Read read
        && query.plan.sources().get(read.source()) instanceof Spool)) {
      Operators.inputs(operator).forEach(input -> lookAhead(input, pending));
    }
  }

  private StageRunner in(Context other) {
    return new StageRunner(query, driver, jobs, other, ahead);
  }

  /** The probe side's own exchange must wait, since the build side may make it needless. */
  void lookAheadInProbe(Join join, Set<Integer> pending) {
    lookAhead(
        join.probe() instanceof Exchange exchange ? query.sender(exchange) : join.probe(),
        Sets.union(pending, JoinFilters.ids(join.filters())).immutableCopy());
  }

  /** Runs a join's build side to its end. */
  PartitionedRows build(Join join, int... keyColumns) {
    return ahead.take(join, context, () -> runBuild(join, keyColumns));
  }

  private PartitionedRows runBuild(Join join, int... keyColumns) {
    if (!(join.build() instanceof Exchange exchange)) {
      return keep(join.build(), Use.IN_PLACE, keyColumns);
    }
    return Sites.isBroadcast(join)
        ? keep(query.sender(exchange), Use.BROADCAST, keyColumns)
        : exchange(exchange, false, keyColumns);
  }

  /** Runs an operator, and leaves its rows where they are. Those of the driver are dealt out. */
  PartitionedRows keep(Operator operator, Use use, int... keyColumns) {
    if (!query.sites.onExecutors(operator)) {
      Routing routing = use == Use.BROADCAST ? new Routing.Keep() : new Routing.Deal();
      return send(context, driver.forDriver(operator), new Outbox.Order(routing, keyColumns));
    }
    Stage stage = new Stage(query);
    return keep(stage, place(operator, stage), use, keyColumns);
  }

  PartitionedRows keep(Stage stage, Operator root, Use use, int... keyColumns) {
    Outbox.Order order = new Outbox.Order(new Routing.Keep(), keyColumns);
    if (use == Use.IN_PLACE) {
      stage.fixTasks(query.partitions);
    }
    if (stage.suitsDriver(use == Use.BROADCAST)) {
      return runOnDriver(stage, root, order);
    }
    StageRun run = StageRun.keep(jobs, toRdd(stage, root, order, use));
    List<Outbox.Receipt> receipts = run.awaitAll(context);
    return new PartitionedRows(
        root.types(), receipts, run, null, PartitionedRows.copies(receipts, receipts.size()));
  }

  /**
   * Runs an operator of the executors until its first task has ended, and returns its blocks.
   *
   * @param listener hears of each task whose rows are reached
   */
  Iterator<byte[]> stream(Operator operator, Consumer<Tally> listener) {
    Stage stage = new Stage(query);
    Operator root = place(operator, stage);
    if (stage.suitsDriver(false)) {
      PartitionedRows rows = keep(stage, root, Use.GATHER);
      listener.accept(rows.tally());
      return download(rows);
    }
    Outbox.Order order = new Outbox.Order(new Routing.Keep());
    StageRun run = StageRun.keep(jobs, toRdd(stage, root, order, Use.GATHER));
    run.await(context, 0);
    return new Download(jobs, context, run, listener);
  }

  /** The blocks of any rows, on the driver. */
  Iterator<byte[]> download(PartitionedRows rows) {
    if (rows.isOnDriver() || rows.kept() != null) {
      return Download.of(jobs, context, rows);
    }
    Stage stage = new Stage(query);
    return download(keep(stage, stage.receive(query.hiddenNode, rows), Use.GATHER));
  }

  /** Makes pages of some blocks, which every task can read. */
  List<BlockPage.Handle> publish(Iterator<byte[]> blocks, boolean mayInline) {
    PageWriter writer = new PageWriter(jobs, 1);
    blocks.forEachRemaining(writer::add);
    return writer.finish(mayInline);
  }

  /** Runs the sending side of a hash exchange. */
  PartitionedRows exchange(Exchange exchange, boolean splitsHotKeys, int... keyColumns) {
    Outbox.Order order = new Outbox.Order(new Routing.Hash(exchange, splitsHotKeys), keyColumns);
    PartitionedRows rows = shuffle(query.sender(exchange), order);
    Tally tally = rows.tally();
    query.recordTraffic(exchange.node(), tally.bytes(), tally.plainBytes());
    query.profile(exchange.node()).addSpread(tally.spreadRows());
    return rows;
  }

  PartitionedRows shuffle(Operator sender, Outbox.Order order) {
    if (!query.sites.onExecutors(sender)) {
      return send(context, driver.forDriver(sender), order);
    }
    Stage stage = new Stage(query);
    return shuffle(stage, place(sender, stage), order);
  }

  /** Sends rows on that have been computed already. */
  PartitionedRows reshuffle(PartitionedRows rows, Routing routing) {
    Stage stage = new Stage(query);
    return shuffle(stage, stage.receive(query.hiddenNode, rows), new Outbox.Order(routing));
  }

  private PartitionedRows shuffle(Stage stage, Operator root, Outbox.Order order) {
    if (stage.suitsDriver(false)) {
      return runOnDriver(stage, root, order);
    }
    StageRdd rdd = toRdd(stage, root, order, Use.LATER);
    ShuffleDependency<Integer, byte[], byte[]> shuffle =
        jobs.shuffle(context, rdd, query.partitions);
    List<Outbox.Receipt> receipts = StageRun.ended(jobs, rdd).awaitAll(context);
    return new PartitionedRows(
        root.types(), receipts, null, shuffle, PartitionedRows.copies(receipts, query.partitions));
  }

  private StageRdd toRdd(Stage stage, Operator root, Outbox.Order order, Use use) {
    noteStage(root, "tasks=" + stage.tasks());
    long copyBytes = Math.min(MAX_COPY_BYTES, (long) (use.copiedTasks * (double) query.taskBytes));
    StageRdd rdd = stage.toRdd(root, order, copyBytes, settings, jobs.ledger());
    if (root instanceof WritePart) {
      // Each run of a task names a part of its own, and any one of them has all of the task's rows.
      jobs.ledger().allowDifferences(rdd.id());
    }
    return rdd;
  }

  private PartitionedRows runOnDriver(Stage stage, Operator root, Outbox.Order order) {
    noteStage(root, "on the driver");
    Context local = stage.onDriver(context, settings.nodes());
    PartitionedRows rows = send(local, root, order);
    for (NodeCounts counts : NodeCounts.of(local.query().profiles())) {
      counts.addTo(query.profile(counts.node()), 0, 1);
      if (counts.finished()) {
        query.profile(counts.node()).finish();
      }
    }
    return rows;
  }

  /** Says where a stage ran, at the topmost of its operators that the plan has. */
  private void noteStage(Operator root, String where) {
    if (root instanceof Step || root instanceof WritePart) {
      noteStage(Operators.inputs(root).get(0), where);
    } else {
      query.profile(root.node()).note("stage: " + where);
    }
  }

  /** Runs an operator on the driver, and cuts its rows into pages for the tasks. */
  PartitionedRows send(Context local, Operator operator, Outbox.Order order) {
    int partitions = order.routing() instanceof Routing.Keep ? 1 : query.partitions;
    List<PageWriter> writers =
        Stream.generate(() -> new PageWriter(jobs, partitions)).limit(partitions).toList();
    try (BatchStream batches = new BatchStream(local, operator);
        Reservation memory = local.unprofiled().reserve()) {
      Outbox outbox =
          new Outbox(
              operator.types(),
              order,
              new Outbox.Allowance(0, JoinFilters.MAX_KEY_BYTES),
              0,
              partitions,
              memory,
              (block, target) -> writers.get(target).add(block));
      while (batches.moveNext()) {
        outbox.add(batches.current());
      }
      List<Outbox.Receipt> receipts = List.of(outbox.finish());
      List<List<BlockPage.Handle>> pages = writers.stream().map(each -> each.finish(true)).toList();
      return new PartitionedRows(operator.types(), receipts, null, null, pages);
    }
  }
}
