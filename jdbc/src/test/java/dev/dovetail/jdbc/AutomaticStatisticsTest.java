package dev.dovetail.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Split;
import dev.dovetail.exec.table.SplitSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statistics that nobody asked for, and those of a part of a table. */
class AutomaticStatisticsTest {
  @TempDir Path folder;
  private Database db;

  /** Rows numbered from 0 that exist only when read, with the number and its remainder by 1,000. */
  private static final class Numbers extends AbstractTable implements ColumnarTable {
    static final int BATCH_ROWS = 4000;
    static final int SPLIT_ROWS = 25 * BATCH_ROWS;

    final AtomicLong valuesRead = new AtomicLong();
    private final int splits;
    volatile Runnable onRead = () -> {};

    Numbers(int splits) {
      this.splits = splits;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("id", SqlTypeName.BIGINT).add("k", SqlTypeName.BIGINT).build();
    }

    @Override
    public Statistic getStatistic() {
      return Statistics.of((double) splits * SPLIT_ROWS, List.of());
    }

    @Override
    public String sourceName() {
      return "NUMBERS";
    }

    @Override
    public Object version() {
      return 1;
    }

    @Override
    public SplitSource splits(Request request) {
      return SplitSource.of(
          IntStream.range(0, splits).mapToObj(i -> split((long) i * SPLIT_ROWS)).toList());
    }

    private Split split(long first) {
      return new Split() {
        @Override
        public long rowCount() {
          return SPLIT_ROWS;
        }

        @Override
        public Bounds bounds(int column) {
          return column == 0
              ? Bounds.of(LongVector.of(first, first + SPLIT_ROWS - 1))
              : Bounds.UNKNOWN;
        }

        @Override
        public Cursor open() {
          return new Cursor() {
            private long start = first - BATCH_ROWS;

            @Override
            public int advance() {
              start += BATCH_ROWS;
              return start < first + SPLIT_ROWS ? BATCH_ROWS : 0;
            }

            @Override
            public Vector column(int column, int[] rows, int count) {
              valuesRead.addAndGet(BATCH_ROWS);
              onRead.run();
              return LongVector.of(
                      LongStream.range(start, start + BATCH_ROWS)
                          .map(id -> column == 0 ? id : id % 1000)
                          .toArray())
                  .select(rows, count);
            }
          };
        }
      };
    }
  }

  @BeforeEach
  void open() throws SQLException {
    db =
        new Database("file_root=" + folder)
            .run(
                "CREATE TABLE digits AS SELECT * FROM (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) v (d)",
                "CREATE VIEW numbers AS SELECT 1000 * a.d + 100 * b.d + 10 * c.d + e.d AS i"
                    + " FROM digits a, digits b, digits c, digits e");
  }

  @AfterEach
  void close() throws SQLException {
    db.close();
  }

  private double estimate(String from) throws SQLException {
    String json = db.query("EXPLAIN (FORMAT JSON) SELECT 1 FROM " + from);
    return Double.parseDouble(json.replaceFirst("(?s).*?\"cardinality\" ?: ([0-9.E]+).*", "$1"));
  }

  private void assertEstimate(String from, double rows, double factor) throws SQLException {
    assertThat(from, Math.log(estimate(from) / rows), closeTo(0, Math.log(factor)));
  }

  private void addYear(int year, int rows) throws IOException {
    Path file = Files.createDirectories(folder.resolve("sales/yr=" + year)).resolve("part.csv");
    Files.write(
        file,
        IntStream.rangeClosed(0, rows)
            .mapToObj(i -> i == 0 ? "id,shop" : (year * 10_000 + i) + "," + i % 10)
            .toList());
  }

  private void createSales() throws IOException, SQLException {
    for (int year = 2009; year < 2019; year++) {
      addYear(year, 100 * (year - 2008));
    }
    db.run("CREATE EXTERNAL TABLE sales STORED AS CSV LOCATION '" + folder.resolve("sales") + "'");
  }

  @Test
  void aTableInMemoryIsSampledUntilItChanges() throws SQLException {
    db.run("CREATE TABLE t AS SELECT i, CASE WHEN i < 9000 THEN 0 ELSE i END AS k FROM numbers");
    assertEstimate("t WHERE k = 0", 9000, 1.05);
    db.run("INSERT INTO t SELECT i, -1 FROM numbers");
    assertEstimate("t WHERE k = -1", 10_000, 1.05);
    db.run("SET AUTO_STATISTICS=OFF");
    assertEstimate("t WHERE k = -1", 2000, 1.001);
  }

  @Test
  void declaredFiguresWin() throws SQLException {
    db.run(
        "CREATE TABLE t AS SELECT i FROM numbers",
        "ALTER TABLE t SET COLUMN STATS i ('numDVs'='4')");
    assertEstimate("t WHERE i = 5", 2500, 1.001);
  }

