package dev.dovetail.exec.memory;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.StopCheck;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How queries and operators share the budget. */
class MemoryBudgetTest {
  private static final long MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(250 * MB, () -> 0);

  @Test
  void anOperatorLeavesRoomForTheNextWithinTheLimit() {
    QueryMemory query = budget.open(40 * MB);
    assertThat(fill(query), is(30 * MB));
    assertThat(fill(query), is(7 * MB));
    assertThat(query.peakBytes(), is(37 * MB));
  }

  @Test
  void aLateQueryGetsMemoryAndTheTotalHolds() {
    assertThat(fill(budget.open(Long.MAX_VALUE)), is(75 * MB));
    assertThat(fill(budget.open(Long.MAX_VALUE)), is(18 * MB));
  }

  @Test
  void queriesThatGrowTogetherShareEqually() {
    List<Reservation> all =
        Stream.generate(() -> budget.open(Long.MAX_VALUE).reserve(bytes -> {})).limit(4).toList();
    for (int round = 0; round < 100; round++) {
      all.forEach(each -> each.tryGrow(MB));
    }
    assertThat(all.stream().map(Reservation::bytes).toList(), is(Collections.nCopies(4, 18 * MB)));
  }

  @Test
  void aHeapThatIsFullOfTablesLeavesLess() {
    assertThat(fill(new MemoryBudget(250 * MB, () -> 150 * MB).open(Long.MAX_VALUE)), is(45 * MB));
    assertThat(fill(new MemoryBudget(250 * MB, () -> 249 * MB).open(Long.MAX_VALUE)), is(18 * MB));
  }

  @Test
  void closingAQueryReturnsAllOfItForGood() {
    QueryMemory query = budget.open(Long.MAX_VALUE);
    Reservation late = query.reserve(bytes -> {});
    fill(query);
    query.close();
    late.grow(MB);
    assertThat(budget.usedBytes(), is(0L));
  }

  @Test
  void briefWorkWaitsForItsTurnAndCanBeStoppedMeanwhile() {
    QueryMemory first = budget.open(Long.MAX_VALUE);
    first.awaitTurn(20 * MB);
    QueryMemory small = budget.open(Long.MAX_VALUE);
    small.awaitTurn(MB);
    small.close();
    QueryMemory second = budget.open(Long.MAX_VALUE);
    Runnable stopped =
        () -> {
          throw new CancellationException();
        };
    Supplier<Long> takeTurn =
        () -> {
          second.awaitTurn(60 * MB);
          return budget.usedBytes();
        };
    assertThrows(CancellationException.class, () -> StopCheck.during(stopped, takeTurn));
    first.close();
    assertThat(StopCheck.during(stopped, takeTurn), is(60 * MB));
  }

  @Test
  void garbageBesideAGrowingTableIsNotCollectedAtEveryStep() {
    AtomicLong heap = new AtomicLong();
    AtomicLong live = new AtomicLong(50 * MB);
    AtomicInteger collections = new AtomicInteger();
    MemoryBudget littered =
        new MemoryBudget(
            250 * MB,
            heap::get,
            () -> {
              collections.incrementAndGet();
              heap.set(live.get());
            });
    Runnable grow =
        () -> {
          heap.set(240 * MB);
          live.addAndGet(5 * MB);
          littered.addTableBytes(5 * MB);
        };
    for (int step = 0; step < 27; step++) {
      grow.run();
    }
    assertThat(collections.get(), lessThanOrEqualTo(2));
    assertThrows(DataException.class, grow::run);
    assertThat(littered.tableBytes(), is(135 * MB));
  }

  @Test
  void tablesLeaveRoomForTheBatchesOfOpenQueries() {
    List<QueryMemory> queries =
        Stream.generate(() -> budget.open(Long.MAX_VALUE)).limit(5).toList();
    budget.addTableBytes(150 * MB);
    assertThrows(DataException.class, () -> budget.addTableBytes(10 * MB));
    queries.forEach(QueryMemory::close);
    budget.addTableBytes(20 * MB);
    assertThat(budget.tableBytes(), is(170 * MB));
  }

  private static long fill(QueryMemory query) {
    Reservation reservation = query.reserve(bytes -> {});
    while (reservation.tryGrow(MB)) {
      assertThat(reservation.bytes(), lessThanOrEqualTo(100 * MB));
    }
    return reservation.bytes();
  }
}
