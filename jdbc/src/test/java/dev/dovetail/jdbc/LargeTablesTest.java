package dev.dovetail.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Estimates on tables of files that are too many, or too long, for planning to read them all. */
class LargeTablesTest {
  private static final int LONG_ROWS = 17_000;
  private static final String LONG_TEXT = "x".repeat(8000);

  @TempDir Path folder;
  private Database db;

  @BeforeEach
  void open() throws SQLException {
    db =
        new Database(
            "file_root=" + folder + ";file_write=true;catalog=" + folder.resolve("catalog"));
  }

  @AfterEach
  void close() throws SQLException {
    db.close();
  }

  private void assertEstimate(String from, double rows, double factor) throws SQLException {
    String json = db.query("EXPLAIN (FORMAT JSON) SELECT 1 FROM " + from);
    double estimate =
        Double.parseDouble(json.replaceFirst("(?s).*?\"cardinality\" ?: ([0-9.E]+).*", "$1"));
    assertThat(from + ": " + estimate, Math.log(estimate / rows), closeTo(0, Math.log(factor)));
  }

  /** 400 days of 100 rows, in which {@code id} and {@code stamp} rise with the day. */
  private void createDays() throws SQLException {
    db.run(
        "CREATE TEMPORARY TABLE digits AS SELECT * FROM (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) v (d)",
        "CREATE TEMPORARY TABLE numbers AS SELECT 10000 * a.d + 1000 * b.d + 100 * c.d + 10 * e.d + f.d AS id"
            + " FROM digits a, digits b, digits c, digits e, digits f WHERE a.d < 4",
        "COPY (SELECT id, id / 100 AS stamp, MOD(id, 4) AS shop, 1000 + id / 100 AS dt FROM numbers ORDER BY id) TO '"
            + folder.resolve("days")
            + "' (FORMAT PARQUET, PARTITION_BY (dt))",
        "CREATE EXTERNAL TABLE days STORED AS PARQUET LOCATION '" + folder.resolve("days") + "'");
  }

  @Test
  void someFilesSpeakForTheOthers() throws SQLException {
    createDays();
    assertEstimate("days", 40_000, 1.05);
    assertEstimate("days WHERE shop = 1", 10_000, 1.2);
    for (int day : new int[] {0, 1, 2, 200, 201, 202, 398, 399}) {
      assertEstimate("days WHERE dt = " + (1000 + day), 100, 1.2);
      assertEstimate("days WHERE stamp = " + day, 100, 2);
      assertEstimate("days WHERE id BETWEEN " + 100 * day + " AND " + (100 * day + 99), 100, 3);
    }
    assertThat(db.query("SELECT COUNT(*) FROM days"), is("40000"));
  }

  @Test
  void valuesThatComeInTurnAreNotTakenForLumps() throws SQLException {
    createDays();
    Path turns = folder.resolve("turns");
    db.run(
        "COPY (SELECT POWER(10, MOD(id, 6)) AS price, id / 100 AS dt FROM numbers ORDER BY id) TO '"
            + turns
            + "' (FORMAT CSV, PARTITION_BY (dt))",
        "CREATE EXTERNAL TABLE turns STORED AS CSV LOCATION '" + turns + "'");
    assertEstimate("turns WHERE price < 5", 40_000 / 6.0, 1.2);
    assertEstimate("turns WHERE price > 50000", 40_000 / 6.0, 1.2);
  }

  @Test
  void statisticsOfSomePartitionsDoNotSpeakForAll() throws SQLException {
    createDays();
    db.run("COMPUTE INCREMENTAL STATS days PARTITION (dt=1000)");
    assertEstimate("days WHERE dt >= 1200", 20_000, 1.2);
    db.run("COMPUTE STATS days");
    assertEstimate("days", 40_000, 1.0001);
    db.run(
        "COPY (SELECT id, 0 AS stamp, 0 AS shop FROM numbers WHERE id < 100) TO '"
            + folder.resolve("days/dt=2000/0.parquet")
            + "'");
    assertEstimate("days WHERE dt = 2000", 100, 1.5);
  }

  /** Writes long rows, of which one may have too many fields. */
  private static void writeLong(OutputStream bytes, int faultyRow) throws IOException {
    try (Writer out = new OutputStreamWriter(bytes, UTF_8)) {
      out.write("id,kind,note\r\n");
      for (int i = 0; i < LONG_ROWS; i++) {
        out.write(i + "," + i % 10 + "," + LONG_TEXT + (i == faultyRow ? ",1,2\r\n" : "\r\n"));
      }
    }
  }

  @Test
  void aLongTextIsReadOnlyInStretchesUntilItIsScanned() throws IOException, SQLException {
    Path file = folder.resolve("long.csv");
    writeLong(Files.newOutputStream(file), -1);
    db.run("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '" + file + "'");
    writeLong(Files.newOutputStream(file), 250);
    close();
    open();
    assertEstimate("t", LONG_ROWS, 1.02);
    assertEstimate("t WHERE kind = 3", LONG_ROWS / 10.0, 1.2);
    assertEstimate("t WHERE id >= 8500", LONG_ROWS / 2.0, 1.2);
    assertThat(db.error("SELECT COUNT(*) FROM t"), containsString("line 252"));
  }

  @Test
  void aLongPackedTextIsCountedByItsHead() throws IOException, SQLException {
    Path file = folder.resolve("long.csv.gz");
    writeLong(
        new GZIPOutputStream(Files.newOutputStream(file), 1 << 16) {
          {
            def.setLevel(Deflater.NO_COMPRESSION);
          }
        },
        250);
    db.run(
        "CREATE EXTERNAL TABLE t (id INT, kind INT, note VARCHAR) STORED AS CSV LOCATION '"
            + file
            + "'");
    assertEstimate("t", LONG_ROWS, 1.1);
    assertEstimate("t WHERE id >= 8500", LONG_ROWS / 2.0, 2);
  }
}
