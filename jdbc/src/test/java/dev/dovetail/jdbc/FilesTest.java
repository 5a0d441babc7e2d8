package dev.dovetail.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** External tables, the tree that they are confined to, and config files. */
class FilesTest {
  @TempDir Path folder;

  private Path write(String name, String content) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, content);
  }

  private static String csvAt(Object location) {
    return "CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '" + location + "'";
  }

  @Test
  void sqlReadsNothingOutsideTheRoot() throws IOException, SQLException {
    Path outside = write("outside.csv", "k\n1\n");
    Path inside = write("root/inside.csv", "k\n2\n");
    Path link = Files.createSymbolicLink(folder.resolve("root/link.csv"), outside);
    try (Database none = new Database("");
        Database rooted = new Database("file_root=" + inside.getParent())) {
      assertThat(none.error(csvAt(inside)), containsString("file_root"));
      assertThat(
          rooted.error(csvAt(inside.resolveSibling("../outside.csv"))),
          containsString("file_root"));
      assertThat(rooted.error(csvAt(link)), containsString("file_root"));
      assertThat(rooted.run(csvAt(inside)).query("SELECT k FROM t"), is("2"));
      rooted.run("DROP TABLE t");
      assertThat(Files.exists(inside), is(true));
    }
  }

  @Test
  void incrementalStatisticsReadOnlyWhatChanged() throws IOException, SQLException {
    write("t/dt=2026-10-01/a.csv", "k\n1\n2\n");
    write("t/dt=2026-10-02/a.csv", "k\n2\n3\n");
    try (Database db = new Database("file_root=" + folder);
        Statement statement = db.connection.createStatement()) {
      db.run(
          "CREATE EXTERNAL TABLE t (k INT) PARTITIONED BY (dt DATE) STORED AS CSV LOCATION '"
              + folder.resolve("t")
              + "'");
      assertThat(
          statement.executeUpdate("COMPUTE INCREMENTAL STATS t PARTITION (dt='2026-10-02')"),
          is(1));
      assertThat(statement.executeUpdate("COMPUTE INCREMENTAL STATS t"), is(1));
      write("t/dt=2026-10-03/a.csv", "k\n4\n");
      assertThat(statement.executeUpdate("COMPUTE INCREMENTAL STATS t"), is(1));
      assertThat(statement.executeUpdate("COMPUTE INCREMENTAL STATS t"), is(0));
      assertThat(db.query("SHOW TABLE STATS t"), startsWith("5,"));
      assertThat(db.query("SHOW COLUMN STATS t"), startsWith("k,INTEGER,4,0"));
      assertThat(
          db.error("COMPUTE INCREMENTAL STATS t PARTITION (dt='2030-01-01')"),
          containsString("2030-01-01"));
    }
  }

  @Test
  void aCatalogCarriesPartitionsFiguresToTheNextConnection() throws IOException, SQLException {
    write("t/p=1/a.csv", "k\n1\n2\n");
    String properties = "file_root=" + folder + ";catalog=" + folder.resolve("catalog");
    try (Database db = new Database(properties)) {
      db.run(csvAt(folder.resolve("t")), "COMPUTE INCREMENTAL STATS t");
    }
    write("t/p=2/a.csv", "k\n2\n3\n");
    try (Database db = new Database(properties);
        Statement statement = db.connection.createStatement()) {
      assertThat(statement.executeUpdate("COMPUTE INCREMENTAL STATS t"), is(1));
      assertThat(db.query("SHOW TABLE STATS t"), startsWith("4,"));
      db.run("DROP STATS t");
      assertThat(statement.executeUpdate("COMPUTE INCREMENTAL STATS t"), is(2));
      db.run("DROP TABLE t");
    }
    try (Stream<Path> left = Files.list(folder.resolve("catalog"))) {
      assertThat(left.filter(file -> file.toString().endsWith(".gz")).count(), is(0L));
    }
  }

  @Test
  void onePartitionNeverStandsInForTheWholeTable() throws IOException, SQLException {
    write("t/p=1/a.csv", "k\n1\n2\n");
    write("t/p=2/a.csv", "k\n3\n");
    try (Database db = new Database("file_root=" + folder)) {
      db.run(csvAt(folder.resolve("t")), "COMPUTE STATS t");
      assertThat(
          db.warnings("COMPUTE INCREMENTAL STATS t PARTITION (p=2)"),
          contains(startsWith("Every partition was read")));
      assertThat(db.query("SHOW TABLE STATS t"), startsWith("3,"));
    }
  }

  @Test
  void aConfigFileLiesBeneathTheUrl() throws IOException, SQLException {
    Path config =
        write(
            "a.properties",
            "\uFEFFexecutors = 8\r\n# Trino's name\r\noptimizer.join-reordering-strategy=NONE \r\nfile_root=data\r\n");
    Path data = write("data/t.csv", "k\n1\n");
    try (Database db = new Database("config=" + config + ";EXECUTORS=3")) {
      assertThat(
          db.query("SET"),
          allOf(startsWith("EXECUTORS,3,3"), containsString("STRATEGY,NONE,NONE")));
      assertThat(db.run(csvAt(data)).query("SELECT * FROM t"), is("1"));
    }
  }

  @Test
  void badPropertiesAreNamed() throws IOException, SQLException {
    Path config = write("a.properties", "mem_limt=1g");
    assertThat(
        refusal("config=" + config),
        allOf(containsString("a.properties"), containsString("MEM_LIMIT")));
    assertThat(
        refusal("config=" + folder.resolve("none")), containsString("Cannot read the config file"));
    assertThat(refusal("executors=many"), containsString("whole number"));
    assertThat(refusal("file_root="), containsString("empty"));
    try (Database db = new Database("executers=2;user=me;lex=JAVA")) {
      assertThat(
          db.connection.getWarnings().getMessage(), containsString("The nearest is EXECUTORS"));
      assertThat(db.connection.getWarnings().getNextWarning(), is(nullValue()));
    }
  }

  static String refusal(String properties) {
    return assertThrows(SQLException.class, () -> new Database(properties)).getMessage();
  }
}
