package dev.dovetail.differential;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.stringContainsInOrder;

import dev.dovetail.Rows;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Joins that are large enough to change their method while they run still give DuckDB's answers.
 */
class AdaptiveJoinsTest {
  private static final String REVERSED = "the probe side ended first";

  @AutoClose private static Connection dovetail;
  @AutoClose private static Connection duckdb;

  @BeforeAll
  static void load() throws SQLException {
    dovetail = DriverManager.getConnection("jdbc:dovetail:");
    duckdb = DriverManager.getConnection("jdbc:duckdb:");
    String numbers =
        IntStream.range(0, 400).mapToObj(i -> "(" + i + ")").collect(Collectors.joining(", "));
    List<String> setup =
        List.of(
            "CREATE TABLE n (i INTEGER)",
            "INSERT INTO n VALUES " + numbers,
            """
        CREATE TABLE visits AS SELECT a.i * 400 + b.i AS id, NULLIF(a.i, 7) AS guest, b.i AS room
        FROM n a, n b""",
            """
        CREATE TABLE stays AS SELECT i AS id, i % 3 AS wing, NULLIF(i * 37 % 400, 74) AS since,
          NULLIF(i * 37 % 400 + i % 9 + CASE i WHEN 200 THEN 150 ELSE 0 END, 3) AS till,
          CAST(i - 200 AS DOUBLE) * (i % 5) AS height, CAST(i * 0.25 AS DECIMAL(9, 2)) AS price,
          'guest number ' || CAST(i * 7 % 400 AS VARCHAR) AS name,
          'guest number ' || CAST(NULLIF(i % 50, 9) * 11 AS VARCHAR) AS friend
        FROM n""",
            "ANALYZE visits",
            "ANALYZE stays");
    Engines.execute(duckdb, List.of("SET integer_division = true"));
    // DuckDB's own join filters pass a LIMIT, which changes the answer on most runs.
    Engines.execute(duckdb, List.of("SET disabled_optimizers = 'join_filter_pushdown'"));
    Engines.execute(dovetail, setup);
    Engines.execute(duckdb, setup);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT s.id, v.room FROM stays s JOIN /*+ BROADCAST */ visits v ON s.since = v.id",
        "SELECT s.id, v.room FROM stays s LEFT JOIN /*+ SHUFFLE */ visits v ON s.since = v.id",
        "SELECT id FROM stays WHERE id < 9 AND id NOT IN (SELECT guest FROM visits)",
        "SELECT id, id + 395 IN (SELECT guest FROM visits) FROM stays WHERE id < 9",
        "SELECT id FROM stays WHERE id * 500 NOT IN (SELECT id FROM visits)",
        """
    SELECT s.id, v.total FROM stays s
    LEFT JOIN /*+ BROADCAST */ (SELECT id, SUM(room) AS total FROM visits GROUP BY id) v ON s.till = v.id""",
        """
    SELECT s.id, v.id FROM stays s
    JOIN /*+ BROADCAST */ (SELECT id FROM visits ORDER BY id DESC LIMIT 159900) v ON s.id = v.id"""
      })
  void aSmallProbeSideFiltersALargeBuildSide(String query) throws SQLException {
    assertAgrees(query);
    assertThat(analyze(query), containsString(REVERSED));
  }

  @Test
  void theFilterReachesTheScan() throws SQLException {
    assertThat(
        analyze("SELECT s.id FROM stays s JOIN /*+ BROADCAST */ visits v ON s.id = v.id"),
        stringContainsInOrder(
            "build side RF001", "visits v", "actual: rows=400 ", "RF001 removed"));
  }

  @Test
  void aProbeSideThatGoesOnIsJoinedWhole() throws SQLException {
    // The estimate of this predicate is far too low.
    String query =
        """
        SELECT SUM(a.room - b.guest) FROM stays s, (SELECT * FROM n WHERE i + 1 > 0 AND i + 2 > 0 AND i + 3 > 0) m,
          LATERAL (SELECT s.id * 400 + m.i AS id, m.i AS room) a
        JOIN /*+ BROADCAST */ visits b ON a.id = b.id""";
    assertAgrees(query);
    assertThat(analyze(query), not(containsString(REVERSED)));
  }

  @Test
  void aProbeSideThatMultipliesItsRowsWaitsForTheBuildSidesFilter() throws SQLException {
    String query =
        """
        SELECT p.id, p.most FROM (
          SELECT a.id, MAX(a.since * b.till * c.id) AS most FROM stays a
          JOIN stays b ON a.wing = b.wing JOIN stays c ON b.wing = c.wing GROUP BY a.id) p
        JOIN /*+ BROADCAST */ (SELECT id FROM visits WHERE id < 5 OR id >= 400) v ON p.id = v.id""";
    assertAgrees(query);
    assertThat(
        analyze(query),
        allOf(containsString("RF000 removed: rows=395"), not(containsString(REVERSED))));
  }

  @Test
  void theOptionTurnsItOff() throws SQLException {
    Engines.execute(dovetail, List.of("SET RUNTIME_FILTER_MODE=OFF"));
    String plan = analyze("SELECT s.id FROM stays s JOIN /*+ BROADCAST */ visits v ON s.id = v.id");
    Engines.execute(dovetail, List.of("UNSET RUNTIME_FILTER_MODE"));
    assertThat(plan, allOf(containsString("actual: rows=160.00K"), not(containsString(REVERSED))));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "JOIN stays b ON a.id BETWEEN b.since AND b.till",
        "LEFT JOIN stays b ON b.since > a.since - 3 AND b.since < a.till",
        "FULL JOIN stays b ON a.wing = b.wing AND a.since <= b.till AND b.since <= a.till",
        "JOIN stays b ON a.height >= b.height AND b.height >= -a.height",
        "JOIN stays b ON a.price < b.price AND a.id > b.price",
        "JOIN stays b ON a.name > b.name AND a.since < b.since",
        "JOIN stays b ON CASE WHEN a.wing <> 0 THEN b.id < 900 / a.wing END AND b.since > a.id",
        "JOIN stays b ON a.wing <> b.wing * 0 AND b.id < 400 / a.wing",
        "JOIN stays b ON a.id = b.id WHERE NOT EXISTS (SELECT 1 FROM stays c WHERE c.since > a.id AND c.till < a.id + 3)"
      })
  void aBandJoinFindsEveryPair(String join) throws SQLException {
    assertAgrees(
        "SELECT a.id, COUNT(b.id), MIN(b.id), MAX(b.id) FROM stays a " + join + " GROUP BY a.id");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.name = b.name AND a.wing = b.wing",
        "a.name = b.friend",
        "a.friend IS NOT DISTINCT FROM b.friend AND a.wing = b.wing",
        "LOWER(a.friend) || '' = b.name",
        "a.name = LOWER(b.friend) || ''",
        "a.friend = b.name AND a.height * 0 = b.height * 0",
        "a.wing = b.wing AND a.name <> b.friend AND a.friend >= b.name"
      })
  void textJoinsWithinAndAcrossDictionaries(String condition) throws SQLException {
    assertAgrees(
        "SELECT a.id, COUNT(b.id), MIN(b.friend) FROM stays a LEFT JOIN stays b ON "
            + condition
            + " GROUP BY a.id");
  }

  private static void assertAgrees(String query) throws SQLException {
    Answer expected = Answer.of(duckdb, query);
    for (String executors : List.of("3", "1")) {
      Engines.execute(dovetail, List.of("SET EXECUTORS=" + executors));
      Answer answer = Answer.of(dovetail, query);
      assertThat(answer.toString(), answer.rows(), is(expected.rows()));
    }
  }

  private static String analyze(String query) throws SQLException {
    return Rows.plan(dovetail, "ANALYZE " + query);
  }
}
