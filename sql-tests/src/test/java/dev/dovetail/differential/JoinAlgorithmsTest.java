package dev.dovetail.differential;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.nullValue;

import dev.dovetail.Rows;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each join algorithm gives the rows that testing every pair does, for every kind of join. */
class JoinAlgorithmsTest {
  private static final String PAIRS =
      "SELECT STRAIGHT_JOIN COUNT(*), SUM(CAST(COALESCE(a.id, -7) AS BIGINT) * COALESCE(b.id, -3)) ";

  /** Each has a condition at {@code #}. STRAIGHT_JOIN keeps {@code b} the build side. */
  private static final List<String> JOINS =
      List.of(
          PAIRS + "FROM a JOIN b ON #",
          PAIRS + "FROM a LEFT JOIN b ON #",
          PAIRS + "FROM a RIGHT JOIN b ON #",
          PAIRS + "FROM a FULL JOIN b ON #",
          "SELECT COUNT(*), SUM(id) FROM a WHERE EXISTS (SELECT /*+ BROADCAST */ 1 FROM b WHERE #)",
          "SELECT COUNT(*), SUM(id) FROM a WHERE NOT EXISTS (SELECT /*+ BROADCAST */ 1 FROM b WHERE #)",
          "SELECT SUM(CASE WHEN EXISTS (SELECT 1 FROM b WHERE #) THEN id END) FROM a",
          "SELECT COUNT(*), SUM(id) FROM b WHERE EXISTS (SELECT 1 FROM a WHERE #)",
          "SELECT COUNT(*), SUM(id) FROM b WHERE NOT EXISTS (SELECT 1 FROM a WHERE #)");

  private static final List<String> NESTED_LOOP = List.of("SET JOIN_INDEX_MODE=NEVER");

  private static final List<List<String>> SETTINGS =
      List.of(
          List.of("SET JOIN_INDEX_MODE=ALWAYS"),
          List.of(
              "SET EXECUTORS=3", "SET JOIN_DISTRIBUTION_TYPE=PARTITIONED", "SET MEM_LIMIT=64K"));

  private static Connection dovetail;

  @BeforeAll
  static void connect() throws SQLException {
    dovetail = DriverManager.getConnection("jdbc:dovetail:fun=all");
    Random random = new Random(1);
    for (String table : List.of("a", "b")) {
      Engines.execute(
          dovetail,
          List.of(
              "CREATE TABLE "
                  + table
                  + " (id INTEGER, k INTEGER, x INTEGER, y BIGINT, m DECIMAL(30, 2), f DOUBLE, d DATE, t TIMESTAMP, s VARCHAR, p VARCHAR)"));
      Engines.execute(
          dovetail,
          List.of(
              "INSERT INTO " + table + " VALUES " + rows(random, table.equals("a") ? 450 : 550)));
    }
    // So that the semi and anti joins of b build it.
    Engines.execute(dovetail, List.of("ALTER TABLE a SET TBLPROPERTIES ('numRows'='1000000')"));
  }

  private static String rows(Random random, int count) {
    StringJoiner rows = new StringJoiner(", ");
    for (int id = 0; id < count; id++) {
      int x = random.nextInt(2000) - 500;
      LocalDateTime time =
          LocalDateTime.of(2019, 11, 1, 0, 0)
              .plusNanos(random.nextLong(120L * 86_400_000) * 1_000_000);
      List<Object> values =
          List.of(
              random.nextInt(random.nextBoolean() ? 3 : 200),
              x,
              x + random.nextInt(random.nextInt(40) == 0 ? 1500 : 6),
              random.nextInt(50) == 0
                  ? "1" + "0".repeat(25)
                  : BigDecimal.valueOf(random.nextInt(9000), 1),
              "CAST('%s' AS DOUBLE)"
                  .formatted(
                      random.nextInt(20) == 0
                          ? List.of("NaN", "Infinity", "-Infinity", "-0.0").get(random.nextInt(4))
                          : random.nextInt(1500) / 10.0),
              "DATE '" + time.toLocalDate() + "'",
              "TIMESTAMP '" + Timestamp.valueOf(time) + "'",
              text(random, "abcé", 14),
              text(random, "aabbccéA%%_", 11));
      rows.add(
          values.stream()
              .map(value -> random.nextInt(25) == 0 ? "NULL" : value.toString())
              .collect(Collectors.joining(", ", "(" + id + ", ", ")")));
    }
    return rows.toString();
  }

