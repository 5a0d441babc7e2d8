package dev.dovetail.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.stringContainsInOrder;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line as a user runs it, without a terminal. */
class ShellTest {
  private static final String TABLES =
      "CREATE TABLE a AS SELECT * FROM (VALUES (1, 'x'), (2, 'y')) t (id, word); CREATE TABLE b AS SELECT * FROM a; SET EXECUTORS=4;";

  @TempDir Path folder;

  /** What a run printed, and its exit status. */
  record Outcome(int status, String output, String errors) {}

  private static Outcome runWithInput(String input, String... words) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        Main.run(
            List.of(words),
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new PrintStream(output, true, UTF_8),
            new PrintStream(errors, true, UTF_8),
            false);
    return new Outcome(status, output.toString(UTF_8), errors.toString(UTF_8));
  }

  static Outcome run(String... words) {
    return runWithInput("", words);
  }

  private String file(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text).toString();
  }

  @Test
  void sqlLinesCommandsSeeTheConnectionAlsoOnceItIsRenewed() {
    Outcome outcome =
        runWithInput(
            """
            CREATE TABLE "first" (a INT);
            !tables
            !reconnect
            CREATE TABLE "second" ("its_column" INT);
            !columns "second"
            !dbinfo
            """);
    assertThat(outcome.errors, outcome.status, is(0));
    assertThat(
        outcome.output, stringContainsInOrder("first", "its_column", "Dovetail JDBC Driver"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake", "lake/sales", "lake/sales/sales.csv"})
  void dataLeavesOutADeltaTable(String data) throws IOException {
    file("lake/sales/_delta_log/0.json", "{}");
    file("lake/sales/sales.csv", "id,amount\n1,2\n");
    Outcome outcome = run("--data", folder.resolve(data).toString(), "-e", "SELECT * FROM sales");
    assertThat(outcome.errors(), containsString("part of a Delta Lake table"));
    assertThat(outcome.status(), is(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake", "lake/sales"})
  void dataReadsAnIcebergTableByItsMetadata(String data) throws IOException {
    file(
        "lake/sales/metadata/v1.metadata.json",
        """
        {"format-version": 1, "location": "s3://bucket/sales", "last-updated-ms": 1, "last-column-id": 1, "partition-spec": [],
         "schema": {"type": "struct", "fields": [{"id": 1, "name": "amount", "required": false, "type": "int"}]}}""");
    file("lake/sales/data/uncommitted.csv", "amount\n2\n");
    Outcome outcome =
        run(
            "--data",
            folder.resolve(data).toString(),
            "-e",
            "SELECT 4200 + COUNT(amount) FROM sales");
    assertThat(outcome.errors(), outcome.output(), containsString("4200"));
  }

  @Test
  void dataIsReadInImpalasDialect() throws IOException {
    file("lake/net sales.csv", "id,amount\n1,20\n2,300\n");
    Outcome outcome =
        run(
            "--dialect",
            "IMPALA",
            "--data",
            folder.resolve("lake").toString(),
            "-e",
            "SELECT SUM(amount) FROM `net sales`");
    assertThat(outcome.errors(), outcome.output(), containsString("320"));
  }

  @Test
  void dataMayBeAPartitionedTablesOwnRoot() throws IOException {
    file("sales/region=7/a.csv", "id,amount\n1,20\n");
    file("sales/region=8/a.csv", "id,amount\n2,300\n");
    file("sales/region=8_$folder$", "");
    Outcome outcome =
        run(
            "--data",
            folder.resolve("sales/.").toString(),
            "-e",
            "SELECT SUM(region * amount) FROM sales");
    assertThat(outcome.output(), containsString("2540"));
    assertThat(outcome.errors(), not(containsString("Warning")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\n-- +SHUFFLE\n",
        " /* +SHUFFLE */ ",
        " /*+ SHUFFLE */ ",
        " [SHUFFLE] ",
        "\r\n  -- it's; odd\r\n-- +SHUFFLE\r\n"
      })
  void hintsSurviveAScript(String hint) throws IOException {
    String script =
        file(
            "hints.sql",
            "\uFEFF-- A comment.\n"
                + TABLES
                + "\nEXPLAIN SELECT STRAIGHT_JOIN * FROM a JOIN"
                + hint
                + "b ON a.id = b.id;\n-- The end.");
    Outcome outcome = run("-f", script);
    assertThat(
        outcome.output,
        stringContainsInOrder("HASH JOIN [INNER JOIN, PARTITIONED]", "why:", "hint"));
    assertThat(outcome.errors, outcome.status, is(0));
  }

  @Test
  void datesAndTimesInsideOtherValuesPrintAsText() {
    String day = "DATE '2026-01-02'";
    String query = "SELECT MAP[1, %s], ARRAY[%s], ROW(%s, 1), MAP[2, ROW(TIME '01:02:00', 3)]";
    assertThat(
        run("-e", query.formatted(day, day, day)).output(),
        stringContainsInOrder(
            "{1=2026-01-02}", "[2026-01-02]", "{2026-01-02, 1}", "{2={01:02:00, 3}}"));
  }

  @Test
  void nothingIsCut() {
    String word = "w".repeat(500);
    Outcome outcome =
        run(
            "-e",
            TABLES,
            "-e",
            "EXPLAIN SELECT * FROM a WHERE word = '" + word + "'",
            "-e",
            "VALUES '" + word + "!'");
    assertThat(outcome.output, stringContainsInOrder(word + "'\n", word + "! |"));
  }

  @Test
  void valuesPrintAsSqlWritesThem() {
    assertThat(
        run("-e", "SELECT 0.0000000001, TIME '10:00:00.000001'").output,
        stringContainsInOrder("0.0000000001", "10:00:00.000001"));
    Outcome outcome =
        runWithInput(
            "!outputformat csv\nSELECT 0.0000000001 AS n, 'a\\' AS b, ';é' AS c, E'\\';' AS d, CAST(NULL AS INT) AS e");
    assertThat(outcome.output, containsString("\"0.0000000001\",\"a\\\",\";é\",\"';\",\n"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT nothing FROM a",
        "SELECT (1",
        "SELECT 1 / (id - 1) FROM a",
        "!nothing",
        "!run missing.sql",
        "!profile"
      })
  void aFailureStopsTheScriptWithAMessage(String statement) throws IOException {
    Outcome outcome =
        run(
            "-f",
            file("fails.sql", TABLES + "\n\n" + statement + ";\nVALUES 'after';"),
            "-e",
            "VALUES 'after'");
    assertThat(outcome.status, is(1));
    assertThat(outcome.output, not(containsString("after")));
    assertThat(outcome.errors, not(containsString("\tat ")));
    assertThat(
        outcome.errors,
        containsString(
            statement.startsWith("!")
                ? statement.substring(statement.length() - 7)
                : "fails.sql:3: "));
  }

  @Test
  void forceGoesOnButStillFails() {
    Outcome outcome = runWithInput("!set force true\nSELECT nothing;\nVALUES 'after';");
    assertThat(outcome.output, containsString("after"));
    assertThat(outcome.status, is(1));
  }

  @Test
  void warningsGoToStandardError() {
    Outcome outcome = run("-e", TABLES + "SELECT * FROM a JOIN [SHUFLE] b USING (id)");
    assertThat(outcome.errors, stringContainsInOrder("Warning: ", "SHUFLE"));
    assertThat(outcome.status, is(0));
  }

  @ParameterizedTest
  @CsvSource({
    "--tpch big,positive scale",
    "--tpch,needs a value",
    "--data no-such-folder,does not exist",
    "--fast,Unknown option",
    "--formt csv,The nearest is --format",
    "--format yaml,needs one of table",
    "--dialect hive,IMPALA",
    "--var x,an equals sign",
    "--property executors=0,from 1 to",
    "--database crm=localhost,starts with jdbc:"
  })
  void aWrongCommandLineSaysWhy(String words, String cause) {
    Outcome outcome = run(words.split(" "));
    assertThat(outcome.errors, containsString(cause));
    assertThat(outcome.status, is(2));
  }

  @Test
  void flagsSetTheFormatTheDialectAndAnyProperty() {
    Outcome outcome =
        run(
            "--format=CSV",
            "--dialect",
            "impala",
            "--property",
            "file_root=" + folder,
            "--property",
            "lexx=JAVA",
            "-e",
            "SELECT 1 / 2 AS n, 'it\\'s;' AS s; IMPORT STATS metadata.tables FROM FILE 'pom.xml'");
    assertThat(outcome.output, is("\"n\",\"s\"\n\"0.5\",\"it's;\"\n"));
    assertThat(outcome.errors, stringContainsInOrder("Warning: ", "lexx", "file_root"));
  }

  @Test
  void variablesAreReplaced() {
    Outcome outcome =
        run(
            "--format=tsv",
            "--var",
            "day=$1=x",
            "-e",
            "SET VAR:n=4; VALUES '${var:DAY} ${n} ${other} \\${n}'; UNSET VAR:n; VALUES ${var:n}");
    assertThat(outcome.output, containsString("$1=x 4 ${other} ${n}"));
    assertThat(outcome.errors, containsString("The variable n is not set"));
  }

  @Test
  void exitAndHelpAreStatements() {
    Outcome outcome = run("-e", "HELP; exit; VALUES 'after'", "-e", "VALUES 'after'");
    assertThat(outcome.output, allOf(containsString("!profile"), not(containsString("after"))));
    assertThat(outcome.status, is(0));
  }

  @ParameterizedTest
  @CsvSource({
    "SELECT wrod FROM a,'word'",
    "SELECT x.wordd FROM b x,'word'",
    "SELECT totl FROM (SELECT SUM(id) AS total FROM a),'total'",
    "SELECT UPER(word) FROM a,'UPPER'",
    "SELECT * FROM s.shps,'ships'",
    "SELECT * FROM ships,'s.ships'",
    "DESCRIBE s.ship,'ships'"
  })
  void aMistypedNameGetsTheNearest(String sql, String meant) {
    Outcome outcome = run("-e", TABLES + "CREATE SCHEMA s; CREATE TABLE s.ships (k INT);" + sql);
    assertThat(outcome.errors, containsString("id you mean '" + meant + "'?"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "csv"})
  void aClosedPipeStopsTheQuery(String format) {
    OutputStream pipe =
        new OutputStream() {
          private int written;

          @Override
          public void write(int b) throws IOException {
            if (++written > 100) {
              throw new IOException("Broken pipe");
            }
          }
        };
    String endless =
        "!set force true\n!set timeout 30\nCREATE TABLE n AS WITH RECURSIVE r (i) AS (VALUES 1 UNION ALL SELECT i + 1 FROM r WHERE i < 100) SELECT * FROM r;"
            + " SELECT a.i FROM n a, n b, n c, n d, n e, n f; SELECT nothing";
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        Main.run(
            List.of("--format", format, "-e", endless),
            InputStream.nullInputStream(),
            new PrintStream(pipe, true, UTF_8),
            new PrintStream(errors, true, UTF_8),
            false);
    assertThat(errors.toString(UTF_8), endsWith("the output is closed or its disk is full.\n"));
    assertThat(status, is(1));
  }

  @Test
  void aDatabaseIsReachedByItsUrl() throws SQLException {
    String url = "jdbc:hsqldb:mem:shell;user=SA;password=";
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.createStatement().execute("CREATE TABLE t AS (VALUES 40 + 2) WITH DATA");
      assertThat(run("--database", url, "-e", "TABLE t").output, containsString("42"));
      assertThat(run("--database", "crm=" + url, "-e", "TABLE crm.t").output, containsString("42"));
    }
    assertThat(
        run("--database", "jdbc:nothing:x?password=secret", "-e", "VALUES 1").errors,
        allOf(containsString("--driver"), not(containsString("secret"))));
  }

  @Test
  void aFolderBecomesTablesThatACatalogKeeps() throws IOException {
    file("it's data/Users.CSV", "id;name\n1;Ann\n2;Bo\n");
    file("it's data/visits/day=1/part.csv", "id\n2\n2\n");
    file("it's data/broken.csv", "a,b\n1\n");
    file("it's data/notes.txt", "no table");
    String data = folder.resolve("it's data").toString();
    String catalog = folder.resolve("catalog").toString();
    String join = "SELECT name || COUNT(*) FROM users JOIN visits USING (id) GROUP BY name";
    Outcome first = run("--data", data, "--catalog", catalog, "-e", join);
    assertThat(first.output, containsString("Bo2"));
    assertThat(first.errors, stringContainsInOrder("broken.csv, line 2", "Users, visits"));
    assertThat(run("--data", data, "--catalog", catalog, "-e", join).output, containsString("Bo2"));
    assertThat(run("--catalog=" + catalog, "-e", join).output, containsString("Bo2"));
  }

  @Test
  void aScriptReadsOnlyTheFilesThatItNeeds() throws IOException {
    file("it's/users.csv", "id\n42\n");
    file("it's/broken.csv", "a,b\n1\n");
    String data = folder.resolve("it's").toString();
    Outcome named = run("--data", data, "-e", "SET SQL_DIALECT=IMPALA; SELECT id FROM USERS");
    assertThat(named.errors, named.output, containsString("42"));
    assertThat(named.errors, not(containsString("line 2")));
    Outcome listed = run("--data", data, "-e", "SHOW TABLES");
    assertThat(listed.output, containsString("users"));
    assertThat(listed.errors, containsString("broken.csv, line 2"));
    assertThat(
        run("--data", data, "-e", "SELECT id FROM usres").errors,
        containsString("did you mean 'users'"));
  }

  @Test
  void theSessionThatTheLauncherArchivesRunsToItsEnd() {
    Outcome outcome = run("--var", "folder=" + folder, "-f", "src/main/launcher/typical.sql");
    assertThat(outcome.errors, outcome.status, is(0));
  }

  @Test
  void everyFileThatIsNoTableIsNamed() throws IOException {
    for (String name :
        List.of(
            "a.csv", "b.xlsx", "c.csv.xz", "d.json", "e/f.xlsx", "_g/h.csv", ".i", "~$b.xlsx")) {
      file(name, "n\n1\n");
    }
    String errors = run("--data", folder.toString(), "-e", "SELECT * FROM a").errors;
    assertThat(
        errors,
        stringContainsInOrder(
            "_g is not read",
            "b.xlsx is not read: save each sheet",
            "c.csv.xz is not read: unpack it",
            "d.json is not read",
            "e is not read: it holds no",
            ": a\n"));
    assertThat(errors, allOf(not(containsString(".i ")), not(containsString("~$"))));
  }

  @Test
  void aFileWhoseNameIsTakenGetsAnother() throws IOException {
    file("one/metadata.csv", "n\n1\n");
    file("one/sales.csv", "n\n20\n");
    file("one/_old.csv", "n\n300\n");
    file("two/sales.csv", "n\n4000\n");
    file("two/region.csv", "n\n50000\n");
    String[] words = {
      "--data", folder.resolve("one").toString(),
      "--data", folder.resolve("two").toString(),
      "--catalog", folder.resolve("catalog").toString(),
      "--tpch", "0.001",
      "-e",
          "SELECT a.n + b.n + c.n + d.n + e.n FROM metadata_csv a, sales b, _old c, sales_csv d, region_csv e"
    };
    for (int run = 0; run < 2; run++) {
      Outcome outcome = run(words);
      assertThat(outcome.errors, outcome.output, containsString("54321"));
      assertThat(
          outcome.errors,
          stringContainsInOrder(
              "metadata.csv is the table metadata_csv, since",
              ": _old, metadata_csv, sales\n",
              ": region_csv, sales_csv\n"));
    }
  }

  @Test
  void aModelAndAConfigurationAreLoaded() throws IOException {
    String model =
        file(
            "model.json",
            "{version: '1.0', schemas: [{name: 's', tables: [{name: 'v', type: 'view', sql: 'VALUES 41 + 1'}]}]}");
    Outcome outcome =
        run(
            "--model",
            model,
            "--config",
            file("options.properties", "EXECUTORS=17"),
            "-e",
            "SELECT * FROM s.v; SET");
    assertThat(outcome.output, stringContainsInOrder("42", "EXECUTORS", "17"));
  }

  @Test
  void theProfileMarksTroubleAndKeepsTextAsText() throws IOException {
    Path page = folder.resolve("the profile.html");
    Outcome outcome =
        run(
            "-e",
                "CREATE TABLE n AS WITH RECURSIVE r (i) AS (VALUES 1 UNION ALL SELECT i + 1 FROM r WHERE i < 90) SELECT * FROM r",
            "-e", "ALTER TABLE n SET TBLPROPERTIES ('numRows'='2')",
            "-e",
                "SELECT MAX(n.i + \"<img src=x>\".i) FROM n, n \"<img src=x>\" WHERE CAST(n.i AS VARCHAR) <> '</p><script>{{nodes}}$1'",
            "-e", "SET; !profile " + page);
    assertThat(outcome.errors, outcome.status, is(0));
    String html = Files.readString(page);
    assertThat(
        html,
        stringContainsInOrder(
            "SELECT MAX",
            "&lt;script&gt;{{nodes}}$1",
            "class=\"badge estimate\"",
            "NESTED LOOP JOIN"));
    assertThat(html, allOf(not(containsString("<script")), not(containsString("<img"))));
  }
}
