package dev.dovetail.exec.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.nullValue;
import static org.hamcrest.Matchers.sameInstance;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.junit.jupiter.api.Test;

/** Appending to, storing and scanning a table in memory. */
class MemoryTableTest {
  private static List<TextVector> texts(MemoryTable table) {
    Scan scan = Tables.scan(table, List.of(1));
    ScanReader reader = scan.reader(scan.open(DataContexts.EMPTY), List.of(), DataContexts.EMPTY);
    return Stream.generate(reader::next)
        .takeWhile(Objects::nonNull)
        .map(batch -> (TextVector) batch.column(0))
        .toList();
  }

  @Test
  void smallAppendsFillRowGroupsThatShareOneDictionary() {
    MemoryTable table = Tables.memory(Batch.TARGET_ROWS - 1, i -> null);
    for (int i = 0; i < 3; i++) {
      table.append(Linq4j.singletonEnumerable(Tables.batch(i, i + 1, k -> "v" + k)));
    }
    List<TextVector> groups = texts(table);
    assertThat(groups.stream().map(Vector::length).toList(), contains(Batch.TARGET_ROWS, 2));
    assertThat(groups.get(0).entries(), sameInstance(groups.get(1).entries()));
    assertThat(
        table.scan(DataContexts.EMPTY).skip(Batch.TARGET_ROWS - 2).select(row -> row[1]).toList(),
        contains(null, "v0", "v1", "v2"));
  }

  @Test
  void laterRowGroupsAreLargerAndAppendsFillThemToo() {
    int small = 32 * Batch.TARGET_ROWS;
    int before = small + Batch.SCAN_ROWS - 1;
    MemoryTable table = Tables.memory(before, i -> "v");
    table.append(Linq4j.singletonEnumerable(Tables.batch(before, before + 3, i -> "v")));
    assertThat(
        texts(table).stream().skip(31).map(Vector::length).toList(),
        contains(Batch.TARGET_ROWS, Batch.SCAN_ROWS, 2));
    assertThat(
        table.scan(DataContexts.EMPTY).select(row -> row[0]).toList(),
        is(LongStream.range(0, before + 3).boxed().toList()));
  }

  @Test
  void textWithTooManyValuesIsStoredPlain() {
    MemoryTable table = Tables.memory(150_000, i -> "v" + i);
    assertThat(texts(table).stream().anyMatch(text -> text.entries().isDictionary()), is(false));
    assertThat(
        table.scan(DataContexts.EMPTY).count(row -> row[1].equals("v" + row[0])), is(150_000));
  }

  @Test
  void longTextsAreStoredInSmallArrays() {
    String padding = "x".repeat(2_000);
    MemoryTable table = Tables.memory(10_000, i -> i + padding);
    for (TextVector text : texts(table)) {
      assertThat(text.entries().bytes().length, lessThan(512 << 10));
    }
    assertThat(
        table.scan(DataContexts.EMPTY).count(row -> row[1].equals(row[0] + padding)), is(10_000));
  }

  @Test
  void aValueLongerThanAGroupsTextIsAGroupOfItsOwn() {
    MemoryTable table = Tables.memory(5, i -> i == 2 ? "x".repeat(600_000) : "v");
    assertThat(texts(table).stream().map(Vector::length).toList(), contains(2, 1, 2));
  }

  @Test
  void aFailedAppendAddsNothing() {
    MemoryTable table = Tables.memory(2, i -> "old");
    Batch nullKey =
        new Batch(new Vector[] {ColumnType.BIGINT.nulls(1), ColumnType.VARCHAR.nulls(1)}, 1);
    Enumerable<Batch> batches =
        Linq4j.asEnumerable(List.of(Tables.batch(0, 10_000, i -> "new"), nullKey));
    assertThat(
        assertThrows(DataException.class, () -> table.append(batches)).getMessage(),
        containsString("'k' is NOT NULL"));
    assertThat(table.exactRowCount(), is(2L));
    assertThat(
        table.scan(DataContexts.EMPTY).select(row -> row[1]).toList(), contains("old", "old"));
  }

  @Test
  void aScanKeepsTheRowsThatItStartedWith() {
    MemoryTable table = Tables.memory(1, i -> "a");
    try (Enumerator<Object[]> rows = table.scan(DataContexts.EMPTY).enumerator()) {
      table.append(Linq4j.singletonEnumerable(Tables.batch(1, 5, i -> "b")));
      assertThat(List.of(rows.moveNext(), rows.moveNext()), contains(true, false));
    }
    assertThat(table.exactRowCount(), is(5L));
  }

  @Test
  void rowGroupsOutsideAPredicatesRangeAreSkipped() {
    Scan scan =
        Tables.scan(
            Tables.memory(3 * Batch.TARGET_ROWS, i -> "v"),
            List.of(),
            Tables.keyIs(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, Batch.TARGET_ROWS),
            Tables.keyIs(SqlStdOperatorTable.LESS_THAN, Batch.TARGET_ROWS + 5));
    ScanReader reader = scan.reader(scan.open(DataContexts.EMPTY), List.of(), DataContexts.EMPTY);
    assertThat(reader.next().size(), is(5));
    assertThat(reader.next(), nullValue());
    assertThat(reader.splitsSkipped(), is(2L));
  }
}
