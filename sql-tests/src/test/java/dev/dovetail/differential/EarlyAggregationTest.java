package dev.dovetail.differential;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins that are many to many are aggregated early, and still give DuckDB's answers. */
class EarlyAggregationTest {
  @AutoClose private static Connection dovetail;
  @AutoClose private static Connection duckdb;

  @BeforeAll
  static void load() throws SQLException {
    dovetail = DriverManager.getConnection("jdbc:dovetail:");
    duckdb = DriverManager.getConnection("jdbc:duckdb:");
    Random random = new Random(5);
    for (String table : List.of("a", "b", "c")) {
      StringJoiner rows = new StringJoiner(", ");
      for (int row = 0; row < 600; row++) {
        rows.add(
            "(%s, %d, %s, %d.25)"
                .formatted(
                    row % 50 == 0 ? "NULL" : random.nextInt(8) + (table.charAt(0) - 'a'),
                    random.nextInt(3),
                    row % 7 == 0 ? "NULL" : random.nextInt(),
                    random.nextInt(100)));
      }
      List<String> setup =
          List.of(
              "CREATE TABLE " + table + " (k INTEGER, g INTEGER, n INTEGER, d DECIMAL(9,2))",
              "INSERT INTO " + table + " VALUES " + rows,
              "ANALYZE " + table);
      Engines.execute(dovetail, setup);
      Engines.execute(duckdb, setup);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(*) FROM a, b, c WHERE a.k = b.k AND b.k = c.k",
        "SELECT a.g, SUM(b.n), SUM(c.d * 2), COUNT(a.n), MAX(c.n) FROM a, b, c WHERE a.k = b.k AND b.g = c.g GROUP BY a.g",
        "SELECT a.g, COUNT(*), COUNT(b.n), SUM(a.d), SUM(b.d) FROM a LEFT JOIN b ON a.k = b.k GROUP BY a.g",
        "SELECT COUNT(*), SUM(a.n), SUM(COALESCE(b.g, 7)), MIN(b.d) FROM a FULL JOIN b ON a.k = b.k",
        "SELECT b.g + 1, SUM(a.g * b.g), COUNT(DISTINCT a.g) FROM a JOIN b ON a.k < b.k GROUP BY b.g + 1",
        "SELECT a.g, AVG(b.n), SUM(CAST(b.d AS DOUBLE)), AVG(CAST(a.d AS REAL)), AVG(DISTINCT a.k) FROM a LEFT JOIN b ON a.k = b.k GROUP BY a.g",
        "SELECT ROUND(AVG(a.d), 4), COUNT(*) FROM a, b, c WHERE a.k = b.k AND b.k = c.k",
        "SELECT AVG(a.g * 0 + 4611686018427387904) > 4.6e18 FROM a JOIN b ON a.k = b.k",
        "SELECT AVG(DISTINCT a.g + 4611686018427387904) > 4.6e18, COUNT(*) FROM a JOIN b ON a.k = b.k",
        "SELECT DISTINCT a.g, b.k FROM a JOIN b ON a.k = b.k",
        "SELECT COUNT(*), SUM(a.d) FROM a LEFT JOIN b ON a.k = b.k WHERE COALESCE(b.g, 0) < 2 AND EXISTS (SELECT 1 FROM c WHERE c.k = a.k)"
      })
  void agreesWithDuckDb(String query) throws SQLException {
    for (String executors : List.of("1", "3")) {
      Engines.execute(dovetail, List.of("SET EXECUTORS=" + executors));
      assertThat(aggregates(query), greaterThan(1L));
      Answer answer = Answer.of(dovetail, query);
      assertThat(answer.toString(), answer.rows(), is(Answer.of(duckdb, query).rows()));
    }
  }

  @Test
  void aValueThatCanFailIsComputedOnlyForJoinedRows() throws SQLException {
    // Only rows of a that find no match have k = 0.
    String query = "SELECT SUM(840 / a.k) FROM a JOIN b ON a.k = b.k WHERE a.k <> 100";
    Engines.execute(duckdb, List.of("SET integer_division = true"));
    Answer answer = Answer.of(dovetail, query);
    assertThat(answer.toString(), answer.rows(), is(Answer.of(duckdb, query).rows()));
  }

  @Test
  void anAverageIsSummedInAWiderTypeThanCalcitesOwnSum() throws SQLException {
    String url = "jdbc:dovetail:typeSystem=org.apache.calcite.rel.type.RelDataTypeSystem#DEFAULT";
    try (Connection narrow = DriverManager.getConnection(url)) {
      Answer answer =
          Answer.of(narrow, "SELECT AVG(n) FROM (VALUES 2000000000, 2000000002) AS t (n)");
      assertThat(answer.toString(), answer.rows(), is(List.of("2000000001")));
    }
  }

  @Test
  void aJoinThatMakesFewRowsIsLeftAlone() {
    assertThat(aggregates("SELECT COUNT(*) FROM a JOIN b ON a.n = b.n"), is(1L));
  }

  private static long aggregates(String query) {
    return Answer.of(dovetail, "EXPLAIN " + query).rows().stream()
        .filter(line -> line.contains("AGGREGATE") && !line.contains("PARTIAL"))
        .count();
  }
}
