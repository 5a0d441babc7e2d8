package dev.dovetail.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.memory.MemoryBudget;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables whose rows a catalog keeps. */
class KeptTableTest {
  private static final String EVERY_TYPE =
      """
      SELECT TRUE, CAST(-128 AS TINYINT), CAST(-300 AS SMALLINT), 1, 9223372036854775807,
        CAST(200 AS TINYINT UNSIGNED), CAST(60000 AS SMALLINT UNSIGNED), CAST(4000000000 AS INTEGER UNSIGNED),
        CAST(5 AS BIGINT UNSIGNED), -1.50, -9999999999999999999999999999999999.9999, CAST(0.1 AS REAL),
        CAST('NaN' AS DOUBLE), 'größe', '', x'00ff', DATE '0001-02-03', TIME '23:59:59.999999',
        TIMESTAMP '1969-12-31 23:59:59.000001', TIMESTAMP WITH LOCAL TIME ZONE '2026-01-02 03:04:05.678',
        TIMESTAMP WITH TIME ZONE '2026-01-02 03:04:05 GMT+02:00', INTERVAL '-1-2' YEAR TO MONTH,
        INTERVAL '-200 03:04:05.6' DAY(5) TO SECOND(1), INTERVAL '3' HOUR,
        UUID 'f23e4567-e89b-12d3-a456-426614174000', ARRAY[TIMESTAMP '2026-01-02 03:04:05.000006', NULL],
        ARRAY[ARRAY[1.50], ARRAY[2]], MULTISET[x'01'], MAP['a', ARRAY[1E0], 'b', NULL],
        CAST(ROW(1, TIME '01:02:03') AS ROW(a INT, b TIME)), ARRAY[ROW(DATE '2026-01-02', INTERVAL '1' DAY)],
        CAST(1.5 AS VARIANT), CAST(ARRAY[1, NULL] AS VARIANT), CAST(MAP['k', 'v'] AS VARIANT),
        CAST(CAST(ROW(1, 'x') AS ROW(a INT, b VARCHAR)) AS VARIANT), VARIANTNULL(),
        ST_GeomFromText('POINT Z(0.1 2 3)', 4326), CAST(7 AS ANY), NULL
      """;
  private static final String THOUSAND =
      "WITH d(n) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) SELECT %d AS batch FROM d a, d b, d c";

  @TempDir Path folder;

  private static Database open(Path folder) throws SQLException {
    return new Database(
        "fun=standard,spatial;file_write=true;file_root=%s;catalog=%s"
            .formatted(folder, folder.resolve("catalog")));
  }

  private Database open() throws SQLException {
    return open(folder);
  }

