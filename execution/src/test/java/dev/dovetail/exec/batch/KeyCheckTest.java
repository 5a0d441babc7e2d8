package dev.dovetail.exec.batch;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.KeyShape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The check that hash tables rely on notices any one pair that differs. */
class KeyCheckTest {
  @ParameterizedTest
  @EnumSource(KeyShape.class)
  void findsTheOneDifference(KeyShape shape) {
    List<Object> values = new ArrayList<>(IntStream.range(0, 600).mapToObj(shape::value).toList());
    Vector[] complete = {shape.type().vectorOf(values)};
    values.add(null);
    Vector[] withNull = {shape.type().vectorOf(values)};
    int[] rows = IntStream.range(0, 601).toArray();
    assertThat(KeyCheck.allEqual(complete, rows, withNull, rows, 600), is(true));
    assertThat(KeyCheck.allEqual(withNull, rows, withNull, rows, 601), is(true));
    for (int other : new int[] {0, 401, 411, 600}) {
      int[] changed = rows.clone();
      changed[511] = other;
      assertThat(
          "row " + other, KeyCheck.allEqual(complete, rows, withNull, changed, 600), is(false));
    }
  }
}
