package dev.dovetail.exec.sort;

import static dev.dovetail.exec.Rig.row;
import static dev.dovetail.exec.Rig.rows;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.collect.Lists;
import dev.dovetail.exec.KeyShape;
import dev.dovetail.exec.Rig;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.expr.Projection;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.operator.Limit;
import dev.dovetail.exec.operator.Project;
import dev.dovetail.exec.operator.RowRange;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares sorting with a comparator over rows. */
class SortTest {
  private static final int ROWS = 5000;

  @ParameterizedTest
  @EnumSource(KeyShape.class)
  void agreesWithAComparatorInMemoryAndSpilled(KeyShape shape) {
    Random random = new Random(1);
    List<ColumnType> types = List.of(shape.type(), ColumnType.BIGINT, ColumnType.BIGINT);
    List<List<Object>> input =
        rows(
            ROWS,
            i ->
                row(
                    shape.random(random, 300, 0.05),
                    KeyShape.DENSE.random(random, 5, 0.2),
                    (long) i));
    for (int flags = 0; flags < 4; flags++) {
      boolean descending = flags % 2 == 1;
      boolean nullsFirst = flags >= 2;
      List<SortKey> keys =
          List.of(
              new SortKey(0, descending, nullsFirst),
              new SortKey(1, !descending, nullsFirst),
              new SortKey(2, true, false));
      List<List<Object>> sorted = input.stream().sorted(comparator(keys)).toList();
      for (long memory : new long[] {Rig.UNLIMITED, 30 << 10}) {
        for (int[] range : new int[][] {{0, ROWS}, {0, 10}, {260, 700}}) {
          Rig rig = new Rig(2, 3, memory);
          Sort sort =
              new Sort(
                  rig.nextNode(), rig.source(types, input, 190), keys, range(range[0], range[1]));
          assertThat(
              keys + " in " + memory,
              rig.run(sort),
              is(sorted.subList(range[0], range[0] + range[1])));
          if (range[1] == ROWS) {
            assertThat(rig.spilledBytes() > 0, is(memory != Rig.UNLIMITED));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DENSE", "TEXT"})
  void sortsRangesOnSeveralThreads(KeyShape shape) {
    Random random = new Random(1);
    List<List<Object>> input =
        rows(
            40_000,
            i -> row(i % 2 == 0 ? shape.value(7) : shape.random(random, 900, 0.1), (long) i));
    List<SortKey> keys = List.of(new SortKey(0, true, false), new SortKey(1, false, false));
    List<List<Object>> sorted = input.stream().sorted(comparator(keys)).toList();
    for (int fetch : new int[] {39_000, 24_000}) {
      Rig rig = new Rig(1, 3, Rig.UNLIMITED);
      Operator source = rig.source(List.of(shape.type(), ColumnType.BIGINT), input, 3000);
      assertThat(
          rig.run(new Sort(rig.nextNode(), source, keys, range(1000, fetch))),
          is(sorted.subList(1000, 1000 + fetch)));
    }
  }

  /** The division fails in the last row alone, which helpers reach long before the consumer. */
  @Test
  void keepsTheOrderThroughAProjectionOnManyThreads() {
    int size = 200_000;
    List<List<Object>> input = rows(size, i -> row(i * 7919L % size));
    RexNode key = new RexInputRef(0, Rig.REX.getTypeFactory().createSqlType(SqlTypeName.BIGINT));
    RexNode last = Rig.REX.makeBigintLiteral(BigDecimal.valueOf(size - 1));
    RexNode distance = Rig.REX.makeCall(SqlStdOperatorTable.MINUS, last, key);
    Projection projection =
        Projection.of(
            List.of(key, Rig.REX.makeCall(SqlStdOperatorTable.DIVIDE, last, distance)), Rig.REX);
    IntFunction<List<List<Object>>> firstRows =
        fetch -> {
          Rig rig = new Rig(1, 8, Rig.UNLIMITED);
          Operator source = rig.source(List.of(ColumnType.BIGINT), input, 4000);
          List<SortKey> keys = List.of(new SortKey(0, false, false));
          Sort sort = new Sort(rig.nextNode(), source, keys, new RowRange(null, null));
          Project project =
              new Project(rig.nextNode(), sort, List.of(projection), projection.types());
          return rig.run(new Limit(rig.nextNode(), project, range(0, fetch)));
        };
    int fetch = size - Batch.TARGET_ROWS;
    assertThat(
        firstRows.apply(fetch), is(rows(fetch, i -> row((long) i, (size - 1L) / (size - 1 - i)))));
    assertThrows(DataException.class, () -> firstRows.apply(size));
  }

  @Test
  void ordersTextsThatDifferLateOrOnlyInLength() {
    List<List<Object>> sorted =
        Stream.of(
                "",
                "\0",
                "\0\0",
                "abcdefg",
                "abcdefg\0",
                "abcdefgh",
                "x".repeat(5000) + "a",
                "x".repeat(5000) + "b",
                "é")
            .map(Rig::row)
            .toList();
    Rig rig = new Rig(1, 1, Rig.UNLIMITED);
    Operator input = rig.source(List.of(ColumnType.VARCHAR), Lists.reverse(sorted), 4);
    List<SortKey> keys = List.of(new SortKey(0, false, false));
    assertThat(
        rig.run(new Sort(rig.nextNode(), input, keys, new RowRange(null, null))), is(sorted));
  }

  private static RowRange range(int offset, int fetch) {
    return new RowRange(count(offset), count(fetch));
  }

  private static Expression count(int value) {
    return Expression.of(Rig.REX.makeExactLiteral(BigDecimal.valueOf(value)), Rig.REX);
  }

  @SuppressWarnings("unchecked")
  private static Comparator<List<Object>> comparator(List<SortKey> keys) {
    Comparator<List<Object>> all = (a, b) -> 0;
    for (SortKey key : keys) {
      Comparator<Object> ascending = (a, b) -> ((Comparable<Object>) a).compareTo(b);
      Comparator<Object> values = key.descending() ? ascending.reversed() : ascending;
      all =
          all.thenComparing(
              row -> row.get(key.column()),
              key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
    }
    return all;
  }
}