  private List<Path> rowFiles() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("catalog"))) {
      return files.filter(file -> file.toString().endsWith(".rows")).toList();
    }
  }

  @Test
  void everyTypeComesBackWhole() throws SQLException {
    try (Database db =
            open().run("CREATE TABLE t AS " + EVERY_TYPE, "INSERT INTO t (\"EXPR$3\") VALUES 2");
        Database later =
            open()
                .run(
                    "CREATE TEMPORARY TABLE m AS " + EVERY_TYPE,
                    "INSERT INTO m (\"EXPR$3\") VALUES 2")) {
      assertThat(later.query("DESCRIBE t"), is(later.query("DESCRIBE m")));
      assertThat(later.query("TABLE t"), is(later.query("TABLE m")));
      assertThat(db.query("TABLE t"), is(later.query("TABLE m")));
      assertThat(later.query("SELECT COUNT(*) FROM (TABLE t UNION TABLE m)"), is("2"));
      assertThat(
          later.query(
              "SELECT ST_SRID(\"EXPR$36\"), ST_Z(\"EXPR$36\"), \"EXPR$34\"['b'] FROM t LIMIT 1"),
          is("4326,3.0,\"x\""));
    }
  }

  @Test
  void rowsViewsAndStatisticsOutlastTheConnection() throws IOException, SQLException {
    try (Database db =
        open()
            .run(
                "CREATE TABLE t (id INT NOT NULL, name VARCHAR(3))",
                "CREATE VIEW v AS SELECT MAX(name) AS m, COUNT(*) AS n FROM t",
                "INSERT INTO t VALUES (1, 'a')",
                "ALTER TABLE t SET COLUMN STATS id ('numDVs'='77')",
                "CREATE TEMPORARY TABLE gone AS TABLE t")) {
      assertThat(
          db.error("INSERT INTO t SELECT NULLIF(n, 3), 'x' FROM (VALUES 2, 3) v(n)"),
          containsString("NOT NULL"));
      assertThat(
          db.error("INSERT INTO t VALUES (2, 'b'), (3, 'long')"), containsString("too long"));
      assertThat(
          db.error("CREATE OR REPLACE TABLE t AS SELECT id / 0 AS id FROM t"),
          containsString("zero"));
      assertThat(
          db.error("CREATE OR REPLACE TEMPORARY TABLE t (a INT)"),
          containsString("in the catalog"));
      assertThat(db.error("DELETE FROM t"), containsString("only takes INSERT"));
      try (PreparedStatement insert =
          db.connection.prepareStatement("INSERT INTO t VALUES (?, ?)")) {
        for (String name : List.of("b", "c")) {
          insert.setInt(1, 2);
          insert.setString(2, name);
          insert.addBatch();
        }
        insert.executeBatch();
      }
    }
    try (Database db = open()) {
      assertThat(db.query("TABLE v"), is("c,3"));
      assertThat(db.query("SHOW TABLES"), is("t; v"));
      assertThat(db.query("SHOW COLUMN STATS t"), containsString("id,INTEGER,77,"));
      db.run("CREATE OR REPLACE TABLE t AS SELECT name FROM t WHERE id = 1");
      assertThat(db.query("TABLE v"), is("a,1"));
      assertThat(rowFiles(), hasSize(1));
      db.run("DROP TABLE t");
      assertThat(rowFiles(), empty());
    }
  }

  @Test
  void connectionsSeeEachOthersRows() throws SQLException {
    try (Database first = open().run("CREATE TABLE t AS SELECT 1 AS x");
        Database second = open();
        PreparedStatement sum = first.connection.prepareStatement("SELECT SUM(x) FROM t")) {
      assertThat(Database.text(sum.executeQuery()), is("1"));
      second.run("INSERT INTO t SELECT x + 1 FROM t");
      first.run("INSERT INTO t SELECT x + 10 FROM t");
      assertThat(Database.text(sum.executeQuery()), is("26"));
      second.run("CREATE OR REPLACE TABLE t AS SELECT 5 AS x");
      assertThat(Database.text(sum.executeQuery()), is("5"));
      first.run("CREATE TEMPORARY TABLE u (x INT)");
      second.run("CREATE TABLE u AS SELECT 7 AS x");
      first.run("DROP TABLE u");
      assertThat(first.error("CREATE TABLE u (x INT)"), containsString("already exists"));
      assertThat(first.query("TABLE u"), is("7"));
    }
  }

  @Test
  void tablesAndViewsInAHostsSchemaAreFoundAgain() throws SQLException {
    try (Database first = open()) {
      first.root().add("app", new AbstractSchema());
      first.run("CREATE TABLE app.t AS SELECT 1 AS x", "CREATE VIEW app.v AS SELECT 2 AS y");
      first.run("CREATE EXTERNAL TABLE app.e (z INT)");
    }
    try (Database second = open()) {
      second.root().add("app", new AbstractSchema());
      assertThat(second.query("TABLE app.t"), is("1"));
      assertThat(second.query("TABLE app.v"), is("2"));
      second.run("DROP TABLE app.e", "DROP VIEW app.v");
      assertThat(second.query("SHOW TABLES IN app"), is("t"));
    }
  }

  @Test
  void aTableThatMemoryHasNoRoomForIsReadFromItsFile() throws SQLException {
    long filler = Runtime.getRuntime().maxMemory() / 3;
    try (Database db = open().run("CREATE TABLE t AS " + THOUSAND.formatted(1))) {
      assertThat(db.query("SELECT SUM(batch) FROM t"), is("1000"));
      db.run("INSERT INTO t " + THOUSAND.formatted(2));
      MemoryBudget.ofJvm().addTableBytes(filler);
      try {
        assertThat(
            db.query("SELECT SUM(t.batch) FROM t JOIN (VALUES 1, 2) v(n) ON n = batch"),
            is("3000"));
      } finally {
        MemoryBudget.ofJvm().addTableBytes(-filler);
      }
    }
  }

  @Test
  void anUnfinishedInsertIsIgnoredAndDamageIsNamed() throws IOException, SQLException {
    open().run("CREATE TABLE t AS SELECT 1 AS x").close();
    Path file = rowFiles().get(0);
    Files.write(file, new byte[100], StandardOpenOption.APPEND);
    try (Database db = open().run("INSERT INTO t VALUES 2")) {
      assertThat(db.query("TABLE t"), is("1; 2"));
    }
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length - 1]++;
    Files.write(file, bytes);
    try (Database db = open()) {
      assertThat(db.error("SELECT SUM(x) FROM t"), containsString("a checksum is wrong"));
      Files.write(file, new byte[1]);
      assertThat(db.error("INSERT INTO t VALUES 3"), containsString("ends early"));
    }
    Files.delete(file);
    try (Database db = open()) {
      assertThat(
          db.query("EXPLAIN SELECT * FROM t a JOIN t b ON a.x = b.x"),
          containsString("cardinality=2"));
      assertThat(db.error("SELECT SUM(x) FROM t"), containsString("the file is missing"));
    }
  }

  @Test
  void readsRowsThatWereStoredEarlier() throws SQLException {
    try (Database db = new Database("catalog=src/test/resources/catalog-v2")) {
      assertThat(
          db.query("TABLE t"),
          is("1,größe,0.5,99999999999999999999.5,[a, null]; null,null,null,null,null"));
    }
  }

  @Test
  void insertsAndFilesAreWholeBesideAnotherProcessAndAfterItsDeath() throws Exception {
    String torn = "SELECT batch FROM t GROUP BY batch HAVING COUNT(*) <> 1000";
    try (Database db = open().run("CREATE TABLE t (batch INT)")) {
      Process writer = Database.startProcess(Inserter.class, folder);
      try (BufferedReader started = writer.inputReader()) {
        assertThat(started.readLine(), is("writing"));
        for (int i = 1; i <= 10; i++) {
          db.run("INSERT INTO t " + THOUSAND.formatted(-i));
          assertThat(db.query(torn), is(""));
        }
        assertThat(writer.isAlive(), is(true));
      } finally {
        writer.destroyForcibly().waitFor();
      }
    }
    try (Database db = open().run("INSERT INTO t " + THOUSAND.formatted(0))) {
      assertThat(db.query(torn), is(""));
      assertThat(
          db.query("SELECT MIN(batch), COUNT(DISTINCT batch) - MAX(batch) FROM t"), is("-10,11"));
      db.run(
          "CREATE EXTERNAL TABLE files STORED AS PARQUET LOCATION '"
              + folder.resolve("files")
              + "'");
      assertThat(db.query("SELECT COUNT(*) = 1000 * MAX(k) FROM files"), is("true"));
      db.run("COPY t TO '" + folder.resolve("files") + "' (FORMAT PARQUET, OVERWRITE)");
      assertThat(Files.exists(folder.resolve(".files.partial")), is(false));
    }
  }

  /** Adds rows, and replaces a folder with all that it has added, until it is killed. */
  static final class Inserter {
    private Inserter() {}

    public static void main(String[] arguments) throws SQLException {
      Database db = open(Path.of(arguments[0]));
      for (int i = 1; i < 1000; i++) {
        db.run(
            "INSERT INTO t " + THOUSAND.formatted(i),
            "COPY (SELECT batch, batch AS k FROM t WHERE batch > 0) TO '%s/files' (FORMAT PARQUET, PARTITION_BY k, OVERWRITE)"
                .formatted(arguments[0]));
        if (i == 1) {
          System.out.println("writing");
        }
      }
    }
  }
}
