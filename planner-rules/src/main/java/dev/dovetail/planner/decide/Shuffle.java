package dev.dovetail.planner.decide;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How the inputs of a join would be partitioned. An input that is hashed by some or all of the
 * join's keys stays where it is, and the other is hashed by the same keys in the same order. The
 * order matters: rows placed by (a, b) are not co-located with rows placed by (b, a). No exchange
 * can send rows to a table's buckets, so those stay only if both inputs have the same.
 *
 * @param keys which of the join's keys are hashed, in order
 * @param hash the {@link Placement#hash} by which the rows meet
 */
public record Shuffle(int[] keys, boolean probeStays, boolean buildStays, String hash) {
  /**
   * How an input is already placed.
   *
   * @param keys the join's keys by which it is hashed, or null if it is not
   */
  public record Side(int @Nullable [] keys, String hash) {
    private int @Nullable [] exchangeKeys() {
      return hash.equals(Placement.EXCHANGE_HASH) ? keys : null;
    }
  }

  /**
   * Plans the shuffle of one join.
   *
   * @param probeIsLarger decides which side stays if they are hashed differently
   */
  public static Shuffle of(int keyCount, Side probe, Side build, boolean probeIsLarger) {
    if (probe.keys != null
        && Arrays.equals(probe.keys, build.keys)
        && probe.hash.equals(build.hash)) {
      return new Shuffle(probe.keys, true, true, probe.hash);
    }
    int[] probeKeys = probe.exchangeKeys();
    int[] buildKeys = build.exchangeKeys();
    if (probeKeys != null && (buildKeys == null || probeIsLarger)) {
      return new Shuffle(probeKeys, true, false, Placement.EXCHANGE_HASH);
    } else if (buildKeys != null) {
      return new Shuffle(buildKeys, false, true, Placement.EXCHANGE_HASH);
    }
    int[] all = new int[keyCount];
    for (int key = 0; key < keyCount; key++) {
      all[key] = key;
    }
    return new Shuffle(all, false, false, Placement.EXCHANGE_HASH);
  }
}