  @Test
  void aSampleProvesNothing() throws SQLException {
    db.run("CREATE TABLE t AS SELECT NULLIF(i, -1) AS i FROM numbers");
    assertThat(
        db.query("EXPLAIN SELECT d FROM digits WHERE d NOT IN (SELECT i FROM t)"),
        containsString("NULL AWARE"));
    assertThat(
        db.query("EXPLAIN SELECT d FROM digits LEFT JOIN t ON d = i"),
        containsString("OUTER JOIN"));
  }

  @Test
  void aHugeTableCostsNoMoreThanALargeOneAndOnlyOnce() throws SQLException {
    Numbers huge = new Numbers(100_000);
    db.root().add("huge", huge);
    assertEstimate("huge WHERE k < 10", 1e8, 1.3);
    long read = huge.valuesRead.get();
    assertThat(read, lessThan(2_200_000L));
    assertEstimate("huge WHERE k >= 500", 5e9, 1.05);
    assertThat(huge.valuesRead.get(), is(read));
    assertEstimate("huge WHERE id BETWEEN 3000000000 AND 3010000000", 1e7, 1.2);
  }

  @Test
  void thePlanDependsOnNeitherThreadsNorEarlierQueries() throws SQLException {
    String query =
        "EXPLAIN SELECT 1 FROM n a JOIN n b ON a.id = b.k WHERE a.k < 77 AND b.id > 123456";
    db.root().add("n", new Numbers(12));
    String first = db.run("SET THREADS=1").query(query);
    db.root().add("n", new Numbers(12));
    db.run(
        "SET THREADS=3",
        "EXPLAIN SELECT k FROM n GROUP BY k",
        "EXPLAIN SELECT 1 FROM n WHERE id = 1");
    assertThat(db.query(query), is(first));
  }

  @Test
  void samplingStopsWhenCancelledAndFailsNoStatement() throws SQLException {
    Numbers table = new Numbers(1000);
    db.root().add("n", table);
    String query = "EXPLAIN SELECT 1 FROM n WHERE k = 1";
    try (Statement statement = db.connection.createStatement()) {
      table.onRead =
          () -> {
            try {
              statement.cancel();
            } catch (SQLException e) {
              throw new AssertionError(e);
            }
          };
      assertThat(
          assertThrows(SQLException.class, () -> statement.execute(query)).getSQLState(),
          is("57014"));
    }
    assertThat(table.valuesRead.get(), lessThan(100_000L));
    table.onRead =
        () -> {
          throw new DataException("A bad value");
        };
    assertThat(db.query(query), containsString("cardinality=10.00M"));
  }

  @Test
  void aScanCountsItsPartitions() throws Exception {
    createSales();
    assertThat(db.query("EXPLAIN SELECT id FROM sales"), containsString("partitions=10/10"));
    assertThat(
        db.query("EXPLAIN SELECT id FROM sales WHERE yr > 2015 AND shop = 1"),
        containsString("partitions=3/10"));
    assertThat(
        db.query("EXPLAIN SELECT id FROM sales WHERE yr IN (1999, 2030)"),
        containsString("partitions=0/10"));
    assertThat(
        db.query("EXPLAIN SELECT id FROM sales WHERE yr < YEAR(CURRENT_DATE)"),
        containsString("partitions=10/10"));
    db.run(
        "CREATE EXTERNAL TABLE part STORED AS CSV LOCATION '"
            + folder.resolve("sales/yr=2009")
            + "'");
    assertThat(db.query("EXPLAIN SELECT id FROM part"), not(containsString("partitions=")));
    assertEstimate("sales WHERE yr = 2012", 400, 1.001);
  }

  @Test
  void statisticsOfSomePartitionsDoNotSpeakForTheRest() throws Exception {
    createSales();
    db.run("COMPUTE INCREMENTAL STATS sales PARTITION (yr=2009)");
    assertEstimate("sales WHERE yr >= 2010", 5400, 1.01);
    assertEstimate("sales WHERE id > 20100000", 5400, 1.05);
    db.run("SET AUTO_STATISTICS=OFF");
    assertThat(estimate("sales WHERE yr >= 2010"), greaterThan(1000.0));
    assertThat(estimate("sales WHERE id > 20100000"), greaterThan(1000.0));
    for (int year = 2011; year < 2019; year++) {
      db.run("COMPUTE INCREMENTAL STATS sales PARTITION (yr=" + year + ")");
    }
    assertThat(estimate("sales WHERE yr = 2010"), greaterThan(100.0));
  }

  @Test
  void aNewPartitionIsSeenBesideComputedStatistics() throws Exception {
    createSales();
    db.run("COMPUTE STATS sales");
    addYear(2019, 150);
    assertEstimate("sales WHERE yr = 2019", 150, 1.01);
  }

