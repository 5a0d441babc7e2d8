package dev.dovetail.exec.spill;

import dev.dovetail.exec.batch.Selections;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a batch, sorted into numbered buckets by counting.
 *
 * @param positions the rows of bucket 0, then those of bucket 1, each in their first order
 * @param starts where each bucket begins in {@code positions}, then where the last one ends, then
 *     one more element that means nothing
 */
public record Buckets(int[] positions, int[] starts) {
  /** Sorts {@code (rows, count)}, of which the {@code i}th goes to {@code bucketOf[i]}. */
  public static Buckets of(int @Nullable [] rows, int count, int[] bucketOf, int buckets) {
    int[] starts = new int[buckets + 2];
    for (int i = 0; i < count; i++) {
      starts[bucketOf[i] + 2]++;
    }
    for (int bucket = 2; bucket < starts.length; bucket++) {
      starts[bucket] += starts[bucket - 1];
    }
    int[] from = Selections.orAll(rows, count);
    int[] positions = new int[count];
    for (int i = 0; i < count; i++) {
      positions[starts[bucketOf[i] + 1]++] = from[i];
    }
    return new Buckets(positions, starts);
  }

  public int count() {
    return starts.length - 2;
  }

  public int size(int bucket) {
    return starts[bucket + 1] - starts[bucket];
  }

  /** The positions in one bucket, in a new array. */
  public int[] rows(int bucket) {
    return Arrays.copyOfRange(positions, starts[bucket], starts[bucket + 1]);
  }
}
