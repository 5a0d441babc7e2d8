package dev.dovetail.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The catalog on disk. */
class CatalogTest {
  private static final String QUERY =
      "EXPLAIN SELECT * FROM sales.big_orders o JOIN sales.shops s ON o.shop = s.id WHERE s.city LIKE 'O%'";

  @TempDir Path folder;

  private Database open() throws SQLException {
    return new Database("catalog=" + folder.resolve("catalog") + ";file_root=" + folder);
  }

  private Database fill() throws IOException, SQLException {
    Path shops =
        Files.writeString(
            folder.resolve("shops.csv"),
            "id,city,opened,rate\n1,Oslo,2020-01-02,0.50\n2,Zürich,,1.25\n3,Oslo,2021-03-04,\n");
    return open()
        .run(
            "CREATE SCHEMA sales",
            "CREATE EXTERNAL TABLE sales.shops (id INT NOT NULL, city STRING, opened DATE, rate DECIMAL(4,2)) STORED AS CSV LOCATION '"
                + shops
                + "'",
            "COMPUTE STATS sales.shops",
            "CREATE EXTERNAL TABLE sales.orders (shop INT, amount DECIMAL(12,2), placed TIMESTAMP)",
            "ALTER TABLE sales.orders SET TBLPROPERTIES ('numRows'='8589934592')",
            "ALTER TABLE sales.orders SET COLUMN STATS amount ('numDVs'='1000', 'lowValue'='0', 'highValue'='400')",
            "CREATE VIEW sales.big_orders AS SELECT * FROM sales.orders WHERE amount > 300",
            "CREATE TEMPORARY TABLE sales.scratch AS SELECT 'secret' AS s",
            "COMPUTE STATS sales.scratch");
  }

  @ParameterizedTest
  @CsvSource({"1.5", "1.2555", "12345678901234567890.25"})
  void anInferredDecimalIsNotReadWithOtherDigits(String later) throws IOException, SQLException {
    Path file = Files.writeString(folder.resolve("t.csv"), "v\n1.25\n");
    open().run("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '" + file + "'").close();
    Files.writeString(file, "v\n" + later);
    try (Database db = open()) {
      assertThat(db.error("TABLE t"), containsString("Create the table again"));
    }
    Files.writeString(file, "v\n7.75\n");
    try (Database db = open()) {
      assertThat(db.query("TABLE t"), is("7.75"));
    }
  }

  @Test
  void theNextConnectionPlansAlikeAndHasNoTemporaryTables() throws IOException, SQLException {
    try (Database first = fill();
        Database second = open()) {
      assertThat(second.query(QUERY), is(first.query(QUERY)));
      assertThat(
          second.query("SHOW STATS FOR sales.shops"),
          is(first.query("SHOW STATS FOR sales.shops")));
      assertThat(second.query("SELECT city FROM sales.shops WHERE id = 2"), is("Zürich"));
      assertThat(second.query("SHOW TABLES IN sales"), is("big_orders; orders; shops"));
    }
    try (Stream<Path> files = Files.list(folder.resolve("catalog"))) {
      for (Path file : files.toList()) {
        assertThat(Files.readString(file), not(containsString("secret")));
      }
    }
  }

  @Test
  void readsAStoredCatalogOfVersionOneWithoutItsData() throws URISyntaxException, SQLException {
    Path stored = Path.of(getClass().getResource("/catalog-v1").toURI());
    try (Database db = new Database("catalog=" + stored)) {
      assertThat(
          db.query("DESCRIBE sales.shops"),
          is("id,INTEGER,NO; city,VARCHAR,YES; opened,DATE,YES; rate,DECIMAL(4, 2),YES"));
      assertThat(db.query("SHOW STATS FOR sales.shops"), containsString("2020-01-02,2021-03-04"));
      assertThat(db.query("SHOW TABLE STATS sales.orders"), startsWith("8589934592,"));
      assertThat(
          db.query(QUERY),
          allOf(
              containsString("SCAN CSV [sales.shops s]"),
              containsString("amount > 300"),
              not(containsString("WARNING"))));
      assertThat(db.error("SELECT * FROM sales.shops"), containsString("file_root"));
    }
  }

  @Test
  void keepsATablesProperties() throws IOException, SQLException {
    Path file = Files.writeString(folder.resolve("t.csv"), "a\n3/4/2026\n");
    String create =
        "CREATE EXTERNAL TABLE %s STORED AS CSV LOCATION '%s' TBLPROPERTIES ('date.format'='%s')";
    open()
        .run(create.formatted("us", file, "M/d/yyyy"), create.formatted("uk", file, "d/M/yyyy"))
        .close();
    try (Database db = open()) {
      assertThat(db.query("SELECT * FROM us, uk"), is("2026-03-04,2026-04-03"));
    }
  }

  @Test
  void connectionsSeeEachOthersChanges() throws IOException, SQLException {
    try (Database early = open();
        Database other = fill()) {
      assertThat(early.error("CREATE SCHEMA SALES"), containsString("already exists"));
      early.run(
          "ALTER TABLE sales.orders SET COLUMN STATS shop ('numDVs'='3')",
          "DROP VIEW sales.big_orders");
      assertThat(
          other.query("SHOW COLUMN STATS sales.orders"),
          allOf(containsString("shop,INTEGER,3"), containsString("2),1000")));
      assertThat(other.error(QUERY), containsString("not found"));
      other.run("DROP SCHEMA sales CASCADE");
      assertThat(early.query("SHOW SCHEMAS"), is("metadata"));
    }
  }

