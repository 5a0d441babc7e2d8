package dev.dovetail.exec.expr;

import static dev.dovetail.exec.expr.Inputs.batch;
import static dev.dovetail.exec.expr.Inputs.row;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.instanceOf;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.sameInstance;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.WideVector;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.rewrite.InLists;
import dev.dovetail.stats.RowSample;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlInternalOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** States the right answers, above all where Calcite's own code gives others. */
class KernelSemanticsTest {
  private static final DataContext CLOCK = DataContexts.of(Map.of("currentTimestamp", 0L));

  private static List<Object> evaluate(String sql, Batch batch) {
    Expression expression = Expression.of(Inputs.parse(sql), Inputs.REX);
    return Inputs.values(expression.type(), expression.evaluator(CLOCK).evaluate(batch));
  }

  private static String value(String sql) {
    return String.valueOf(evaluate(sql, batch("", row())).get(0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      2.00 / 3;                                        0.666666666667
      -7 / 2;                                          -3
      CAST(-2.5 AS INTEGER);                           -3
      CAST(1.25e0 * 2 AS INTEGER);                     3
      CAST(0.125 AS DECIMAL(3, 2));                    0.13
      ROUND(CAST('1.005' AS DOUBLE), 2);               1.01
      ROUND(CAST('0.49999999999999994' AS DOUBLE));    0
      CAST(' 12.5 ' AS INTEGER);                       13
      CAST(0.5 AS VARCHAR);                            0.5
      CAST(-0.050 AS VARCHAR);                         -0.050
      CAST(0 AS VARCHAR);                              0
      CAST(-9223372036854775807 - 1 AS VARCHAR);       -9223372036854775808
      CAST(CAST(0 AS DECIMAL(38, 24)) AS VARCHAR);     0.000000000000000000000000
      CAST(12345678901234567890.5 AS VARCHAR);         12345678901234567890.5
      EXTRACT(WEEK FROM DATE '2021-01-03');            53
      EXTRACT(ISOYEAR FROM DATE '2024-12-30');         2025
      EXTRACT(DOY FROM DATE '1600-12-31');             366
      EXTRACT(MONTH FROM DATE '9999-12-31');           12
      EXTRACT(DAY FROM TIMESTAMP '1969-12-31 23:59:59'); 31
      EXTRACT(HOUR FROM TIMESTAMP '1969-12-31 23:00:01'); 23
      CAST('NaN' AS DOUBLE) = CAST('nan' AS DOUBLE);   true
      CAST('NaN' AS DOUBLE) > CAST('Infinity' AS DOUBLE); true
      CAST('-0.0' AS DOUBLE) = 0e0;                    true
      CAST('-0.0' AS DOUBLE) < 0e0;                    false
      CHAR_LENGTH('a😀b');                             3
      SUBSTRING('a😀b' FROM 2 FOR 1);                  😀
      POSITION('b' IN 'a😀b');                         3
      'a😀b' LIKE 'a_b';                               true
      '😀' > 'ﬁ';                                      true
      'Éa' ILIKE 'é%';                                 true
      CAST('1970-01-01T00:00:01.987' AS TIMESTAMP(1)); 1970-01-01T00:00:01.900
      CAST(COALESCE(i1, 2) AS INTERVAL HOUR);          PT2H
      UPPER('@AZ[`az{ 09 @AZ[`az{');                   @AZ[`AZ{ 09 @AZ[`AZ{
      LOWER('@AZ[`az{ 09 @AZ[`az{');                   @az[`az{ 09 @az[`az{
      'a ' = 'a';                                      false
      DATE '2024-01-31' + INTERVAL '1' MONTH;          19782
      ROUND(1234.5678, 2);                             1234.57
      CASE WHEN i1 IS NULL THEN 1 ELSE 1 / 0 END;      1
      INITCAP('the ' || 'fallback');                   The Fallback
      CARDINALITY(ARRAY[1, 2, i1]);                    3
      ARRAY[10, 20][2] + 1;                            21
      CURRENT_DATE IS NULL;                            false
      X'0A' < X'F0';                                   true
      """)
  void computes(String sql, String expected) {
    String actual = value(sql);
    assertThat(
        sql.startsWith("ROUND") ? new BigDecimal(actual).stripTrailingZeros().toString() : actual,
        is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      2147483647 + 1;                        overflow
      ABS(-2147483647 - 1);                  overflow
      CAST(999.995 AS DECIMAL(5, 2));        overflow
      1e308 * 10;                            overflow
      CAST(1e300 AS REAL);                   overflow
      CAST('1e999999999' AS DECIMAL(5, 2));  overflow
      1 / 0;                                 Division by zero
      MOD(1.5, 0);                           Division by zero
      1e0 / 0;                               Division by zero
      CAST('x1' AS INTEGER);                 Cannot cast 'x1' to INTEGER
      CAST('2026-02-30' AS DATE);            Cannot cast '2026-02-30' to DATE
      'a' LIKE 'a!' ESCAPE '!';              Invalid escape sequence
      SUBSTRING('a' FROM 1 FOR -1);          negative substring length
      """)
  void refuses(String sql, String message) {
    assertThat(
        assertThrows(DataException.class, () -> value(sql)).getMessage(), containsString(message));
  }

  @Test
  void decimalQuotientsKeepEveryDigitAndRoundHalfUp() {
    Random random = new Random(1);
    for (String columns : List.of("m1 m2", "w1 m1", "m1 w1", "l1 m1")) {
      Expression quotient = Expression.of(Inputs.parse(columns.replace(" ", " / ")), Inputs.REX);
      Expression.Evaluator evaluator = quotient.evaluator(DataContexts.EMPTY);
      for (int i = 0; i < 2000; i++) {
        BigDecimal x =
            BigDecimal.valueOf(
                random.nextLong() >> random.nextInt(16, 64), columns.startsWith("l") ? 0 : 2);
        BigDecimal y =
            BigDecimal.valueOf(
                (random.nextLong() >> random.nextInt(16, 64) | 1) << random.nextInt(2), 2);
        assertThat(
            x + " / " + y,
            quotient.type().get(evaluator.evaluate(batch(columns, row(x, y))), 0),
            is(x.divide(y, quotient.type().scale(), RoundingMode.HALF_UP)));
      }
    }
  }

  @Test
  void aWideTypeStaysOnLongsWhileItsValuesFit() {
    Expression.Evaluator charge =
        Expression.of(Inputs.parse("m1 * (1 - m2) * (1 + m2)"), Inputs.REX)
            .evaluator(DataContexts.EMPTY);
    assertThat(charge.evaluate(batch("m1 m2", row(104949.5, 0.1))), instanceOf(LongVector.class));
    assertThat(
        charge.evaluate(batch("m1 m2", row(9999999999999L, 1000))), instanceOf(WideVector.class));
  }

  @Test
  void anEntryThatNoSelectedRowHoldsRaisesNoError() {
    Batch rows =
        batch(
            "s1",
            Stream.of("x", "1", "2", "1", "2", "1").map(Inputs::row).toArray(Object[][]::new));
    int column = Inputs.ROW.getFieldNames().indexOf("s1");
    rows.columns()[column] = DictionaryBuilder.encode((TextVector) rows.column(column));
    assertThat(evaluate("CAST(s1 AS INTEGER)", rows.slice(1, 6)), contains(1, 2, 1, 2, 1));
  }

  @Test
  void andGuardsItsLaterOperands() {
    assertThat(
        evaluate("i2 <> 0 AND i1 / i2 > 1", batch("i1 i2", row(4, 0), row(4, 2))),
        contains(false, true));
  }

  @Test
  void anAssertionFailsOnlyForSelectedRows() {
    RexNode check =
        Inputs.REX.makeCall(
            Inputs.TYPES.createSqlType(SqlTypeName.BOOLEAN),
            SqlInternalOperators.THROW_UNLESS,
            List.of(Inputs.parse("i1 = 1"), Inputs.REX.makeLiteral("too many")));
    Expression.Filter filter = Expression.of(check, Inputs.REX).filter(DataContexts.EMPTY);
    Batch rows = batch("i1", row(1), row(2));
    assertThat(filter.apply(rows.slice(0, 1)).size(), is(1));
    assertThat(
        assertThrows(DataException.class, () -> filter.apply(rows)).getMessage(), is("too many"));
  }

  @Test
  void randomIsDrawnForEachRow() {
    Batch rows = new Batch(new Vector[0], 50);
    assertThat(new HashSet<>(evaluate("RAND() + 1", rows)), hasSize(50));
  }

  @Test
  void parametersComeFromTheContext() {
    RexNode column = Inputs.parse("l1");
    Expression less =
        Expression.of(
            Inputs.REX.makeCall(
                SqlStdOperatorTable.LESS_THAN,
                column,
                Inputs.REX.makeDynamicParam(column.getType(), 0)),
            Inputs.REX);
    Batch rows = batch("l1", row(1), row(5));
    assertThat(less.filter(DataContexts.of(Map.of("?0", 3))).apply(rows).size(), is(1));
    assertThat(less.filter(DataContexts.of(Map.of("?0", 9L))).apply(rows).size(), is(2));
    assertThat(
        less.pruner(DataContexts.of(Map.of("?0", 1))).excludes(i -> Bounds.of(rows.column(i))),
        is(true));
  }

  @Test
  void anExpressionSurvivesSerialization() throws Exception {
    String sql =
        "CASE WHEN s1 LIKE 'a%' AND i1 IN (1, 2) THEN INITCAP(s1) || CAST(EXTRACT(DAY FROM d1) AS VARCHAR) END";
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(Expression.of(Inputs.parse(sql), Inputs.REX));
    }
    Expression copy =
        (Expression)
            new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    assertThat(
        copy.type()
            .get(
                copy.evaluator(DataContexts.EMPTY).evaluate(batch("s1 i1 d1", row("ab", 2, 4))), 0),
        is("Ab5"));
  }

  @Test
  void constantsFoldUnlessTheyFail() {
    List<RexNode> constants =
        Stream.of("DATE '1998-12-01' - INTERVAL '90' DAY", "0.06 + 0.01", "1 / 0")
            .map(Inputs::parse)
            .toList();
    List<RexNode> reduced = new ArrayList<>();
    KernelExecutor.INSTANCE.reduce(Inputs.REX, constants, reduced);
    assertThat(reduced.get(0).toString(), is("1998-09-02"));
    assertThat(((RexLiteral) reduced.get(1)).getValue(), is(new BigDecimal("0.07")));
    assertThat(reduced.get(2), sameInstance(constants.get(2)));
  }

  @Test
  void aSampleIsFilteredOnKernelsOrNotAtAll() {
    RowSample sample =
        RowSample.uniform(
            Map.of(Inputs.ROW.getFieldNames().indexOf("s1"), Arrays.asList("ab", null, "b", "Ac")));
    KernelSampleEvaluator evaluator = new KernelSampleEvaluator(Inputs.REX);
    assertThat(
        evaluator
            .matches(Inputs.parse("UPPER(s1) LIKE 'A%'"), Inputs.ROW, sample)
            .orElseThrow()
            .toString(),
        is("{0, 3}"));
    assertThat(
        evaluator.matches(Inputs.parse("CAST(s1 AS INTEGER) > 0"), Inputs.ROW, sample),
        is(Optional.empty()));
    assertThat(
        evaluator.matches(Inputs.parse("s1 IS JSON VALUE"), Inputs.ROW, sample),
        is(Optional.empty()));
  }

  @Test
  void aListOfTextsIsSearchedInTheOrderOfTheirBytes() {
    // Java sorts the second text before the first, and UTF-8 after it.
    RexNode both = Inputs.parse("s1 <> 'ﬁ' AND s1 <> '😀'");
    RexNode search = InLists.gather(Inputs.REX, true, Expressions.conjuncts(both)).get(0);
    assertThat(search.getKind(), is(SqlKind.SEARCH));
    Batch rows = batch("s1", row("ﬁ"), row("😀"), row("a"), row((Object) null));
    Vector passed = Expression.of(search, Inputs.REX).evaluator(DataContexts.EMPTY).evaluate(rows);
    assertThat(Inputs.values(ColumnType.BOOLEAN, passed), contains(false, false, true, null));
  }

  @Test
  void aProjectionRaisesNoErrorForARowThatIsNotSelected() {
    Projection projection =
        Projection.of(List.of(Inputs.parse("i1"), Inputs.parse("6 / i1")), Inputs.REX);
    Batch rows = batch("i1", row(1), row(0), row(2), row(3)).select(new int[] {0, 2, 3}, 3);
    Batch result = projection.projector(DataContexts.EMPTY).apply(rows).dense();
    assertThat(Inputs.values(projection.types().get(1), result.column(1)), contains(6, 3, 2));
  }

  @Test
  void elementsTakeTheTypeOfTheirCollection() {
    Batch rows = batch("i1 l1 m1", row(1, 2, 3));
    assertThat(evaluate("ARRAY[i1, l1]", rows), contains(List.of(1L, 2L)));
    assertThat(evaluate("MAP[i1, m1, l1, i1]", rows).toString(), is("[{1=3.00, 2=1.00}]"));
  }

  @Test
  void deepNestingTakesNoMoreThanLinearWork() {
    String sql = "ABS(-1 * ".repeat(40) + "i1" + ")".repeat(40);
    assertThat(
        evaluate(sql, batch("i1", row(-1), row(2), row((Object) null))), contains(1, 2, null));
  }
}
