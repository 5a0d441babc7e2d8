package dev.dovetail.planner.advice;

import static dev.dovetail.planner.advice.Finding.Kind.HARMFUL_HINT;
import static dev.dovetail.planner.advice.Finding.Kind.IDLE_RUNTIME_FILTER;
import static dev.dovetail.planner.advice.Finding.Kind.LARGE_BROADCAST;
import static dev.dovetail.planner.advice.Finding.Kind.LARGE_NESTED_LOOP;
import static dev.dovetail.planner.advice.Finding.Kind.MISSING_STATISTICS;
import static dev.dovetail.planner.advice.Finding.Kind.NEEDLESS_HINT;
import static dev.dovetail.planner.advice.Finding.Kind.SKEWED_KEY;
import static dev.dovetail.planner.advice.Finding.Kind.SPILL;
import static dev.dovetail.planner.advice.Finding.Kind.STALE_STATISTICS;
import static dev.dovetail.planner.advice.Finding.Kind.WRONG_ESTIMATE;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.dovetail.planner.PlannedQuery;
import dev.dovetail.planner.Planner;
import dev.dovetail.planner.PlannerContext;
import dev.dovetail.planner.SizedTables;
import dev.dovetail.planner.explain.PlanOutline;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.sql.SqlTranslator;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.CommonValue;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.StatisticsSource;
import dev.dovetail.stats.TableStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.DataContext;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;

/** Each finding appears where it should, with its remedy, and nowhere else. */
class AdvisorTest {
  private static final String JOIN = "SELECT * FROM fact f JOIN dim d ON f.k = d.k";

  private final Map<String, TableStatistics> tables =
      new HashMap<>(
          Map.of("fact", table(1e10, 1e6), "dim", table(1e6, 1e6), "big", table(1e9, 1e9)));
  private Options options = Options.DEFAULT.with("EXECUTORS", "20");
  private boolean hasData = true;

  private static TableStatistics table(double rows, double keys) {
    return TableStatistics.ofRows(rows)
        .withColumn(0, ColumnStatistics.UNKNOWN.withDistinctValues(keys))
        .withColumn(1, ColumnStatistics.UNKNOWN.withDistinctValues(10));
  }

  @Test
  void goodPlanAndRunNeedNoAdvice() {
    assertThat(advise(JOIN), is(empty()));
    assertThat(
        advise(JOIN, Map.of("fact", ran(1e10), "dim", ran(1e6), "JOIN", ran(5e9))), is(empty()));
  }

  @Test
  void forcedOrderThatMultipliesRowsFirst() {
    tables.put("many", table(1e5, 10));
    String from =
        " * FROM fact f JOIN many m ON f.v = m.v JOIN dim d ON f.k = d.k WHERE d.k < 0 AND d.v = 3";
    assertThat(advise("SELECT" + from), is(empty()));
    Finding straight = only(Finding.Kind.FORCED_ORDER, advise("SELECT STRAIGHT_JOIN" + from));
    assertThat(
        straight.remedy(), is("Do without STRAIGHT_JOIN, and cost chooses LEADING(f, d, m)"));
    assertThat(
        only(Finding.Kind.FORCED_ORDER, advise("SELECT /*+ LEADING(f, m) */" + from)).problem(),
        containsString("LEADING(f, m) forces"));
    assertThat(advise("SELECT /*+ LEADING(f, d) */" + from), is(empty()));
    options = options.with("JOIN_REORDERING_STRATEGY", "NONE").with("EXPLAIN_LEVEL", "VERBOSE");
    assertThat(
        only(Finding.Kind.FORCED_ORDER, advise("SELECT" + from)).remedy(),
        containsString("without JOIN_REORDERING_STRATEGY=NONE"));
  }

  @Test
  void forcedOrderIsComparedOnlyWhenAskedFor() {
    SizedTables sized = new SizedTables().add("a", 1e6, 1e3).add("b", 1e3, 1e3);
    AtomicInteger work = new AtomicInteger();
    PlannedQuery plan =
        Planner.plan(
            sized.translate("SELECT STRAIGHT_JOIN * FROM b JOIN a USING (c0)").rel(),
            sized.context(options).withCancelCheck(work::incrementAndGet));
    int ofPlanning = work.get();
    assertThat(plan.withWarnings(List.of("earlier")).warnings(), is(List.of("earlier")));
    assertThat(work.get(), is(ofPlanning));
    assertThat(plan.orderChoices().get(0).lost().get(0).text(), is("LEADING(a, b)"));
    assertThat(work.get() > ofPlanning, is(true));
  }

  @Test
  void buildSideThatWillNotFit() {
    options = options.with("MEM_LIMIT", "1MB");
    assertThat(advise(JOIN), is(empty()));
    options = options.with("MEM_LIMIT", "100KB");
    assertThat(only(Finding.Kind.SPILL, advise(JOIN)).problem(), containsString("will spill"));
  }

