package dev.dovetail.benchmark;

import dev.dovetail.planner.options.Sizes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Times a broadcast and a shuffle over a grid of link speeds, probe sizes and build sizes, and
 * scores the planner's choices by those times. Runtime filters are off: cost leaves them out, and
 * they would add the same time to both.
 */
final class CrossoverSuite {
  private static final List<String> SPEEDS = List.of("50mbit", "200mbit", "1gbit");
  private static final List<Long> PROBE_ROWS = List.of(400_000L, 1_200_000L, 3_600_000L);
  private static final List<String> HINTS = List.of("BROADCAST", "SHUFFLE");
  private static final String FORMAT = "%-8s %10s %10s %13s %15s  %-18s %s";

  private final Settings settings;
  private final Report report;
  private final Engine dovetail;
  private final Engine duckdb;
  private final Map<String, ResultRows> answers = new HashMap<>();

  private CrossoverSuite(Settings settings, Report report, Engine dovetail, Engine duckdb) {
    this.settings = settings;
    this.report = report;
    this.dovetail = dovetail;
    this.duckdb = duckdb;
  }

  /** The cases are the speeds. */
  static void run(Settings settings, Report report) throws Exception {
    Hosts hosts = Hosts.around();
    Map<String, String> speeds = new LinkedHashMap<>();
    SPEEDS.forEach(speed -> speeds.put(speed, speed));
    List<String> chosen = List.copyOf(settings.chosen(speeds).keySet());
    List<GridPoint> points = new ArrayList<>();
    hosts.control("speed", Hosts.FULL_SPEED);
    try (Engine duckdb = Engine.duckdb();
        Engine dovetail = hosts.connect(settings)) {
      CrossoverSuite suite = new CrossoverSuite(settings, report, dovetail, duckdb);
      dovetail.execute("SET RUNTIME_FILTER_MODE=OFF");
      List<JoinTables> sizes = new ArrayList<>();
      for (long rows : PROBE_ROWS) {
        sizes.add(JoinTables.create(rows, settings, hosts, dovetail, duckdb));
      }
      suite.warmUp(sizes.get(1));
      report.note("");
      report.note(
          FORMAT,
          "link",
          "probe",
          "build",
          "broadcast ms",
          "partitioned ms",
          "by bytes",
          "with the speed");
      for (String speed : chosen) {
        hosts.control("speed", speed);
        for (JoinTables tables : sizes) {
          for (int ratio : GridPoint.RATIOS) {
            points.add(suite.measure(speed, tables, ratio));
          }
        }
      }
    }
    summarize(points, report);
    Path plot = settings.files.resolve("crossover.svg");
    Files.writeString(plot, new CrossoverPlot(points, hosts.workers().size()).svg());
    report.note("The plot is in %s", plot);
  }

  private void warmUp(JoinTables tables) throws SQLException {
    List<String> queries =
        GridPoint.RATIOS.stream()
            .flatMap(ratio -> HINTS.stream().map(hint -> tables.join(ratio, hint)))
            .toList();
    Rivals.warmUp(dovetail::query, queries, settings);
  }

  private GridPoint measure(String speed, JoinTables tables, int ratio) throws SQLException {
    String sql = tables.join(ratio, "");
    boolean bytesBroadcast = broadcasts(sql, "0");
    boolean speedBroadcasts = broadcasts(sql, speed);
    List<Timing> timings =
        Timing.alreadyWarm(
            settings.runs,
            HINTS.stream()
                .<Timing.Trial>map(hint -> () -> asPlanned(tables.join(ratio, hint)))
                .toArray(Timing.Trial[]::new));
    if (!answers.containsKey(sql)) {
      answers.put(sql, duckdb.query(sql));
    }
    timings.stream()
        .map(timing -> timing.answer().differenceFrom(answers.get(sql)))
        .flatMap(Optional::stream)
        .forEach(difference -> report.note("%s", report.wrong(difference)));
    GridPoint point =
        new GridPoint(
            speed,
            tables.probeRows(),
            ratio,
            timings.get(0).millis(),
            timings.get(1).millis(),
            bytesBroadcast,
            speedBroadcasts);
    report.note(
        FORMAT,
        speed,
        Sizes.format((double) tables.probeRows() * JoinTables.ROW_BYTES),
        Sizes.format((double) tables.buildRows(ratio) * JoinTables.ROW_BYTES),
        Math.round(point.broadcastMillis()),
        Math.round(point.partitionedMillis()),
        verdict(point, bytesBroadcast),
        verdict(point, speedBroadcasts));
    return point;
  }

  /** Runs a join, whose time would mean nothing if it changed its distribution on the way. */
  private ResultRows asPlanned(String sql) throws SQLException {
    ResultRows answer = dovetail.query(sql);
    if (dovetail.query("SUMMARY").toString().contains("turned ")) {
      report.note("%s", report.wrong("the distribution changed in " + sql));
    }
    return answer;
  }

  private boolean broadcasts(String sql, String speed) throws SQLException {
    return dovetail
        .queryWith("NETWORK_SPEED=" + speed, "EXPLAIN " + sql)
        .toString()
        .contains("JOIN, BROADCAST");
  }

  private static String verdict(GridPoint point, boolean broadcasts) {
    long percent = Math.round(100 * (point.loss(broadcasts) - 1));
    return (broadcasts ? "broadcast" : "partitioned") + (percent > 0 ? " +" + percent + "%" : "");
  }

  /** The two fixed choices show how much of a score the grid gives away. */
  private static void summarize(List<GridPoint> points, Report report) {
    report.note("%nThe faster distribution, or one within 20%% of it:");
    score("always broadcast", point -> true, points, report);
    score("always partitioned", point -> false, points, report);
    score("by bytes", GridPoint::bytesBroadcast, points, report);
    score("with NETWORK_SPEED", GridPoint::speedBroadcasts, points, report);
  }

  private static void score(
      String name, Predicate<GridPoint> broadcasts, List<GridPoint> points, Report report) {
    List<Double> losses = points.stream().map(point -> point.loss(broadcasts.test(point))).toList();
    long good = losses.stream().filter(loss -> loss <= GridPoint.TOLERANCE).count();
    report.note(
        "%-20s %2d of %d points, %3.0f%%; at worst %.2f times the better time",
        name, good, points.size(), 100.0 * good / points.size(), Collections.max(losses));
  }
}
