package dev.dovetail.differential;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A flat AND or OR of any length is read, and keeps its meaning. */
class LongConditionsTest {
  @AutoClose private static Connection dovetail;

  @BeforeAll
  static void load() throws SQLException {
    dovetail = DriverManager.getConnection("jdbc:dovetail:");
    Engines.execute(
        dovetail,
        List.of(
            "CREATE TABLE t (k INTEGER, x INTEGER)",
            "INSERT INTO t VALUES (1, 1), (50, 7), (99, 99), (12000, 0), (NULL, 3)"));
  }

  /** Terms in which {@code #} counts from 0. */
  private static String chain(int terms, String connective, String term) {
    return IntStream.range(0, terms)
        .mapToObj(i -> term.replace("#", Integer.toString(i)))
        .collect(joining(" " + connective + " "));
  }

  private static void assertRow(String sql, String row) {
    Answer answer = Answer.of(dovetail, sql);
    assertThat(answer.toString(), answer.rows(), contains(row));
  }

  @Test
  void moreTermsThanTheStackHasFrames() {
    assertRow("SELECT SUM(k) FROM t WHERE " + chain(12_000, "AND", "k <> #"), "12000");
  }

  @Test
  void andBindsTighterThanOr() {
    assertRow("SELECT SUM(k) FROM t WHERE " + chain(100, "OR", "k = # AND NOT x <> #"), "100");
    assertRow(
        "SELECT SUM(k) FROM t WHERE "
            + chain(40, "AND", "k <> #")
            + " OR "
            + chain(40, "AND", "x <> # + 2"),
        "12150");
  }

  @Test
  void theAndOfBetweenJoinsNoTerms() {
    assertRow(
        "SELECT SUM(k) FROM t WHERE x >= 0 AND " + chain(60, "AND", "k NOT BETWEEN # AND # + 1"),
        "12099");
  }

  @Test
  void chainsEndWithTheirExpressions() {
    String low = chain(40, "OR", "k = #");
    String high = chain(40, "OR", "k = 60 + #");
    assertRow(
        "SELECT %s, %s FROM t WHERE %s OR x = 0 GROUP BY k HAVING %s"
            .formatted(low, high, high, high),
        "false|true");
    assertRow(
        "SELECT SUM(CASE WHEN %s THEN 1 WHEN %s THEN 10 END) FROM t".formatted(low, high), "11");
    assertRow(
        "SELECT SUM(k) FROM t WHERE "
            + chain(60, "OR", "CASE WHEN k = # OR x < 0 THEN TRUE ELSE x = 0 OR x = 0 END"),
        "12051");
  }

  @Test
  void branchesOverBothInputsOfAJoin() {
    assertRow(
        "SELECT SUM(a.k) FROM t a JOIN t b ON "
            + chain(900, "OR", "(a.k = b.k AND a.x = # AND b.x = #)"),
        "12150");
  }
}
