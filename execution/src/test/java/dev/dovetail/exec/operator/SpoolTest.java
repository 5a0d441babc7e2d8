package dev.dovetail.exec.operator;

import static dev.dovetail.exec.Rig.assertSameRows;
import static dev.dovetail.exec.Rig.row;
import static dev.dovetail.exec.Rig.rows;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.Rig;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Operator;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that are read twice are computed once. */
class SpoolTest {
  @ParameterizedTest
  @ValueSource(longs = {Rig.UNLIMITED, 4096})
  void everyReaderGetsAllRowsOfOneRun(long memory) {
    Rig rig = new Rig(3, 2, memory);
    List<ColumnType> types = List.of(ColumnType.BIGINT);
    Operator input = rig.source(types, rows(5000, i -> row((long) i)), 300);
    Operator both = new Union(rig.nextNode(), rig.spool(input, 2), types);
    assertSameRows("both", rig.run(both), rows(10_000, i -> row(i / 2L)));
    assertThat(rig.profile(input).rows(), is(5000L));
    assertThat(rig.spilledBytes() > 0, is(memory != Rig.UNLIMITED));
  }
}
