package dev.dovetail.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A prepared statement reuses its plan, and gives the answers that planning afresh would. */
public class PlanReuseTest {
  private static final String JOIN = "SELECT COUNT(*), SUM(t.i) FROM t JOIN u ON t.g = u.g WHERE ";

  private Database db;

  @BeforeEach
  void open() throws SQLException {
    db =
        new Database("")
            .run(
                "CREATE TABLE u AS SELECT * FROM (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) v (g)",
                """
                CREATE TABLE t AS SELECT i, MOD(i, 10) AS g, CAST(i AS SMALLINT) AS small,
                  CAST(i * 0.25 AS DECIMAL(6, 2)) AS price, CAST(i AS DOUBLE) / 10 AS ratio,
                  CAST(i * 0.1 AS REAL) AS rough, CAST('n' || i AS VARCHAR(4)) AS name,
                  DATE '2026-01-01' + i * INTERVAL '1' DAY AS d,
                  TIMESTAMP '2026-01-01 00:00:00' + i * INTERVAL '1' SECOND AS ts
                FROM (SELECT 100 * a.g + 10 * b.g + c.g AS i FROM u a, u b, u c)""");
  }

  @AfterEach
  void close() throws SQLException {
    db.close();
  }

  private static String run(PreparedStatement statement, Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return Database.text(statement.executeQuery());
  }

  /** Each translation has a cluster of its own. */
  private Object latestPlan() {
    return ((DovetailConnection) db.connection)
        .session()
        .lastRun()
        .orElseThrow()
        .plan()
        .root()
        .getCluster();
  }

  private boolean reuses(PreparedStatement statement, Object... values) throws SQLException {
    run(statement, values);
    Object first = latestPlan();
    run(statement, values);
    return first == latestPlan();
  }

  private PreparedStatement warm(String sql, Object... values) throws SQLException {
    PreparedStatement statement = db.connection.prepareStatement(sql);
    run(statement, values);
    run(statement, values);
    assertThat(sql, reuses(statement, values), is(true));
    return statement;
  }

  /** Each value gets the answer of a statement that has never run. */
  private void assertSameAsFresh(String condition, Object first, Object... others)
      throws SQLException {
    try (PreparedStatement statement = warm(JOIN + condition, first)) {
      for (Object value : others) {
        try (PreparedStatement fresh = db.connection.prepareStatement(JOIN + condition)) {
          assertThat(condition + " with " + value, run(statement, value), is(run(fresh, value)));
        }
      }
    }
  }

  @Test
  void otherValuesRunOnTheSamePlan() throws SQLException {
    PreparedStatement statement =
        warm(JOIN + "i BETWEEN ? AND ? AND u.g IN (?, ?) AND name NOT LIKE ?", 0, 99, 1, 2, "x%");
    Object plan = latestPlan();
    assertThat(run(statement, 100, 149, 3, 9, "n11%"), is("8,1028"));
    assertThat(latestPlan() == plan, is(true));
  }

  @Test
  void aValueKeepsItsOwnType() throws SQLException {
    assertSameAsFresh(
        "i = ?",
        1,
        2,
        -3,
        new BigDecimal("1.5"),
        new BigDecimal("7.0"),
        1L << 40,
        3.0,
        "4",
        null,
        5);
    assertSameAsFresh("small >= ?", 500, 501, 70_000, -32_768, new BigDecimal("500.5"));
    assertSameAsFresh(
        "price = ?", new BigDecimal("1.25"), 2, new BigDecimal("1.251"), 100_000, 0.5);
    assertSameAsFresh("ratio = ?", 0.1, 0.3, 2, new BigDecimal("0.7"), 0.1f, Double.NaN, -0.0);
    assertSameAsFresh("rough = ?", 1, new BigDecimal("0.1"), 0.1, 0.1f);
    assertSameAsFresh("name = ?", "n1", "n22", "n100x", "n1 ", "", "n'?");
    assertSameAsFresh("i = ?", "1", "1.5", "2");
    LocalDateTime start = LocalDateTime.of(2026, 1, 1, 0, 0, 5);
    assertSameAsFresh(
        "d = ?", LocalDate.of(2026, 1, 2), LocalDate.of(2026, 3, 1), start, "2026-01-07");
    assertSameAsFresh(
        "ts < ?", start, start.plusNanos(1000), start.plusSeconds(2), start.toLocalDate());
  }

