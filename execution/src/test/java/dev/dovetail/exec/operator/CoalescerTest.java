package dev.dovetail.exec.operator;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Small batches are joined, and no row is lost or moved. */
class CoalescerTest {
  private static List<Integer> coalesce(int... sizes) {
    Deque<Batch> input = new ArrayDeque<>();
    long rows = 0;
    for (int size : sizes) {
      long[] values = LongStream.range(rows, rows + size).toArray();
      input.add(new Batch(new Vector[] {LongVector.of(values)}, size));
      rows += size;
    }
    Coalescer coalescer = new Coalescer(List.of(ColumnType.BIGINT), input::poll);
    List<Integer> joined = new ArrayList<>();
    long next = 0;
    for (Batch batch = coalescer.next(); batch != null; batch = coalescer.next()) {
      joined.add(batch.size());
      for (int i = 0; i < batch.size(); i++) {
        assertThat(ColumnType.BIGINT.get(batch.column(0), batch.position(i)), is(next++));
      }
    }
    assertThat(next, is(rows));
    return joined;
  }

  @Test
  void theFirstRowsComeAtOnce() {
    assertThat(coalesce(1, 1, 1, 1, 0, 1, 1, 1), contains(1, 2, 3, 1));
  }

  @Test
  void aLargeBatchKeepsItsPlace() {
    assertThat(coalesce(5, 5, 4000, 5, 5, 3000), contains(5, 5, 4000, 10, 3000));
  }
}
