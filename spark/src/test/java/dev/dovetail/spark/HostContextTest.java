package dev.dovetail.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.memory.MemoryBudget;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import org.apache.spark.SparkStatusTracker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which stages are made, and how they run. */
class HostContextTest extends OnHostContext {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, amount FROM sales ORDER BY amount DESC, id LIMIT 5 OFFSET 3",
        "SELECT COUNT(*) FROM (SELECT id FROM sales LIMIT 7)",
        "SELECT COUNT(*), MAX(id) FROM sales WHERE id < 0",
        "SELECT COUNT(*), COUNT(s.id), COUNT(i.id) FROM sales s FULL JOIN items i ON s.item = i.id",
        "SELECT COUNT(*) FROM items WHERE id NOT IN (SELECT item FROM sales WHERE item IS NOT NULL)",
        "SELECT COUNT(*) FROM (SELECT id FROM items UNION ALL SELECT kind FROM kinds UNION ALL VALUES 1)",
        "SELECT r, COUNT(*) FROM (SELECT RANK() OVER (ORDER BY kind) r, id FROM items) w JOIN sales ON item = w.id GROUP BY r ORDER BY r",
        "WITH t AS (SELECT item, SUM(amount) a FROM sales GROUP BY item) SELECT * FROM t WHERE a = (SELECT MAX(a) FROM t)",
        "SELECT COUNT(DISTINCT t) FROM (SELECT CASE WHEN id >= 0 THEN CURRENT_TIMESTAMP END t FROM sales)",
        "SELECT t, LEFT(CAST(t AS VARCHAR FORMAT 'SS.FF6'), -1) SIMILAR TO '%0', EXP(COUNT(*) * 0) FROM (SELECT TIMESTAMPADD(MICROSECOND, item, TIMESTAMP '2026-01-01 00:00:00') t FROM sales) GROUP BY t ORDER BY t",
        "SELECT STRAIGHT_JOIN COUNT(*) FROM sales s JOIN items i ON s.item = i.id AND i.name = 'none'"
      })
  void answersAsOneMachineDoes(String sql) throws SQLException {
    assertSameRowsAtEverySize(sql);
    spark.execute("SET EXECUTORS=1");
    assertSameRows(sql);
  }

  @Test
  void aLargeResultComesPartitionByPartition() throws SQLException {
    assertSameRows(
        "SELECT s.id, name, REPEAT(CAST(s.id * 7919 AS VARCHAR), 3) FROM sales s LEFT JOIN items i ON s.id = i.id ORDER BY 1");
  }

  @Test
  void aStageHasTasksForItsInputAndASmallOneIsTheDrivers() throws SQLException {
    String sql = "SELECT amount, COUNT(*) FROM sales GROUP BY amount ORDER BY 1";
    setTaskBytes("600k");
    assertSameRows(sql);
    assertThat(stages(), is(List.of("on the driver", "on the driver", "tasks=2")));
    setTaskBytes("0");
    assertSameRows(sql);
    assertThat(stages(), is(List.of("tasks=3", "tasks=3", "tasks=3")));
  }

  private static List<String> stages() throws SQLException {
    return Pattern.compile("stage: ([\\w =]*)")
        .matcher(spark.summary())
        .results()
        .map(m -> m.group(1))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT STRAIGHT_JOIN COUNT(*) FROM sales s LEFT JOIN (%s) a ON s.item = a.id LEFT JOIN (%s) b ON s.id = b.id WHERE a.id IS NULL OR b.id IS NULL",
        "SELECT * FROM (SELECT MAX(id) FROM (%s)), (SELECT MIN(id) FROM (%s))"
      })
  void independentStagesRunAtOnce(String sql) throws SQLException {
    String side = "SELECT id FROM items WHERE meet(id, %s) >= 0";
    setTaskBytes("4m");
    Probes.meeting = new CountDownLatch(2);
    List<String> rows = spark.rows(sql.formatted(side.formatted(1), side.formatted(2)));
    assertThat(rows, is(local.rows(sql.formatted(side.formatted(1), side.formatted(2)))));
  }

  @Test
  void aStageThatRanAheadInVainDoesNotFailTheQuery() throws SQLException {
    setTaskBytes("4m");
    Probes.meeting = new CountDownLatch(2);
    spark.execute("SET THREADS=3");
    assertThat(
        spark.rows(
            "SELECT STRAIGHT_JOIN COUNT(a.id) FROM sales s"
                + " LEFT JOIN [BROADCAST] (SELECT id FROM sales WHERE 1 / (meet(id, 1) - 1) < 5) a ON s.id = a.id"
                + " JOIN [BROADCAST] (SELECT id FROM items WHERE meet(id, 1) < -99) b ON s.item = b.id"),
        is(List.of("0")));
  }

  @Test
  void theFirstRowsComeBeforeTheLastTaskEnds() throws SQLException {
    Probes.meeting = new CountDownLatch(1);
    try (Statement statement = spark.connection().createStatement();
        ResultSet rows = statement.executeQuery("SELECT wait_in_task(id, 2) FROM sales")) {
      int count = rows.next() ? 1 : 0;
      Probes.meeting.countDown();
      while (rows.next()) {
        count++;
      }
      assertThat(count, is(Client.SALES));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, item FROM sales ORDER BY item DESC NULLS LAST, id",
        "SELECT name, kind FROM items ORDER BY NULLIF(kind, 3) NULLS FIRST, name DESC",
        "SELECT amount / 60 FROM sales ORDER BY 1",
        "SELECT id, SUM(kind) OVER (ORDER BY name) FROM items ORDER BY name"
      })
  void sortsByRange(String sql) throws SQLException {
    setTaskBytes("1k");
    assertSameRows(sql);
    assertThat(spark.summary(), containsString("sorted by range"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT SUM(r * id), MAX(s), SUM(l) FROM (SELECT id, RANK() OVER (PARTITION BY item ORDER BY id) r, SUM(id) OVER (PARTITION BY amount + 1 ORDER BY id RANGE 500 PRECEDING) s, LAG(id) OVER (PARTITION BY item ORDER BY id) l FROM sales)",
        "SELECT SUM(n * id) FROM (SELECT id, COUNT(DISTINCT MOD(id, 5)) OVER (PARTITION BY kind) n FROM items)",
        "SELECT amount, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY amount ORDER BY id DESC) n FROM sales) WHERE n <= 2 ORDER BY 1, 2",
        "SELECT kind, LISTAGG(name) WITHIN GROUP (ORDER BY id DESC), PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY id) FROM items GROUP BY kind ORDER BY 1",
        "SELECT COUNT(*), SUM(n * top) FROM items MATCH_RECOGNIZE (PARTITION BY kind ORDER BY id MEASURES COUNT(up.id) AS n, LAST(up.id) AS top PATTERN (low up+) DEFINE up AS MOD(up.id, 7) > MOD(PREV(up.id), 7) OR MOD(up.id, 3) = 0)"
      })
  void partitionsRunOnTheExecutors(String sql) throws SQLException {
    assertSameRowsAtEverySize(sql);
    setTaskBytes("0");
    spark.rows(sql);
    String summary = spark.summary();
    assertThat(summary, containsString("EXCHANGE [HASH("));
    assertThat(summary, not(containsString("stays on the driver")));
  }

  @Test
  void aWindowOfAUsersAggregateStaysOnTheDriver() throws SQLException {
    assertSameRows(
        "SELECT SUM(t * id) FROM (SELECT id, total(id) OVER (PARTITION BY kind ORDER BY id ROWS 2 PRECEDING) t FROM items)");
    assertThat(spark.summary(), containsString("stays on the driver"));
  }

  @Test
  void cancelStopsTheTasks() throws Exception {
    SparkStatusTracker status = context.statusTracker();
    try (Statement statement = spark.connection().createStatement()) {
      String endless = "SELECT MAX(a.id + b.id * c.id) FROM sales a, sales b, sales c";
      CompletableFuture<SQLException> failure =
          CompletableFuture.supplyAsync(
              () -> assertThrows(SQLException.class, () -> statement.executeQuery(endless).next()));
      waitUntil(
          () ->
              Thread.getAllStackTraces().values().stream()
                  .flatMap(Arrays::stream)
                  .anyMatch(frame -> frame.getClassName().endsWith(".Prober")));
      statement.cancel();
      assertThat(failure.get().getSQLState(), is("57014"));
    }
    waitUntil(() -> status.getActiveJobIds().length == 0 && MemoryBudget.ofJvm().usedBytes() == 0);
    assertSameRows("SELECT COUNT(*) FROM sales");
  }

  @Test
  void anotherMasterIsRefused() {
    SQLException e = assertThrows(SQLException.class, () -> Client.open("local[3]", folder));
    assertThat(e.getMessage(), containsString("already runs a SparkContext for local[2,2]"));
  }
}
