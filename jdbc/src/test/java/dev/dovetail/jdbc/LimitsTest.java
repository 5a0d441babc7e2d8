package dev.dovetail.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.memory.MemoryBudget;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What keeps one connection from harming the application, and the connections beside it. */
@Timeout(120)
class LimitsTest {
  private static final String NUMBERS =
      "CREATE TABLE n AS WITH d(i) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) SELECT a.i + 10 * b.i + 100 * c.i AS i FROM d a, d b, d c";

  private final MemoryBudget budget = MemoryBudget.ofJvm();

  @TempDir Path folder;

  @Test
  void sqlCannotPassACeiling() throws IOException, SQLException {
    Path config = Files.writeString(folder.resolve("config"), "MEM_LIMIT=1g\nTHREADS=9");
    try (Database db =
        new Database("max_mem_limit=1m;max_scratch_limit=0;max_threads=1;config=" + config)) {
      assertThat(db.warnings("SET MEM_LIMIT=0"), contains(containsString("max_mem_limit")));
      assertThat(db.error("SET max_threads=4"), containsString("connection property"));
      db.run(NUMBERS);
      for (String sql :
          List.of(
              "SET SCRATCH_LIMIT=-1",
              "SET THREADS=8",
              "UNSET MEM_LIMIT",
              "SET PLANNER_DEFAULTS=TRINO",
              "UNSET ALL")) {
        assertThat(db.run(sql).query("SET"), containsString("THREADS,1,1,"));
        assertThat(
            db.error("SELECT a.i, b.i FROM n a, n b ORDER BY 1, 2"),
            containsString("forbids spilling"));
      }
      assertThat(db.warnings("SET MEM_LIMIT=512k"), is(List.of()));
    }
    assertThat(
        assertThrows(SQLException.class, () -> new Database("max_threads=many")).getMessage(),
        containsString("max_threads"));
  }

  @Test
  void surveysSamplesAndStatisticsObeyTheThreads() throws IOException, SQLException {
    assertThat(threadsForFiles(2), everyItem(greaterThan(0)));
    assertThat(threadsForFiles(1), everyItem(is(0)));
  }

  /** Returns how many threads each of some statements starts. */
  private List<Integer> threadsForFiles(int maxThreads) throws IOException, SQLException {
    Path root = Files.createDirectories(folder.resolve(maxThreads + "/many")).getParent();
    String rows = "a,b\n" + ("1," + "x".repeat(100) + "\n").repeat(20_000);
    Path large = Files.writeString(root.resolve("large.csv"), rows);
    for (int i = 0; i < 130; i++) {
      Files.writeString(root.resolve("many/" + i + ".csv"), "a,b\n1,x\n");
    }
    AtomicInteger started = new AtomicInteger();
    ThreadLocal<Boolean> inherited =
        new InheritableThreadLocal<>() {
          @Override
          protected Boolean childValue(Boolean parent) {
            started.incrementAndGet();
            return parent;
          }
        };
    List<Integer> counts = new ArrayList<>();
    try (Database db = new Database("file_root=" + root + ";THREADS=2;max_threads=" + maxThreads)) {
      db.run("CREATE EXTERNAL TABLE many STORED AS CSV LOCATION '" + root.resolve("many") + "'");
      inherited.set(true);
      db.run("CREATE EXTERNAL TABLE large STORED AS CSV LOCATION '" + large + "'");
      counts.add(started.getAndSet(0));
      for (String sql :
          List.of("SELECT MAX(a) FROM large", "EXPLAIN SELECT a FROM many", "COMPUTE STATS many")) {
        Files.writeString(large, "2,y\n", StandardOpenOption.APPEND);
        db.run(sql);
        counts.add(started.getAndSet(0));
      }
    } finally {
      inherited.remove();
    }
    return counts;
  }

  @Test
  void aFunctionMayWidenRowsAThousandfold() throws SQLException {
    String wide = "RPAD(CAST(i AS VARCHAR), 20000 + i, 'x')";
    try (Database db = new Database("MEM_LIMIT=8m").run(NUMBERS)) {
      assertThat(
          db.query("SELECT COUNT(*), SUM(i) FROM n WHERE CHAR_LENGTH(" + wide + " || 'y') > 20500"),
          is("500,374750"));
      assertThat(
          db.query(
              "SELECT i, CHAR_LENGTH(p) FROM (SELECT i, "
                  + wide
                  + " AS p FROM n ORDER BY p OFFSET 998) w"),
          is("99,20099; 9,20009"));
      assertThat(
          db.query(
              "SELECT COUNT(*), COUNT(p) FROM (SELECT "
                  + wide
                  + " AS p FROM n) w GROUP BY ROLLUP (p) HAVING COUNT(*) > 1"),
          containsString("1000,"));
    }
  }