  private static String text(Random random, String letters, int longest) {
    return random
        .ints(
            random.nextInt(8) == 0 ? random.nextInt(3) : 4 + random.nextInt(longest - 3),
            0,
            letters.length())
        .mapToObj(i -> letters.substring(i, i + 1))
        .collect(Collectors.joining("", "'", "'"));
  }

  @AfterAll
  static void close() throws SQLException {
    dovetail.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          MULTI-HASH; a.x = b.x OR a.s = b.s OR a.f = b.f
          MULTI-HASH; a.x IN (b.x, b.y, b.m)
          MULTI-HASH; (a.k = b.k AND a.y < b.y) OR (a.d = b.t) OR a.x IS NOT DISTINCT FROM b.y
          MULTI-HASH; a.x = b.x OR b.id = 5 OR (a.x IS NULL AND b.k = 1)
          MULTI-HASH; a.k = b.k AND (a.x = b.y OR a.d = b.d)
          MULTI-HASH; a.x <> 0 AND (a.id = b.id OR 1000 / a.x = b.x)
          MULTI-HASH; a.x = COALESCE(b.y, a.x)
          MULTI-HASH; CAST(a.k + 10 AS VARCHAR) = CAST(COALESCE(b.d, a.d) AS VARCHAR FORMAT 'DD')
          MULTI-HASH; CASE WHEN a.k = 1 THEN a.x = b.x WHEN b.k < 2 THEN a.s = b.s ELSE a.y = b.y END
          MULTI-HASH; CASE WHEN a.x = b.x THEN 1 WHEN a.d = b.d THEN 1 ELSE 0 END = 1
          MULTI-HASH; a.x = b.x OR (a.k < 9 AND (a.y = b.y OR a.s = b.s))
          RANGE; a.x >= b.x AND a.x <= COALESCE(b.y, a.x)
          RANGE; a.x - b.y = 3 AND ABS(a.f - b.f) = a.k
          RANGE; (a.x - b.x) / 60 BETWEEN -1 AND 0
          RANGE; (a.f - b.f) / 3 BETWEEN 0.1 AND 0.3 AND 2 * ABS(a.m - b.m) < 900
          RANGE; SQRT(POWER(a.x - b.x, 2) + POWER(a.f - b.f, 2)) <= 13
          RANGE; (a.x - b.x) * (a.x - b.x) + (a.k - b.k) * (a.k - b.k) <= 25
          MULTI-INDEX; a.x = b.x OR a.y BETWEEN b.x AND b.x + 3 OR b.id = 7
          MULTI-INDEX; a.s LIKE b.s || '%' OR a.p LIKE '%' || b.p
          MULTI-INDEX; a.k = b.k AND (a.s LIKE b.p OR a.d = b.d OR ABS(a.f - b.f) < 2E0)
          RANGE; a.x < b.y AND b.x < a.y
          RANGE; a.id > b.id AND a.x <= b.y AND b.x <= a.y
          RANGE; a.k = b.k AND a.x BETWEEN b.x AND b.y + 50
          RANGE; a.k IS NOT DISTINCT FROM b.k AND a.x > b.x AND a.f > b.f
          RANGE; b.x BETWEEN a.x - 200 AND a.x + 200 AND b.m BETWEEN a.m - 20 AND a.m + 20
          RANGE; a.x > b.x + 1800
          RANGE; a.s > b.s AND a.s < b.s || 'b' AND a.id <> b.id
          RANGE; a.t >= b.d AND a.t < b.d + INTERVAL '1' HOUR
          RANGE; GREATEST(a.x, b.x) < LEAST(a.y, b.y)
          RANGE; LEAST(a.k + a.x, b.k + b.x) - GREATEST(a.x, b.x) >= 2
          RANGE; a.x BETWEEN b.x AND b.y OR b.x BETWEEN a.x AND a.y
          RANGE; a.x >= b.x AND (a.x < b.y OR b.y IS NULL)
          RANGE; (a.s < b.s OR a.k = 1 OR b.p IS NULL) AND (a.f > b.f OR a.f IS NULL)
          RANGE; ABS(a.x - b.x) + ABS(a.k - b.k) < 20
          RANGE; ABS(a.x - b.y) < 2
          RANGE; ABS(b.m - a.x) <= b.y - b.x
          RANGE; a.x + b.x BETWEEN 100 AND 101
          RANGE; ABS(a.f - b.f) <= 0.1E0
          RANGE; a.f - b.f BETWEEN 0.2E0 AND 0.3E0
          RANGE; ABS(a.f - b.x) <= a.f - 140
          RANGE; ABS(TIMESTAMPDIFF(MINUTE, a.t, b.t)) <= 45
          RANGE; TIMESTAMPDIFF(DAY, a.d, b.d) BETWEEN 100 AND 101
          RANGE; TIMESTAMPDIFF(MONTH, a.t, b.t) > 2
          RANGE; (a.t - b.t) SECOND BETWEEN INTERVAL '1' MINUTE AND INTERVAL '1' HOUR
          RANGE; (a.t - b.t) DAY BETWEEN INTERVAL '1' HOUR AND INTERVAL '3' HOUR
          PATTERN; a.s LIKE b.p
          PATTERN; a.s LIKE b.s || '%'
          PATTERN; a.k = b.k AND a.s LIKE '%' || b.p || '%'
          PATTERN; a.p || a.s LIKE '%!%' || b.s ESCAPE '!'
          PATTERN; a.s ILIKE b.p
          PATTERN; POSITION(b.p IN a.p) > 0
          PATTERN; 1 = POSITION(b.s IN a.s)
          PATTERN; INSTR(a.s, b.s, 2) <> 0
          PATTERN; SUBSTRING(a.p, 1, CHAR_LENGTH(b.p)) = b.p
          PATTERN; b.s = RIGHT(a.s, b.k)
          PATTERN; STARTS_WITH(a.p, b.p)
          PATTERN; ENDS_WITH(a.s, b.s)
          """)
  void agreesWithTheNestedLoop(String algorithm, String condition) throws SQLException {
    set(SETTINGS.get(0));
    assertThat(
        Rows.plan(dovetail, JOINS.get(1).replace("#", condition)),
        containsString(algorithm + " JOIN"));
    set(NESTED_LOOP);
    assertThat(
        Rows.plan(dovetail, JOINS.get(1).replace("#", condition)),
        not(containsString(algorithm + " JOIN")));
    for (String join : JOINS) {
      String query = join.replace("#", "(" + condition + ")");
      set(NESTED_LOOP);

      Answer expected = Answer.of(dovetail, query);
      assertThat(query, expected.error(), is(nullValue()));
      for (List<String> settings : SETTINGS) {
        set(settings);
        Answer actual = Answer.of(dovetail, query);
        assertThat(settings + query + actual, actual.rows(), is(expected.rows()));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          a.x; >=; b.y; a.k = b.k
          a.f; <; b.f; TRUE
          a.s; >; b.s; a.k IS NOT DISTINCT FROM b.k
          a.m; <=; b.x; a.k = b.k AND MOD(a.id + b.id, 5) = 0
          a.t; >; b.d; MOD(a.k, 2) = MOD(b.k, 2)
          """)
  void asofTakesTheFirstOfAllPairs(String left, String comparison, String right, String on)
      throws SQLException {
    String match = left + comparison + right;
    set(NESTED_LOOP);
    List<String> expected =
        Answer.of(
                dovetail,
                """
                SELECT a.id, b.id FROM a LEFT JOIN b ON %s AND %s
                QUALIFY ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY %s %s, b.id DESC) = 1"""
                    .formatted(on, match, right, comparison.startsWith(">") ? "DESC" : "ASC"))
            .rows();
    assertThat(expected.size(), greaterThan(0));
    for (String memory : List.of("0", "64K", "4K")) {
      for (String hint : List.of("BROADCAST", "SHUFFLE")) {
        set(List.of("SET EXECUTORS=3", "SET MEM_LIMIT=" + memory));
        String query =
            "SELECT a.id, b.id FROM a LEFT ASOF JOIN /* +%s */ b MATCH_CONDITION %s ON %s"
                .formatted(hint, match, on);
        boolean partitions = hint.equals("SHUFFLE") && !on.equals("TRUE");
        assertThat(
            Rows.plan(dovetail, query),
            containsString(
                "ASOF JOIN [LEFT OUTER JOIN, " + (partitions ? "PARTITIONED" : "BROADCAST")));
        assertThat(query + " in " + memory, Answer.of(dovetail, query).rows(), is(expected));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"LEFT, >=, 0", "LEFT, >=, 64K", "'', >=, 64K", "LEFT, <=, 64K", "'', <=, 64K"})
  void asofSearchesFarWithinAGiantKey(String type, String comparison, String memory)
      throws SQLException {
    set(List.of("SET MEM_LIMIT=" + memory));
    String query =
        """
        WITH d (x) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9),
          quotes AS (SELECT p.x + 10 * q.x + 100 * r.x + 1000 * s.x AS t, 1 AS k FROM d p, d q, d r, d s)
        SELECT a.id, b.t
        FROM (VALUES (1, 1, 4000), (2, 1, 6000), (3, 1, 9999), (-1, 1, 5000)) a (id, k, t)
        %s ASOF JOIN quotes b MATCH_CONDITION a.t %s b.t ON a.k = b.k AND MOD(b.t, 4500) + a.id = 2 * a.id"""
            .formatted(type, comparison);
    List<String> expected =
        new ArrayList<>(
            comparison.equals(">=")
                ? List.of("1|1", "2|4502", "3|9003")
                : List.of("1|4501", "2|9002"));
    if (!type.isEmpty()) {
      expected.addAll(comparison.equals(">=") ? List.of("-1|NULL") : List.of("-1|NULL", "3|NULL"));
    }
    assertThat(Answer.of(dovetail, query).rows(), containsInAnyOrder(expected.toArray()));
  }

  /** A hint keeps a join as it is written. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a.id, COUNT(*), COUNT(b.k), SUM(b.x), MIN(b.s) FROM a LEFT JOIN # b ON b.x < a.x GROUP BY a.id",
        "SELECT a.k, AVG(b.x), SUM(CAST(b.k AS DOUBLE)) FROM a JOIN # b ON b.t >= a.t GROUP BY a.k",
        "SELECT COUNT(*), MAX(b.k) FROM a JOIN # b ON b.f > a.f"
      })
  void runningTotalsAgreeWithAllPairs(String query) throws SQLException {
    set(List.of());
    String pairs = query.replace("#", "/* +BROADCAST */");
    String totals = query.replace("#", "");
    assertThat(Rows.plan(dovetail, pairs), not(containsString("ASOF JOIN")));
    assertThat(Rows.plan(dovetail, totals), containsString("ASOF JOIN"));
    Answer expected = Answer.of(dovetail, pairs);
    assertThat(expected.error(), is(nullValue()));
    assertThat(Answer.of(dovetail, totals).rows(), is(expected.rows()));
  }

  private static void set(List<String> settings) throws SQLException {
    Engines.execute(dovetail, List.of("UNSET ALL"));
    Engines.execute(dovetail, settings);
  }
}
