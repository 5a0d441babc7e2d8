package dev.dovetail.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two real executor processes. Every port is on 127.0.0.1, or the cluster refuses to start. */
class ClusterTest {
  private static final String JOIN =
      "SELECT i.kind, COUNT(*), SUM(s.amount) FROM sales s JOIN items i ON s.item = i.id GROUP BY i.kind ORDER BY 1";

  @TempDir static Path folder;
  private static Client spark;
  private static Client local;

  @BeforeAll
  static void start() throws Exception {
    String home = System.getenv("SPARK_HOME");
    if (home != null) {
      Files.createDirectories(Path.of(home, "jars"));
    }
    // These processes end before an optimising compiler would pay.
    System.setProperty(
        "spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    // As on a real cluster, executors have Spark but nothing of ours, and no Calcite.
    System.setProperty(
        "spark.executor.extraClassPath",
        new ClassPath(
                ClassPath.ofThisProgram().entries().stream()
                    .filter(Files::isRegularFile)
                    .filter(jar -> !jar.getFileName().toString().matches("calcite.*|.*-SNAPSHOT.*"))
                    .toList())
            .toString());
    Client.writeFiles(folder);
    spark = Client.open("local-cluster[2,1,1024]", folder);
    local = Client.open(null, folder);
  }

  @AfterAll
  static void stop() throws SQLException {
    System.clearProperty("spark.executor.extraJavaOptions");
    System.clearProperty("spark.executor.extraClassPath");
    for (Client client : Arrays.asList(spark, local)) {
      if (client != null) {
        client.close();
      }
    }
  }

  @BeforeEach
  void resetOptions() throws SQLException {
    spark.execute("UNSET ALL");
    setTaskBytes("0");
  }

  private static void setTaskBytes(String bytes) {
    SparkContext.getOrCreate().conf().set(ClusterQuery.TASK_BYTES, bytes);
  }

  @Test
  void plansForTheClusterAndScansFilesOnItsExecutors() throws SQLException {
    assertThat(spark.rows("SET"), hasItem(containsString("EXECUTORS|2|2|")));
    List<String> pids = spark.rows("SELECT DISTINCT pid(id) FROM sales");
    assertThat(pids, not(empty()));
    assertThat(pids, not(hasItem(Long.toString(ProcessHandle.current().pid()))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"BROADCAST", "PARTITIONED"})
  void joinsFilesAndTheDriversTables(String distribution) throws SQLException {
    String sql =
        "SELECT k.label, s.region, COUNT(*), MAX(i.name) FROM sales s, items i, kinds k"
            + " WHERE s.item = i.id AND i.kind = k.kind GROUP BY 1, 2 ORDER BY 1, 2";
    spark.execute("SET JOIN_DISTRIBUTION_TYPE=" + distribution);
    assertThat(spark.rows(sql), is(local.rows(sql)));
    assertThat(spark.summary(), containsString("network: sent="));
    assertThat(spark.summary(), containsString("RF000 removed: rows="));
    setTaskBytes("1m");
    assertThat(spark.rows(sql), is(local.rows(sql)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LEFT ASOF JOIN /* +SHUFFLE */ items i MATCH_CONDITION i.id < s.item ON i.kind = s.amount",
        "ASOF JOIN /* +BROADCAST */ items i MATCH_CONDITION i.id >= s.id ON i.kind = s.amount",
        "JOIN items i ON ABS(s.id - i.id) < 2",
        "LEFT JOIN items i ON i.id IN (s.id, s.item)",
        "JOIN items i ON 'item ' || CAST(s.id AS VARCHAR) LIKE i.name || '_'"
      })
  void runsEveryJoinAlgorithm(String join) throws SQLException {
    String sql = "SELECT COUNT(*), SUM(i.id * s.amount) FROM sales s " + join;
    assertThat(spark.rows("EXPLAIN " + sql), not(hasItem(containsString("NESTED LOOP"))));
    assertThat(spark.rows(sql), is(local.rows(sql)));
  }

  @Test
  void sortsWindowsAndWritesOnItsExecutors() throws SQLException {
    String sql =
        "SELECT id, COUNT(*) OVER (PARTITION BY kind ORDER BY name) n FROM items ORDER BY n, id";
    spark.execute(
        "CREATE EXTERNAL TABLE counted STORED AS PARQUET LOCATION '%s' AS %s"
            .formatted(folder.resolve("counted"), sql));
    assertThat(spark.summary(), containsString("written in parts: 2"));
    assertThat(spark.rows("SELECT * FROM counted ORDER BY n, id"), is(local.rows(sql)));
  }

  @Test
  void aLargeTableWithoutStatisticsTurnsItsBroadcastPartitioned() throws SQLException {
    String sql = "SELECT COUNT(*), SUM(n * amount) FROM sales JOIN numbers ON id = n";
    spark.execute("SET BROADCAST_BYTES_LIMIT=1MB");
    assertThat(spark.rows("EXPLAIN " + sql), hasItem(containsString("INNER JOIN, BROADCAST")));
    long sum = LongStream.range(0, Client.SALES).map(id -> id * (id % 97)).sum();
    assertThat(spark.rows(sql), is(List.of(Client.SALES + "|" + sum)));
    assertThat(spark.summary(), containsString("turned PARTITIONED: the build side, 3.8"));
  }

  @Test
  void anExecutorThatDiesInAJoinIsReplaced() throws SQLException {
    Path marker = folder.resolve("died-in-join");
    spark.execute("SET JOIN_DISTRIBUTION_TYPE=PARTITIONED");
    String sql =
        JOIN.replace(
            " GROUP BY", " AND die_once(s.id + i.id, 60007, '" + marker + "') > -99 GROUP BY");
    assertThat(spark.rows(sql), is(local.rows(JOIN)));
    assertThat(Files.exists(marker), is(true));
  }

  /** The recomputed senders draw other keys, while a receiver of the old ones has finished. */
  @Test
  void aRetryThatSendsOtherRowsNeitherLosesNorDoublesAny() throws SQLException {
    Path marker = folder.resolve("died-in-aggregate");
    spark.execute("SET EXECUTORS=8");
    String sql =
        "SELECT SUM(n), SUM(ids) FROM (SELECT k, COUNT(*) n, SUM(id) ids FROM"
            + " (SELECT id, CASE WHEN id = 0 THEN -3 ELSE RAND_INTEGER(1000) END k FROM sales) GROUP BY k)"
            + " WHERE die_once(k * n, -3, '"
            + marker
            + "') > -99";
    long ids = (long) Client.SALES * (Client.SALES - 1) / 2;
    assertThat(spark.rows(sql), is(List.of(Client.SALES + "|" + ids)));
    assertThat(spark.summary(), containsString("started again after an executor was lost"));
  }

  @Test
  void aTasksErrorReadsAsOnOneMachine() {
    String sql = "SELECT SUM(100 / amount) FROM sales";
    SQLException expected = assertThrows(SQLDataException.class, () -> local.rows(sql));
    assertThat(
        assertThrows(SQLDataException.class, () -> spark.rows(sql)).getMessage(),
        is(expected.getMessage()));
  }
}
