package dev.dovetail.benchmark;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.dovetail.planner.options.Sizes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Kills a worker, or cuts its link, while it serves a shuffle. The query must give the right answer
 * or an error, in bounded time, and leave nothing behind.
 *
 * <p>Nearly all that a worker sends in this query is shuffle blocks, over a slow link. The blow
 * falls when it has sent half of what it sends in an undisturbed run. At that moment the query must
 * hold some of everything that is looked for afterwards.
 */
final class FailureSuite {
  /** Each failure as a verb of the cluster's, with the verb that undoes it. */
  private static final Map<String, String> FAILURES =
      ImmutableMap.of("kill", "start", "cut", "mend");

  private static final long PROBE_ROWS = 1_200_000;
  private static final String SPEED = "10mbit";

  /** Enough for the broadcast table, while the partitioned join spills. */
  private static final String MEM_LIMIT = "6MB";

  private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(10);
  private static final Duration RECOVERY_TIMEOUT = Duration.ofMinutes(3);
  private static final int POLL_MILLIS = 20;
  private static final int SLOW_POLL_MILLIS = 1000;

  private final Hosts hosts;
  private final Report report;
  private final Engine dovetail;
  private final String sql;
  private final ResultRows expected;

  private FailureSuite(
      Hosts hosts, Report report, Engine dovetail, String sql, ResultRows expected) {
    this.hosts = hosts;
    this.report = report;
    this.dovetail = dovetail;
    this.sql = sql;
    this.expected = expected;
  }

  /** The cases are kill and cut. Each run strikes the next worker. */
  static void run(Settings settings, Report report) throws Exception {
    Hosts hosts = Hosts.around();
    Map<String, String> failures = settings.chosen(FAILURES);
    hosts.control("speed", Hosts.FULL_SPEED);
    try (Engine duckdb = Engine.duckdb();
        Engine dovetail = hosts.connect(settings)) {
      JoinTables tables = JoinTables.create(PROBE_ROWS, settings, hosts, dovetail, duckdb);
      String sql =
          ("SELECT /* +STRAIGHT_JOIN */ COUNT(*), SUM((p.v + b.v + s.v) %% 1000) FROM %s p"
                  + " JOIN /* +SHUFFLE */ %s b ON p.k2 = b.k JOIN /* +BROADCAST */ %s s ON p.k64 = s.k")
              .formatted(tables.probe(), tables.build(2), tables.build(64));
      dovetail.execute("SET RUNTIME_FILTER_MODE=OFF");
      dovetail.execute("SET MEM_LIMIT=" + MEM_LIMIT);
      FailureSuite suite = new FailureSuite(hosts, report, dovetail, sql, duckdb.query(sql));
      long usualBytes = suite.undisturbed();
      for (String failure : failures.keySet()) {
        for (int run = 0; run < settings.runs; run++) {
          suite.strike(failure, hosts.workers().get(run % hosts.workers().size()), usualBytes);
        }
      }
    }
  }

  /** Returns the least that a worker sends. */
  private long undisturbed() throws Exception {
    checkNothingIsLeft();
    hosts.control("speed", SPEED);
    Map<String, Long> before = Maps.toMap(hosts.workers(), hosts::sentBytes);
    report.note("%nundisturbed: %s", outcome(start()));
    return hosts.workers().stream()
        .mapToLong(worker -> hosts.sentBytes(worker) - before.get(worker))
        .min()
        .orElseThrow();
  }

  private void strike(String failure, String worker, long usualBytes) throws Exception {
    hosts.control("speed", SPEED);
    long before = hosts.sentBytes(worker);
    Future<ResultRows> query = start();
    await(() -> query.isDone() || hosts.sentBytes(worker) - before > usualBytes / 2, POLL_MILLIS);
    Holdings held = Holdings.of(hosts);
    hosts.control(failure, worker);
    long sent = hosts.sentBytes(worker) - before;
    boolean inShuffle = !query.isDone() && sent < usualBytes;
    report.note(
        "%n%s %s, after %s of %s, with %s",
        failure, worker, Sizes.format((double) sent), Sizes.format((double) usualBytes), held);
    if (!inShuffle
        || held.jobs() * held.shuffleFiles() * held.blocks() * held.scratchFiles() == 0) {
      report.note("  %s", report.wrong("the blow missed the shuffle"));
    }
    report.note("  %s", outcome(query));
    hosts.control("speed", Hosts.FULL_SPEED);
    hosts.control(FAILURES.get(failure), worker);
    checkNothingIsLeft();
    report.note("  the next query: %s", outcome(start()));
  }

  private Future<ResultRows> start() {
    FutureTask<ResultRows> query = new FutureTask<>(() -> dovetail.query(sql));
    new Thread(query).start();
    return query;
  }

  /** An error is clear if it says that Spark or an executor failed. */
  private String outcome(Future<ResultRows> query) throws InterruptedException, TimeoutException {
    Stopwatch waited = Stopwatch.createStarted();
    String outcome;
    try {
      ResultRows answer = query.get(QUERY_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      outcome = answer.differenceFrom(expected).map(report::wrong).orElse("the right answer");
    } catch (ExecutionException e) {
      outcome =
          e.getCause() instanceof SQLException error
                  && error.getMessage().matches("(?s).*(Spark|executor).*")
              ? "the error \"" + error.getMessage() + "\""
              : report.wrong(Throwables.getStackTraceAsString(e.getCause()));
    }
    return outcome + " after " + waited;
  }

  /** Waits until every worker has an executor again, and the cluster has freed all. */
  private void checkNothingIsLeft() throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    int workers = hosts.workers().size();
    checkState(
        await(
            () ->
                hosts.executors().size() == workers
                    && Holdings.reservedBytesByProcess(hosts).size() == workers + 1,
            SLOW_POLL_MILLIS),
        "Not every worker has an executor");
    await(() -> Holdings.of(hosts).equals(Holdings.NONE), SLOW_POLL_MILLIS);
    Holdings left = Holdings.of(hosts);
    long reserved = Collections.max(Holdings.reservedBytesByProcess(hosts).values());
    report.note(
        "  %s",
        left.equals(Holdings.NONE) && reserved == 0
            ? "every worker has an executor, and nothing is left, after " + waited
            : report.wrong(left + " and " + reserved + " reserved bytes are left"));
  }

  private static boolean await(BooleanSupplier condition, int pollMillis)
      throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    while (!condition.getAsBoolean()) {
      if (waited.elapsed().compareTo(RECOVERY_TIMEOUT) > 0) {
        return false;
      }
      Thread.sleep(pollMillis);
    }
    return true;
  }
}
