package dev.dovetail.exec.join;

import static dev.dovetail.exec.Rig.assertSameRows;
import static dev.dovetail.exec.Rig.row;
import static dev.dovetail.exec.Rig.rows;
import static dev.dovetail.planner.physical.JoinKey.Nulls.MATCH;
import static dev.dovetail.planner.physical.JoinKey.Nulls.NEVER_MATCH;
import static dev.dovetail.planner.physical.JoinKey.Nulls.UNKNOWN;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;

import com.google.common.collect.Maps;
import dev.dovetail.exec.KeyShape;
import dev.dovetail.exec.Rig;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins rows of two keys and a number, and compares with the definition, pair by pair. */
class JoinTest {
  private static final long TINY_MEMORY = 12 << 10;

  /** What is asked of the third columns: that the probe's be less than the build's. */
  private enum Extra {
    NONE,
    RESIDUAL,
    COMPARISON
  }

  private record Case(
      JoinKind kind,
      KeyShape shape,
      List<JoinKey.Nulls> keys,
      Extra extra,
      List<List<Object>> probe,
      List<List<Object>> build) {
    @Override
    public String toString() {
      return List.of(kind, shape, keys, extra, probe.size(), build.size()).toString();
    }
  }

  @ParameterizedTest
  @EnumSource(JoinKind.class)
  void agreesWithTheDefinitionInMemoryAndSpilled(JoinKind kind) {
    Random random = new Random(kind.ordinal());
    for (KeyShape shape : KeyShape.values()) {
      for (List<JoinKey.Nulls> keys : keyLists(kind)) {
        for (Extra extra : Extra.values()) {
          if (extra == Extra.COMPARISON && (kind != JoinKind.LEFT_MARK || keys.contains(UNKNOWN))) {
            continue;
          }
          int size = keys.isEmpty() ? 1 : 4;
          check(
              new Case(
                  kind,
                  shape,
                  keys,
                  extra,
                  data(random, shape, 40 * size),
                  data(random, shape, 70 * size)));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(JoinKind.class)
  void takesEmptyAndUniqueSides(JoinKind kind) {
    for (KeyShape shape : KeyShape.values()) {
      List<List<Object>> unique = rows(200, i -> row(shape.value(i), 1L, (long) i));
      for (List<JoinKey.Nulls> keys : keyLists(kind).subList(1, 3)) {
        check(new Case(kind, shape, keys, Extra.NONE, unique, List.of()));
        check(new Case(kind, shape, keys, Extra.NONE, List.of(), unique));
        check(new Case(kind, shape, keys, Extra.NONE, unique, unique.subList(50, 200)));
        check(
            new Case(
                kind,
                shape,
                keys,
                Extra.NONE,
                data(new Random(1), shape, 100),
                unique.subList(0, 7)));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(JoinKind.class)
  void finishesWhenOneKeyAloneExceedsMemory(JoinKind kind) {
    List<List<Object>> build = rows(30_000, i -> row(i % 3 == 0 ? i : 7L, 0L, (long) i));
    List<List<Object>> probe =
        rows(40, i -> row(i < 3 ? 7L : i, 0L, i == 0 ? 50_000L : 29_000L * (i % 2)));
    JoinKey.Nulls nulls = kind == JoinKind.NULL_AWARE_LEFT_ANTI ? UNKNOWN : NEVER_MATCH;
    Case giant = new Case(kind, KeyShape.DENSE, List.of(nulls), Extra.RESIDUAL, probe, build);
    Rig rig = new Rig(1, 2, 200 << 10);
    assertSameRows(giant.toString(), run(giant, rig, false, 1000), expected(giant));
    assertThat(rig.spilledBytes(), greaterThan(0L));
  }

  @ParameterizedTest
  @EnumSource(
      value = JoinKind.class,
      mode = EnumSource.Mode.EXCLUDE,
      names = "NULL_AWARE_LEFT_ANTI")
  void loopsOverManyChunksInManyRounds(JoinKind kind) {
    // Only the last build rows match anything, and only a few probe rows, in different rounds.
    List<List<Object>> build = rows(4500, i -> row((long) i, 0L, i < 4400 ? 0L : i));
    List<List<Object>> probe =
        rows(300, i -> row((long) i, 0L, i % 70 == 0 ? 4490L - i / 4 : 5000));
    Case loop = new Case(kind, KeyShape.DENSE, List.of(), Extra.RESIDUAL, probe, build);
    List<List<Object>> expected = expected(loop);
    for (int executors : new int[] {1, 3}) {
      Rig rig = new Rig(executors, 2, TINY_MEMORY);
      assertSameRows(loop + " on " + executors, run(loop, rig, false, 2), expected);
      assertThat(rig.spilledBytes(), greaterThan(0L));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DENSE", "SCATTERED", "ANY_LONG", "TEXT"})
  void buildsLargeTablesOnSeveralThreads(KeyShape shape) {
    int size = 100_000;
    List<List<Object>> build = rows(size, i -> row(shape.value(i / 2 * 2), 0L, (long) i));
    List<List<Object>> probe = rows(size, i -> row(shape.value(i), 0L, (long) i));
    List<List<Object>> expected = rows(size, i -> concat(probe.get(i / 2 * 2), build.get(i)));
    Case large = new Case(JoinKind.INNER, shape, List.of(NEVER_MATCH), Extra.NONE, probe, build);
    assertSameRows("in memory", run(large, new Rig(1, 3, Rig.UNLIMITED), false, 5000), expected);
    assertSameRows("split twice", run(large, new Rig(1, 3, 1 << 20), false, 5000), expected);
  }

  /** The table changes its form after the first 80,000 probe rows. */
  @ParameterizedTest
  @EnumSource(names = {"INNER", "LEFT_OUTER"})
  void probesDenseKeysManyTimes(JoinKind kind) {
    List<List<Object>> build = rows(30_000, i -> row(100L + (29_999 - i) * 4 / 3, (long) i, 5L));
    Map<Object, List<Object>> byKey = Maps.uniqueIndex(build, each -> each.get(0));
    List<List<Object>> probe =
        rows(150_000, i -> row(i % 99 == 0 ? null : i * 7919L % 40_300, (long) i, i % 7L));
    List<List<Object>> expected = new ArrayList<>();
    for (List<Object> each : probe) {
      List<Object> match = (Long) each.get(2) < 5 ? byKey.get(each.get(0)) : null;
      if (match != null || kind == JoinKind.LEFT_OUTER) {
        expected.add(concat(each, match == null ? row(null, null, null) : match));
      }
    }
    Case join = new Case(kind, KeyShape.DENSE, List.of(NEVER_MATCH), Extra.RESIDUAL, probe, build);
    assertSameRows(kind.name(), run(join, new Rig(1, 2, Rig.UNLIMITED), false, 4000), expected);
  }

  /** The probe side has prefixes and extensions of the keys, and bytes that no key has. */
  @ParameterizedTest
  @ValueSource(strings = {"%d", "é-%05d", "%1$d/%1$d/%1$d/%1$d/%1$d"})
  void tellsLikeTextsApartInALargeTable(String format) {
    int size = 70_000;
    List<List<Object>> build =
        rows(size, i -> row(i == 3 ? null : format.formatted(2 * i), 0L, (long) i));
    String key = format.formatted(20);
    List<Object> others =
        row("", key.substring(0, 1) + "x", key + "\0", " " + key, key.repeat(40), "é-0002");
    List<List<Object>> probe =
        new ArrayList<>(rows(others.size(), i -> row(others.get(i), 0L, 0L)));
    List<List<Object>> expected = new ArrayList<>();
    for (int i = 0; i < 3 * size; i += 7) {
      probe.add(row(format.formatted(i), 0L, 0L));
      if (i % 2 == 0 && i < 2 * size) {
        expected.add(concat(probe.get(probe.size() - 1), build.get(i / 2)));
      }
    }
    Case join =
        new Case(JoinKind.INNER, KeyShape.TEXT, List.of(NEVER_MATCH), Extra.NONE, probe, build);
    assertSameRows(format, run(join, new Rig(1, 2, Rig.UNLIMITED), false, 4000), expected);
  }

  /** The keys come in no order, so threads meet in the same words, slots and runs. */
  @ParameterizedTest
  @CsvSource({"DENSE, 8", "SCATTERED, 32", "ANY_LONG, 32", "TEXT, 8"})
  void losesNoRowWhenManyThreadsShareADirectory(KeyShape shape, int threads) {
    int size = 400_000;
    int step = 11;
    for (int distinct : new int[] {size, size / 3}) {
      List<List<Object>> build =
          rows(size, i -> row(i == 5 ? null : shape.value(i * 7919L % distinct), 0L, (long) i));
      List<List<Object>> probe = rows(distinct / step, i -> row(shape.value(i * step), 0L, 0L));
      List<List<Object>> expected = new ArrayList<>();
      for (int i = 0; i < size; i++) {
        int key = (int) (i * 7919L % distinct);
        if (i != 5 && key % step == 0 && key / step < probe.size()) {
          expected.add(concat(probe.get(key / step), build.get(i)));
        }
      }
      Case join = new Case(JoinKind.INNER, shape, List.of(NEVER_MATCH), Extra.NONE, probe, build);
      assertSameRows(
          join.toString(), run(join, new Rig(1, threads, Rig.UNLIMITED), false, 4000), expected);
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = JoinKind.class,
      mode = EnumSource.Mode.EXCLUDE,
      names = {"RIGHT_OUTER", "FULL_OUTER", "RIGHT_ANTI"})
  void givesTheSameRowsWhicheverSideEndsFirst(JoinKind kind) {
    Random random = new Random(kind.ordinal());
    for (KeyShape shape : KeyShape.values()) {
      for (List<JoinKey.Nulls> keys : keyLists(kind)) {
        List<Join.PublishedFilter> filters =
            IntStream.range(0, keys.size()).mapToObj(k -> new Join.PublishedFilter(k, k)).toList();
        for (int probeRows : new int[] {0, 5, 60, 400}) {
          Case join =
              new Case(
                  kind,
                  shape,
                  keys,
                  Extra.NONE,
                  data(random, shape, probeRows),
                  data(random, shape, keys.isEmpty() ? 20 : 300));
          int first = 30 * random.nextInt(2);
          boolean partitioned = !keys.isEmpty() && !keys.contains(UNKNOWN) && random.nextBoolean();
          Rig rig =
              new Rig(
                  partitioned ? 3 : 1,
                  1 + random.nextInt(3),
                  random.nextInt(3) == 0 ? TINY_MEMORY : Rig.UNLIMITED);
          Join.Backward backward = new Join.Backward(first, 40, true, filters);
          assertSameRows(
              join + " after " + first, run(join, rig, partitioned, 7, backward), expected(join));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(JoinKind.class)
  void joinsALongProbeSideToASpilledOneInRounds(JoinKind kind) {
    Random random = new Random(kind.ordinal());
    for (List<JoinKey.Nulls> keys : keyLists(kind).subList(0, 3)) {
      List<List<Object>> probe = data(random, KeyShape.DENSE, 12_000);
      List<List<Object>> build = data(random, KeyShape.DENSE, 120);
      Case join = new Case(kind, KeyShape.DENSE, keys, Extra.RESIDUAL, probe, build);
      boolean partitioned = !keys.contains(UNKNOWN) && random.nextBoolean();
      Rig rig = new Rig(partitioned ? 3 : 1, 2, TINY_MEMORY);
      assertSameRows(join.toString(), run(join, rig, partitioned, 500), expected(join));
      assertThat(rig.spilledBytes(), greaterThan(0L));
    }
  }

  private static List<List<JoinKey.Nulls>> keyLists(JoinKind kind) {
    List<List<JoinKey.Nulls>> plain =
        List.of(List.of(NEVER_MATCH), List.of(MATCH), List.of(NEVER_MATCH, MATCH), List.of());
    List<List<JoinKey.Nulls>> unknown =
        List.of(
            List.of(UNKNOWN, NEVER_MATCH),
            List.of(UNKNOWN),
            List.of(UNKNOWN, UNKNOWN),
            List.of(UNKNOWN, MATCH));
    return switch (kind) {
      case NULL_AWARE_LEFT_ANTI -> unknown;
      case LEFT_MARK -> Stream.concat(unknown.stream(), plain.stream()).toList();
      default -> plain;
    };
  }

  private static List<List<Object>> data(Random random, KeyShape shape, int size) {
    double nulls = random.nextInt(3) * 0.02;
    return rows(
        size,
        i ->
            row(
                shape.random(random, 150, nulls),
                KeyShape.DENSE.random(random, 4, nulls),
                KeyShape.DENSE.random(random, 30, 0.1)));
  }

  private static void check(Case join) {
    List<List<Object>> expected = expected(join);
    boolean partitions = !join.keys().isEmpty() && !join.keys().contains(UNKNOWN);
    for (long memory : new long[] {Rig.UNLIMITED, TINY_MEMORY}) {
      assertSameRows(join + " in " + memory, run(join, new Rig(1, 2, memory), false, 23), expected);
      if (partitions) {
        assertSameRows(
            join + " partitioned in " + memory,
            run(join, new Rig(3, 1, memory), true, 23),
            expected);
      }
    }
  }

  private static List<List<Object>> run(Case join, Rig rig, boolean partitioned, int batchRows) {
    return run(join, rig, partitioned, batchRows, null);
  }

  private static List<List<Object>> run(
      Case join, Rig rig, boolean partitioned, int batchRows, Join.Backward backward) {
    List<ColumnType> types = List.of(join.shape().type(), ColumnType.BIGINT, ColumnType.BIGINT);
    Operator probe = rig.source(types, join.probe(), batchRows);
    Operator build = rig.source(types, join.build(), batchRows);
    List<Integer> columns = IntStream.range(0, join.keys().size()).boxed().toList();
    if (partitioned) {
      probe = rig.shuffle(probe, columns, Exchange.Skew.NONE);
      build = rig.shuffle(build, columns, Exchange.Skew.NONE);
    }
    RelDataType number =
        Rig.REX
            .getTypeFactory()
            .createTypeWithNullability(
                Rig.REX.getTypeFactory().createSqlType(SqlTypeName.BIGINT), true);
    RexNode less =
        Rig.REX.makeCall(
            SqlStdOperatorTable.LESS_THAN, new RexInputRef(0, number), new RexInputRef(1, number));
    JoinSpec.PairTest test =
        new JoinSpec.PairTest(Expression.of(less, Rig.REX), new int[] {2}, new int[] {2});
    Expression third = Expression.of(new RexInputRef(2, number), Rig.REX);
    int[] all = {0, 1, 2};
    JoinSpec spec =
        new JoinSpec(
            join.kind(),
            types,
            types,
            columns.stream().map(k -> new JoinSpec.Key(k, k, join.keys().get(k))).toList(),
            join.extra() == Extra.RESIDUAL ? test : null,
            join.extra() == Extra.COMPARISON ? test : null,
            join.extra() == Extra.RESIDUAL
                ? new JoinSpec.Indexing(
                    new RangeIndex.Limits(
                        List.of(new RangeIndex.Limit(third, third, false, true, false, false))),
                    true)
                : null,
            join.kind().outputsProbe() ? all : new int[0],
            join.kind().outputsBuild() ? all : new int[0]);
    return rig.run(new Join(rig.nextNode(), probe, build, spec, partitioned, List.of(), backward));
  }

  private static List<List<Object>> expected(Case join) {
    JoinKind kind = join.kind();
    List<Object> padding = row(null, null, null);
    List<List<Object>> rows = new ArrayList<>();
    boolean[] matched = new boolean[join.build().size()];
    for (List<Object> probe : join.probe()) {
      Boolean mark = false;
      for (int b = 0; b < matched.length; b++) {
        Boolean value = value(join, probe, join.build().get(b));
        if (Boolean.TRUE.equals(value)) {
          mark = true;
          matched[b] = true;
          if (kind.outputsProbe() && kind.outputsBuild()) {
            rows.add(concat(probe, join.build().get(b)));
          }
        } else if (value == null && Boolean.FALSE.equals(mark)) {
          mark = null;
        }
      }
      boolean none = Boolean.FALSE.equals(mark);
      if (kind == JoinKind.LEFT_MARK) {
        rows.add(concat(probe, row(mark)));
      } else if (none && (kind == JoinKind.LEFT_OUTER || kind == JoinKind.FULL_OUTER)) {
        rows.add(concat(probe, padding));
      } else if (!kind.outputsBuild() && none == (kind != JoinKind.LEFT_SEMI)) {
        rows.add(probe);
      }
    }
    for (int b = 0; kind.tracksBuildRows() && b < matched.length; b++) {
      if (matched[b] == (kind == JoinKind.RIGHT_SEMI)) {
        rows.add(kind.outputsProbe() ? concat(padding, join.build().get(b)) : join.build().get(b));
      }
    }
    return rows;
  }

  /** The three-valued condition for one pair. */
  private static Boolean value(Case join, List<Object> probe, List<Object> build) {
    boolean unknown = false;
    for (int k = 0; k < join.keys().size(); k++) {
      boolean hasNull = probe.get(k) == null || build.get(k) == null;
      if (hasNull && join.keys().get(k) == UNKNOWN) {
        unknown = true;
      } else if (!Objects.equals(probe.get(k), build.get(k))
          || (hasNull && join.keys().get(k) == NEVER_MATCH)) {
        return false;
      }
    }
    if (join.extra() != Extra.NONE) {
      if (probe.get(2) == null || build.get(2) == null) {
        return join.extra() == Extra.COMPARISON ? null : Boolean.FALSE;
      } else if ((Long) probe.get(2) >= (Long) build.get(2)) {
        return false;
      }
    }
    return unknown ? null : Boolean.TRUE;
  }

  private static List<Object> concat(List<Object> left, List<Object> right) {
    return Stream.concat(left.stream(), right.stream()).toList();
  }
}