  @Test
  void aGiantValueIsCounted() throws SQLException {
    try (Database db = new Database("MEM_LIMIT=32m").run(NUMBERS)) {
      assertThat(
          db.query("SELECT CHAR_LENGTH(REPEAT('x', 2000000 + i)) FROM n WHERE i = 1"),
          is("2000001"));
      String two = "REPEAT('x', 2000000 + i)";
      for (String giant :
          List.of(
              "REPEAT('x', 6000000 + i)",
              "LPAD('x', 6000000 + i, 'y')",
              "REPLACE(" + two + ", 'x', 'abc')",
              two + " || " + two + " || " + two)) {
        assertThat(
            db.error("SELECT " + giant + " FROM n WHERE i = 1"),
            containsString("does not fit in memory: a value of"));
      }
      assertThat(budget.usedBytes(), is(0L));
    }
  }

  @Test
  void largeConstantsAreCountedTogether() throws SQLException {
    String constants = list(40, i -> "REPEAT('x', " + (200_000 + i) + ")");
    try (Database db = new Database("MEM_LIMIT=32m")) {
      assertThat(db.error("SELECT " + constants), containsString("does not fit in memory"));
      assertThat(db.query("SELECT CHAR_LENGTH(REPEAT('x', 200000))"), is("200000"));
    }
  }

  @Test
  void aFewGroupsWithLongKeysSpill() throws SQLException {
    String sql = "SELECT DISTINCT RPAD(CAST(i AS VARCHAR), 500000, 'x') FROM n WHERE i < 50";
    try (Database db = new Database("MEM_LIMIT=8m;THREADS=1").run(NUMBERS)) {
      assertThat(db.query("SELECT COUNT(*) FROM (" + sql + ") d"), is("50"));
      assertThat(db.run("SET SCRATCH_LIMIT=0").error(sql), containsString("forbids spilling"));
    }
  }

