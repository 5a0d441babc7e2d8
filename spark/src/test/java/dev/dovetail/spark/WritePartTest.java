package dev.dovetail.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that the tasks write. */
class WritePartTest extends OnHostContext {
  private static final String TOTALS =
      "SELECT COUNT(*), SUM(id * amount), COUNT(item), SUM(id * region) FROM ";

  private Path parent;
  private Path out;

  @BeforeEach
  void makeParent() throws IOException {
    parent = Files.createTempDirectory(folder, "written");
    out = parent.resolve("out");
  }

  @Test
  void eachTaskWritesAFileAndTheirNamesKeepTheOrder() throws Exception {
    spark.execute("SET EXECUTORS=12");
    copy("SELECT id FROM sales ORDER BY id DESC", "FORMAT CSV, HEADER false");
    List<String> lines = new ArrayList<>();
    for (String file : files()) {
      List<String> own = Files.readAllLines(parent.resolve(file));
      assertThat(file, own.size(), lessThan(Client.SALES / 12 * 3 / 2));
      lines.addAll(own);
    }
    assertThat(files().get(11), is("out/part-11.csv"));
    assertThat(lines, is(local.rows("SELECT id FROM sales ORDER BY id DESC")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "CSV"})
  void aPartitionedTableReadsBack(String format) throws SQLException {
    spark.execute(
        "CREATE EXTERNAL TABLE %s_copy PARTITIONED BY (amount) STORED AS %s LOCATION '%s' AS SELECT * FROM sales"
            .formatted(format, format, out));
    assertThat(spark.summary(), containsString("written in parts: 3"));
    assertThat(spark.rows(TOTALS + format + "_copy"), is(local.rows(TOTALS + "sales")));
  }

  @Test
  void typesReachTheTasks() throws SQLException {
    String query =
        "SELECT id, CAST(id AS DECIMAL(30, 4)) d, TIMESTAMPADD(MICROSECOND, id, TIMESTAMP '2026-01-01 00:00:00') t,"
            + " ARRAY[id, NULL] a, MAP[name, kind] m FROM items";
    spark.execute(
        "CREATE EXTERNAL TABLE typed STORED AS PARQUET LOCATION '" + out + "' AS " + query);
    assertThat(spark.summary(), containsString("written in parts"));
    assertThat(
        spark.rows("SELECT * FROM typed ORDER BY id"), is(local.rows(query + " ORDER BY id")));
  }

  @Test
  void noRowsMakeOneFile() throws Exception {
    copy("SELECT id FROM sales WHERE id + amount < 0", "FORMAT CSV");
    assertThat(files(), is(List.of("out/part-0.csv")));
    assertThat(Files.readAllLines(out.resolve("part-0.csv")), is(List.of("id")));
  }

  @Test
  void aTasksWarningReachesTheStatement() throws SQLException {
    try (Statement statement = spark.connection().createStatement()) {
      statement.execute("COPY (SELECT item FROM sales) TO '" + out + "/' (FORMAT CSV)");
      assertThat(statement.getWarnings().getMessage(), containsString("nothing but NULL"));
    }
  }

  /** The second makes tasks that have ended write again, as a speculative copy would. */
  @ParameterizedTest
  @ValueSource(strings = {"fail_in_attempts(id, 100000, 1)", "lose_others(id, 119999)"})
  void aRetriedTaskLeavesNoDuplicate(String id) throws Exception {
    setTaskBytes("0");
    copy("SELECT " + id + " id FROM sales", "FORMAT CSV, HEADER false");
    assertThat(files(), is(List.of("out/part-0.csv", "out/part-1.csv", "out/part-2.csv")));
    long rows = 0;
    for (String file : files()) {
      rows += Files.readAllLines(parent.resolve(file)).size();
    }
    assertThat(rows, is((long) Client.SALES));
  }

  @Test
  void aFailedStatementLeavesWhatWasThere() throws Exception {
    copy("SELECT id FROM items WHERE id = 5", "FORMAT CSV");
    assertThrows(
        SQLException.class,
        () ->
            copy("SELECT fail_in_attempts(id, 100000, 9) id FROM sales", "FORMAT CSV, OVERWRITE"));
    assertThat(files(), is(List.of("out/part-0.csv")));
    assertThat(Files.exists(parent.resolve(".out.partial")), is(false));
    assertThat(Files.readAllLines(out.resolve("part-0.csv")), is(List.of("id", "5")));
  }

  @Test
  void fileRootHolds(@TempDir Path outside) throws IOException {
    out = Files.createSymbolicLink(parent.resolve("link"), outside).resolve("out");
    SQLException e =
        assertThrows(SQLException.class, () -> copy("SELECT id FROM sales", "FORMAT CSV"));
    assertThat(e.getMessage(), containsString("file_root"));
    assertThat(Files.exists(out), is(false));
  }

  /** Each task has several row groups, and dictionaries. */
  @ParameterizedTest
  @CsvSource({"PARQUET, out.parquet", "CSV, out.csv", "CSV, out.csv.gz"})
  void partsAreJoinedIntoASingleFile(String format, String name) throws Exception {
    String query = "SELECT id, item, 'r' || CAST(amount AS VARCHAR) r FROM sales ORDER BY id DESC";
    spark.execute("SET MEM_LIMIT=4MB", "COPY (%s) TO '%s'".formatted(query, parent.resolve(name)));
    assertThat(spark.summary(), containsString("written in parts: 3"));
    assertThat(files(), is(List.of(name)));
    local.execute(
        "DROP TABLE IF EXISTS single",
        "CREATE EXTERNAL TABLE single STORED AS %s LOCATION '%s'"
            .formatted(format, parent.resolve(name)));
    assertThat(local.rows("SELECT * FROM single"), is(local.rows(query)));
  }

  @Test
  void theDriverWritesRowsThatEndThere() throws Exception {
    copy("SELECT id FROM sales ORDER BY id LIMIT 2", "FORMAT CSV");
    assertThat(spark.summary(), not(containsString("written in parts")));
    assertThat(Files.readAllLines(out.resolve("part-0.csv")), is(List.of("id", "0", "1")));
  }

  private void copy(String query, String options) throws SQLException {
    spark.execute("COPY (%s) TO '%s/' (%s)".formatted(query, out, options));
  }

  /** All files beside and below the location, hidden ones too. */
  private List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(parent)) {
      return all.filter(Files::isRegularFile)
          .map(file -> parent.relativize(file).toString())
          .sorted()
          .toList();
    }
  }
}
