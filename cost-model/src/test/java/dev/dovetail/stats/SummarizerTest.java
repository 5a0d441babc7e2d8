package dev.dovetail.stats;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import com.google.common.collect.Lists;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Common values, histograms and the kept sample. */
class SummarizerTest {
  @Test
  void fewValuesAreAllListed() {
    ColumnStatistics column =
        summarize(6, 99, Arrays.asList("b", null, "a", "b", null, "b")).column(0);
    assertThat(
        column.commonValues(), contains(new CommonValue("b", 0.75), new CommonValue("a", 0.25)));
    assertThat(column.histogram(), is(empty()));
    assertThat("a whole table corrects the sketch", column.distinctValues().orElseThrow(), is(2.0));
  }

  @Test
  void zerosAreOneValueAndSoAreNaNs() {
    assertThat(
        summarize(4, 4, List.of(0.0, -0.0, Double.NaN, Double.NaN))
            .column(0)
            .distinctValues()
            .orElseThrow(),
        is(2.0));
  }

  @Test
  void evenColumnIsSummarizedFromTheKeptRows() {
    AtomicInteger reads = new AtomicInteger();
    TableStatistics summary =
        summarizeColumn(
            1000,
            999,
            row -> {
              reads.incrementAndGet();
              return row % 1000;
            });
    assertThat(reads.get(), is(summary.sample().size()));
    assertThat(summary.sample().size(), is(8192));
    assertThat(summary.column(0).histogram().size(), is(64));
    assertThat(summary.column(0).skew(), lessThan(1.1));
  }

  @Test
  void skewedColumnIsSummarizedFromAllRows() {
    TableStatistics summary = summarizeColumn(1000, 999, row -> row % 10 == 0 ? 500 : row % 1000);
    assertThat(summary.column(0).commonValues(), contains(new CommonValue(500, 0.1)));
  }

  @Test
  void columnOfNearlyAllNullsIsSummarizedFromAllRows() {
    TableStatistics summary = summarizeColumn(2, 1, row -> row % 100 == 0 ? row / 100 % 2 : null);
    assertThat(
        summary.column(0).commonValues(),
        contains(new CommonValue(0, 0.5), new CommonValue(1, 0.5)));
  }

  @Test
  void loneOutlierIsKeptThoughTheFirstLookMissesIt() {
    RowSample kept =
        summarizeColumn(1001, 1_000_000, row -> row == 77 ? 1_000_000 : row % 1000).sample();
    assertThat(kept.column(0), hasItems(1_000_000));
    assertThat(kept.isUniform(), is(false));
  }

  private static TableStatistics summarizeColumn(
      int distinct, int high, Function<Integer, Object> valueOfRow) {
    List<Integer> rows = IntStream.range(0, 100_000).boxed().toList();
    return Summarizer.summarizeColumn(
        TableStatistics.ofRows(rows.size())
            .withColumn(0, ColumnStatistics.UNKNOWN.withDistinctValues(distinct).withHigh(high)),
        0,
        Lists.transform(rows, valueOfRow::apply));
  }

  @Test
  void nothingToSummarize() {
    assertThat(summarize(0, 0, List.of()).column(0).hasFrequencies(), is(false));
    assertThat(summarize(2, 0, Arrays.asList(null, null)).column(0).hasFrequencies(), is(false));
  }

  @Test
  void histogramAccountsForAllOtherRowsAndValues() {
    ColumnStatistics column =
        summarize(
                1e6,
                750_001,
                IntStream.range(0, 20_000).mapToObj(i -> i % 4 == 0 ? -1 : i).toList())
            .column(0);
    assertThat(column.commonValues(), contains(new CommonValue(-1, 0.25)));
    assertThat(
        column.histogram().stream().mapToDouble(Bucket::fraction).sum(), closeTo(0.75, 1e-9));
    assertThat(
        column.histogram().stream().mapToDouble(Bucket::distinctValues).sum(),
        closeTo(750_000, 100));
  }

  @Test
  void keptSampleHoldsOutliersWithoutOverstatingThem() {
    List<Integer> values =
        IntStream.range(0, 90_000).mapToObj(i -> i % 1000 == 0 ? 100_000 + i : i % 10).toList();
    RowSample sample = summarize(values.size(), 100, values).sample();
    assertThat(sample.size(), lessThan(10_000));
    assertThat(sample.column(0), hasItems(100_000, 150_000, 189_000));
    BitSet all = new BitSet();
    all.set(0, sample.size());
    BitSet outliers = new BitSet();
    all.stream()
        .filter(row -> (Integer) sample.column(0).get(row) >= 100_000)
        .forEach(outliers::set);
    assertThat(sample.weight(outliers) / sample.weight(all), closeTo(0.001, 0.0001));
    assertThat(summarize(values.size(), 100, values).sample(), is(sample));
  }

  private static TableStatistics summarize(double rows, double distinct, List<?> sample) {
    return Summarizer.summarize(
        TableStatistics.ofRows(rows)
            .withColumn(0, ColumnStatistics.UNKNOWN.withDistinctValues(distinct)),
        RowSample.uniform(Map.of(0, sample)));
  }
}