  /** Each form is nested 40 deep, around the values 0, 1, 2, 3 and NULL. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          GREATEST(LEAST(@ + 1, 42), 2)                             | 41; 41; 42; 42; null
          NULLIF(@ + 1, 2)                                          | null; null; 42; 43; null
          CASE WHEN @ BETWEEN 1 AND 2.5 THEN 1 ELSE 7 END           | 7; 1; 1; 7; 7
          CASE WHEN @ NOT BETWEEN SYMMETRIC 2 AND 1 THEN 3 END      | 3; null; null; 3; null
          CASE WHEN @ IN (1, 3, i + 10) THEN i END                  | null; 1; null; 3; null
          CASE WHEN i <> 0 THEN GREATEST(@, 6 / i) END              | null; 6; 3; 3; null
          CHAR_LENGTH(GREATEST(REPEAT('a', @), 'aa'))               | 2; 2; 2; 3; null
          """)
  void anOperandThatIsRepeatedMayBeNested(String form, String expected) throws SQLException {
    String nested = "i";
    for (int level = 0; level < 40; level++) {
      nested = form.replace("@", nested);
    }
    try (Database db = new Database("")) {
      assertThat(
          db.query("SELECT " + nested + " FROM (VALUES 0, 1, 2, 3, NULL) t(i) ORDER BY i"),
          is(expected));
    }
  }

  @Test
  void greatestTakesHundredsOfOperands() throws SQLException {
    String operands = list(600, n -> "i + " + n * 7 % 600);
    try (Database db = new Database("")) {
      assertThat(
          db.query(
              "SELECT GREATEST(%1$s), LEAST(%1$s, 0.5) FROM (VALUES 0, 1, NULL) t(i) ORDER BY i"
                  .formatted(operands)),
          is("599,0.0; 600,0.5; null,null"));
    }
  }

  @Test
  void aRunningListGoesOnFromTheRowBefore() throws SQLException {
    try (Database db = new Database("")) {
      assertThat(
          db.query(
              """
              SELECT LISTAGG(s, '-') OVER (PARTITION BY p ORDER BY i)
              FROM (VALUES (1, 1, NULL), (1, 2, 'a'), (1, 3, NULL), (1, 4, 'b'), (1, 5, 'c'),
                (2, 6, 'd'), (2, 7, 'e')) t(p, i, s) ORDER BY i"""),
          is("null; a; a; a-b; a-b-c; d; d-e"));
    }
  }

  private static String list(int count, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(", "));
  }

  @Test
  void droppingATableGivesItsMemoryBack() throws SQLException {
    String create = " TABLE t AS SELECT a.i FROM n a, n b";
    try (Database db = new Database("").run(NUMBERS)) {
      for (String end : List.of("DROP TABLE t", "CREATE OR REPLACE TABLE t (i INT)", "")) {
        db.run("CREATE OR REPLACE" + create);
        long full = budget.tableBytes();
        if (end.isEmpty()) {
          db.connection.close();
        } else {
          db.run(end);
        }
        assertThat(end, budget.tableBytes(), lessThan(full - 7_000_000));
      }
    }
  }

  @Test
  void aQueryThatBeganBeforeADropStillReadsTheTable() throws SQLException {
    try (Database db =
            new Database("THREADS=1").run(NUMBERS, "CREATE TABLE late AS SELECT -1 AS i");
        Statement statement = db.connection.createStatement()) {
      ResultSet rows = statement.executeQuery("SELECT i FROM n UNION ALL SELECT i FROM late");
      db.run("DROP TABLE late");
      assertThat(Database.text(rows), containsString("-1"));
    }
  }

  @Test
  void aConnectionThatIsLostGivesItsMemoryBack() throws SQLException, InterruptedException {
    ResultSet rows =
        new Database("")
            .run(NUMBERS)
            .connection
            .createStatement()
            .executeQuery("SELECT a.i FROM n a, n b WHERE b.i < 200 ORDER BY 1");
    System.gc();
    assertThat(budget.usedBytes(), greaterThan(0L));
    assertThat(rows.next(), is(true));
    rows = null;
    while (budget.usedBytes() > 0) {
      System.gc();
      Thread.sleep(10);
    }
  }

  @Test
  void aWaitForOneCatalogEndsAndHoldsUpNoOther() throws Exception {
    Path locked = Files.createDirectory(folder.resolve("locked"));
    try (Database waiting = new Database("catalog=" + locked);
        Database other = new Database("catalog=" + folder.resolve("other"));
        Statement statement = waiting.connection.createStatement();
        FileChannel file =
            FileChannel.open(
                locked.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      file.lock();
      FutureTask<Boolean> task = new FutureTask<>(() -> statement.execute("CREATE SCHEMA s"));
      Thread thread = new Thread(task);
      thread.start();
      while (thread.getState() != Thread.State.TIMED_WAITING) {
        Thread.sleep(1);
      }
      other.run("CREATE SCHEMA s");
      assertThat(waiting.query("SELECT 1"), is("1"));
      statement.cancel();
      assertThat(
          assertThrows(ExecutionException.class, task::get).getMessage(),
          containsString("cancelled"));
    }
  }

  @Test
  void anInterruptIsNotTakenForDamage() throws IOException, SQLException {
    Path file = Files.writeString(folder.resolve("t.csv"), "k\n1\n");
    try (Database db = new Database("file_root=" + folder)) {
      db.run("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '" + file + "'");
      Thread.currentThread().interrupt();
      String message = db.error("SELECT k FROM t");
      assertThat(Thread.interrupted(), is(true));
      assertThat(message, is("The statement was interrupted."));
      assertThat(db.query("SELECT k FROM t"), is("1"));
    }
  }

  @Test
  void aFileOfTheSameSizeAndTimeIsReadAgain() throws IOException, SQLException {
    Path file = Files.writeString(folder.resolve("t.csv"), "k\n1\n2\n3\n");
    FileTime time = Files.getLastModifiedTime(file);
    try (Database db = new Database("file_root=" + folder)) {
      db.run("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '" + file + "'");
      assertThat(db.query("SELECT SUM(k) FROM t"), is("6"));
      String plan = db.query("EXPLAIN SELECT k FROM t");
      Files.setLastModifiedTime(Files.writeString(file, "k\n100\n7\n"), time);
      assertThat(db.query("EXPLAIN SELECT k FROM t"), not(is(plan)));
      assertThat(db.query("SELECT SUM(k) FROM t"), is("107"));
    }
  }

  @Test
  void twoDotsDoNotTellWhatExistsOutsideTheRoot() throws IOException, SQLException {
    Path root = Files.createDirectory(folder.resolve("root"));
    Files.createDirectory(folder.resolve("present"));
    Files.writeString(root.resolve("t.csv"), "k\n1\n");
    try (Database db = new Database("file_root=" + root)) {
      for (String outside : List.of("present", "absent")) {
        db.run(
            "CREATE OR REPLACE EXTERNAL TABLE t STORED AS CSV LOCATION '%s/../%s/../root/t.csv'"
                .formatted(root, outside));
        assertThat(db.query("SELECT k FROM t"), is("1"));
      }
    }
  }
}
