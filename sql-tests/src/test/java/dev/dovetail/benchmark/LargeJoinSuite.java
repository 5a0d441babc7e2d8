package dev.dovetail.benchmark;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Two large tables joined one to one, with their keys in different orders. */
final class LargeJoinSuite {
  private static final long ROWS_PER_SCALE = 30_000_000;

  /**
   * The key of the row numbered j. The sparse ones are too far apart for an array or a bitmap, and
   * the long texts too varied to be packed into an integer.
   */
  private static final Map<String, String> KEYS = new LinkedHashMap<>();

  static {
    KEYS.put("dense", "j");
    KEYS.put("sparse", "j * 1000003 + MOD(j * 7919, 1000003)");
    KEYS.put("text", "'key-' || CAST(j * 7919 AS VARCHAR)");
    KEYS.put("long text", "CAST(j * 7919 AS VARCHAR) || '@' || CAST(j AS VARCHAR) || '.example'");
  }

  private static final String QUERY = "SELECT COUNT(*), SUM(a.v + b.v) FROM a JOIN b ON a.k = b.k";

  private LargeJoinSuite() {}

  static void run(Settings settings, Report report) throws SQLException {
    long rows = Math.max(1, (long) (settings.scale * ROWS_PER_SCALE));
    ResultRows expected = new ResultRows(List.of(List.of((double) rows, 3.0 * rows)));
    for (Map.Entry<String, String> key : settings.chosen(KEYS).entrySet()) {
      try (Engine duckdb = Engine.duckdb();
          Engine dovetail = Engine.dovetail(settings)) {
        for (Engine engine : List.of(duckdb, dovetail)) {
          engine.createFromNumbers("a", columns(key.getValue(), 15_485_863, rows, 1), rows);
          engine.createFromNumbers("b", columns(key.getValue(), 32_452_843, rows, 2), rows);
        }
        List<Timing> timings =
            Timing.inTurns(
                settings.runs,
                () -> dovetail.queryWith("THREADS=1", QUERY),
                () -> dovetail.queryWith("THREADS=2", QUERY),
                () -> duckdb.queryWith("THREADS=2", QUERY));
        report.startTable("Dovetail ms", "DuckDB ms");
        report.row(key.getKey(), timings.subList(1, 3), expected);
        report.startTable("THREADS=1 ms", "THREADS=2 ms");
        report.row(key.getKey(), timings.subList(0, 2), expected);
      }
    }
  }

  /** Steps of a prime visit every number below {@code rows} once. */
  private static String columns(String key, long prime, long rows, int value) {
    return "%s AS k, %d AS v"
        .formatted(key.replace("j", "CAST(MOD(i * " + prime + ", " + rows + ") AS BIGINT)"), value);
  }
}
