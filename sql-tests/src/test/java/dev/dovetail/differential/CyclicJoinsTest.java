package dev.dovetail.differential;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.nullValue;

import dev.dovetail.Rows;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cycle whose rows each choose their way gives the rows of the written order. */
class CyclicJoinsTest {
  private static final String TRIANGLES =
      "SELECT COUNT(*), SUM(x.w + 2 * y.w + 3 * z.w) FROM edge x JOIN edge y ON y.a = x.b JOIN edge z ON z.a = y.b AND z.b = x.a";

  @AutoClose private static Connection dovetail;

  /** A ring whose every node is tied both ways to node 0, with some duplicates and NULLs. */
  @BeforeAll
  static void load() throws SQLException {
    dovetail = DriverManager.getConnection("jdbc:dovetail:");
    Engines.execute(
        dovetail,
        List.of(
            "CREATE TABLE digit AS SELECT * FROM (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) v (d)",
            "CREATE TABLE node AS SELECT 1 + a.d + 11 * b.d + 121 * c.d AS n FROM digit a, digit b, digit c",
            """
            CREATE TABLE edge AS SELECT a, b, w, CAST(a AS VARCHAR) AS s, CAST(b AS VARCHAR) AS t FROM (
              SELECT 0, n, MOD(n, 7) FROM node UNION ALL SELECT n, 0, MOD(n, 5) FROM node
              UNION ALL SELECT n, NULLIF(n + 1, 9), 1 FROM node
              UNION ALL SELECT NULLIF(d, 4), d + 1, 2 FROM digit) e (a, b, w)""",
            "COMPUTE STATS edge"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        TRIANGLES,
        "SELECT x.w, COUNT(*), MAX(z.t) FROM edge x, edge y, edge z WHERE y.s = x.t AND z.s = y.t AND z.t = x.s AND x.w <= y.w + 3 AND z.w <> y.w GROUP BY x.w",
        "SELECT SUM(x.w * y.w) FROM edge x JOIN edge y ON y.a = x.b WHERE EXISTS (SELECT 1 FROM edge z WHERE z.a = y.b AND z.b = x.a)",
        "SELECT SUM(x.w * y.w - z.w) FROM edge x JOIN edge y ON y.a = x.b JOIN edge z ON z.a = CAST(y.b AS BIGINT) AND z.t = x.s"
      })
  void agreesWithTheWrittenOrder(String query) throws SQLException {
    Engines.execute(dovetail, List.of("UNSET ALL", "SET JOIN_REORDERING_STRATEGY=NONE"));
    assertThat(Rows.plan(dovetail, query), not(containsString("UNION")));
    Answer expected = Answer.of(dovetail, query);
    assertThat(expected.error(), is(nullValue()));
    for (String setting : List.of("EXECUTORS=1", "EXECUTORS=3", "MEM_LIMIT=64K")) {
      Engines.execute(dovetail, List.of("UNSET JOIN_REORDERING_STRATEGY", "SET " + setting));
      assertThat(Rows.plan(dovetail, query), containsString("UNION"));
      Answer actual = Answer.of(dovetail, query);
      assertThat(setting + actual, actual.rows(), is(expected.rows()));
    }
  }

  @Test
  void fewPairsAndHintedOrdersStay() throws SQLException {
    Engines.execute(dovetail, List.of("UNSET ALL"));
    for (String query :
        List.of(
            TRIANGLES + " WHERE x.b > 0",
            TRIANGLES.replace("SELECT", "SELECT STRAIGHT_JOIN"),
            TRIANGLES.replace("SELECT", "SELECT /*+ BROADCAST(y) */"))) {
      assertThat(query, Rows.plan(dovetail, query), not(containsString("UNION")));
    }
  }
}
