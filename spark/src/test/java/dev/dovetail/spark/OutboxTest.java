package dev.dovetail.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.memory.QueryMemory;
import dev.dovetail.planner.physical.PhysicalExchange;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a sender holds, and the blocks that it makes. */
class OutboxTest {
  private static final List<ColumnType> TYPES = List.of(ColumnType.BIGINT, ColumnType.VARCHAR);

  @Test
  void routingToManyPartitionsStaysInTheBudget() {
    long limit = 1 << 20;
    AtomicLong sent = new AtomicLong();
    Exchange byFirst =
        new Exchange(0, TYPES, 0, PhysicalExchange.Kind.HASH, List.of(0), Exchange.Skew.NONE);
    try (QueryMemory memory = new MemoryBudget(Long.MAX_VALUE, () -> 0).open(limit)) {
      Outbox outbox =
          new Outbox(
              TYPES,
              new Outbox.Order(new Routing.Hash(byFirst, false), 0),
              new Outbox.Allowance(Long.MAX_VALUE, Long.MAX_VALUE),
              0,
              200,
              memory.reserve(bytes -> {}),
              (block, target) -> sent.addAndGet(decode(block).size()));
      long added = 0;
      while (added < 500_000) {
        BatchBuilder rows = new BatchBuilder(TYPES, 0);
        while (!rows.isFull()) {
          rows.appendRow(new Object[] {added++, "twenty-four bytes a text"});
        }
        outbox.add(rows.build());
        assertThat((added - sent.get()) * (Long.BYTES + 24), lessThan(limit));
      }
      Outbox.Receipt receipt = outbox.finish();
      assertThat(sent.get(), is(added));
      assertThat(receipt.copy() == null, is(true));
      assertThat(memory.peakBytes(), greaterThan(limit / 2));
      assertThat(memory.peakBytes(), lessThanOrEqualTo(limit));
    }
  }

  @Test
  void integersOfEveryRangeComeBackInTheBitsThatTheyNeed() {
    Random random = new Random(1);
    for (int bits = 0; bits <= Long.SIZE; bits++) {
      for (long least : new long[] {0, -77, Long.MIN_VALUE}) {
        for (boolean hasNulls : new boolean[] {false, true}) {
          long span = bits == 0 ? 0 : -1L >>> (Long.SIZE - bits);
          List<Long> values = new ArrayList<>(List.of(least, least + span));
          while (values.size() < 131) {
            values.add(
                hasNulls && random.nextBoolean() ? null : least + (random.nextLong() & span));
          }
          byte[] block =
              Blocks.encode(
                  new Batch(new Vector[] {ColumnType.BIGINT.vectorOf(values)}, values.size()));
          Vector back = decode(block).column(0);
          assertThat(
              IntStream.range(0, values.size())
                  .mapToObj(i -> ColumnType.BIGINT.get(back, i))
                  .toList(),
              is(values));
          if (bits < Long.SIZE - 1) {
            assertThat(block.length, lessThan(40 + values.size() * (bits + 1) / Byte.SIZE));
          }
        }
      }
    }
  }

  private static Batch decode(byte[] block) {
    return Blocks.decode(List.of(block).iterator()).next();
  }
}
