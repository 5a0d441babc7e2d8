package dev.dovetail.examples;

import static dev.dovetail.testkit.PlanMatchers.hasJoinOrder;
import static dev.dovetail.testkit.PlanMatchers.hasJoins;
import static dev.dovetail.testkit.PlanMatchers.hasNoWarnings;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;

import dev.dovetail.testkit.PlanScripts;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Guards the plans of a team's queries, given a checked-in catalog of production statistics. */
class ProductionPlansTest {
  private static final Path FOLDER = Path.of("src/test/resources/production");

  private static Connection connect(String name) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:dovetail:executors=40;explain_level=MINIMAL;catalog=" + FOLDER.resolve("catalog"));
  }

  @TestFactory
  Stream<DynamicTest> plansAreAsRecorded() throws IOException {
    return PlanScripts.onConnections(ProductionPlansTest::connect).testsIn(FOLDER);
  }

  @Test
  void purchasesAreNeverSentAnywhereForAProductReport() throws SQLException {
    String plan =
        explain("SELECT * FROM shop.products p JOIN shop.purchases x ON x.product_id = p.id");
    assertThat(
        plan, allOf(hasJoinOrder("x", "p"), hasJoins("INNER JOIN, BROADCAST"), hasNoWarnings()));
  }

  private static String explain(String sql) throws SQLException {
    StringBuilder plan = new StringBuilder();
    try (Connection connection = connect("production");
        Statement statement = connection.createStatement();
        ResultSet lines = statement.executeQuery("EXPLAIN " + sql)) {
      while (lines.next()) {
        plan.append(lines.getString(1)).append('\n');
      }
    }
    return plan.toString();
  }
}
