package dev.dovetail.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** The time of EXPLAIN for join graphs of growing size. Every edge has columns of its own. */
final class PlanningSuite {
  private static final List<Integer> SIZES = List.of(10, 20, 50, 100, 200);
  private static final int FEWEST_ROWS = 10;

  /** The planner is a lot of code, and the JIT compiler needs to see it run often. */
  private static final int WARM_UP_PLANS_PER_RUN = 40;

  /** DuckDB cannot be stopped while it plans, so it gets no larger graph after a slow one. */
  private static final double PEER_PATIENCE_MILLIS = 1000;

  /** Which pairs of tables are joined. */
  private enum Shape {
    CHAIN,
    STAR,
    CYCLE,
    CLIQUE;

    boolean joins(int earlier, int later, int size) {
      return switch (this) {
        case CHAIN -> later == earlier + 1;
        case STAR -> earlier == 0;
        case CYCLE -> later == earlier + 1 || later - earlier == size - 1;
        case CLIQUE -> true;
      };
    }
  }

  /** One case. */
  private record Graph(Shape shape, int size) {
    String sql() {
      StringBuilder sql = new StringBuilder("SELECT COUNT(*) FROM t0");
      for (int later = 1; later < size; later++) {
        StringJoiner on = new StringJoiner(" AND ", " JOIN t" + later + " ON ", "");
        for (int earlier = 0; earlier < later; earlier++) {
          if (shape.joins(earlier, later, size)) {
            on.add("t%1$d.c%2$d = t%2$d.c%1$d".formatted(earlier, later));
          }
        }
        sql.append(on);
      }
      return sql.toString();
    }
  }

  private PlanningSuite() {}

  static void run(Settings settings, Report report) throws SQLException {
    Map<String, Graph> all = new LinkedHashMap<>();
    for (Shape shape : Shape.values()) {
      SIZES.forEach(
          size -> all.put(Ascii.toLowerCase(shape.name()) + size, new Graph(shape, size)));
    }
    Map<String, Graph> graphs = settings.chosen(all);
    Set<Shape> tooSlowForPeer = EnumSet.noneOf(Shape.class);
    try (Engine dovetail = Engine.dovetail(settings);
        Engine duckdb = Engine.duckdb()) {
      createTables(
          dovetail, duckdb, graphs.values().stream().mapToInt(Graph::size).max().orElseThrow());
      String smallest =
          Collections.min(graphs.values(), Comparator.comparingInt(Graph::size)).sql();
      Timing.inTurns(
          WARM_UP_PLANS_PER_RUN * settings.runs, () -> dovetail.query("EXPLAIN " + smallest));
      report.startTable("Dovetail ms", "DuckDB ms");
      for (Map.Entry<String, Graph> entry : graphs.entrySet()) {
        Graph graph = entry.getValue();
        String explain = "EXPLAIN " + graph.sql();
        Timing own = Timing.inTurns(settings.runs, () -> dovetail.query(explain)).get(0);
        String remark =
            check(own.answer(), dovetail.query(graph.sql())).map(report::wrong).orElse("");
        if (tooSlowForPeer.contains(graph.shape)) {
          report.note(
              "%-14s %16.1f %16s %9s  %s", entry.getKey(), own.millis(), "not run", "", remark);
          continue;
        }
        double peerMillis =
            Timing.inTurns(settings.runs, () -> duckdb.query(explain)).get(0).millis();
        report.row(entry.getKey(), own.millis(), peerMillis, remark);
        if (peerMillis > PEER_PATIENCE_MILLIS) {
          tooSlowForPeer.add(graph.shape);
        }
      }
      report.endTable();
    }
  }

  /** Row i of every table holds i in each column, so a join has as many rows as the smallest. */
  private static void createTables(Engine dovetail, Engine duckdb, int count) throws SQLException {
    String columns = IntStream.range(0, count).mapToObj(i -> "i AS c" + i).collect(joining(", "));
    Random random = new Random(1);
    for (int table = 0; table < count; table++) {
      int rows =
          table == 1 ? FEWEST_ROWS : (int) (FEWEST_ROWS * Math.pow(100, random.nextDouble()));
      for (Engine engine : List.of(dovetail, duckdb)) {
        engine.createFromNumbers("t" + table, columns, rows);
      }
    }
  }

  private static Optional<String> check(Answer plan, Answer count) {
    return plan.toString().contains("CROSS JOIN")
        ? Optional.of("the plan has a cross join")
        : count.differenceFrom(new Answer(List.of(List.of((double) FEWEST_ROWS))));
  }
}
