package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Exchanges;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Scope;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.operator.Filter;
import dev.dovetail.exec.operator.Limit;
import dev.dovetail.exec.operator.Project;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.operator.Union;
import dev.dovetail.exec.table.FileOutput;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The exchanges of the operators that run on the driver: the final top-N and aggregate, Calcite's
 * operators, and scans that no executor can do.
 *
 * <p>Reading an exchange whose sender is on the executors runs all stages below it, and then
 * streams the last one's rows. Those stages may in turn need rows from the driver, and so on down
 * the plan.
 *
 * <p>Rows on their way to the client pass on as each task ends. Any others wait for their whole
 * stage, so that it can still start again if an executor is lost.
 */
final class DriverExchanges implements Exchanges {
  /** How often a part of a query is started, if lost executors keep spoiling it. */
  private static final int MAX_ATTEMPTS = 3;

  /** Rows on the executors, and the jobs that made and own them. */
  record Kept(Jobs jobs, PartitionedRows rows) {}

  /** Reads the rows of an operator of the executors. */
  private record Gather(int node, Operator sender, boolean streams) implements Operator {
    @Override
    public List<ColumnType> types() {
      return sender.types();
    }

    @Override
    public Flow start(Context context) {
      return context.inOwnScope(own -> of(own).gather(this, own));
    }
  }

  /** An operator with several inputs, which starts the stages of all that need not wait. */
  private record Fork(Operator planned, Operator onDriver) implements Operator {
    @Override
    public int node() {
      return onDriver.node();
    }

    @Override
    public List<ColumnType> types() {
      return onDriver.types();
    }

    @Override
    public Flow start(Context context) {
      return context.inOwnScope(
          own -> {
            of(own).lookAhead(planned, Set.of(), own);
            return onDriver.start(own);
          });
    }
  }

  private final ClusterQuery query;
  private final Map<Integer, ReentrantLock> spoolLocks = new ConcurrentHashMap<>();
  private final Map<Integer, Kept> spools = new ConcurrentHashMap<>();
  private final Lookahead<Kept> ahead = new Lookahead<>();

  DriverExchanges(ClusterQuery query) {
    this.query = query;
  }

  private static DriverExchanges of(Context context) {
    return (DriverExchanges) context.query().exchanges();
  }

  /** The plan's root as the driver runs it. */
  Operator root() {
    return forDriver(query.plan.root(), true);
  }

  /** An operator as the driver runs it. */
  Operator forDriver(Operator operator) {
    return forDriver(operator, false);
  }

  private Operator forDriver(Operator operator, boolean streams) {
    if (query.sites.onExecutors(operator)) {
      return new Gather(query.hiddenNode, operator, streams);
    } else if (query.sites.isGather(operator)) {
      return new Gather(operator.node(), query.sender((Exchange) operator), streams);
    }
    RangeSort byRange = query.sites.rangeSort(operator);
    if (byRange != null) {
      return new Gather(query.hiddenNode, byRange, streams);
    }
    boolean passesRows =
        operator instanceof Project || operator instanceof Filter || operator instanceof Limit;
    Operator own =
        Operators.replaceInputs(operator, input -> forDriver(input, streams && passesRows));
    if (own instanceof Join join) {
      // No backward filters: reading ahead in the probe side would run all of its stages, before
      // the forward filters exist.
      own =
          new Join(
              join.node(),
              join.probe(),
              join.build(),
              join.spec(),
              join.partitioned(),
              join.filters(),
              null);
    }
    return own instanceof Join || own instanceof Union ? new Fork(operator, own) : own;
  }

  /** Has the executors write the plan's rows, if those are there. */
  OptionalLong write(FileOutput files, Context context) {
    Operator rows = query.sites.withoutGather(query.plan.root());
    if (rows == null) {
      return OptionalLong.empty();
    }
    Operator parts = new WritePart(query.hiddenNode, rows, files.inParts());
    List<FileOutput.Part> written =
        attempt(
            context,
            context.scope(),
            runner ->
                WritePart.parts(
                    Blocks.decode(runner.download(runner.keep(parts, StageRunner.Use.GATHER)))));
    query.profile(query.plan.root().node()).note("written in parts: " + written.size());
    return OptionalLong.of(files.assemble(written, context.reserve()));
  }

