package dev.dovetail.differential;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A call that fails for some row raises no error in a query that keeps that row from it. Each
 * answer must be the one over a copy of the table without such rows.
 */
class FailingCallsTest {
  /**
   * In {@code t}, key 0 has the values on which calls fail, and no row of {@code o} asks for it.
   */
  private static final List<String> SETUP =
      List.of(
          "CREATE TABLE o (k INTEGER)",
          "INSERT INTO o VALUES (1), (2), (3), (NULL)",
          "CREATE TABLE good (k INTEGER, zero INTEGER, neg INTEGER, big BIGINT, d DOUBLE, s VARCHAR, dt VARCHAR)",
          "INSERT INTO good VALUES (1, 1, 2, 3, 0.5E0, '1', '2020-01-01'), (1, 2, 3, 4, 0.25E0, '2', '2020-01-02'), (2, 3, 4, 5, 0.75E0, '3', '2020-01-03')",
          "CREATE TABLE t AS SELECT * FROM good",
          "INSERT INTO t SELECT 0, 0, -1, 9223372036854775807, 1E308, '(\\', 'soon' FROM (VALUES 1, 2)");

  /** Each has a call at {@code #} and the table at {@code @}. */
  private static final List<String> QUERIES =
      List.of(
          "SELECT k, (SELECT MAX(#) FROM @ t WHERE t.k = o.k) FROM o",
          "SELECT k, (SELECT COUNT(#) FROM @ t WHERE t.k >= o.k) FROM o",
          "SELECT k, (SELECT COUNT(*) FROM @ t WHERE t.k = o.k AND # = #) FROM o",
          "SELECT k, (SELECT COUNT(*) FROM @ t WHERE # = # AND t.k = o.k) FROM o",
          "SELECT k, (SELECT MIN(v) FROM (SELECT k, # AS v FROM @) t WHERE t.k = o.k) FROM o",
          "SELECT k, v FROM o, LATERAL (SELECT # AS v FROM @ t WHERE t.k = o.k ORDER BY v LIMIT 1)",
          "SELECT k, v FROM o, LATERAL (SELECT MAX(#) OVER () AS v FROM @ t WHERE t.k = o.k)",
          "SELECT k FROM o WHERE EXISTS (SELECT 1 FROM @ t WHERE t.k = o.k GROUP BY # HAVING COUNT(*) = 1)",
          "SELECT CASE WHEN k > 0 THEN (SELECT MAX(#) FROM @ t WHERE t.k = p.k) END FROM (VALUES 0, 1) p (k)",
          "SELECT MAX(CASE WHEN k > 0 THEN # END) FROM @",
          "SELECT COUNT(*) FROM @ WHERE k > 0 AND # = #",
          "SELECT COUNT(NULLIF(k, 0)) FROM @ WHERE k = 0 OR # = #",
          "SELECT MAX(#) FILTER (WHERE k > 0) FROM @",
          "SELECT o.k, # FROM o LEFT JOIN @ t ON t.k = o.k",
          "SELECT COUNT(u.k) FROM @ t LEFT JOIN (SELECT k, # AS v FROM good) u ON t.k > 0 AND # = u.v",
          "SELECT o.k FROM o JOIN @ t ON t.k = o.k AND ((o.k = 1 AND # = #) OR (o.k = 2 AND t.k = 2))",
          "SELECT o.k, MAX(#) FROM o JOIN @ t ON t.k = o.k, (VALUES 1, 2) v (n) GROUP BY o.k");

  @AutoClose private static Connection dovetail;

  @BeforeAll
  static void connect() throws SQLException {
    dovetail = DriverManager.getConnection("jdbc:dovetail:fun=all");
    Engines.execute(dovetail, SETUP);
    // Large enough for early aggregation to pay.
    Engines.execute(dovetail, List.of("ALTER TABLE t SET TBLPROPERTIES ('numRows'='1000000')"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LN(zero)",
        "LOG10(neg)",
        "10 / zero",
        "MOD(10, zero)",
        "ACOSH(zero)",
        "CAST(s AS INTEGER)",
        "CAST(dt AS DATE)",
        "CAST(d AS BIGINT)",
        "SUBSTRING(s FROM 1 FOR neg)",
        "'a' LIKE s ESCAPE '\\'",
        "REGEXP_CONTAINS('a', s)",
        "PARSE_DATE('%Y-%m-%d', dt)",
        "REGEXP_REPLACE('a', s, 'b')"
      })
  void isNotComputedForRowsThatItIsKeptFrom(String call) {
    check(call, QUERIES);
  }

  /** A view and a condition are computed for all rows if all that can go wrong is an overflow. */
  @ParameterizedTest
  @ValueSource(strings = {"big + 1", "d * 10", "CAST(big AS INTEGER)"})
  void doesNotOverflowInRowsThatItIsKeptFrom(String call) {
    List<String> queries = new ArrayList<>(QUERIES);
    queries.subList(2, 5).clear();
    check(call, queries);
  }

  @Test
  void anAggregateDoesNotOverflowInAGroupThatNoRowAsksFor() {
    check("SUM(big)", List.of("SELECT k, (SELECT # FROM @ t WHERE t.k = o.k) FROM o"));
  }

  private static void check(String call, List<String> queries) {
    assertThat(call, Answer.of(dovetail, "SELECT " + call + " FROM t").failed(), is(true));
    for (String template : queries) {
      String query = template.replace("#", "(" + call + ")");
      Answer expected = Answer.of(dovetail, query.replace("@", "good"));
      Answer actual = Answer.of(dovetail, query.replace("@", "t"));
      assertThat(query, actual.error(), is(nullValue()));
      assertThat(query, actual.rows(), is(expected.rows()));
    }
  }
}