  @Test
  void keyThatIsRareInEachInputButMakesMostPairs() {
    ColumnStatistics key =
        ColumnStatistics.UNKNOWN
            .withDistinctValues(1e8)
            .withFrequencies(List.of(new CommonValue(0, 0.001)), List.of());
    tables.replaceAll((name, table) -> table(1e9, 1e8).withColumn(0, key));
    Finding inner = only(Finding.Kind.SKEWED_KEY, advise(JOIN));
    assertThat(inner.subject(), containsString("HASH JOIN"));
    assertThat(inner.remedy(), containsString("BROADCAST"));
    assertThat(
        only(Finding.Kind.SKEWED_KEY, advise(JOIN.replace("JOIN", "FULL JOIN"))).remedy(),
        not(containsString("BROADCAST")));
  }

  @Test
  void straightJoinThatBuildsTheLargerSide() {
    String backwards = "SELECT STRAIGHT_JOIN * FROM dim d JOIN fact f ON f.k = d.k";
    assertThat(
        only(HARMFUL_HINT, advise(backwards)).remedy(), containsString("Remove STRAIGHT_JOIN"));
    assertThat(advise(JOIN.replace("SELECT", "SELECT STRAIGHT_JOIN")), is(empty()));
  }

  @Test
  void missingStatistics() {
    tables.put("dim", TableStatistics.UNKNOWN);
    assertThat(only(MISSING_STATISTICS, advise(JOIN)).remedy(), is("COMPUTE STATS dim"));
    hasData = false;
    assertThat(
        only(MISSING_STATISTICS, advise(JOIN)).remedy(),
        containsString("IMPORT STATS dim FROM FILE '...', or ALTER TABLE dim SET TBLPROPERTIES"));
    tables.put("dim", TableStatistics.ofRows(5));
    assertThat(
        only(MISSING_STATISTICS, advise(JOIN)).remedy(),
        containsString("IMPORT STATS dim FROM FILE '...', or ALTER TABLE dim SET COLUMN STATS"));
  }

  @Test
  void remedyQuotesNamesThatNeedIt() {
    tables.put("order", TableStatistics.UNKNOWN);
    tables.put("a \"b", TableStatistics.UNKNOWN);
    assertThat(advise("SELECT * FROM \"order\"").get(0).remedy(), is("COMPUTE STATS `order`"));
    assertThat(advise("SELECT * FROM \"a \"\"b\"").get(0).remedy(), is("COMPUTE STATS `a \"b`"));
  }

  @Test
  void staleStatistics() {
    assertThat(
        only(STALE_STATISTICS, advise(JOIN, Map.of("dim", ran(2e6)))).problem(),
        is("It was planned with 1.00M rows, but has 2.00M"));
    tables.put(
        "dim",
        new TableStatistics(
            OptionalDouble.of(1e6),
            tables.get("dim").columns(),
            List.of(),
            RowSample.EMPTY,
            OptionalDouble.of(1e5)));
    assertThat(only(STALE_STATISTICS, advise(JOIN)).remedy(), is("COMPUTE STATS dim"));
  }

  @Test
  void hints() {
    assertThat(
        only(HARMFUL_HINT, advise(JOIN.replace("JOIN", "JOIN [SHUFFLE]"))).remedy(),
        containsString("SHUFFLE"));
    only(NEEDLESS_HINT, advise(JOIN.replace("JOIN", "JOIN [BROADCAST]")));
    assertThat(
        only(NEEDLESS_HINT, advise(JOIN.replace("JOIN", "FULL JOIN [BROADCAST]"))).problem(),
        containsString("cannot be obeyed"));
    options = options.with("JOIN_DISTRIBUTION_TYPE", "PARTITIONED");
    assertThat(
        "the hint mends the option", advise(JOIN.replace("JOIN", "JOIN [BROADCAST]")), is(empty()));
    options = Options.DEFAULT;
    assertThat(
        only(HARMFUL_HINT, advise("SELECT * FROM dim d JOIN [BROADCAST] fact f ON f.k = d.k"))
            .problem(),
        containsString("larger side"));
  }

  @Test
  void largeNestedLoop() {
    assertThat(
        only(LARGE_NESTED_LOOP, advise("SELECT * FROM fact, dim")).remedy(),
        containsString("join condition"));
    assertThat(advise("SELECT * FROM fact WHERE k > (SELECT MAX(k) FROM dim)"), is(empty()));
  }

  @Test
  void largeForcedBroadcast() {
    assertThat(
        only(LARGE_BROADCAST, advise("SELECT * FROM fact WHERE k NOT IN (SELECT k FROM big)"))
            .remedy(),
        containsString("NOT EXISTS"));
    options = options.with("JOIN_DISTRIBUTION_TYPE", "BROADCAST");
    assertThat(
        only(LARGE_BROADCAST, advise(JOIN.replace("dim", "big"))).remedy(),
        is("SET JOIN_DISTRIBUTION_TYPE=AUTOMATIC"));
    assertThat(advise(JOIN), is(empty()));
  }

