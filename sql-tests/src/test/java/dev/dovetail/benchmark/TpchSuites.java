package dev.dovetail.benchmark;

import com.google.common.math.Quantiles;
import dev.dovetail.exec.profile.QueryProfile;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** The suites that run TPC-H. DuckDB's answers are the expected ones. */
final class TpchSuites {

  /** Two or more tables between commas, each perhaps with an alias. */
  private static final Pattern FROM_LIST =
      Pattern.compile("(?i)(?<=FROM)(\\s+\\w+( \\w+)?,)+\\s+\\w+( \\w+)?(?=\\s+WHERE)");

  private TpchSuites() {}

  static void inMemory(Settings settings, Report report) throws Exception {
    besideBoth(
        settings, report, () -> settings.analyze ? TpchData.dovetail(settings) : copied(settings));
  }

  /** The generator's own tables always have statistics. */
  private static Engine copied(Settings settings) throws IOException, SQLException {
    Engine dovetail = Engine.dovetail(settings);
    for (String table : TpchData.TABLES) {
      dovetail.execute(
          "CREATE EXTERNAL TABLE copied_file STORED AS PARQUET LOCATION "
              + Engine.quote(TpchData.file(settings, table)));
      dovetail.execute("CREATE TABLE " + table + " AS SELECT * FROM copied_file");
      dovetail.execute("DROP TABLE copied_file");
    }
    return dovetail;
  }

  static void adapter(Settings settings, Report report) throws Exception {
    besideBoth(settings, report, () -> TpchData.withRowTables(settings, Engine.dovetail(settings)));
  }

  private static void besideBoth(Settings settings, Report report, Callable<Engine> loader)
      throws Exception {
    Map<String, Double> dovetailMillis;
    try (Engine duckdb = TpchData.duckdb(settings, "TABLE")) {
      dovetailMillis = BesideDuckdb.compare(TpchData.queries(), duckdb, loader, settings, report);
    }
    if (settings.calciteSeconds > 0) {
      StockCalcite.compare(settings, report, dovetailMillis);
    }
  }

  static void parquet(Settings settings, Report report) throws Exception {
    Callable<Engine> loader =
        () -> {
          Engine dovetail = Engine.dovetail(settings);
          TpchData.addFiles(settings, dovetail);
          return dovetail;
        };
    try (Engine duckdb = TpchData.duckdb(settings, "VIEW")) {
      BesideDuckdb.compare(TpchData.queries(), duckdb, loader, settings, report);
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
    try (Engine duckdb = TpchData.duckdb(settings, "TABLE");
        Engine dovetail = TpchData.dovetail(settings)) {
      for (Engine engine : List.of(dovetail, duckdb)) {
        report.note("%n%s", engine == dovetail ? "Dovetail" : "DuckDB");
        report.startTable("THREADS=1 ms", "THREADS=2 ms");
        compare(
            settings,
            report,
            sql -> engine.queryWith("THREADS=1", sql),
            sql -> engine.queryWith("THREADS=2", sql),
            duckdb);
      }
    }
  }

  /** Loads no peer and checks no answer. */
  static void serial(Settings settings, Report report) throws Exception {
    Map<String, String> queries = settings.chosen(TpchData.queries());
    try (Engine dovetail = TpchData.dovetail(settings)) {
      Rivals.warmUp(dovetail::query, queries.values(), settings);
      report.startTable("one thread, ms", "execution, ms");
      double allSerial = 0;
      double allElapsed = 0;
      for (Map.Entry<String, String> query : queries.entrySet()) {
        double[] serial = new double[settings.runs];
        double[] elapsed = new double[settings.runs];
        for (int run = 0; run < settings.runs; run++) {
          dovetail.query(query.getValue());
          QueryProfile profile = dovetail.session().lastProfile().orElseThrow();
          serial[run] = profile.singleThreadedNanos() / 1e6;
          elapsed[run] = profile.elapsedNanos() / 1e6;
        }
        double one = Quantiles.median().compute(serial);
        double all = Quantiles.median().compute(elapsed);
        report.row(query.getKey(), one, all, "");
        allSerial += one;
        allElapsed += all;
      }
      report.row("all", allSerial, allElapsed, "");
    }
  }

  /** What is not execution is nearly all planning. */
  static void planningShare(Settings settings, Report report) throws Exception {
    Map<String, String> queries = settings.chosen(TpchData.queries());
    try (Engine dovetail = TpchData.dovetail(settings)) {
      Rivals.warmUp(dovetail::query, queries.values(), settings);
      report.startTable("planning, ms", "execution, ms");
      for (Map.Entry<String, String> query : queries.entrySet()) {
        double[] planning = new double[settings.runs];
        double[] execution = new double[settings.runs];
        for (int run = 0; run < settings.runs; run++) {
          double all =
              Timing.alreadyWarm(1, () -> dovetail.query(query.getValue())).get(0).millis();
          execution[run] = dovetail.session().lastProfile().orElseThrow().elapsedNanos() / 1e6;
          planning[run] = all - execution[run];
        }
        report.row(
            query.getKey(),
            Quantiles.median().compute(planning),
            Quantiles.median().compute(execution),
            "");
      }
      report.endTable();
    }
  }

  /** Loads no peer and checks no answer. Loading and warming up are not recorded. */
  static void profile(Settings settings, Report report) throws Exception {
    Map<String, String> queries = settings.chosen(TpchData.queries());
    try (Engine dovetail = TpchData.dovetail(settings);
        Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      Rivals.warmUp(dovetail::query, queries.values(), settings);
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

  private static void compare(
      Settings settings, Report report, Rivals.Side subject, Rivals.Side peer, Engine reference)
      throws IOException, SQLException {
    new Rivals(subject, peer, reference).compare(TpchData.queries(), settings, report);
  }
}
