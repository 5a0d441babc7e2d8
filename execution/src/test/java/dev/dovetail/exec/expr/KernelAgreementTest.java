package dev.dovetail.exec.expr;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each expression on the kernels and on Calcite's generated code, over random values and
 * edges. Both must give the same value, or both fail. Where Calcite is wrong (decimal quotients,
 * NaN, characters beyond 16 bits, some casts), {@link KernelSemanticsTest} states the right answer
 * instead.
 */
class KernelAgreementTest {
  private static final int ROWS = 400;
  private static final Object FAILS = "an error";

  /** Arithmetic as the fallback would have to do it to notice an overflow. */
  private static final RexShuttle CHECKED =
      new RexShuttle() {
        @Override
        public RexNode visitCall(RexCall original) {
          RexCall call = (RexCall) super.visitCall(original);
          SqlOperator checked =
              switch (call.getKind()) {
                case PLUS -> SqlStdOperatorTable.CHECKED_PLUS;
                case MINUS -> SqlStdOperatorTable.CHECKED_MINUS;
                case TIMES -> SqlStdOperatorTable.CHECKED_MULTIPLY;
                case DIVIDE -> SqlStdOperatorTable.CHECKED_DIVIDE;
                case MINUS_PREFIX -> SqlStdOperatorTable.CHECKED_UNARY_MINUS;
                default -> null;
              };
          return checked != null && SqlTypeUtil.isIntType(call.getType())
              ? Inputs.REX.makeCall(call.getType(), checked, call.getOperands())
              : call;
        }
      };

  static Stream<String> expressions() {
    return """
        i1 + i2; i1 - i2; i1 * i2; i1 / i2; MOD(i1, i2); -i1; y1 + y2; y1 * y2
        l1 + l2; l1 - l2; l1 * l2; l1 / l2; MOD(l1, 7); -l1; l1 + i1 * 3; ABS(i1 / 2)
        m1 + m2; m1 - 0.005; m1 * m2; m1 * (1 - m2) * (1 + m2); MOD(m1, m2); -w1; ABS(w1); m1 + l1
        w1 + w2; w1 - m1; w1 * m1; ROUND(m1, 1); ROUND(m1); ROUND(m1, -2); TRUNCATE(w1, 2); FLOOR(m1); CEIL(w1)
        f1 + f2; f1 * m1; f1 / 3; -f1; ABS(f1); ROUND(f1, 2); FLOOR(f1); CEIL(f1); ROUND(f1); TRUNCATE(f1, 1); ROUND(f1 / 100, 2)
        POWER(ABS(f1), 0.5)
        i1 < i2; l1 <= l2; l1 > l2; l1 <> l2; m1 >= w1; w1 = w2; w1 < w2; f1 < f2; d1 = d2; d1 < t1; b1 = b2
        l1 > -5; l1 <> 0; l1 <= 9223372036854775807; i1 < 2.5; m1 = 0.005; w1 > 100000000000000000000.5; 3 >= i1
        i1 BETWEEN -3 AND 5; i1 NOT BETWEEN -3 AND 5; i1 IN (1, 3, 4, -2); l1 IN (1, 3, 9223372036854775807)
        i1 NOT IN (1, 3); i1 IN (1, NULL); m1 IN (0.01, 1, 2.5); f1 IN (1, 2.5); i1 > 3 AND i1 < 2
        s1 = s2; s1 <> s2; s1 = 'ab'; s1 <> ''; s1 IN ('a', 'é', 'abc'); s1 NOT IN ('', 'b'); s1 > 'a' AND s1 <= 'b'; s1 < s2
        s1 LIKE 'a%'; s1 LIKE '%b'; s1 LIKE '%ab%'; s1 NOT LIKE '%a%ba%'; s1 LIKE '_'; s1 LIKE '%_b_'; s1 LIKE 'a%_é%'
        s1 LIKE '%!%%' ESCAPE '!'; s1 LIKE ''; s1 LIKE '%%'; s1 LIKE s2; s1 LIKE 'a%a'; s1 LIKE '%ba%'; s1 LIKE '%é%'
        SUBSTRING(s1 FROM 2); SUBSTRING(s1 FROM y1 FOR y2); SUBSTRING(s1 FROM 1 FOR 2) IN ('ab', 'é'); s1 || '-' || s2
        REPLACE(s1, s2, 'x'); UPPER(s1); LOWER(s1); CHAR_LENGTH(s1); POSITION(s2 IN s1); TRIM(s1); TRIM(LEADING 'a' FROM s1)
        b1 AND b2; b1 OR b2; NOT b1; NOT (b1 AND i1 > 0); b1 OR i1 > 0 OR s1 = 'a'; (b1 OR b2) AND (i1 < 0 OR i2 < 0)
        b1 IS TRUE; b1 IS NOT TRUE; b1 IS FALSE; (i1 = i2) IS NOT FALSE; s1 IS NULL; w1 IS NOT NULL
        i1 IS DISTINCT FROM i2; s1 IS NOT DISTINCT FROM s2; w1 IS NOT DISTINCT FROM w2
        CASE WHEN i2 = 0 THEN 0 ELSE i1 / i2 END; CASE WHEN b1 THEN s1 WHEN b2 THEN 'x' END
        CASE WHEN b1 THEN m1 WHEN i1 > 0 THEN w1 ELSE 1 END; COALESCE(i1, i2, 7); COALESCE(s1, s2); NULLIF(i1, 0)
        CASE WHEN b1 THEN i1 END; CASE WHEN i1 > 0 THEN m1 ELSE 7 END; CASE WHEN b1 THEN w1 ELSE 0 END; CASE WHEN i2 <> 0 THEN i1 / i2 END
        CAST(l1 AS INTEGER); CAST(i1 AS TINYINT); CAST(m1 AS BIGINT); CAST(w1 AS DECIMAL(10, 2)); CAST(i1 AS DECIMAL(5, 1))
        CAST(w1 AS DOUBLE); CAST(l1 AS DOUBLE); CAST(f1 AS DECIMAL(12, 3)); CAST(FLOOR(f1) AS INTEGER); CAST(l1 AS VARCHAR)
        CAST(s1 AS VARCHAR(2)); CAST(d1 AS VARCHAR); CAST(CAST(d1 AS VARCHAR) AS DATE); CAST(d1 AS TIMESTAMP); CAST(t1 AS DATE)
        EXTRACT(YEAR FROM d1); EXTRACT(DAY FROM d1); EXTRACT(QUARTER FROM d1); EXTRACT(MONTH FROM t1); EXTRACT(DOW FROM d1); EXTRACT(HOUR FROM t1); EXTRACT(SECOND FROM t1)
        d1 + INTERVAL '90' DAY; d1 - INTERVAL '1' YEAR; d1 + INTERVAL '1' MONTH; t1 - INTERVAL '3' HOUR; t1 + INTERVAL '13' MONTH
        TIMESTAMPDIFF(DAY, d1, d2); TIMESTAMPADD(DAY, y1, d1)
        """
        .lines()
        .flatMap(line -> Arrays.stream(line.split("; ")));
  }

