package dev.dovetail.exec.filter;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import dev.dovetail.exec.KeyShape;
import dev.dovetail.exec.Rig;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.profile.FilterProfile;
import dev.dovetail.exec.profile.NodeProfile;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A filter may let too much through, but never too little. */
class KeyFilterTest {
  private static final long ENOUGH_BYTES = 1 << 20;

  @ParameterizedTest
  @EnumSource(KeyShape.class)
  void passesEveryKeyAndFewOthers(KeyShape shape) {
    List<Object> all = IntStream.range(0, 4000).mapToObj(shape::value).toList();
    List<Object> keys = IntStream.range(0, 1000).mapToObj(i -> all.get(1000 + 2 * i + 1)).toList();
    List<Vector> vectors = Lists.partition(keys, 300).stream().map(shape.type()::vectorOf).toList();
    KeyFilter filter = KeyFilter.of(shape.type(), vectors, false, ENOUGH_BYTES, Tasks.SERIAL);
    List<Object> passed = passed(filter, shape.type(), all);
    assertThat(passed.containsAll(keys), is(true));
    assertThat(passed.size(), lessThan(1100));
  }

  /** Few keys are sought among ascending values, and many are tested row by row. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 40, 700})
  void selectsTheSameRowsOfAscendingValues(int keyCount) {
    Random random = new Random(keyCount);
    for (long start : new long[] {-900, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE - 1999}) {
      for (int size : new int[] {1, 63, 1000, 4096}) {
        long[] keys = random.longs(keyCount, 0, 2000).map(i -> start + i).toArray();
        long[] values = random.longs(size, 0, 2000).map(i -> start + i).sorted().toArray();
        values[0] = keys[0] = start;
        LongVector stored = LongVector.of(values).withSketch(Bounds.of(LongVector.of(values)));
        int[] rows = new int[size];
        int count = of(false, Longs.asList(keys).toArray()).select(stored, null, size, rows);
        assertThat(
            Arrays.copyOf(rows, count),
            is(IntStream.range(0, size).filter(i -> Longs.contains(keys, values[i])).toArray()));
      }
    }
  }

  @Test
  void passesNullOnlyIfItMatchesAKey() {
    List<Object> probe = Rig.row(1L, null, 2L, 3L, null);
    assertThat(
        passed(of(true, 3L, null, 1L), ColumnType.BIGINT, probe), is(Rig.row(1L, null, 3L, null)));
    assertThat(passed(of(false, 3L, null, 1L), ColumnType.BIGINT, probe), is(Rig.row(1L, 3L)));
    assertThat(passed(of(true, 3L, 1L), ColumnType.BIGINT, probe), is(Rig.row(1L, 3L)));
    assertThat(passed(of(true, (Object) null), ColumnType.BIGINT, probe), is(Rig.row(null, null)));
  }

  @Test
  void excludesRowGroupsOutsideItsRange() {
    Bounds withNulls = new Bounds(LongVector.of(10, 20), true, true);
    assertThat(of(false, 21L, 30L).excludes(withNulls), is(true));
    assertThat(of(false, 20L, 30L).excludes(withNulls), is(false));
    assertThat(of(true, 21L, null).excludes(withNulls), is(false));
    assertThat(of(false, 21L).excludes(Bounds.UNKNOWN), is(false));
  }

  @Test
  void switchesOffWhenItRemovesLittle() {
    NodeProfile leaf = new NodeProfile(1);
    FilterProfile profile = leaf.filter(0);
    AppliedFilter filter = new AppliedFilter(Map.of(0, of(false, 0L)), 0, 0, leaf);
    Vector zeros = LongVector.of(new long[20_000]);
    assertThat(filter.isActive(), is(true));
    filter.select(zeros, null, zeros.length(), new int[zeros.length()]);
    assertThat(filter.isActive(), is(false));
    assertThat(profile.switchedOff(), is(true));
  }

  private static KeyFilter of(boolean nullMatches, Object... keys) {
    return KeyFilter.of(
        ColumnType.BIGINT,
        List.of(ColumnType.BIGINT.vectorOf(Rig.row(keys))),
        nullMatches,
        ENOUGH_BYTES,
        Tasks.SERIAL);
  }

  private static List<Object> passed(KeyFilter filter, ColumnType type, List<Object> values) {
    int[] rows = IntStream.range(0, values.size()).toArray();
    int count = filter.select(type.vectorOf(values), rows, rows.length, rows);
    return Arrays.stream(rows, 0, count).mapToObj(values::get).toList();
  }

  @Test
  void keysInANarrowRangeAreFoundThroughASketch() {
    long[] values = LongStream.range(0, 4000).map(i -> i * 7 % 1000).toArray();
    boolean[] nulls = new boolean[values.length];
    nulls[15] = true;
    LongVector column = new LongVector(values, nulls, values.length);
    KeyFilter keys =
        KeyFilter.of(
            ColumnType.BIGINT, List.of(LongVector.of(100, 105, 120)), false, 1 << 20, Tasks.SERIAL);
    AppliedFilter filter = new AppliedFilter(Map.of(0, keys), 0, 0, new NodeProfile(1));
    assertThat(filter.isActive(), is(true));
    int[] out = new int[values.length];
    int count = filter.select(column.withSketch(Bounds.of(column)), null, values.length, out);
    assertThat(
        Arrays.copyOf(out, count),
        is(
            IntStream.range(0, values.length)
                .filter(i -> !nulls[i] && List.of(100L, 105L, 120L).contains(values[i]))
                .toArray()));
  }
}
