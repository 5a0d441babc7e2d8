package dev.dovetail.benchmark;

import dev.dovetail.planner.options.Sizes;
import java.sql.SQLException;
import java.util.List;

/**
 * One large join under too little memory, with more data, and with a hot key. Every probe row has
 * one partner, and the keys are scattered so that no table can index them directly.
 */
final class PressureSuites {
  private static final long BUILD_ROWS_PER_SCALE = 4_000_000;
  private static final int PROBE_ROWS_PER_BUILD_ROW = 2;
  private static final String SCATTERED = "%s * 2654435761 %% 1000000000039";

  private PressureSuites() {}

  static void spill(Settings settings, Report report) throws SQLException {
    try (Engine dovetail = Engine.dovetail(settings)) {
      Join join = Join.create(dovetail, "even", buildRows(settings), "i");
      dovetail.query(join.sql());
      long needed = dovetail.session().lastProfile().orElseThrow().peakMemoryBytes();
      report.note("Unhindered, the join holds %s.", Sizes.format((double) needed));
      report.startTable("a tenth, ms", "in memory, ms");
      List<Timing> timings =
          Timing.inTurns(
              settings.runs,
              () -> dovetail.queryWith("MEM_LIMIT=" + needed / 10, join.sql()),
              () -> {
                dovetail.execute("UNSET MEM_LIMIT");
                return dovetail.query(join.sql());
              });
      report.row("spill", timings, join.expected());
    }
  }

  /** Once with ample memory, and once with half of what the smaller join needs. */
  static void growth(Settings settings, Report report) throws SQLException {
    try (Engine dovetail = Engine.dovetail(settings)) {
      Join small = Join.create(dovetail, "small", buildRows(settings) / 4, "i");
      Join large = Join.create(dovetail, "large", buildRows(settings) / 4 * 10, "i");
      report.startTable("10x the data, ms", "1x, ms");
      compare(settings, report, "ample memory", dovetail, large, small);
      dovetail.execute(
          "SET MEM_LIMIT=" + dovetail.session().lastProfile().orElseThrow().peakMemoryBytes() / 2);
      compare(settings, report, "both spill", dovetail, large, small);
    }
  }

  static void skew(Settings settings, Report report) throws SQLException {
    try (Engine dovetail = Engine.dovetail(settings)) {
      dovetail.execute("SET EXECUTORS=8");
      dovetail.execute("SET JOIN_DISTRIBUTION_TYPE=PARTITIONED");
      Join skewed = Join.create(dovetail, "skewed", buildRows(settings), "(i * (i % 2))");
      Join uniform = Join.create(dovetail, "uniform", buildRows(settings), "i");
      report.startTable("half on one key, ms", "uniform, ms");
      compare(settings, report, "skew", dovetail, skewed, uniform);
    }
  }

  private static void compare(
      Settings settings, Report report, String name, Engine dovetail, Join subject, Join peer)
      throws SQLException {
    List<Timing> timings =
        Timing.inTurns(
            settings.runs, () -> dovetail.query(subject.sql()), () -> dovetail.query(peer.sql()));
    report.row(name, timings, subject.expected(), peer.expected());
  }

  private static long buildRows(Settings settings) {
    return (long) (settings.scale * BUILD_ROWS_PER_SCALE);
  }

  /** A query on two new tables, and its answer. */
  private record Join(String sql, Answer expected) {
    /** {@code partner}, modulo the build rows, is the number of probe row i's partner. */
    static Join create(Engine engine, String name, long buildRows, String partner)
        throws SQLException {
      long probeRows = PROBE_ROWS_PER_BUILD_ROW * buildRows;
      String number = "(" + partner + " % " + buildRows + ")";
      engine.createFromNumbers(
          name + "_build", SCATTERED.formatted("i") + " AS k, i AS a, i % 7 AS b", buildRows);
      engine.createFromNumbers(
          name + "_probe", SCATTERED.formatted(number) + " AS k, " + number + " AS a", probeRows);
      String sql =
          "SELECT COUNT(*), MAX(ABS(p.a - b.a)), MIN(b.b) FROM %1$s_probe p JOIN %1$s_build b ON p.k = b.k";
      return new Join(
          sql.formatted(name), new Answer(List.of(List.of((double) probeRows, 0.0, 0.0))));
    }
  }
}
