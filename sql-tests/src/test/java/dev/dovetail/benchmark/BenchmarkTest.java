package dev.dovetail.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The parts of the benchmark on which its verdicts rest. */
class BenchmarkTest {
  private static ResultRows answer(Object... row) {
    return new ResultRows(List.of(List.of(row)));
  }

  @Test
  void aWrongAnswerFailsTheRun() {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Report report = new Report(new PrintStream(printed, true, UTF_8));
    ResultRows expected = answer("a", 1234567890.12);
    Timing right = new Timing(1, answer("a", 1234567890.1200001));
    report.row("close", List.of(right, right), expected);
    assertThat(report.allRight(), is(true));
    report.row("a cent off", List.of(new Timing(1, answer("a", 1234567890.13)), right), expected);
    assertThat(report.allRight(), is(false));
    assertThat(printed.toString(UTF_8), containsString("WRONG"));
  }

  @Test
  void theCrossoverLiesBetweenTheLastWinAndTheFirstLoss() {
    GridPoint wins = new GridPoint("1gbit", 1000, 16, 100, 200, true, true);
    GridPoint loses = new GridPoint("1gbit", 1000, 4, 400, 200, true, false);
    assertThat(GridPoint.crossover(List.of(wins, loses)).orElseThrow(), closeTo(8, 1e-9));
    assertThat(GridPoint.crossover(List.of(wins, wins)).isPresent(), is(false));
    assertThat(List.of(loses.loss(true), loses.loss(false)), contains(2.0, 1.0));
  }

  @Test
  void shufflingReachesEveryListOfTables() throws IOException {
    Random random = new Random(1);
    List<String> unchanged = new ArrayList<>();
    TpchData.queries()
        .forEach(
            (name, sql) -> {
              if (Stream.generate(() -> TpchSuites.shuffle(sql, random))
                  .limit(20)
                  .allMatch(sql::equals)) {
                unchanged.add(name);
              }
            });
    assertThat(unchanged, contains("q1", "q4", "q6", "q13", "q22"));
  }
}
