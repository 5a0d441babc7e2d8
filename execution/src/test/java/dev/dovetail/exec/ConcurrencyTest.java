package dev.dovetail.exec;

import static dev.dovetail.exec.Fixture.lines;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.instanceOf;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.memory.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Far more queries than the pool has threads spill side by side, and some are cancelled. */
@Timeout(120)
class ConcurrencyTest {
  private static final int CLIENTS = 32;

  private static final List<Map.Entry<String, String>> ANSWERS =
      List.of(
          Map.entry(
              "SELECT COUNT(a.s), COUNT(*) FROM t a FULL JOIN evens b ON a.k = b.k",
              "[20000, 30000]"),
          Map.entry(
              "SELECT COUNT(*), MAX(n) FROM (SELECT s, COUNT(*) n FROM t GROUP BY s)",
              "[20000, 1]"),
          Map.entry("SELECT COUNT(*) FROM t WHERE k NOT IN (SELECT k FROM evens)", "[10000]"),
          Map.entry("SELECT s FROM t ORDER BY s OFFSET 19999", "[row-9999]"),
          Map.entry("SELECT MAX(r) FROM (SELECT RANK() OVER (ORDER BY k) r FROM t)", "[20000]"));

  private final Fixture fixture =
      new Fixture().with("t", 20_000, i -> i).with("evens", 20_000, i -> 2 * i);

  @Test
  void everyAnswerIsRightAndTheBudgetReturnsToZero() throws Exception {
    ExecutorService clients = Executors.newCachedThreadPool();
    List<Future<List<String>>> results = new ArrayList<>();
    List<QueryRun> runs =
        IntStream.range(0, CLIENTS)
            .mapToObj(
                i ->
                    fixture.start(
                        answer(i).getKey(), "MEM_LIMIT", "512k", "EXECUTORS", "" + (1 + i % 3)))
            .toList();
    runs.forEach(run -> results.add(clients.submit(() -> lines(run))));
    clients.shutdown();
    for (int i = 0; i < CLIENTS; i += 4) {
      while (runs.get(i).progress().scannedRows() < 500L * i) {
        Thread.yield();
      }
      runs.get(i).cancel("enough");
    }
    for (int i = 0; i < CLIENTS; i++) {
      try {
        assertThat(results.get(i).get(), is(List.of(answer(i).getValue())));
      } catch (ExecutionException e) {
        assertThat("query " + i + " was cancelled", i % 4, is(0));
        assertThat(e.getCause(), instanceOf(CancellationException.class));
      }
    }
    assertThat(MemoryBudget.ofJvm().usedBytes(), is(0L));
  }

  private static Map.Entry<String, String> answer(int client) {
    return ANSWERS.get(client % ANSWERS.size());
  }
}
