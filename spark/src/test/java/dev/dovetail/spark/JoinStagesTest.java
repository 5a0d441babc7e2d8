package dev.dovetail.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a join does about the true size of its sides. ROWS hints make the estimates wrong. */
class JoinStagesTest extends OnHostContext {
  private static final String SUMS =
      "COUNT(*), COUNT(s.id), COUNT(i.id), SUM(s.id * i.kind), MAX(name)";

  @Test
  void aHotKeyIsSplit() throws SQLException {
    assertSameRows(
        "SELECT STRAIGHT_JOIN COUNT(*), COUNT(name), MAX(s.id * kind) FROM sales s LEFT JOIN [SHUFFLE] items i ON s.item = i.id");
    assertThat(spark.summary(), containsString("hot keys split: keys=1 broadcast-build-rows=1"));
  }

  /** The hot key's build rows match everywhere, in one task alone, or nowhere. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "RIGHT JOIN items i ON s.item = i.id",
        "RIGHT JOIN items i ON s.item = i.id AND s.amount + i.kind > 103",
        "FULL JOIN items i ON s.item = i.id / 4 AND (s.id = i.id * 3900 AND i.id < 30 OR i.id = 30)",
        "FULL JOIN items i ON s.item IS NOT DISTINCT FROM NULLIF(i.id, 8)"
      })
  void eachBuildRowOfAHotKeyIsUnmatchedOnceAtMost(String join) throws SQLException {
    assertSameRowsAtEverySize("SELECT STRAIGHT_JOIN " + SUMS + " FROM sales s " + join);
    assertThat(spark.summary(), containsString("hot keys split"));
  }

  @Test
  void aBroadcastThatDoesNotFitInMemoryTurnsPartitionedDespiteItsHint() throws SQLException {
    spark.execute("SET MEM_LIMIT=1MB");
    assertSameRows(
        "SELECT STRAIGHT_JOIN COUNT(*), MAX(name) FROM sales s LEFT JOIN [BROADCAST] items i ON s.item = i.id");
    assertThat(spark.summary(), containsString("turned PARTITIONED: the build side needs"));
  }

  @Test
  void aJoinWhoseMeaningNeedsABroadcastReadsItInPieces() throws SQLException {
    spark.execute("SET MEM_LIMIT=1MB");
    assertSameRows("SELECT COUNT(*) FROM sales WHERE item NOT IN (SELECT id FROM items)");
    assertThat(spark.summary(), containsString("broadcast in pieces"));
  }

  @Test
  void aJoinWhosePlacementIsUsedDoesNotMoveItsRows() throws SQLException {
    spark.execute("SET MEM_LIMIT=1MB");
    assertSameRows(
        "SELECT COUNT(*), SUM(n) FROM (SELECT STRAIGHT_JOIN a.id, COUNT(*) n FROM sales s"
            + " JOIN [SHUFFLE] items a ON s.item = a.id JOIN [BROADCAST] items b ON s.amount + s.id / 9 = b.id GROUP BY a.id)");
    assertThat(spark.summary(), containsString("a later node needs the rows to stay"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"JOIN", "LEFT JOIN"})
  void aBuildSideThatProvesSmallIsBroadcast(String join) throws SQLException {
    String sql =
        "SELECT /*+ ROWS(s, 200K), ROWS(i, 150K) */ %s FROM sales s %s items i ON s.item = i.id AND i.kind = 7"
            .formatted("COUNT(*), SUM(s.id * i.id), MAX(name || s.amount)", join);
    spark.execute("SET EXECUTORS=6");
    assertSameRowsAtEverySize(sql);
    assertThat(spark.summary(), containsString("turned BROADCAST"));
    assertUnchanged(sql.replace(" items", " [SHUFFLE] items"));
    spark.execute("SET BROADCAST_BYTES_LIMIT=1KB");
    assertUnchanged(sql);
    spark.execute("UNSET BROADCAST_BYTES_LIMIT", "SET JOIN_DISTRIBUTION_TYPE=PARTITIONED");
    assertUnchanged(sql);
  }

  @ParameterizedTest
  @ValueSource(strings = {"JOIN", "LEFT JOIN", "FULL JOIN"})
  void sidesThatAreTheWrongWayRoundSwap(String join) throws SQLException {
    String sql =
        "SELECT /*+ ROWS(s, 10), ROWS(i, 20K) */ %s FROM items i %s sales s ON s.id = i.id * 7 AND s.amount <> i.kind"
            .formatted(SUMS, join);
    spark.execute("SET JOIN_DISTRIBUTION_TYPE=PARTITIONED");
    assertSameRowsAtEverySize(sql);
    assertThat(spark.summary(), containsString("sides swapped: the build side has 120000 rows"));
    assertUnchanged(sql.replace("*/", "*/ STRAIGHT_JOIN"));
    assertUnchanged(sql.replace("/*+", "/*+ LEADING(i, s),"));
    spark.execute("SET JOIN_REORDERING_STRATEGY=NONE");
    assertUnchanged(sql);
  }

  /** The sales are planned to build, which makes right joins of the last three. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SUM(i.id) FROM items i LEFT SEMI JOIN sales s",
        "SUM(i.id) FROM items i LEFT ANTI JOIN sales s",
        "SUM(s.id) FROM sales s LEFT SEMI JOIN items i",
        "SUM(s.id) FROM sales s LEFT ANTI JOIN items i",
        "SUM(s.id * i.kind) FROM sales s LEFT JOIN items i"
      })
  void semiAntiAndRightJoinsSwapToo(String join) throws SQLException {
    spark.execute("SET JOIN_DISTRIBUTION_TYPE=PARTITIONED", "SET RUNTIME_FILTER_MODE=OFF");
    assertSameRows(
        "SELECT /*+ ROWS(s, 10), ROWS(i, 20K) */ COUNT(*), "
            + join
            + " ON NULLIF(s.id, 14) = NULLIF(i.id * 7, 21) AND s.amount <> i.kind");
    assertThat(spark.summary(), containsString("sides swapped"));
  }

  @Test
  void aBroadcastOfTheLargerSideBecomesOneOfTheSmaller() throws SQLException {
    String sql =
        "SELECT /*+ ROWS(s, 10), ROWS(i, 2K) */ "
            + SUMS
            + " FROM items i JOIN sales s ON s.id = i.id WHERE i.kind = 3";
    assertSameRowsAtEverySize(sql);
    assertThat(spark.summary(), containsString("sides swapped, and the probe side broadcast"));
    spark.execute("SET JOIN_DISTRIBUTION_TYPE=BROADCAST");
    assertUnchanged(sql);
  }

  @Test
  void aBroadcastThatCostsMoreThanBothShufflesTurnsPartitioned() throws SQLException {
    spark.execute("SET EXECUTORS=8");
    assertSameRows(
        "SELECT /*+ ROWS(b, 10), ROWS(a, 120K) */ COUNT(*), SUM(a.amount * b.amount) FROM sales a JOIN sales b ON a.id = b.id + 1");
    assertThat(
        spark.summary(), containsString("turned PARTITIONED: the build side has 120000 rows"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "LEFT JOIN [SHUFFLE] sales s ON s.id = i.id WHERE i.kind = 3 AND COALESCE(s.amount, 0) < 50",
        "WHERE i.kind = 3 AND i.id NOT IN (SELECT /*+ ROWS(s, 9M) */ id FROM sales s)"
      })
  void aSmallProbeSideFiltersALargeBuildSide(String rest) throws SQLException {
    assertSameRowsAtEverySize(
        "SELECT /*+ ROWS(i, 1K), ROWS(s, 9M) */ STRAIGHT_JOIN COUNT(*), SUM(i.id) FROM items i "
            + rest);
    assertThat(spark.summary(), containsString("the probe side ended first"));
  }

  /** Only an equality beside it lets an algorithm be partitioned. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "RANGE; ABS(s.id - i.id) < 20",
        "MULTI-HASH; i.id IN (s.id, s.item)",
        "PATTERN; 'item ' || CAST(s.id AS VARCHAR) LIKE i.name || '_'"
      })
  void everyAlgorithmRunsUnderEachDistribution(String algorithm, String condition)
      throws SQLException {
    spark.execute("SET JOIN_INDEX_MODE=ALWAYS");
    String select =
        "SELECT STRAIGHT_JOIN " + SUMS + " FROM (SELECT * FROM sales WHERE id < 30000) s ";
    String keyed = " items i ON i.kind = MOD(s.item, 13) AND " + condition;
    for (List<String> plan :
        List.of(
            List.of("LEFT JOIN items i ON " + condition, "LEFT OUTER JOIN, BROADCAST"),
            List.of("JOIN [BROADCAST]" + keyed, "INNER JOIN, BROADCAST"),
            List.of("JOIN [SHUFFLE]" + keyed, "INNER JOIN, PARTITIONED"),
            List.of("FULL JOIN" + keyed, "FULL OUTER JOIN, PARTITIONED"))) {
      local.execute("SET JOIN_INDEX_MODE=ALWAYS");
      assertSameRows(select + plan.get(0));
      assertThat(spark.summary(), containsString(algorithm + " JOIN [" + plan.get(1)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"BROADCAST", "PARTITIONED"})
  void anAsofJoinRunsUnderEachDistribution(String distribution) throws SQLException {
    spark.execute("SET JOIN_DISTRIBUTION_TYPE=" + distribution);
    assertSameRows(
        "SELECT "
            + SUMS
            + ", SUM(i.id) FROM sales s LEFT ASOF JOIN items i MATCH_CONDITION i.id < s.id ON i.kind = s.item");
    assertThat(spark.summary(), containsString("ASOF JOIN [LEFT OUTER JOIN, " + distribution));
  }

  private static void assertUnchanged(String sql) throws SQLException {
    assertSameRows(sql);
    assertThat(spark.summary(), not(containsString("turned ")));
    assertThat(spark.summary(), not(containsString("swapped")));
  }
}
