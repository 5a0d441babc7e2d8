package dev.dovetail.exec.batch;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.hamcrest.Matchers.sameInstance;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.runtime.FlatLists;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every layout gathers, orders, hashes and serializes its values alike. */
class VectorTest {
  private static final ColumnType WIDE = new ColumnType(SqlTypeName.DECIMAL, 38, 1);

  private record Sample(ColumnType type, Object low, Object high) {
    Vector vector() {
      return type.vectorOf(Arrays.asList(high, null, low));
    }

    List<Object> values(Vector vector) {
      return IntStream.range(0, vector.length()).mapToObj(i -> type.get(vector, i)).toList();
    }
  }

  static Stream<Sample> samples() {
    return Stream.of(
        new Sample(ColumnType.BOOLEAN, false, true),
        new Sample(ColumnType.of(SqlTypeName.SMALLINT), (short) -1, (short) 2),
        new Sample(ColumnType.BIGINT, Long.MIN_VALUE, Long.MAX_VALUE),
        new Sample(
            WIDE, new BigDecimal("-1.5"), new BigDecimal("123456789012345678901234567890.5")),
        new Sample(ColumnType.of(SqlTypeName.REAL), -0.1f, 0.1f),
        new Sample(ColumnType.DOUBLE, Double.POSITIVE_INFINITY, Double.NaN),
        new Sample(ColumnType.VARCHAR, "ﬁ", "😀"),
        new Sample(
            ColumnType.of(SqlTypeName.VARBINARY), ByteString.of("01", 16), ByteString.of("f0", 16)),
        new Sample(ColumnType.of(SqlTypeName.ARRAY), FlatLists.of(1, 2), FlatLists.of(1, 10)));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void gathersAndPads(Sample sample) {
    assertThat(
        sample.values(sample.vector().gatherOrNull(new int[] {2, -1, 1, 0, 2}, 5)),
        contains(sample.low, null, null, sample.high, sample.low));
    assertThat(
        sample.values(sample.type.vectorOf(List.of()).gatherOrNull(new int[] {-1, -1}, 2)),
        is(Arrays.asList(null, null)));
    assertThat(sample.vector().gather(new int[] {0, 2}, 2).nulls(), nullValue());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void ordersWithNullHighest(Sample sample) {
    Vector vector = sample.vector();
    assertThat(
        Stream.of(0, 1, 2).sorted((i, j) -> Keys.compare(vector, i, vector, j)).toList(),
        contains(2, 0, 1));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void survivesBeingWrittenAsBytes(Sample sample) {
    Vector vector = sample.vector();
    Vector whole =
        BatchCodec.decode(BatchCodec.encode(new Batch(new Vector[] {vector}, 3))).column(0);
    Vector part =
        BatchCodec.decode(BatchCodec.encode(new Batch(new Vector[] {vector}, new int[] {1, 2}, 2)))
            .column(0);
    assertThat(sample.values(whole), is(sample.values(vector)));
    assertThat(sample.values(part), contains(null, sample.low));
    assertThat(Keys.hash(part, 1), is(Keys.hash(vector, 2)));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aBuiltVectorIsNotChangedByLaterAppends(Sample sample) {
    VectorBuilder builder = VectorBuilder.of(sample.type, 0);
    builder.append(sample.vector(), 2);
    Vector early = builder.build();
    builder.append(sample.vector(), null, 3);
    assertThat(sample.values(early), contains(sample.low));
    assertThat(sample.values(builder.build()), contains(sample.low, sample.high, null, sample.low));
  }

  @Test
  void equalValuesInDifferentFormsHashAlike() {
    TextVector text = (TextVector) ColumnType.VARCHAR.vectorOf(List.of("b", "a", "b"));
    assertSameKey(text, DictionaryBuilder.encode(text));
    assertSameKey(WIDE.vectorOf(List.of(-7)), WIDE.vectorOf(List.of(-7, new BigDecimal("1e30"))));
    assertSameKey(
        ColumnType.DOUBLE.vectorOf(List.of(0.0)), ColumnType.DOUBLE.vectorOf(List.of(-0.0)));
    assertSameKey(
        ColumnType.DOUBLE.vectorOf(List.of(Double.NaN)),
        ColumnType.DOUBLE.vectorOf(List.of(Double.longBitsToDouble(-1))));
    ColumnType row = ColumnType.of(SqlTypeName.ROW);
    assertSameKey(
        row.vectorOf(List.<Object>of(new Object[] {0.0, "a"}, 0)),
        row.vectorOf(List.of(List.of(-0.0, "a"))));
  }

  private static void assertSameKey(Vector left, Vector right) {
    long[] leftHash = new long[1];
    long[] rightHash = new long[1];
    Keys.hash(new Vector[] {left}, null, 1, leftHash);
    Keys.hash(new Vector[] {right}, null, 1, rightHash);
    assertThat(leftHash, is(rightHash));
    assertThat(Keys.equal(left, 0, right, 0), is(true));
    assertThat(Keys.compare(left, 0, right, 0), is(0));
  }

  @Test
  void aTextBuilderKeepsCodesUntilAValueComesFromElsewhere() {
    TextVector coded =
        DictionaryBuilder.encode((TextVector) ColumnType.VARCHAR.vectorOf(List.of("a", "b")));
    TextBuilder builder = new TextBuilder(0);
    builder.append(ColumnType.VARCHAR.nulls(1), null, 1);
    builder.append(coded, new int[] {1, 0}, 2);
    assertThat(builder.build().entries(), sameInstance(coded.entries()));
    builder.appendString("c");
    assertThat(
        new Sample(ColumnType.VARCHAR, "", "").values(builder.build()),
        contains(null, "b", "a", "c"));
  }

  @Test
  void readsTheJavaTypesThatAdaptersGive() {
    Sample dates = new Sample(ColumnType.of(SqlTypeName.DATE), 0, 0);
    assertThat(
        dates.values(
            dates.type.vectorOf(
                List.of(2, 2L, LocalDate.ofEpochDay(2), java.sql.Date.valueOf("1970-01-03")))),
        contains(2, 2, 2, 2));
    Sample decimals = new Sample(WIDE, 0, 0);
    assertThat(
        decimals.values(WIDE.vectorOf(List.of(1, 0.25, new BigDecimal("1E+2")))).toString(),
        is("[1.0, 0.3, 100.0]"));
    assertThat(
        assertThrows(DataException.class, () -> ColumnType.BIGINT.vectorOf(List.of("x")))
            .getMessage(),
        containsString("java.lang.String 'x' as BIGINT"));
  }

  @Test
  void aSketchSelectsExactlyTheValuesInARange() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      int shift = random.nextInt(Long.SIZE);
      long[] values = random.longs(1 + random.nextInt(200)).map(value -> value >> shift).toArray();
      long[] ends =
          LongStream.generate(() -> values[random.nextInt(values.length)] + random.nextInt(3) - 1)
              .limit(2)
              .sorted()
              .toArray();
      LongVector vector = LongVector.of(values);
      int[] out = new int[values.length];
      Sketch sketch = vector.withSketch(Bounds.of(vector)).sketch();
      if (sketch.isExact()) {
        int[] rows = IntStream.range(0, values.length).filter(i -> random.nextBoolean()).toArray();
        int found = sketch.selectBetween(ends[0], ends[1], rows, rows.length, out);
        assertThat(
            Arrays.copyOf(out, found),
            is(
                IntStream.range(0, rows.length)
                    .filter(i -> ends[0] <= values[rows[i]] && values[rows[i]] <= ends[1])
                    .toArray()));
      }
      int count = sketch.selectBetween(ends[0], ends[1], values.length, out);
      assertThat(
          Arrays.copyOf(out, count),
          is(
              IntStream.range(0, values.length)
                  .filter(i -> ends[0] <= values[i] && values[i] <= ends[1])
                  .toArray()));
    }
  }

  @Test
  void untrustedBytesAreNeverDeserialized() {
    ByteBuffer bytes =
        BatchCodec.encode(
            new Batch(new Vector[] {ColumnType.of(SqlTypeName.ANY).vectorOf(List.of("x"))}, 1));
    assertThrows(DataException.class, () -> BatchCodec.decodeWithoutObjects(bytes));
  }
}