  @ParameterizedTest
  @MethodSource("expressions")
  void agrees(String sql) {
    assertAgrees(Inputs.parse(sql));
  }

  @Test
  void everyDialectsConcatAgrees() {
    for (SqlOperator concat :
        List.of(
            SqlLibraryOperators.CONCAT_FUNCTION,
            SqlLibraryOperators.CONCAT2,
            SqlLibraryOperators.CONCAT_FUNCTION_WITH_NULL)) {
      assertAgrees(Inputs.REX.makeCall(concat, Inputs.parse("s1"), Inputs.parse("s2")));
    }
  }

  private static void assertAgrees(RexNode node) {
    Expression kernels = Expression.of(node, Inputs.REX);
    assertThat("needs generated code", kernels.needsGeneratedCode(), is(false));
    Batch batch = randomRows(new Random(node.toString().hashCode()));
    List<Object> expected = rowByRow(generated(node), batch);
    assertThat(rowByRow(kernels.kernel, batch), is(expected));

    int[] good = IntStream.range(0, ROWS).filter(i -> expected.get(i) != FAILS).toArray();
    assertThat(good.length, greaterThan(ROWS / 10));
    for (Batch selected :
        List.of(
            batch.select(good, good.length),
            sketched(batch.gather(good, good.length)),
            coded(batch).select(good, good.length))) {
      Vector values = kernels.evaluator(DataContexts.EMPTY).evaluate(selected);
      assertThat(
          normalized(kernels.type(), values),
          is(Arrays.stream(good).mapToObj(expected::get).toList()));
      if (kernels.type().equals(ColumnType.BOOLEAN)) {
        Batch passed = kernels.filter(DataContexts.EMPTY).apply(selected);
        assertThat(
            IntStream.range(0, passed.size()).map(passed::position).toArray(),
            is(
                IntStream.range(0, good.length)
                    .filter(i -> Boolean.TRUE.equals(expected.get(good[i])))
                    .map(selected::position)
                    .toArray()));
      }
    }
    if (kernels.type().equals(ColumnType.BOOLEAN)) {
      assertNeverPrunesAMatch(kernels, batch, expected);
    }
  }

