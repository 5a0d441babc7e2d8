package dev.dovetail.cost;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import org.junit.jupiter.api.Test;

/** The default model's arithmetic. */
class CostModelTest {
  private static final CostModel MODEL = CostModel.DEFAULT;

  @Test
  void broadcastPaysForEveryExecutor() {
    assertThat(
        MODEL.broadcast(new JoinSizes(2048, 40, 20, true, true)),
        is(new DistributionCost(800, 800, 40)));
  }

  @Test
  void partitioningSendsWhatIsNotInPlace() {
    assertThat(
        MODEL.partitioned(new JoinSizes(2048, 40, 20, false, false)),
        is(new DistributionCost(2088, 40, 2)));
    assertThat(MODEL.partitioned(new JoinSizes(2048, 40, 20, true, false)).total(), is(80.0));
    assertThat(
        MODEL.partitioned(new JoinSizes(2048, 40, 20, false, true)).networkBytes(), is(2048.0));
  }

  @Test
  void oneExecutorSendsNothing() {
    JoinSizes sizes = new JoinSizes(2048, 40, 1, false, false);
    assertThat(MODEL.broadcast(sizes), is(new DistributionCost(0, 40, 40)));
    assertThat(MODEL.partitioned(sizes), is(MODEL.broadcast(sizes)));
  }

  @Test
  void nestedLoopPaysForEveryPair() {
    assertThat(MODEL.rowCost(100, 10, 5, false), is(2.0 * 100 + 16 * 10 + 4 * 5));
    assertThat(MODEL.rowCost(100, 10, 5, true), is(2.0 * 1000 + 16 * 10 + 4 * 5));
  }
}
