package dev.dovetail.volcano;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import com.google.common.base.Throwables;
import dev.dovetail.Rows;
import dev.dovetail.exec.DovetailToEnumerableConverter;
import dev.dovetail.exec.batch.TimeValues;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.exec.expr.KernelSampleEvaluator;
import dev.dovetail.jdbc.SessionAccess;
import dev.dovetail.jdbc.session.Execution;
import dev.dovetail.jdbc.session.Session;
import dev.dovetail.planner.PlannedQuery;
import dev.dovetail.planner.PlannerContext;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.PhysicalDelegate;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.plans.GoldenPlansTest;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableInterpretable;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.runtime.Bindable;
import org.apache.calcite.tools.Programs;
import org.apache.calcite.util.Util;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The queries of the golden plans and of the answer scripts get the same joins and the same rows
 * from {@code register}, in a Volcano planner with Calcite's default rules, as from the driver.
 * Other tests hold the driver to the scripts.
 */
class ScriptsThroughRulesTest {
  private static final Path RESOURCES = Path.of("src/test/resources");
  private static final Pattern STEP =
      Pattern.compile("(?ms)^!run ([\\w.]+)$|^!use (\\w+)$|^([A-Z]{3,} .*?);$");

  @ParameterizedTest
  @ValueSource(strings = {"distribution", "hints", "order", "placement", "rewrites", "tpch"})
  void goldenPlansHaveTheSameJoins(String name) throws Exception {
    forEachQuery(
        RESOURCES.resolve("plans/" + name + ".iq"),
        (driver, sql) -> {
          PlannedQuery direct = driver.plan(translate(driver, sql));
          RelNode plan = byRules(driver, sql, false);
          assertThat(sql, joins(plan), is(joins(direct.root())));
          // The tables of the other scripts have statistics, but no rows.
          if (name.equals("tpch")) {
            assertSameRows(driver, sql, direct, plan);
          }
          return true;
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "correlation",
        "guards",
        "join-conditions",
        "keys",
        "outer-joins",
        "quantified",
        "rewrites",
        "scalar"
      })
  void answerScriptsGiveTheSameRows(String name) throws Exception {
    AtomicInteger turn = new AtomicInteger();
    forEachQuery(
        RESOURCES.resolve("answers/" + name + ".sql"),
        (driver, sql) -> {
          PlannedQuery direct;
          try {
            direct = driver.plan(translate(driver, sql));
          } catch (RuntimeException e) {
            return false; // The script expects it to be refused.
          }
          // Otherwise Calcite's operators get some of the work, and they have their own faults.
          boolean allOurs =
              has(direct.root(), PhysicalJoin.class) && !has(direct.root(), PhysicalDelegate.class);
          if (allOurs) {
            boolean topDown = turn.incrementAndGet() % 2 == 0;
            assertSameRows(driver, sql, direct, byRules(driver, sql, topDown));
          }
          return allOurs;
        });
  }

  private static void assertSameRows(
      Execution driver, String sql, PlannedQuery direct, RelNode plan) {
    assertThat(
        sql,
        outcome(() -> run(plan, driver)),
        is(outcome(() -> driver.start(direct).rows().cast(Object.class))));
  }

  private static boolean has(RelNode node, Class<?> kind) {
    return kind.isInstance(node) || node.getInputs().stream().anyMatch(input -> has(input, kind));
  }

  private static RelNode translate(Execution driver, String sql) {
    return driver.newTranslator().translate(sql).rel();
  }

  private static RelNode byRules(Execution driver, String sql, boolean topDown) {
    RelNode logical = translate(driver, sql);
    VolcanoPlanner planner = (VolcanoPlanner) logical.getCluster().getPlanner();
    planner.setTopDownOpt(topDown);
    RelOptUtil.registerDefaultRules(planner, false, false);
    // These need the collation trait, which the translator's planner lacks.
    planner.removeRule(EnumerableRules.ENUMERABLE_MERGE_JOIN_RULE);
    planner.removeRule(EnumerableRules.ENUMERABLE_MERGE_UNION_RULE);
    if (hasSubquery(logical)) {
      // They would take a subquery for free, and then fail to generate its code.
      planner.removeRule(CoreRules.FILTER_REDUCE_EXPRESSIONS);
      planner.removeRule(EnumerableRules.ENUMERABLE_FILTER_RULE);
      planner.removeRule(EnumerableRules.ENUMERABLE_PROJECT_RULE);
      planner.removeRule(EnumerableRules.ENUMERABLE_JOIN_RULE);
    }
    DovetailToEnumerableConverter.register(
        planner,
        PlannerContext.of(driver.options())
            .withStatistics(driver.catalog())
            .withEvaluator(new KernelSampleEvaluator(logical.getCluster().getRexBuilder())));
    RelTraitSet wanted = logical.getTraitSet().replace(EnumerableConvention.INSTANCE);
    planner.setRoot(planner.changeTraits(logical, wanted));
    return Programs.calc(DefaultRelMetadataProvider.INSTANCE)
        .run(planner, planner.findBestExp(), wanted, List.of(), List.of());
  }

  private static boolean hasSubquery(RelNode node) {
    return Nodes.expressions(node).stream().anyMatch(e -> RexUtil.SubQueryFinder.find(e) != null)
        || node.getInputs().stream().anyMatch(ScriptsThroughRulesTest::hasSubquery);
  }

  private static Enumerable<Object> run(RelNode plan, Execution driver) {
    Map<String, Object> stashed = new HashMap<>();
    Bindable<?> bindable =
        EnumerableInterpretable.toBindable(
            stashed, null, (EnumerableRel) plan, EnumerableRel.Prefer.ARRAY);
    return bindable.bind(new RunContext(driver.dataContext(), stashed)).cast(Object.class);
  }

  /** The sorted rows, or the first words of the error. */
  private static String outcome(Supplier<Enumerable<Object>> rows) {
    try {
      return rows.get().toList().stream()
          .map(TimeValues::toCalcite)
          .map(row -> Arrays.deepToString(row instanceof Object[] all ? all : new Object[] {row}))
          .sorted()
          .toList()
          .toString();
    } catch (RuntimeException e) {
      return String.valueOf(Throwables.getRootCause(e));
    }
  }

  /** Each join with its exchanges, and each scan, in the order of the tree. */
  private static List<String> joins(RelNode node) {
    List<String> lines = new ArrayList<>();
    if (node instanceof PhysicalJoin join) {
      lines.add(join.getRelTypeName() + " " + join.kind());
      for (RelNode input : join.getInputs()) {
        lines.add(input instanceof PhysicalExchange moved ? moved.kind().name() : "stays");
      }
    } else if (node.getTable() != null) {
      lines.add(Util.last(node.getTable().getQualifiedName()));
    }
    node.getInputs().forEach(input -> lines.addAll(joins(input)));
    return lines;
  }

  /** Runs a script's other statements on the driver. {@code check} says if it took the query. */
  private static void forEachQuery(Path script, BiPredicate<Execution, String> check)
      throws Exception {
    int checked = 0;
    Connection connection = GoldenPlansTest.connect("empty");
    for (MatchResult step : STEP.matcher(Files.readString(script)).results().toList()) {
      String sql = step.group(3);
      if (step.group(1) != null) {
        String setUp = Files.readString(script.resolveSibling(step.group(1)));
        Rows.execute(connection, setUp.strip().split(";\\s*"));
      } else if (step.group(2) != null) {
        connection.close();
        connection = GoldenPlansTest.connect(step.group(2));
      } else if (sql.matches("(?s)(SELECT|WITH) .*")) {
        try (Execution driver = session(connection).begin(null, 0)) {
          checked += check.test(driver, sql) ? 1 : 0;
        }
      } else if (!sql.startsWith("EXPLAIN")) {
        Rows.execute(connection, sql);
      }
    }
    connection.close();
    assertThat(checked, greaterThan(2));
  }

  private static Session session(Connection connection) throws Exception {
    Field session = SessionAccess.class.getDeclaredField("session");
    session.setAccessible(true);
    return (Session) session.get(connection.unwrap(SessionAccess.class));
  }
}
