package dev.dovetail.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.nullValue;
import static org.hamcrest.Matchers.startsWith;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dovetail's own statements, and what they say to bad input. */
class StatementsTest {
  @AutoClose private Database db;

  @BeforeEach
  void fill() throws SQLException {
    db =
        new Database("EXECUTORS=4")
            .run(
                "CREATE TABLE t (k INTEGER NOT NULL, s VARCHAR(3), d DATE)",
                "INSERT INTO t VALUES (1, 'a', '2026-01-02'), (2, 'bbb', NULL), (2, NULL, NULL)",
                "CREATE EXTERNAL TABLE far (k INTEGER, d DATE)");
  }

  @Test
  void unsetReturnsToTheConnectionsDefaults() throws SQLException {
    db.run(
        "SET executors=9",
        "SET SESSION join_max_broadcast_table_size = '1MB'",
        "set mem_limit=1.5g;");
    assertThat(
        db.query("SET"),
        allOf(
            startsWith("EXECUTORS,9,4,"),
            containsString("BROADCAST_BYTES_LIMIT,1.00MB,32.00GB"),
            containsString("MEM_LIMIT,1.50GB,unset")));
    db.run("RESET SESSION Executors");
    assertThat(
        db.query("SHOW SESSION"), allOf(startsWith("EXECUTORS,4,4,"), containsString("1.00MB")));
    db.run("UNSET ALL");
    assertThat(db.query("SET"), allOf(startsWith("EXECUTORS,4,4,"), not(containsString("1.00MB"))));
  }

  @Test
  void schemasHoldTablesAndViews() throws SQLException {
    db.run(
        "CREATE SCHEMA ref",
        "USE REF",
        "CREATE TABLE u AS SELECT k, 'x' AS c FROM t",
        "CREATE VIEW v (n) AS SELECT COUNT(*) FROM u");
    db.run("INSERT INTO u (c) VALUES ('longer')", "CREATE TABLE IF NOT EXISTS u (other INT)");
    assertThat(db.query("SHOW TABLES"), is("u; v"));
    assertThat(db.query("DESCRIBE u"), is("k,INTEGER,YES; c,VARCHAR,YES"));
    db.run("USE default");
    assertThat(db.query("SHOW TABLES LIKE 'F*'"), is("far"));
    assertThat(db.query("SELECT n FROM ref.v"), is("4"));
    assertThat(db.error("DROP SCHEMA ref"), containsString("CASCADE"));
    db.run("DROP SCHEMA ref CASCADE", "DROP SCHEMA IF EXISTS ref", "DROP TABLE IF EXISTS ref.u");
    assertThat(db.query("SHOW SCHEMAS"), is("metadata"));
  }

  @Test
  void aViewKeepsItsHintsAndFollowsItsTables() throws SQLException {
    db.run("CREATE VIEW v AS SELECT a.k FROM t a JOIN -- +SHUFFLE\n t b ON a.k = b.k -- done");
    assertThat(
        db.query("EXPLAIN SELECT * FROM v"),
        allOf(containsString("PARTITIONED]"), containsString("[t b]")));
    db.run("CREATE OR REPLACE TABLE t AS SELECT 1.5 AS k");
    assertThat(db.query("SELECT * FROM v"), is("1.5"));
    db.run("DROP TABLE t");
    assertThat(db.error("SELECT * FROM v"), containsString("The view v is no longer valid"));
  }

