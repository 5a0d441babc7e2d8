package dev.dovetail.cost;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.is;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The default model's arithmetic. */
class CostModelTest {
  private static final CostModel MODEL = CostModel.DEFAULT;
  private static final double BYTES_PER_SECOND = 4 * 200e6;
  private static final double LAUNCH_SECONDS = 0.021;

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
  void aShuffleWaitsForOneLinksShareOfTheRowsThatMove() {
    // Each of 4 links carries 3/16 of 640 MB compressed, at two thirds of its speed.
    DistributionCost cost = MODEL.onNetwork(10e6).partitioned(sizes(1500e6, 100e6));
    assertThat(seconds(cost), closeTo(18 + 2 * LAUNCH_SECONDS, 1e-3));
    assertThat(cost.total(), closeTo(1700e6 + cost.waitBytes(), 1));
  }

  @Test
  void aBroadcastWaitsForTheDriversLink() {
    // In once, and out less often than there are executors, which pass it among themselves.
    DistributionCost cost = MODEL.onNetwork(40e6).broadcast(sizes(1e12, 1000e9));
    assertThat(
        seconds(cost) + 3 * 1000e9 / BYTES_PER_SECOND, closeTo(10_000 * (1 + Math.log(5)), 1));
  }

  @Test
  void aBroadcastsCopiesCoverAShortWait() {
    JoinSizes sizes = sizes(1e12, 1e9);
    assertThat(MODEL.onNetwork(10e9).broadcast(sizes), is(MODEL.broadcast(sizes)));
  }

  @Test
  void smallSidesUseFewerLinks() {
    CostModel megabyteASecond = MODEL.onNetwork(0.4e6);
    // The driver reads the build side, and sends it to each task of the probe side.
    assertThat(seconds(megabyteASecond.broadcast(sizes(1e9, 1e6))), closeTo(4, 0.01));
    assertThat(seconds(megabyteASecond.broadcast(sizes(8e6, 1e6))), closeTo(2, 0.01));
    assertThat(
        seconds(megabyteASecond.partitioned(sizes(8e6, 1e6))),
        closeTo(0.75 * (4 + 1) * 1.5 + 2 * LAUNCH_SECONDS, 1e-3));
  }

  @Test
  void nobodyWaitsForRowsThatAreInPlace() {
    CostModel slow = MODEL.onNetwork(1);
    for (JoinSizes sizes :
        List.of(
            new JoinSizes(2048, 40, 1, false, false),
            new JoinSizes(2048, 40, 20, true, true, true))) {
      assertThat(slow.broadcast(sizes), is(MODEL.broadcast(sizes)));
      assertThat(slow.partitioned(sizes), is(MODEL.partitioned(sizes)));
    }
  }

  private static double seconds(DistributionCost ofFourExecutors) {
    return ofFourExecutors.waitBytes() / BYTES_PER_SECOND;
  }

  private static JoinSizes sizes(double probeBytes, double buildBytes) {
    return new JoinSizes(probeBytes, buildBytes, 4, false, false);
  }

  @Test
  void nestedLoopPaysForEveryPair() {
    assertThat(MODEL.rowCost(100, 10, 5, false), is(2.0 * 100 + 16 * 10 + 4 * 5));
    assertThat(MODEL.rowCost(100, 10, 5, true), is(2.0 * 1000 + 16 * 10 + 4 * 5));
  }
}
