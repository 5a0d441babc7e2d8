package dev.dovetail.exec.aggregate;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.KeyShape;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A table finds the keys of another, whichever way each has come to index them. */
class GroupTableTest {
  @ParameterizedTest
  @EnumSource(KeyShape.class)
  void findsExactlyItsOwnKeys(KeyShape shape) {
    Random random = new Random(1);
    List<List<Object>> keyLists =
        List.of(
            IntStream.range(10, 40).mapToObj(shape::value).toList(),
            IntStream.range(0, 200).mapToObj(i -> shape.value(3 * i)).toList(),
            Stream.generate(() -> shape.random(random, 6, 0)).limit(50).toList(),
            Stream.generate(() -> shape.random(random, 500, 0.1)).limit(300).toList(),
            Collections.singletonList(null));
    for (List<Object> own : keyLists) {
      for (List<Object> others : keyLists) {
        GroupTable table = new GroupTable(List.of(shape.type()));
        Buffers buffers = new Buffers();
        buffers.reserve(own.size());
        table.assign(batch(shape, own), buffers);
        Batch sought = batch(shape, others);
        int[] groups = table.finder(sought).apply(sought);

        List<Object> stored = new ArrayList<>();
        IntStream.range(0, table.size())
            .forEach(i -> stored.add(shape.type().get(table.keys().column(0), i)));
        assertThat(new HashSet<>(stored), is(new HashSet<>(own)));
        assertThat(Ints.asList(groups), is(others.stream().map(stored::indexOf).toList()));
      }
    }
  }

  private static Batch batch(KeyShape shape, List<Object> keys) {
    return new Batch(new Vector[] {shape.type().vectorOf(keys)}, keys.size());
  }
}
