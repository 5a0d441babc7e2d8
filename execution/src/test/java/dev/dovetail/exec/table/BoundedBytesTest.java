package dev.dovetail.exec.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.collect.Lists;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.BatchCodec;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.memory.MemoryBudget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.junit.jupiter.api.Test;

/** Tables, splits and samples are bounded in bytes. */
class BoundedBytesTest {
  private static final int MB = 1 << 20;
  private static final List<ColumnType> TYPES = ColumnType.ofFields(Tables.ROW);

  private static Enumerable<Batch> rows(int count, IntFunction<String> text) {
    return Linq4j.asEnumerable(Util.range(count))
        .select(
            i -> {
              BatchBuilder row = new BatchBuilder(TYPES, 1);
              row.appendRow(new Object[] {(long) i, text.apply(i)});
              return row.build();
            });
  }

  @Test
  void anAppendThatDoesNotFitLeavesTheTableAndTheBudgetAsTheyWere() {
    MemoryBudget budget = new MemoryBudget(20 * MB, () -> 0);
    MemoryTable table = new MemoryTable(Tables.ROW, budget);
    table.append(rows(2, i -> "old" + i));
    long before = budget.tableBytes();
    assertThat(
        assertThrows(
                DataException.class, () -> table.append(rows(300, i -> i + "x".repeat(100_000))))
            .getMessage(),
        containsString("does not fit in memory"));
    assertThat(budget.tableBytes(), is(before));
    table.append(rows(1, i -> "new"));
    assertThat(
        table.scan(DataContexts.EMPTY).select(row -> row[1]).toList(),
        contains("old0", "old1", "new"));
    table.release();
    assertThat(budget.tableBytes(), is(0L));
  }

  @Test
  void aTableIsRefusedWhenTheHostHasFilledTheHeap() {
    MemoryTable table = new MemoryTable(Tables.ROW, new MemoryBudget(100 * MB, () -> 90 * MB));
    assertThrows(DataException.class, () -> table.append(rows(30, i -> i + "x".repeat(100_000))));
  }

  @Test
  void longRowsComeInShortSplits() {
    Object[] row = {1L, "x".repeat(100_000)};
    ColumnarTable.Request request =
        new ColumnarTable.Request(TYPES, ImmutableBitSet.range(2), DataContexts.EMPTY);
    long count = 0;
    try (RowSplits splits =
        new RowSplits(
            () -> Linq4j.asEnumerable(Collections.nCopies(500, row)), new int[] {0, 1}, request)) {
      for (Split split = splits.next(); split != null; split = splits.next()) {
        assertThat(split.rowCount(), lessThan(12L));
        count += split.rowCount();
      }
    }
    assertThat(count, is(500L));
  }

  @Test
  void longRowsOfAListComeInShortBatches() {
    Object[] row = {1L, "x".repeat(100_000)};
    ColumnarTable.Request request =
        new ColumnarTable.Request(TYPES, ImmutableBitSet.range(2), DataContexts.EMPTY);
    List<Object[]> list = new ArrayList<>(Collections.nCopies(500, row));
    long count = 0;
    try (RowSplits splits =
        new RowSplits(() -> Linq4j.asEnumerable(list), new int[] {0, 1}, request)) {
      for (Split split = splits.next(); split != null; split = splits.next()) {
        assertThat(split instanceof ListedRows, is(true));
        Split.Cursor cursor = split.open();
        for (int rows = cursor.advance(); rows > 0; rows = cursor.advance()) {
          assertThat(rows, lessThan(12));
          count += cursor.column(1, null, rows).length();
        }
      }
    }
    assertThat(count, is(500L));
  }

  @Test
  void aListMayGrowWhileItIsRead() {
    ColumnarTable.Request request =
        new ColumnarTable.Request(TYPES, ImmutableBitSet.of(0), DataContexts.EMPTY);
    List<List<Long>> lists =
        List.of(new ArrayList<>(), Collections.synchronizedList(new ArrayList<>()));
    for (List<Long> list : lists) {
      list.addAll(Collections.nCopies(500, 1L));
      try (RowSplits splits =
          new RowSplits(() -> Linq4j.asEnumerable(list), new int[] {0}, request)) {
        long count = splits.next().rowCount();
        list.add(2L);
        for (Split split = splits.next(); split != null; split = splits.next()) {
          count += split.rowCount();
        }
        assertThat(count, is(501L));
      }
    }
  }

  @Test
  void aViewThatReusesItsRowIsCopied() {
    Object[] row = new Object[2];
    List<Object[]> view =
        Lists.transform(
            LongStream.range(0, 3).boxed().toList(),
            number -> {
              row[0] = number;
              return row;
            });
    ColumnarTable.Request request =
        new ColumnarTable.Request(TYPES, ImmutableBitSet.of(0), DataContexts.EMPTY);
    try (RowSplits splits =
        new RowSplits(() -> Linq4j.asEnumerable(view), new int[] {0}, request)) {
      Split.Cursor cursor = splits.next().open();
      assertThat(
          ((LongVector) cursor.column(0, null, cursor.advance())).values(),
          is(new long[] {0, 1, 2}));
    }
  }

  @Test
  void aSampleFitsItsBytesInWhateverOrderTheRowsCome() {
    List<Batch> rows = rows(2000, i -> "x".repeat(i)).toList();
    Reservoir forwards = new Reservoir(TYPES, 1000, 100_000);
    Reservoir backwards = new Reservoir(TYPES, 1000, 100_000);
    for (int i = 0; i < rows.size(); i++) {
      forwards.add(rows.get(i), i);
      backwards.add(rows.get(rows.size() - 1 - i), rows.size() - 1 - i);
    }
    assertThat(forwards.sample().flatBytes(), lessThan(100_001L));
    assertThat(forwards.sample().flatBytes(), greaterThan(97_000L));
    assertThat(BatchCodec.encode(forwards.sample()), is(BatchCodec.encode(backwards.sample())));
  }
}