  @Test
  void aViewThatReadsItselfIsAnError() throws SQLException {
    db.run(
        "CREATE VIEW v AS SELECT 1 AS x",
        "CREATE VIEW w AS SELECT x FROM v",
        "CREATE OR REPLACE VIEW v AS SELECT x FROM w");
    assertThat(db.error("SELECT * FROM v"), containsString("refers to itself"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          INSERT INTO t VALUES (3, 'c', NULL), (4, 'long', NULL) => too long for the column s
          INSERT INTO t (k, s) SELECT k, k * 1000 FROM t => too long for the column s
          INSERT INTO t SELECT NULLIF(k, 2), s, d FROM t => NULL
          INSERT INTO t VALUES (3, 'c', NULL), (3000000000, 'c', NULL) => verflow
          INSERT INTO t VALUES (3, 'c', 'soon') => soon
          INSERT INTO t VALUES (3, 'c') => does not equal
          DELETE FROM t => only takes INSERT
          CREATE OR REPLACE TABLE t AS SELECT 1 / (k - 2) AS x FROM t => by zero
          CREATE TABLE T (x INT) => already exists
          CREATE TABLE u (x INT, X INT) => More than one column
          CREATE TABLE u (x BLOBBY) => BLOBBY
          CREATE TABLE u (x INT => expected )
          CREATE TABLE u AS INSERT INTO t SELECT * FROM t => expected a query
          CREATE TABLE nope.u (x INT) => Schema 'nope' not found
          CREATE OR REPLACE VIEW t AS SELECT 1 => is a table, not a view
          DROP TABLE t u => expected the end
          DROP TABLE metadata.tables => belongs to an adapter
          INSERT INTO far SELECT k, d FROM t => read-only
          SELECT * FROM far => no LOCATION
          COMPUTE STATS far => no LOCATION
          COMPUTE STATS t (kk) => Did you mean 'k'
          ALTER TABLE far SET TBLPROPERTIES ('numRows'='-2') => not negative
          ALTER TABLE far SET TBLPROPERTIES ('rows'='1') => numRows
          ALTER TABLE far SET COLUMN STATS k ('ndv'='1') => numDVs
          ALTER TABLE far SET COLUMN STATS d ('lowValue'='May') => 'May' is not a value of type DATE
          SET file_root='/' => connection property
          SET MEM_LIMIT= => expected a value
          UNSET EXECUTOR => Did you mean EXECUTORS
          USE nope => not found
          SELECT * FROM t WHERE k = ? => must be prepared
          SELECT 1; SELECT 2 => Syntax error
          EXPLAIN (FORMAT XML) SELECT 1 => TEXT or JSON or DOT
          EXPLAIN ANALYZE INSERT INTO t SELECT * FROM t => only queries
          ; => empty
          """)
  void aFailedStatementNamesItsCauseAndChangesNothing(String sql, String message)
      throws SQLException {
    assertThat(db.error(sql), containsString(message));
    assertThat(db.query("SELECT COUNT(*), SUM(k) FROM t"), is("3,5"));
    assertThat(db.query("SHOW TABLES"), is("far; t"));
  }

  @Test
  void computedStatisticsReplaceDeclaredOnes() throws SQLException {
    db.run(
        "ALTER TABLE t SET TBLPROPERTIES ('numRows'='1e6')",
        "ALTER TABLE t SET COLUMN STATS k ('numDVs'='77')",
        "ALTER TABLE t SET COLUMN STATS s ('numDVs'='88', 'avgSize'='2.5')");
    assertThat(db.query("SHOW TABLE STATS t"), is("1000000,10.01MB,MEMORY,"));
    db.run("COMPUTE STATS t (k)");
    assertThat(db.query("SHOW TABLE STATS t"), startsWith("3,"));
    assertThat(
        db.query("SHOW COLUMN STATS t"),
        allOf(startsWith("k,INTEGER,2,0,4,4"), containsString("s,VARCHAR(3),88,-1,-1,2.5")));
    db.run("ANALYZE t");
    assertThat(
        db.query("SHOW STATS FOR t"),
        containsString(
            "s,4.0,2.0,0.3333333333333333,null,a,bbb; d,null,1.0,0.6666666666666666,null,2026-01-02,2026-01-02; null,null,null,null,3.0,null,null"));
    db.run("DROP STATS t");
    assertThat(db.query("SHOW COLUMN STATS t"), startsWith("k,INTEGER,-1,-1"));
  }

  @Test
  void statisticsGoWithTheirTable() throws SQLException {
    db.run(
        "ALTER TABLE far SET TBLPROPERTIES ('numRows'='5')",
        "DROP TABLE far",
        "CREATE EXTERNAL TABLE far (k INTEGER, d DATE)");
    assertThat(db.query("SHOW TABLE STATS far"), is("-1,unknown,EXTERNAL,"));
  }

  @Test
  void explainsInEveryForm() throws SQLException {
    String query = " SELECT * FROM t a JOIN t b USING (k)";
    assertThat(db.query("EXPLAIN" + query), containsString("HASH JOIN [INNER JOIN"));
    assertThat(db.query("EXPLAIN (FORMAT JSON)" + query), startsWith("{"));
    assertThat(db.query("EXPLAIN (FORMAT DOT)" + query), startsWith("digraph"));
    assertThat(db.query("EXPLAIN PLAN FOR" + query), containsString("HashJoin("));
    assertThat(
        db.query("EXPLAIN PLAN WITHOUT IMPLEMENTATION FOR" + query),
        containsString("LogicalJoin("));
    assertThat(db.query("EXPLAIN ANALYZE" + query), containsString("actual"));
    assertThat(db.query("SUMMARY"), containsString("HASH JOIN"));
    assertThat(db.query("ADVISE"), not(containsString("COMPUTE STATS t")));
    db.run("SET AUTO_STATISTICS=OFF");
    db.query(query);
    assertThat(db.query("ADVISE"), containsString("COMPUTE STATS t"));
    assertThat(
        db.query("ADVISE SELECT * FROM t JOIN far USING (k)"), containsString("ALTER TABLE far"));
  }

  @Test
  void adviceComparesTheOrderOfStatementThatWasClosed() throws SQLException {
    db.run(
        "CREATE TABLE digits AS SELECT * FROM (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) v (d)",
        "CREATE TABLE many AS SELECT a.d + 10 * b.d + 100 * c.d AS id, a.d / 5 AS d FROM digits a, digits b, digits c");
    db.query(
        "SELECT STRAIGHT_JOIN COUNT(*) FROM many x JOIN many y ON x.d = y.d JOIN digits z ON y.id = z.d WHERE x.id <> y.id");
    assertThat(db.query("ADVISE"), containsString("Do without STRAIGHT_JOIN"));
  }

  @Test
  void warningsBelongToOneExecution() throws SQLException {
    try (Statement statement = db.connection.createStatement()) {
      String plan = Database.text(statement.executeQuery("EXPLAIN SELECT /*+ NOPE */ * FROM t"));
      assertThat(plan, startsWith("WARNING: " + statement.getWarnings().getMessage()));
      statement.execute("SELECT 1");
      assertThat(statement.getWarnings(), is(nullValue()));
    }
  }

  @Test
  void insertsThousandsOfRowsAtOnce() throws SQLException {
    List<String> rows =
        IntStream.range(0, 3000).mapToObj(i -> "(" + i + ", 'x', '2026-03-04')").toList();
    db.run("INSERT INTO t VALUES " + String.join(", ", rows));
    assertThat(db.query("SELECT COUNT(*), MAX(k), MAX(d) FROM t"), is("3003,2999,2026-03-04"));
  }
}
