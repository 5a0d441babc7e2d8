package dev.dovetail.testkit;

import static dev.dovetail.testkit.PlanMatchers.hasJoinOrder;
import static dev.dovetail.testkit.PlanMatchers.hasJoins;
import static dev.dovetail.testkit.PlanMatchers.hasNoWarnings;
import static dev.dovetail.testkit.PlanMatchers.isRecordedIn;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each matcher accepts the plan that it describes, and no other. */
class PlanMatchersTest {
  private static final String PLAN =
      """
      04:NESTED LOOP JOIN [CROSS JOIN, BROADCAST]
      |--02:SCAN MEMORY [ref.stores]
      03:HASH JOIN [INNER JOIN, PARTITIONED]
      |--01:SCAN EXTERNAL [sales.customers c]
      00:SCAN EXTERNAL [sales.orders o]
      """;

  @Test
  void joins() {
    assertThat(PLAN, hasJoins("CROSS JOIN, BROADCAST", "INNER JOIN, PARTITIONED"));
    assertThat(PLAN, not(hasJoins("INNER JOIN, PARTITIONED")));
  }

  @Test
  void order() {
    assertThat(PLAN, hasJoinOrder("o", "c", "ref.stores"));
    assertThat(PLAN, not(hasJoinOrder("c", "o", "ref.stores")));
  }

  @Test
  void aScanOfSeveralTablesCountsEach() {
    String plan = PLAN.replace("MEMORY [ref.stores]", "JDBC [ref.stores s, ref.towns t]");
    assertThat(plan, hasJoinOrder("o", "c", "s", "t"));
  }

  @Test
  void aPredicatesTextIsNoNode() {
    String plan = PLAN + "   predicates: o.note = '07:SCAN CSV [x] 08:HASH JOIN [y]'\n";
    assertThat(plan, hasJoinOrder("o", "c", "ref.stores"));
    assertThat(plan, hasJoins("CROSS JOIN, BROADCAST", "INNER JOIN, PARTITIONED"));
  }

  @Test
  void warnings() {
    assertThat(PLAN, hasNoWarnings());
    assertThat("WARNING: no statistics\n" + PLAN, not(hasNoWarnings()));
  }

  @Test
  void goldenFile(@TempDir Path folder) throws IOException {
    assumeFalse(Boolean.getBoolean(GoldenFile.RECORD));
    Path file = Files.writeString(folder.resolve("plan.txt"), PLAN);
    assertThat(PLAN, isRecordedIn(file));
    assertThat(PLAN.replace("PARTITIONED", "BROADCAST"), not(isRecordedIn(file)));
    assertThat("", not(isRecordedIn(folder.resolve("missing.txt"))));
  }
}
