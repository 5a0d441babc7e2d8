package dev.dovetail.exec.table;

import java.util.function.IntPredicate;

/**
 * Counts the distinct values in the runs that were read, and tells how many the unread runs of a
 * table hold, from how often they recur in different runs.
 *
 * <p>Rows that lie together are no random sample: an order's lines repeat its key, though each
 * further run brings new keys. So whole runs are the observations. If many values are in one run
 * only and few in two, many more are in none (Chao and Lin 2012, for sampling without replacement).
 * Only the values with the lowest hashes are followed, whatever the order in which they come.
 */
final class Recurrence {
  private static final int SLOTS = 1 << 13;
  private static final int MAX_VALUES = SLOTS / 2;
  private static final double KEY_DEVIATIONS = 3;
  private static final int NONE = 0;
  private static final int MANY = -1;

  /** An open hash table. Each value has the numbers, from 1, of up to two runs. */
  private long[] hashes = new long[SLOTS];

  private int[] firstRuns = new int[SLOTS];
  private int[] secondRuns = new int[SLOTS];
  private int size;

  /** The bits that are zero in the hashes that are followed. */
  private long mask;

  /** Takes the hashes of some values, and overwrites them. */
  void add(long[] valueHashes, int run) {
    int count = keepFollowed(valueHashes, mask);
    for (int i = 0; i < count; i++) {
      if ((valueHashes[i] & mask) == 0) {
        add(valueHashes[i], run + 1);
      }
    }
  }

  private static int keepFollowed(long[] valueHashes, long mask) {
    int count = 0;
    for (long hash : valueHashes) {
      valueHashes[count] = hash;
      long high = hash & mask;
      // No branch: until the loop is optimised, all threads would write to its one profile counter.
      count += (int) (~(high | -high) >>> 63);
    }
    return count;
  }

  private void add(long hash, int number) {
    int slot = slot(hash);
    if (firstRuns[slot] == NONE) {
      put(slot, hash, number, NONE);
      while (size > MAX_VALUES) {
        halve();
      }
    } else if (firstRuns[slot] != number && secondRuns[slot] != number) {
      secondRuns[slot] = secondRuns[slot] == NONE ? number : MANY;
    }
  }

  /**
   * The distinct ones among so many values. It is exact up to some thousands, and then off by about
   * two per cent, so a count within that error of all values is taken for a key's.
   */
  double distinctValues(double values) {
    double estimate = Math.scalb((double) size, Long.bitCount(mask));
    return mask != 0 && estimate > values * (1 - KEY_DEVIATIONS / Math.sqrt(size))
        ? values
        : Math.min(values, estimate);
  }

  private int slot(long hash) {
    int slot = (int) hash & (SLOTS - 1);
    while (firstRuns[slot] != NONE && hashes[slot] != hash) {
      slot = (slot + 1) & (SLOTS - 1);
    }
    return slot;
  }

  private void put(int slot, long hash, int first, int second) {
    hashes[slot] = hash;
    firstRuns[slot] = first;
    secondRuns[slot] = second;
    size++;
  }

  private void halve() {
    long[] oldHashes = hashes;
    int[] oldFirst = firstRuns;
    int[] oldSecond = secondRuns;
    hashes = new long[SLOTS];
    firstRuns = new int[SLOTS];
    secondRuns = new int[SLOTS];
    size = 0;
    mask = mask >> 1 | Long.MIN_VALUE;
    for (int i = 0; i < SLOTS; i++) {
      if (oldFirst[i] != NONE && (oldHashes[i] & mask) == 0) {
        put(slot(oldHashes[i]), oldHashes[i], oldFirst[i], oldSecond[i]);
      }
    }
  }

  /** The share of the values that are in one run only. */
  double confinedShare() {
    return shareWhere(second -> second == NONE);
  }

  /** The table's distinct values over those in some runs, which are a share of its rows. */
  double growth(int runs, double share) {
    double once = confinedShare();
    if (once == 0 || share >= 1) {
      return 1;
    }
    double twice = shareWhere(second -> second > NONE);
    return 1
        + once * once / (2 * twice * runs / Math.max(1, runs - 1) + once * share / (1 - share));
  }

  private double shareWhere(IntPredicate secondRun) {
    int count = 0;
    for (int i = 0; i < SLOTS; i++) {
      count += firstRuns[i] != NONE && secondRun.test(secondRuns[i]) ? 1 : 0;
    }
    return (double) count / Math.max(1, size);
  }
}
