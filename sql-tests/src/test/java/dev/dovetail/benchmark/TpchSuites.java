package dev.dovetail.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** The suites that run TPC-H. DuckDB's answers are the expected ones. */
final class TpchSuites {
  /** Passes over all the queries before any is timed, for the JIT compiler's sake. */
  private static final int WARM_UP_PASSES = 2;

  /** Two or more tables between commas, each perhaps with an alias. */
  private static final Pattern FROM_LIST =
      Pattern.compile("(?i)(?<=FROM)(\\s+\\w+( \\w+)?,)+\\s+\\w+( \\w+)?(?=\\s+WHERE)");

  /** How one side of a comparison runs a query. */
  private interface Side {
    Answer run(String sql) throws SQLException;
  }

  private TpchSuites() {}

  static void inMemory(Settings settings, Report report) throws Exception {
    Map<String, Double> dovetailMillis;
    try (Engine duckdb = TpchData.duckdb(settings, "TABLE");
        Engine dovetail = TpchData.dovetail(settings)) {
      report.startTable("Dovetail ms", "DuckDB ms");
      dovetailMillis = compare(settings, report, dovetail::query, duckdb::query, duckdb);
    }
    if (settings.calciteSeconds > 0) {
      StockCalcite.compare(settings, report, dovetailMillis);
    }
  }

  static void parquet(Settings settings, Report report) throws Exception {
    try (Engine duckdb = TpchData.duckdb(settings, "VIEW");
        Engine dovetail = Engine.dovetail(settings)) {
      TpchData.addFiles(settings, dovetail);
      report.startTable("Dovetail ms", "DuckDB ms");
      compare(settings, report, dovetail::query, duckdb::query, duckdb);
    }
  }

  static void shuffled(Settings settings, Report report) throws Exception {
    Random random = new Random(1);
    try (Engine duckdb = TpchData.duckdb(settings, "VIEW");
        Engine dovetail = TpchData.dovetail(settings)) {
      report.startTable("shuffled ms", "as written ms");
      compare(
          settings, report, sql -> dovetail.query(shuffle(sql, random)), dovetail::query, duckdb);
    }
  }

  static void threads(Settings settings, Report report) throws Exception {
    try (Engine duckdb = TpchData.duckdb(settings, "VIEW");
        Engine dovetail = TpchData.dovetail(settings)) {
      report.startTable("THREADS=1 ms", "THREADS=2 ms");
      compare(
          settings,
          report,
          sql -> dovetail.queryWith("THREADS=1", sql),
          sql -> dovetail.queryWith("THREADS=2", sql),
          duckdb);
    }
  }

  /** Loads no peer and checks no answer. Loading and warming up are not recorded. */
  static void profile(Settings settings, Report report) throws Exception {
    Map<String, String> queries = settings.chosen(TpchData.queries());
    try (Engine dovetail = TpchData.dovetail(settings);
        Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      warmUp(queries.values(), dovetail::query);
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
      recording.start();
      for (Map.Entry<String, String> query : queries.entrySet()) {
        Timing timing =
            Timing.inTurns(settings.runs, () -> dovetail.query(query.getValue())).get(0);
        report.note("%-14s %10.1f ms", query.getKey(), timing.millis());
      }
      recording.dump(settings.recording);
      report.note("Recorded to %s", settings.recording);
    }
  }

  static String shuffle(String sql, Random random) {
    return FROM_LIST
        .matcher(sql)
        .replaceAll(
            list -> {
              List<String> tables = Arrays.asList(list.group().split(","));
              Collections.shuffle(tables, random);
              return String.join(",", tables);
            });
  }

  /** Fills the report's table, and returns the subject's times. */
  private static Map<String, Double> compare(
      Settings settings, Report report, Side subject, Side peer, Engine reference)
      throws IOException, SQLException {
    Map<String, String> queries = settings.chosen(TpchData.queries());
    Map<String, Double> millis = new LinkedHashMap<>();
    warmUp(queries.values(), subject);
    for (Map.Entry<String, String> query : queries.entrySet()) {
      String sql = query.getValue();
      List<Timing> timings =
          Timing.inTurns(settings.runs, () -> subject.run(sql), () -> peer.run(sql));
      report.row(query.getKey(), timings, reference.query(sql));
      millis.put(query.getKey(), timings.get(0).millis());
    }
    report.endTable();
    return millis;
  }

  private static void warmUp(Collection<String> queries, Side side) throws SQLException {
    for (int pass = 0; pass < WARM_UP_PASSES; pass++) {
      for (String sql : queries) {
        side.run(sql);
      }
    }
  }
}
