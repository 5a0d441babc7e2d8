package dev.dovetail.benchmark;

import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.planner.options.Sizes;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToLongFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;

/**
 * Many connections that each run {@code --runs} mixed queries, some of which are cancelled at a
 * random moment. Every answer must be right, and the budget must be back at zero before any
 * connection is closed. Rows are made as they are read, so that the heap holds no tables.
 */
final class ConcurrencySuite {
  private static final int CONNECTIONS = 32;
  private static final int ROWS_PER_SCALE = 500_000;
  private static final int GROUP_ROWS = 10;
  private static final int QUERIES_PER_CANCEL = 3;
  private static final int LATEST_CANCEL_MILLIS_PER_SCALE = 5_000;
  private static final int SAMPLE_MILLIS = 20;

  /** A query, and the numbers in its one row. */
  private record Case(String sql, Answer expected) {
    Case(String sql, double... row) {
      this(sql, new Answer(List.of(List.copyOf(Doubles.asList(row)))));
    }
  }

  private final Settings settings;
  private final int rows;
  private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(CONNECTIONS);
  private final List<String> faults = Collections.synchronizedList(new ArrayList<>());
  private final AtomicInteger right = new AtomicInteger();
  private final AtomicInteger cancelled = new AtomicInteger();
  private final AtomicLong slowestCancelNanos = new AtomicLong();
  private final AtomicLong peakBytes = new AtomicLong();

  private ConcurrencySuite(Settings settings) {
    this.settings = settings;
    this.rows = GROUP_ROWS * (int) Math.ceil(settings.scale * ROWS_PER_SCALE / GROUP_ROWS);
  }

  static void run(Settings settings, Report report) throws Exception {
    new ConcurrencySuite(settings).run(report);
  }

  private void run(Report report) throws SQLException, InterruptedException, ExecutionException {
    MemoryBudget budget = MemoryBudget.ofJvm();
    ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
    List<Engine> engines = new ArrayList<>();
    try {
      List<Callable<Void>> clients = new ArrayList<>();
      for (int number = 0; number < CONNECTIONS; number++) {
        Engine engine = connect(number);
        engines.add(engine);
        Random random = new Random(number);
        clients.add(() -> runQueries(engine, random));
      }
      Future<?> sampling =
          timer.scheduleAtFixedRate(
              () -> peakBytes.accumulateAndGet(budget.usedBytes(), Math::max),
              0,
              SAMPLE_MILLIS,
              TimeUnit.MILLISECONDS);
      for (Future<Void> client : threads.invokeAll(clients)) {
        client.get();
      }
      sampling.cancel(false);
      summarize(report, budget.usedBytes());
    } finally {
      threads.shutdownNow();
      timer.shutdownNow();
      for (Engine engine : engines) {
        engine.close();
      }
    }
  }

  private void summarize(Report report, long leftBytes) {
    report.note(
        "%d connections: %d right, %d cancelled (the slowest in %d ms), %d wrong or failed",
        CONNECTIONS,
        right.get(),
        cancelled.get(),
        TimeUnit.NANOSECONDS.toMillis(slowestCancelNanos.get()),
        faults.size());
    report.note(
        "The budget held up to %s, and holds %s at the end.",
        Sizes.format((double) peakBytes.get()), Sizes.format((double) leftBytes));
    if (leftBytes != 0) {
      faults.add("the budget is not back at zero");
    }
    if (cancelled.get() == 0) {
      faults.add("no query ran long enough to be cancelled; raise --scale or --runs");
    }
    faults.forEach(fault -> report.note("%s", report.wrong(fault)));
  }

  private Engine connect(int number) throws SQLException {
    Engine engine = Engine.dovetail(settings);
    engine.execute("SET EXECUTORS=" + (1 + number % 3 * 3));
    addTable(engine, "big", rows, i -> i);
    addTable(engine, "evens", rows, i -> 2L * i);
    addTable(engine, "hot", rows, i -> i % 2 == 0 ? 7 : (long) i + rows);
    addTable(engine, "few", GROUP_ROWS, i -> i);
    return engine;
  }

  private static void addTable(Engine engine, String name, int size, IntToLongFunction key)
      throws SQLException {
    engine
        .rootSchema()
        .add(
            name,
            new RowList(
                types ->
                    types
                        .builder()
                        .add("k", SqlTypeName.BIGINT)
                        .nullable(true)
                        .add("s", SqlTypeName.VARCHAR)
                        .build(),
                Lists.transform(
                    Util.range(size), i -> new Object[] {key.applyAsLong(i), "row-" + i})));
  }

  private List<Case> cases() {
    double half = rows / 2.0;
    return List.of(
        new Case("SELECT COUNT(*) FROM big a JOIN evens b ON a.k = b.k AND a.s <> b.s", half - 1),
        new Case(
            "SELECT COUNT(*), COUNT(a.s), COUNT(b.s) FROM big a FULL JOIN evens b ON a.k = b.k",
            3 * half,
            rows,
            rows),
        new Case("SELECT COUNT(*), MAX(n) FROM (SELECT COUNT(*) n FROM big GROUP BY s) g", rows, 1),
        new Case("SELECT COUNT(*) FROM big WHERE k NOT IN (SELECT k FROM evens)", half),
        new Case("SELECT k FROM big ORDER BY s DESC OFFSET " + (rows - 1), 0),
        new Case("SELECT COUNT(*) FROM few a JOIN few b ON a.k = b.k", GROUP_ROWS),
        new Case("SELECT COUNT(*) FROM big a JOIN hot b ON a.k = b.k AND a.s <> b.s", half),
        new Case(
            "SELECT MAX(r) FROM (SELECT RANK() OVER (PARTITION BY k / %d ORDER BY s) r FROM big) w"
                .formatted(GROUP_ROWS),
            GROUP_ROWS));
  }

  private Void runQueries(Engine engine, Random random) throws SQLException {
    List<Case> cases = cases();
    for (int run = 0; run < settings.runs; run++) {
      Case chosen = cases.get(random.nextInt(cases.size()));
      try (Statement statement = engine.connection().createStatement()) {
        AtomicLong cancelledAt = new AtomicLong();
        Callable<Void> cancel =
            () -> {
              cancelledAt.set(System.nanoTime());
              statement.cancel();
              return null;
            };
        long delay = (long) (random.nextDouble() * settings.scale * LATEST_CANCEL_MILLIS_PER_SCALE);
        List<Future<Void>> pending =
            random.nextInt(QUERIES_PER_CANCEL) == 0
                ? List.of(timer.schedule(cancel, delay, TimeUnit.MILLISECONDS))
                : List.of();
        check(statement, chosen, cancelledAt);
        pending.forEach(future -> future.cancel(false));
      }
    }
    return null;
  }

  private void check(Statement statement, Case chosen, AtomicLong cancelledAt) {
    try {
      Answer.of(statement.executeQuery(chosen.sql))
          .differenceFrom(chosen.expected)
          .ifPresentOrElse(
              difference -> faults.add(chosen.sql + ": " + difference), right::incrementAndGet);
    } catch (SQLException e) {
      if (cancelledAt.get() != 0 && String.valueOf(e.getMessage()).contains("cancel")) {
        cancelled.incrementAndGet();
        slowestCancelNanos.accumulateAndGet(System.nanoTime() - cancelledAt.get(), Math::max);
      } else {
        faults.add(chosen.sql + ": " + e);
      }
    }
  }
}