  /** An exchange whose sender is on the driver too. */
  @Override
  public Flow receive(Exchange exchange, Context context) {
    return context
        .start(forDriver(query.sender(exchange)))
        .map(
            input ->
                new Lane(context, input) {
                  @Override
                  protected @Nullable Batch produce() {
                    Batch batch = pull();
                    moveTo(0);
                    return batch;
                  }
                });
  }

  /**
   * The rows of a repeated subplan. Its first reader computes them, and they last for the query.
   */
  Kept spool(Read read, Context context) {
    return StopCheck.locked(
        spoolLocks.computeIfAbsent(read.source(), source -> new ReentrantLock()),
        context::check,
        () -> {
          Kept kept = spools.get(read.source());
          if (kept == null) {
            kept =
                keep(
                    read.inputs().get(0),
                    StageRunner.Use.LATER,
                    context,
                    context.outermost().scope());
            spools.put(read.source(), kept);
          }
          return kept;
        });
  }

  private void lookAhead(Operator operator, Set<Integer> pending, Context context) {
    if (query.sites.isGather(operator)) {
      Operator sender = query.sender((Exchange) operator);
      if (query.sites.mayRunAhead(sender, pending)) {
        ahead.start(
            sender, context, alone -> keep(sender, StageRunner.Use.GATHER, alone, alone.scope()));
      }
    } else if (query.sites.onExecutors(operator) || query.sites.rangeSort(operator) != null) {
      return;
    } else if (operator instanceof Exchange exchange) {
      lookAhead(query.sender(exchange), pending, context);
    } else if (operator instanceof Join join) {
      lookAhead(join.build(), pending, context);
      lookAhead(
          join.probe(),
          Sets.union(pending, JoinFilters.ids(join.filters())).immutableCopy(),
          context);
    } else if (!(operator instanceof Limit || operator instanceof Read)) {
      Operators.inputs(operator).forEach(input -> lookAhead(input, pending, context));
    }
  }

  private Flow gather(Gather gather, Context context) {
    Scope scope = context.scope();
    AtomicReference<Tally> read = new AtomicReference<>(Tally.NONE);
    Iterator<byte[]> blocks;
    if (gather.streams) {
      blocks =
          attempt(
              context,
              scope,
              runner ->
                  runner.stream(gather.sender, tally -> read.accumulateAndGet(tally, Tally::plus)));
    } else {
      Kept kept =
          ahead.take(
              gather.sender,
              context,
              () -> keep(gather.sender, StageRunner.Use.GATHER, context, scope));
      read.set(kept.rows.tally());
      blocks = Download.of(scope.own(kept.jobs), context, kept.rows);
    }
    scope.own(
        () -> {
          Tally tally = requireNonNull(read.get());
          query.recordTraffic(gather.node, tally.bytes(), tally.plainBytes());
        });
    return Blocks.flow(context, () -> blocks);
  }

  private Kept keep(Operator operator, StageRunner.Use use, Context context, Scope owner) {
    return attempt(context, owner, runner -> new Kept(runner.jobs, runner.keep(operator, use)));
  }

  /** Nobody has seen a row until this returns, so it can start again. */
  private <T> T attempt(Context context, Scope owner, Function<StageRunner, T> work) {
    for (int attempt = 1; ; attempt++) {
      Jobs jobs = owner.own(new Jobs(query.cluster.spark()));
      T result = null;
      try {
        result = work.apply(new StageRunner(query, this, jobs, context));
        return result;
      } catch (Ledger.Diverged e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
        context
            .profile()
            .note("started again after an executor was lost; counts below include both runs");
      } finally {
        if (result == null) {
          jobs.close();
        }
      }
    }
  }
}
