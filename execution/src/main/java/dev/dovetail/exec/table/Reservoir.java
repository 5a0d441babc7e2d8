package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.BatchCodec;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A uniform sample of rows that can be merged with others.
 *
 * <p>Each row has a priority, a hash of its place in the table, and the sample is the rows with the
 * lowest priorities. So it is the same whichever thread read which rows. Invariant: it holds every
 * row seen whose priority is at most the threshold.
 */
final class Reservoir {
  private final List<ColumnType> types;
  private final int capacity;
  private BatchBuilder rows;
  private long[] priorities = new long[0];
  private long threshold = Long.MAX_VALUE;

  Reservoir(List<ColumnType> types, int capacity) {
    this.types = types;
    this.capacity = capacity;
    this.rows = new BatchBuilder(types, 0);
  }

  /** Offers a batch without a selection; its rows are at consecutive places from {@code place}. */
  void add(Batch batch, long place) {
    long[] offered = new long[batch.size()];
    Arrays.setAll(offered, i -> Keys.hash(place + i));
    take(batch, offered);
  }

  void merge(Reservoir other) {
    lowerTo(other.threshold);
    take(other.rows.build(), other.priorities);
  }

  /** Drops the rows that cannot be in a merged sample whose threshold is that of {@code merged}. */
  void shrinkFor(Reservoir merged) {
    lowerTo(merged.threshold);
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(threshold);
    BatchCodec.write(rows.build(), out);
    for (int i = 0; i < rows.size(); i++) {
      out.writeLong(priorities[i]);
    }
  }

  void read(ByteBuffer in) {
    lowerTo(in.getLong());
    Batch stored = BatchCodec.decodeWithoutObjects(in);
    take(stored, LongStream.generate(in::getLong).limit(stored.size()).toArray());
  }

  /** Returns the sample, in the order of priority. */
  Batch sample() {
    trim();
    int[] order =
        IntStream.range(0, rows.size())
            .boxed()
            .sorted(Comparator.comparingLong(i -> priorities[i]))
            .mapToInt(i -> i)
            .toArray();
    return rows.build().gather(order, order.length);
  }

  private void take(Batch batch, long[] offered) {
    if (priorities.length < rows.size() + batch.size()) {
      priorities = Arrays.copyOf(priorities, Math.max(2 * rows.size(), rows.size() + batch.size()));
    }
    int[] taken = new int[batch.size()];
    int count = 0;
    for (int i = 0; i < taken.length; i++) {
      if (offered[i] <= threshold) {
        priorities[rows.size() + count] = offered[i];
        taken[count++] = i;
      }
    }
    rows.append(batch, taken, count);
    if (rows.size() > capacity + capacity / 2) {
      trim();
    }
  }

  private void trim() {
    if (rows.size() > capacity) {
      long[] sorted = Arrays.copyOf(priorities, rows.size());
      Arrays.sort(sorted);
      lowerTo(sorted[capacity - 1]);
    }
  }

  private void lowerTo(long lower) {
    if (lower < threshold) {
      threshold = lower;
      Batch all = rows.build();
      long[] before = priorities;
      int[] kept = IntStream.range(0, all.size()).filter(i -> before[i] <= lower).toArray();
      priorities = Arrays.stream(kept).mapToLong(i -> before[i]).toArray();
      rows = new BatchBuilder(types, kept.length);
      rows.append(all, kept, kept.length);
    }
  }
}