  @Test
  void datesKeptAsTextInterpolate() throws SQLException {
    db.run(
        "CREATE EXTERNAL TABLE t (dt VARCHAR)",
        "ALTER TABLE t SET TBLPROPERTIES ('numRows'='18260')");
    String bounds =
        "ALTER TABLE t SET COLUMN STATS dt ('numDVs'='1826', 'lowValue'='%s', 'highValue'='%s')";
    db.run(bounds.formatted("2021-10-03", "2026-10-02"));
    assertEstimate("t WHERE dt BETWEEN '2025-12-29' AND '2026-01-04'", 70, 1.001);
    assertEstimate("t WHERE dt >= '2024-02' AND dt < '2024-03'", 290, 1.001);
    assertEstimate("t WHERE CAST(dt AS DATE) > DATE '2026-10-02' - INTERVAL '7' DAY", 70, 1.001);
    db.run(bounds.formatted("20211003", "20261002"));
    assertEstimate("t WHERE dt BETWEEN '20251229' AND '20260104'", 70, 1.001);
    db.run(bounds.formatted("2021/10/03 00:00:00.000", "2026/10/02 23:59:59.999"));
    assertEstimate("t WHERE dt >= '2026/09/26'", 70, 1.01);
    db.run(bounds.formatted("shop-A", "shop-Z"));
    assertEstimate("t WHERE dt BETWEEN 'shop-F' AND 'shop-K'", 18260 / 5.0, 1.01);
  }

  @Test
  void aFilterThatArrivesThroughAJoinSaysWhichRowsRemain() throws SQLException {
    // The 10 shops of region 0, in country 0, have nine tenths of the sales.
    db.run(
        "CREATE TABLE countries AS SELECT d AS id, 'c' || d AS name FROM digits",
        "CREATE TABLE regions AS SELECT i AS id, MOD(i, 10) AS country, 'r' || i AS name FROM numbers WHERE i < 100",
        "CREATE TABLE shops AS SELECT i AS id, MOD(i, 100) AS region FROM numbers WHERE i < 1000",
        "CREATE TABLE sales AS SELECT CASE WHEN i < 9000 THEN 100 * MOD(i, 10) ELSE i - 9000 END AS shop FROM numbers");
    String shops = "sales JOIN shops s ON shop = s.id ";
    assertEstimate(shops + "JOIN regions r ON region = r.id WHERE r.name = 'r0'", 9010, 1.3);
    assertEstimate(shops + "JOIN regions r ON region = r.id WHERE r.name = 'r7'", 10, 1.5);
    assertEstimate(shops + "WHERE region IN (SELECT id FROM regions WHERE name = 'r0')", 9010, 1.3);
    assertEstimate(
        shops
            + "JOIN regions r ON region = r.id JOIN countries c ON country = c.id WHERE c.name = 'c0'",
        9100,
        1.3);
    assertEstimate(
        "sales WHERE shop IN (SELECT id FROM shops WHERE region IN (SELECT id FROM regions WHERE name = 'r0'))",
        9010,
        1.3);
  }

  @Test
  void aScalarSubqueryPicksAStretchOfALargeTable() throws SQLException {
    db.run(
        "CREATE TABLE calendar AS SELECT 10 * i + d AS id, (10 * i + d) / 7 AS wk FROM numbers, digits",
        "CREATE TABLE sales AS SELECT 50000 + i / 5 AS dt FROM numbers");
    assertEstimate(
        "sales JOIN calendar ON dt = id WHERE wk = (SELECT wk FROM calendar WHERE id = 51000)",
        35,
        2);
  }

  @Test
  void aRankHasAsManyValuesAsAPartitionHasRows() throws SQLException {
    db.run(
        "CREATE TABLE t AS SELECT i, MOD(i, 500) AS k FROM numbers",
        "CREATE VIEW v AS SELECT k, ROW_NUMBER() OVER (PARTITION BY k ORDER BY i) AS n, RANK() OVER (ORDER BY i) AS r FROM t");
    assertEstimate("v WHERE n = 1", 500, 1.1);
    assertEstimate("v WHERE r <= 10", 10, 1.1);
    assertEstimate("v a JOIN v b ON a.k = b.k AND a.n = b.n + 1", 9500, 1.2);
    db.run(
        "CREATE VIEW w AS SELECT k, k / 5 AS g, d, ROW_NUMBER() OVER (PARTITION BY k, k / 5, d ORDER BY i) AS n FROM t, digits");
    assertEstimate(
        "w a JOIN w b ON a.k = b.k AND a.g = b.g AND a.d = b.d AND a.n = b.n + 1", 95_000, 1.2);
    assertEstimate("v a JOIN v b ON a.r = b.r - 1", 9999, 1.2);
    assertEstimate("v a JOIN v b ON a.r = b.r WHERE a.r <= 10", 10, 1.2);
  }
}