  @Test
  void aTableInMemoryAndAStoredNamesakeSpareEachOther() throws SQLException {
    try (Database first = open().run("CREATE TEMPORARY TABLE t AS SELECT 1 AS x");
        Database second = open().run("CREATE VIEW t AS SELECT 2 AS x")) {
      assertThat(first.query("SELECT x FROM t"), is("1"));
      first.run("DROP TABLE t");
      assertThat(second.query("SELECT x FROM t"), is("2"));
    }
  }

  @Test
  void aNameStaysInsideTheFolder() throws SQLException {
    try (Database first = open().run("CREATE VIEW \"../a.b\" AS SELECT 1 AS x");
        Database second = open()) {
      assertThat(second.query("SELECT * FROM \"../a.b\""), is(first.query("SELECT 1")));
      assertThat(Files.exists(folder.resolve("catalog/%2E%2E%2Fa%2Eb.object.json")), is(true));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "nullable" : true | "nullable" : 1 | whether it is nullable
          "DECIMAL" | "DECIMAM" | the type 'DECIMAM' is unknown
          "DECIMAL" | "ARRAY" | component
          "precision" : 4 | "precision" : "4" | precision is not an integer
          "declaredColumns" : 4 | "declaredColumns" : 5 | counts of declared columns
          "0.50" | "1e999999999" | is not a value of type DECIMAL(4, 2)
          """)
  void namesTheDamageInAnObject(String good, String bad, String cause)
      throws IOException, SQLException {
    fill().close();
    Path file = folder.resolve("catalog/sales.shops.object.json");
    Files.writeString(file, Files.readString(file).replace(good, bad));
    assertThat(FilesTest.refusal("catalog=" + file.getParent()), containsString(cause));
  }

  @Test
  void namesAFileThatIsNestedTooDeeply() throws IOException {
    Files.writeString(folder.resolve("a.object.json"), "[".repeat(5000));
    assertThat(
        FilesTest.refusal("catalog=" + folder),
        allOf(containsString("a.object.json is damaged"), containsString("nesting depth")));
  }

  @Test
  void aColumnsCharacterSetMustBeKnown() throws SQLException {
    try (Database database = open().run("CREATE TABLE t (a VARCHAR CHARACTER SET utf8)")) {
      assertThat(
          database.error("CREATE TABLE u (a VARCHAR CHARACTER SET nope)"),
          containsString("Unknown character set NOPE"));
    }
  }

  @Test
  void refusesANewerVersionAndNamesADamagedFile() throws IOException, SQLException {
    fill().close();
    Path catalog = folder.resolve("catalog");
    Files.writeString(
        catalog.resolve("sales.orders.object.json"), "{\"formatVersion\": 1,\n<<<<<<< HEAD");
    assertThat(
        FilesTest.refusal("catalog=" + catalog),
        allOf(containsString("sales.orders.object.json is damaged"), containsString("line 2")));
    Files.writeString(catalog.resolve("catalog.json"), "{\"formatVersion\": 3}");
    assertThat(FilesTest.refusal("catalog=" + catalog), containsString("has format version 3"));
  }

  @Test
  void filesWhoseColumnsChangedAreNotMisread() throws IOException, SQLException {
    Path file = Files.writeString(folder.resolve("t.csv"), "a,b\n1,2\n");
    open().run("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '" + file + "'").close();
    Files.writeString(file, "b,a\n2,1\n");
    try (Database db = open()) {
      assertThat(db.error("SELECT a FROM t"), containsString("Create the table again"));
    }
  }

  @Test
  void losesNoChangeBesideAnotherProcessAndSurvivesItsDeath() throws Exception {
    try (Database db = open().run("CREATE EXTERNAL TABLE t (ours INT, theirs INT)")) {
      Process writer = Database.startProcess(Writer.class, folder.resolve("catalog"));
      try (BufferedReader started = writer.inputReader()) {
        assertThat(started.readLine(), is("writing"));
        for (int i = 1; i <= 30; i++) {
          db.run("ALTER TABLE t SET COLUMN STATS ours ('numDVs'='" + i + "')");
          assertThat(db.query("SHOW COLUMN STATS t"), startsWith("ours,INTEGER," + i + ","));
        }
        assertThat(writer.isAlive(), is(true));
      } finally {
        writer.destroyForcibly().waitFor();
      }
    }
    Files.writeString(folder.resolve("catalog/.partial"), "{\"formatVer");
    try (Database db = open().run("ALTER TABLE t SET TBLPROPERTIES ('numRows'='99')")) {
      assertThat(
          db.query("SHOW COLUMN STATS t"),
          allOf(startsWith("ours,INTEGER,30,"), not(containsString("theirs,INTEGER,-1"))));
    }
  }

  /** Changes one table's statistics until it is killed. */
  static final class Writer {
    private Writer() {}

    public static void main(String[] arguments) throws SQLException {
      Database db = new Database("catalog=" + arguments[0]);
      for (int i = 1; i < 1_000_000; i++) {
        db.run("ALTER TABLE t SET COLUMN STATS theirs ('numDVs'='" + i + "')");
        if (i == 1) {
          System.out.println("writing");
        }
      }
    }
  }
}
