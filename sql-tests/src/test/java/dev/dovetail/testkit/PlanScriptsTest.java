package dev.dovetail.testkit;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kit must fail when a plan changes, and record only what is worth keeping. */
class PlanScriptsTest {
  private static final PlanScripts PLANNER =
      PlanScripts.onPlanner(sql -> "02:JOIN\n|\n|--01:" + sql.replace("\n", " ") + "\n|\n00:SCAN");
  private static final PlanScripts JDBC =
      PlanScripts.onConnections(name -> DriverManager.getConnection("jdbc:duckdb:"));
  private static final String SCRIPT =
      "# A comment.\nSELECT\n1;\n02:JOIN\n|\n|--01:SELECT 1\n|\n00:SCAN\n!explain\n\n";

  private final String recordingBefore = System.getProperty(GoldenFile.RECORD, "false");
  @TempDir Path folder;

  @BeforeEach
  void compare() {
    System.setProperty(GoldenFile.RECORD, "false");
  }

  @AfterEach
  void restore() {
    System.setProperty(GoldenFile.RECORD, recordingBefore);
  }

  @Test
  void changedPlanFailsWithDiffAndLeavesTheFile() throws IOException {
    PLANNER.check(write(SCRIPT));
    PLANNER.check(write(SCRIPT.replace("\n", "\r\n")));
    String stale = SCRIPT.replace("01:SELECT 1", "01:OLD");
    Path script = write(stale);
    assertThat(
        failure(PLANNER, script),
        allOf(
            containsString("\n-|--01:OLD\n+|--01:SELECT 1\n"),
            containsString("-Ddovetail.record=true")));
    assertThat(Files.readString(script), is(stale));
  }

  @Test
  void recordingFillsInPlans() throws IOException {
    Path script = write("# A comment.\nSELECT\n1;\n!explain\n\n");
    System.setProperty(GoldenFile.RECORD, "true");
    PLANNER.check(script);
    assertThat(Files.readString(script), is(SCRIPT));
  }

  @Test
  void statementsRunOnTheCallersConnection() throws IOException {
    Files.writeString(
        folder.resolve("schema.sql"),
        "CREATE TABLE t (s VARCHAR);\nINSERT INTO t\nVALUES ('a;b');\n-- The end.\n");
    String script =
        "!use any\n!run schema.sql\nINSERT INTO t VALUES (NULL);\n!run\nSELECT s, 7 FROM t ORDER BY s;\na;b | 7\nnull | 7\n!lines\nSELECT * FROM nowhere;\nnowhere\n!error\n";
    JDBC.check(write(script));
    assertThat(
        failure(JDBC, write(script.replace("null | 7", "null | 8"))), containsString("+null | 7"));
  }

  @Test
  void rowsMayComeFromAConnectionAndPlansFromElsewhere() throws IOException {
    Path script = write("!use any\nSELECT 1;\n1\n!lines\nplan of SELECT 1\n!explain\n");
    JDBC.withExplainer(sql -> "plan of " + sql).check(script);
    assertThat(failure(JDBC, script), containsString("-plan of SELECT 1"));
  }

  @Test
  void failedStatementsAreNeverRecorded() throws IOException {
    System.setProperty(GoldenFile.RECORD, "true");
    for (String command : new String[] {"!explain", "!run", "!lines", "!ok", "!update"}) {
      String text = "!use any\nSELECT * FROM nowhere;\n" + command + "\n";
      Path script = write(text);
      assertThat(command, failure(JDBC, script), containsString("nowhere"));
      assertThat(Files.readString(script), is(text));
    }
  }

  @Test
  void anErrorThatDidNotComeIsNeverRecorded() throws IOException {
    System.setProperty(GoldenFile.RECORD, "true");
    Path script = write("!use any\nSELECT 1;\noverflow\n!error\n");
    assertThat(failure(JDBC, script), containsString("Expected error"));
  }

  @Test
  void whatIsRecordedPassesWhateverItsLinesLookLike() throws IOException {
    PlanScripts odd = PlanScripts.onPlanner(sql -> "#1 JOIN\n\n!SCAN\nsql: SELECT 2;\nend");
    Path script = write("SELECT 1;\n!explain\n");
    System.setProperty(GoldenFile.RECORD, "true");
    odd.check(script);
    System.setProperty(GoldenFile.RECORD, "false");
    odd.check(script);
    assertThat(Files.readString(script), containsString("#1 JOIN"));
  }

  @Test
  void scriptWithoutConnectionSaysSo() throws IOException {
    assertThat(failure(JDBC, write("SELECT 1;\n!explain\n")), containsString("!use NAME"));
  }

  @Test
  void folderWithoutScriptsIsAnError() throws IOException {
    assertThrows(IllegalArgumentException.class, () -> PLANNER.testsIn(folder));
    write(SCRIPT);
    assertThat(PLANNER.testsIn(folder).count(), is(1L));
  }

  private Path write(String text) throws IOException {
    return Files.writeString(folder.resolve("plans.iq"), text);
  }

  private static String failure(PlanScripts scripts, Path script) {
    return assertThrows(AssertionError.class, () -> scripts.check(script)).getMessage();
  }
}
