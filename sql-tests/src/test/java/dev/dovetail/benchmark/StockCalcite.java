package dev.dovetail.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * TPC-H on {@code jdbc:calcite:}, over rows in memory with exact row counts. It runs in a process
 * of its own, since nothing else stops one of its queries at the time limit.
 */
final class StockCalcite {
  /** A query is run once to warm up and once to be timed. */
  private static final int EXECUTIONS = 2;

  private static final String READY = "ready";

  private StockCalcite() {}

  static void compare(Settings settings, Report report, Map<String, Double> dovetailMillis)
      throws Exception {
    report.startTable("Calcite ms", "Dovetail ms");
    Deque<String> waiting = new ArrayDeque<>(dovetailMillis.keySet());
    while (!waiting.isEmpty()) {
      Process child = start(settings, String.join("|", waiting));
      try {
        BufferedReader lines = child.inputReader(UTF_8);
        if (!READY.equals(lines.readLine())) {
          throw new IOException("Stock Calcite could not load the data");
        }
        while (!waiting.isEmpty()) {
          String name = waiting.pop();
          String line = nextLine(lines, EXECUTIONS * settings.calciteSeconds);
          if (line == null) {
            report.note(
                "%-14s did not finish in %d s, or in its heap", name, settings.calciteSeconds);
            break;
          }
          List<String> fields = Splitter.on('\t').limit(2).splitToList(line);
          if (fields.get(0).isEmpty()) {
            report.note("%-14s %s", name, fields.get(1));
          } else {
            report.row(
                name, Double.parseDouble(fields.get(0)), dovetailMillis.get(name), fields.get(1));
          }
        }
      } finally {
        child.destroyForcibly().waitFor();
      }
    }
    report.endTable();
  }

  private static Process start(Settings settings, String queries) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx" + Runtime.getRuntime().maxMemory(),
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+DisplayVMOutputToStderr",
            "-cp",
            System.getProperty("java.class.path"),
            StockCalcite.class.getName(),
            "--scale",
            Double.toString(settings.scale),
            "--files",
            settings.files.toString(),
            "--only",
            queries)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static String nextLine(BufferedReader lines, int seconds) throws Exception {
    FutureTask<String> line = new FutureTask<>(lines::readLine);
    new Thread(line).start();
    try {
      return line.get(seconds, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      return null;
    }
  }

  /** The child. For each query it prints the milliseconds, if any, a tab and a remark. */
  public static void main(String[] words) throws Exception {
    Settings settings = new Settings(List.of(words));
    try (Engine duckdb = TpchData.duckdb(settings, "VIEW");
        Engine calcite = TpchData.withRowTables(settings, Engine.stockCalcite())) {
      // Loading Calcite's classes must not count against the first query's time limit.
      calcite.query(
          "SELECT COUNT(*) FROM nation, region WHERE n_regionkey = r_regionkey GROUP BY r_name");
      System.out.println(READY);
      for (String sql : settings.chosen(TpchData.queries()).values()) {
        try {
          Timing timing = Timing.inTurns(EXECUTIONS - 1, () -> calcite.query(sql)).get(0);
          Optional<String> difference = timing.answer().differenceFrom(duckdb.query(sql));
          System.out.println(
              timing.millis() + "\t" + difference.map(text -> "its answer differs").orElse(""));
        } catch (SQLException | RuntimeException e) {
          System.out.println(
              "\tfailed: "
                  + Throwables.getRootCause(e).toString().lines().findFirst().orElseThrow());
        }
      }
    }
  }
}
