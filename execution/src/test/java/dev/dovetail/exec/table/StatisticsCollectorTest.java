package dev.dovetail.exec.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.TableStatistics;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.junit.jupiter.api.Test;

/** The pass over a table that is larger than its sample. */
class StatisticsCollectorTest {
  private static final int ROWS = 400_000;
  private static final MemoryTable TABLE =
      Tables.memory(ROWS, i -> i % 4 == 0 ? null : "é".repeat(i % 4));

  private static TableStatistics collect(int threads) {
    return StatisticsCollector.collect(
        TABLE, Tables.ROW, List.of(0, 1), threads, DataContexts.EMPTY);
  }

  @Test
  void countsAndMeasures() {
    TableStatistics statistics = collect(2);
    ColumnStatistics keys = statistics.column(0);
    ColumnStatistics text = statistics.column(1);
    assertThat(statistics.rowCount().orElseThrow(), is((double) ROWS));
    assertThat(keys.distinctValues().orElseThrow(), closeTo(ROWS, ROWS * 0.02));
    assertThat(
        List.of(keys.low(), keys.high(), text.low(), text.high()),
        contains(0L, ROWS - 1L, "é", "ééé"));
    assertThat(
        Stream.of(text.distinctValues(), text.nulls(), text.averageSize(), text.maxSize())
            .map(OptionalDouble::orElseThrow)
            .toList(),
        contains(3.0, ROWS / 4.0, 4.0, 6.0));
    double sampledMean =
        statistics.sample().column(0).stream().mapToLong(Long.class::cast).average().orElseThrow();
    assertThat(sampledMean, closeTo(ROWS / 2.0, ROWS * 0.05));
  }

  @Test
  void doesNotDependOnTheNumberOfThreads() {
    assertThat(collect(5), is(collect(1)));
  }
}
