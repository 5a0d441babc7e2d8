package dev.dovetail.planner.sql;

import static dev.dovetail.planner.sql.TestTables.plan;
import static dev.dovetail.planner.sql.TestTables.translate;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Function;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.DelegatingSchema;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shape and the types of logical plans, and the limits of what is read. */
class SqlTranslatorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SUM(k)                      | BIGINT
          SUM(d)                      | DECIMAL(38, 2)
          AVG(n)                      | DOUBLE
          AVG(d)                      | DECIMAL(17, 12)
          STDDEV_SAMP(d)              | DOUBLE
          d / 3                       | DECIMAL(17, 12)
          SUM(d) / SUM(d)             | DECIMAL(38, 12)
          SUM(d) * SUM(d)             | DECIMAL(38, 4)
          CAST(k AS string)           | VARCHAR
          CAST(s AS CHAR(3))          | VARCHAR(3)
          CAST(s AS TIMESTAMP)        | TIMESTAMP(6)
          """)
  void derivesTypes(String expression, String type) {
    assertThat(
        translate("SELECT " + expression + " FROM a")
            .rowType()
            .getFieldList()
            .get(0)
            .getType()
            .toString(),
        is(type));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          d = 1                    | =($2, 1.00)
          k < 2.0                  | <($0, 2)
          k < 2.5                  | <(CAST($0):DECIMAL(11, 1), 2.5)
          k = 9999999999           | =(CAST($0):BIGINT, 9999999999)
          k IS NOT DISTINCT FROM n | IS NOT DISTINCT FROM(CAST($0):BIGINT, $1)
          k NOT IN (1, 2)          | NOT(OR(=($0, 1), =($0, 2)))
          (k, n) <> (1, 2)         | OR(<>($0, 1), <>($1, 2))
          """)
  void castsNoMoreThanItMust(String condition, String converted) {
    Filter filter = (Filter) translate("SELECT 1 FROM a WHERE " + condition).rel().getInput(0);
    assertThat(filter.getCondition().toString(), is(converted));
  }

  @Test
  void theLargestPrecisionIsNotTakenForNone() {
    DovetailTypeFactory types = new DovetailTypeFactory();
    RelDataType longest = types.createSqlType(SqlTypeName.VARBINARY, Integer.MAX_VALUE);
    assertThat(longest.toString(), is("VARBINARY(65536)"));
    assertThat(types.createSqlType(SqlTypeName.VARBINARY).toString(), is("VARBINARY"));
  }

  @Test
  void findsAFunctionThatAnUncachedSchemaDoesNotList() {
    Function reverse = ScalarFunctionImpl.create(Integer.class, "reverseBytes");
    Schema onDemand =
        new DelegatingSchema(new AbstractSchema()) {
          @Override
          public List<Function> getFunctions(String name) {
            return name.equalsIgnoreCase("swapped") ? List.of(reverse) : List.of();
          }
        };
    SchemaPlus schema = CalciteSchema.createRootSchema(false, false).plus().add("f", onDemand);
    LogicalQuery query = SqlTranslator.translate("SELECT swapped(1), f.swapped(2)", schema);
    assertThat(RelOptUtil.toString(query.rel()), containsString("swapped(2)"));
  }

  @Test
  void aVariableStandsForTheInputOfTheNodeThatDeclaresIt() {
    assertThat(
        plan(
            "SELECT 1 FROM a GROUP BY d HAVING EXISTS (SELECT 1 FROM b WHERE b.d = a.d AND b.n = MAX(a.n))"),
        is(
            """
            LogicalProject(EXPR$0=[1])
              LogicalFilter(condition=[EXISTS({
            LogicalFilter(condition=[AND(=($2, $cor0.d), =($1, $cor0.$f1))])
              AliasedScan(table=[[b]], alias=[b])
            })], variablesSet=[[$cor0]])
                LogicalAggregate(group=[{0}], agg#0=[MAX($1)])
                  LogicalProject(d=[$2], n=[$1])
                    AliasedScan(table=[[a]], alias=[a])
            """));
  }

  @Test
  void aJoinBindsTighterThanAComma() {
    assertThat(
        plan("SELECT 1 FROM a, b RIGHT JOIN ref.dates ON b.k = dates.k"),
        is(
            """
            LogicalProject(EXPR$0=[1])
              LogicalJoin(condition=[true], joinType=[inner])
                AliasedScan(table=[[a]], alias=[a])
                LogicalJoin(condition=[=($0, $4)], joinType=[right])
                  AliasedScan(table=[[b]], alias=[b])
                  AliasedScan(table=[[ref, dates]], alias=[dates])
            """));
  }

  private static String repeat(int count, IntFunction<String> part, String separator) {
    return IntStream.range(0, count).mapToObj(part).collect(joining(separator));
  }

  @Test
  void takesHundredsOfTablesAndThousandsOfTerms() {
    String sql =
        "SELECT t0.k FROM "
            + repeat(300, i -> "a t" + i, ", ")
            + " WHERE "
            + repeat(2000, i -> "t" + i % 300 + ".k <> " + i, " AND ");
    Filter filter = (Filter) translate(sql).rel().getInput(0);
    assertThat(RelOptUtil.conjunctions(filter.getCondition()).size(), is(2000));
    assertThat(filter.getRowType().getFieldCount(), is(1200));
  }

  @Test
  void refusesWhatIsNestedPastTheLimits() {
    assertThat(
        refusal("SELECT " + "(".repeat(129) + "1" + ")".repeat(129)),
        containsString("more than 128 parentheses"));
    assertThat(
        refusal("SELECT " + repeat(1100, i -> "k", " + ") + " FROM a"),
        containsString("more than 1000 levels"));
    assertThat(
        refusal("SELECT " + "CASE WHEN TRUE THEN ".repeat(20_000) + "1"), containsString("nest"));
    assertThat(
        refusal(
            "SELECT " + "CASE ".repeat(40) + "1" + " WHEN 1 THEN 2 WHEN 2 THEN 1 END".repeat(40)),
        containsString("repeat"));
  }

  /** The faults at the end show that the work stopped before it came to them. */
  @ParameterizedTest
  @ValueSource(strings = {" FROM FROM", ", missing FROM a"})
  void aLongStatementCanBeStopped(String end) {
    String sql = "SELECT " + repeat(100, i -> "k + " + i, ", ") + end;
    // The lexer checks once for each of some 400 tokens, before the grammar sees any.
    int checksBefore = end.startsWith(",") ? checksInParser(sql) : 405;
    AtomicInteger checks = new AtomicInteger();
    SqlTranslator translator =
        new SqlTranslator(
            TestTables.schema(),
            SqlSettings.DEFAULT.newTypeFactory(),
            SqlSettings.DEFAULT,
            () -> {
              if (checks.incrementAndGet() > checksBefore + 50) {
                throw new CancellationException();
              }
            });
    assertThrows(CancellationException.class, () -> translator.translate(sql));
  }

  private static int checksInParser(String sql) {
    AtomicInteger checks = new AtomicInteger();
    DovetailParser parser =
        DovetailParser.of(sql, SqlSettings.DEFAULT.parserConfig(), checks::incrementAndGet);
    parser.parse(parser::parseSqlStmtEof);
    return checks.get();
  }

  private static String refusal(String sql) {
    return assertThrows(RuntimeException.class, () -> translate(sql)).getMessage();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT k FROM a JOIN [SHUFFLE] b ON a.nope = 1        | line 1, column 39
          SELECT k FROM a, b                                    | 'k' is ambiguous
          SELECT 1 FROM a JOIN b USING (nope)                   | 'nope' not found
          SELECT 1 FROM a CROSS JOIN b JOIN c USING (k)         | not unique
          SELECT (SELECT a.n) FROM a GROUP BY k                 | 'a.n' is not being grouped
          SELECT k FROM a WHERE k = (SELECT MAX(n))         | HAVING or ORDER BY
          SELECT 1 FROM a RIGHT JOIN LATERAL (SELECT a.k) x ON TRUE | cannot refer
          SELECT k FROM a WHERE                                 | Syntax error
          SELECT 'open                                          | line 1, column 8
          """)
  void namesTheCause(String sql, String message) {
    assertThat(refusal(sql), containsString(message));
  }

  @Test
  void stopsWhenTheCancelCheckThrows() {
    Runnable cancelled =
        () -> {
          throw new CancellationException();
        };
    SqlTranslator translator =
        new SqlTranslator(
            TestTables.schema(), new DovetailTypeFactory(), SqlSettings.DEFAULT, cancelled);
    assertThrows(CancellationException.class, () -> translator.translate("SELECT 1 FROM a, b"));
  }
}
