package dev.dovetail.exec.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.batch.Keys;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Distinct values of the runs that were read. */
class RecurrenceTest {
  private static final long[] STRIDES = {1, 2, 7, 10, 100, 4096, 86_400_000_000L, 1L << 32};

  @Test
  void fewValuesAreCountedExactly() {
    assertThat(distinct(300_000, 4000, 1), is(4000.0));
    assertThat(distinct(4000, 3990, 1), is(3990.0));
  }

  @Test
  void manyValuesAreCountedClosely() {
    for (long stride : STRIDES) {
      assertThat("stride " + stride, distinct(300_000, 90_000, stride), closeTo(90_000, 5000));
    }
  }

  @Test
  void keyHasAsManyValuesAsRows() {
    for (long stride : STRIDES) {
      assertThat("stride " + stride, distinct(150_000, 150_000, stride), is(150_000.0));
    }
  }

  private static double distinct(int rows, int values, long stride) {
    Recurrence recurrence = new Recurrence();
    for (int from = 0; from < rows; from += 2000) {
      recurrence.add(
          LongStream.range(from, from + 2000).map(i -> Keys.hash(i % values * stride)).toArray(),
          from / 50_000);
    }
    return recurrence.distinctValues(rows);
  }
}