  private static void assertNeverPrunesAMatch(
      Expression condition, Batch batch, List<Object> expected) {
    Expression.Pruner pruner = condition.pruner(DataContexts.EMPTY);
    for (int row = 0; row + 1 < ROWS; row++) {
      Batch group = batch.slice(row, row + 1 + row % 2).dense();
      if (Boolean.TRUE.equals(expected.get(row))) {
        assertThat(
            "row " + row,
            pruner.excludes(column -> Bounds.of(group.column(column).prefix(group.size()))),
            is(false));
      }
    }
  }

  private static Kernel generated(RexNode node) {
    List<Kernel> columns =
        IntStream.range(0, Inputs.COLUMNS.size())
            .<Kernel>mapToObj(i -> new Column(Inputs.COLUMNS.get(i), i))
            .toList();
    return new Generated(
        node.accept(CHECKED), Inputs.ROW, columns, Kernel.Dependence.ROW, Inputs.TYPES);
  }

  private static List<Object> rowByRow(Kernel kernel, Batch batch) {
    KernelState scope = new KernelState(DataContexts.EMPTY);
    List<Object> results = new ArrayList<>();
    for (int row = 0; row < ROWS; row++) {
      try {
        Object value =
            normalized(kernel.type, kernel.evaluate(batch.slice(row, row + 1), scope)).get(0);
        results.add(
            value instanceof BigDecimal decimal && decimal.precision() > kernel.type.precision()
                ? FAILS
                : value);
      } catch (DataException e) {
        results.add(FAILS);
      }
    }
    return results;
  }

  private static List<Object> normalized(ColumnType type, Vector vector) {
    return Inputs.values(type, vector).stream()
        .map(value -> value instanceof Double number ? (Object) (number + 0.0) : value)
        .toList();
  }

  private static Batch sketched(Batch batch) {
    return new Batch(
        Arrays.stream(batch.columns())
            .map(v -> v instanceof LongVector longs ? longs.withSketch(Bounds.of(v)) : v)
            .toArray(Vector[]::new),
        batch.size());
  }

  private static Batch coded(Batch batch) {
    return new Batch(
        Arrays.stream(batch.columns())
            .map(v -> v instanceof TextVector text ? DictionaryBuilder.encode(text) : v)
            .toArray(Vector[]::new),
        ROWS);
  }

  private static Batch randomRows(Random random) {
    BatchBuilder rows = new BatchBuilder(Inputs.COLUMNS, ROWS);
    for (int i = 0; i < ROWS; i++) {
      rows.appendRow(
          Inputs.COLUMNS.stream()
              .map(type -> random.nextInt(8) == 0 ? null : randomValue(type, random))
              .toArray());
    }
    return rows.build();
  }

  private static Object randomValue(ColumnType type, Random random) {
    return switch (type.name()) {
      case BOOLEAN -> random.nextBoolean();
      case DOUBLE ->
          random.nextBoolean()
              ? random.nextInt(-6, 7) / 2.0
              : random.nextGaussian() * Math.pow(10, random.nextInt(-3, 12));
      case VARCHAR ->
          random
              .ints(random.nextBoolean() ? random.nextInt(3) : random.nextInt(30), 0, 12)
              .mapToObj(i -> "aaabbbA é€%_".substring(i, i + 1))
              .collect(Collectors.joining());
      case DATE ->
          random.nextBoolean() ? random.nextInt(-100_000, 100_000) : random.nextInt(10_955, 11_020);
      case TIMESTAMP -> random.nextLong(-4_000_000_000_000L, 4_000_000_000_000L);
      default -> new BigDecimal(randomUnscaled(type, random), type.scale());
    };
  }

  private static BigInteger randomUnscaled(ColumnType type, Random random) {
    BigInteger max = Numbers.max(type);
    BigInteger magnitude =
        switch (random.nextInt(8)) {
          case 0 -> max;
          case 1 ->
              BigInteger.valueOf(Long.MAX_VALUE)
                  .add(BigInteger.valueOf(random.nextInt(-1, 3)))
                  .min(max);
          case 2, 3 -> new BigInteger(random.nextInt(max.bitLength()), random);
          case 4 ->
              BigInteger.valueOf(random.nextInt(6) * 5L)
                  .multiply(BigInteger.TEN.pow(Math.max(0, type.scale() - 1)));
          default -> BigInteger.valueOf(random.nextInt(5));
        };
    if (random.nextBoolean()) {
      return magnitude;
    }
    return type.name() == SqlTypeName.DECIMAL ? magnitude.negate() : magnitude.not();
  }
}