  @Test
  void skewedKey() {
    options = options.with("JOIN_DISTRIBUTION_TYPE", "PARTITIONED");
    assertThat(advise(JOIN, Map.of("HASH(f.k)", ran(1e10))), is(empty()));
    Actuals piled = new Actuals(1_000_000, true, 600_000, 0, Map.of());
    assertThat(
        only(SKEWED_KEY, advise(JOIN, Map.of("HASH(f.k)", piled))).problem(),
        containsString("600.00K rows, against a mean of 50.00K"));
    TableStatistics fact = tables.get("fact");
    tables.put(
        "fact",
        fact.withColumn(
            0, fact.column(0).withFrequencies(List.of(new CommonValue(-1, 0.4)), List.of())));
    assertThat(only(SKEWED_KEY, advise(JOIN)).problem(), containsString("40%"));
  }

  @Test
  void onlyTheLowestWrongEstimateIsReported() {
    String sql = JOIN + " WHERE d.v = 1";
    Finding finding = only(WRONG_ESTIMATE, advise(sql, Map.of("dim", ran(20), "JOIN", ran(2e5))));
    assertThat(finding.subject(), containsString("dim"));
    assertThat(finding.problem(), is("It was estimated at 100.00K rows, but put out 20"));
  }

  @Test
  void rowsLostToALimitOrARuntimeFilterAreNoWrongEstimate() {
    assertThat(
        advise(JOIN, Map.of("fact", new Actuals(10, false, 10, 0, Map.of(0, 0L)))), is(empty()));
    Actuals filtered = new Actuals(1000, true, 50, 0, Map.of(0, 9_999_999_000L));
    assertThat(advise(JOIN + " WHERE d.v = 1", Map.of("fact", filtered)), is(empty()));
    assertThat(
        only(
                WRONG_ESTIMATE,
                advise(JOIN + " WHERE d.v = 1", Map.of("fact", filtered, "JOIN", ran(1000))))
            .subject(),
        containsString("JOIN"));
  }

  @Test
  void worstComesFirst() {
    options = options.with("MEM_LIMIT", "64m");
    List<Finding> findings =
        advise(
            JOIN + " WHERE d.v = 1",
            Map.of(
                "fact",
                new Actuals(10_000_000_000L, true, 1, 0, Map.of(0, 0L)),
                "JOIN",
                new Actuals(5, true, 1, 1 << 20, Map.of())));
    assertThat(
        findings.stream().map(Finding::kind).toList(),
        contains(WRONG_ESTIMATE, SPILL, IDLE_RUNTIME_FILTER));
    assertThat(findings.get(1).remedy(), containsString("Raise MEM_LIMIT from 64.00MB"));
    assertThat(findings.get(2).problem(), containsString("RF000"));
  }

  private static Actuals ran(double rows) {
    return new Actuals((long) rows, true, (long) rows / 20, 0, Map.of());
  }

  private static Finding only(Finding.Kind kind, List<Finding> findings) {
    assertThat(findings.toString(), findings.stream().map(Finding::kind).toList(), contains(kind));
    return findings.get(0);
  }

  private List<Finding> advise(String sql) {
    return advise(sql, Map.of());
  }

  /** Each of {@code run} is for the nodes whose labels contain its key. */
  private List<Finding> advise(String sql, Map<String, Actuals> run) {
    SchemaPlus schema = CalciteSchema.createRootSchema(false).plus();
    tables.keySet().forEach(name -> schema.add(name, new Table()));
    StatisticsSource source = table -> tables.get(table.getQualifiedName().get(0));
    PlannedQuery plan =
        Planner.plan(
            SqlTranslator.translate(sql, schema).rel(),
            PlannerContext.of(options).withStatistics(source));
    Map<PhysicalNode, Actuals> actuals = new HashMap<>();
    for (PlanOutline node : PlanOutline.of(plan.root(), Options.ExplainLevel.MINIMAL).flatten()) {
      run.forEach(
          (label, figures) -> {
            if (node.label().contains(label)) {
              actuals.put(node.node(), figures);
              actuals.put(node.output(), figures);
            }
          });
    }
    return new Advisor(options, source, table -> hasData)
        .advise(plan, node -> Optional.ofNullable(actuals.get(node)));
  }

  private static final class Table extends AbstractTable implements ScannableTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("k", SqlTypeName.BIGINT)
          .nullable(true)
          .add("v", SqlTypeName.INTEGER)
          .build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext context) {
      return Linq4j.emptyEnumerable();
    }
  }
}