  @Test
  void parametersWorkInEveryClause() throws SQLException {
    PreparedStatement statement =
        warm(
            """
            SELECT u.g, SUM(CASE WHEN i < ? THEN 1 ELSE 0 END), COUNT(i) + ? FROM u
            LEFT JOIN t ON t.g = u.g AND (i > ? OR u.g = ?)
            WHERE u.g NOT IN (SELECT g FROM t WHERE i < ?)
            GROUP BY u.g HAVING COUNT(*) > ? ORDER BY 1 LIMIT ?""",
            950,
            0,
            900,
            5,
            2,
            1,
            2);
    assertThat(run(statement, 930, 0, 880, 4, 3, 2, 2), is("3,5,12; 4,93,100"));
    assertThat(run(statement, 930, 1000, 880, 4, 3, 2, 1), is("3,5,1012"));
  }

  @Test
  void valuesThatSelectFarMoreGetAPlanOfTheirOwn() throws SQLException {
    PreparedStatement statement = warm(JOIN + "i < ?", 3);
    Object few = latestPlan();
    List<Object> plans = new ArrayList<>();
    for (int bound : new int[] {900, 950, 4, 800}) {
      assertThat(run(statement, bound), is(bound + "," + bound * (bound - 1) / 2));
      plans.add(latestPlan());
    }
    assertThat(plans.get(1), not(few));
    assertThat(plans.subList(2, 4), is(Arrays.asList(few, plans.get(1))));
  }

  @Test
  void optionsStatisticsAndRowsOutdateAPlan() throws SQLException {
    for (String change : List.of("SET EXECUTORS=3", "COMPUTE STATS t", "INSERT INTO u VALUES 10")) {
      PreparedStatement statement = warm(JOIN + "i = ?", 7);
      Object before = latestPlan();
      db.run(change);
      assertThat(run(statement, 7), is("1,7"));
      assertThat(change, latestPlan(), not(before));
    }
  }

  @Test
  void currentSchemaFollowsUse() throws SQLException {
    db.run("CREATE SCHEMA s", "CREATE VIEW here AS SELECT CURRENT_SCHEMA AS name");
    assertThat(db.query("SELECT CURRENT_SCHEMA = ''"), is("true"));
    PreparedStatement statement =
        db.connection.prepareStatement("SELECT name FROM here WHERE ? = 0");
    for (int i = 0; i < 5; i++) {
      assertThat(run(statement, 0), is(""));
    }
    db.run("USE s");
    assertThat(db.query("SELECT CURRENT_SCHEMA, UPPER(current_schema)"), is("s,S"));
    assertThat(run(statement, 0), is("s"));
  }

  @Test
  void namesAreLookedUpAgain() throws SQLException {
    db.run(
        "CREATE VIEW low AS SELECT g FROM u WHERE g < 5",
        "CREATE VIEW v AS SELECT g FROM low",
        "CREATE SCHEMA s");
    String sql = "SELECT COUNT(*) FROM v WHERE g > ?";
    PreparedStatement statement = warm(sql, 0);
    db.run("CREATE OR REPLACE VIEW low AS SELECT g FROM u WHERE g < 3");
    assertThat(run(statement, 0), is("2"));

    statement = warm(sql, 0);
    db.root().add("u", db.root().tables().get("t"));
    assertThat(run(statement, 0), is("200"));

    db.run("USE s");
    statement = warm(sql, 0);
    db.run("CREATE TABLE s.v AS SELECT 1 AS g");
    assertThat(run(statement, 0), is("1"));

    PreparedStatement orphan = warm("SELECT g FROM s.v WHERE g > ?", 0);
    db.run("DROP TABLE s.v");
    assertThat(
        assertThrows(SQLException.class, () -> run(orphan, 0)).getMessage(),
        containsString("not found"));
  }

  /** A host's function. */
  public static int one(int value) {
    return 1;
  }

  @Test
  void whatCannotBeCheckedOrBoundIsPlannedEachTime() throws SQLException {
    db.root().add("unit", ScalarFunctionImpl.create(PlanReuseTest.class, "one"));
    for (String sql :
        List.of(
            "SELECT SUM(unit(g)) FROM u WHERE g < ?",
            "SELECT COUNT(*) FROM (SELECT RANK() OVER (ORDER BY i) AS r FROM t) WHERE r <= ?")) {
      PreparedStatement statement = db.connection.prepareStatement(sql);
      for (int value = 1; value < 5; value++) {
        assertThat(run(statement, value), is(Integer.toString(value)));
      }
      assertThat(sql, reuses(statement, 3), is(false));
    }
  }

  @Test
  void eachRunHasItsOwnTimeAndWarnings() throws Exception {
    PreparedStatement statement =
        warm("SELECT /*+ BROADCAST(nobody) */ CURRENT_TIMESTAMP, RAND() FROM u WHERE g = ?", 1);
    String[] first = run(statement, 1).split(",", -1);
    Thread.sleep(5);
    String[] second = run(statement, 1).split(",", -1);
    assertThat(second[0], not(first[0]));
    assertThat(second[1], not(first[1]));
    assertThat(statement.getWarnings().getMessage(), containsString("nobody"));
  }
}
