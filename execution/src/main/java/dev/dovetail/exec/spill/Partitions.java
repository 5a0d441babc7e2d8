package dev.dovetail.exec.spill;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rows put aside in numbered partitions, to be dealt with one partition at a time. Each thread adds
 * through its own {@link Writer}. Rows remember the executor that they are on.
 */
public final class Partitions {
  private static final long MIN_BUFFER_BYTES = 32 << 10;
  private static final long MAX_BUFFER_BYTES = 8 << 20;

  /** Where full buffers go: a {@link SpillFile}, as a rule. */
  @FunctionalInterface
  public interface Store {
    Chunk write(Batch batch, int executor);
  }

  private final List<ColumnType> types;
  private final Store store;
  private final long bufferBytes;
  private final List<List<Chunk>> chunks = new ArrayList<>();

  /** Empty partitions, whose writers each buffer about {@code bufferBytes}. */
  public Partitions(List<ColumnType> types, int count, Store store, long bufferBytes) {
    this.types = types;
    this.store = store;
    this.bufferBytes = bufferBytes;
    for (int i = 0; i < count; i++) {
      chunks.add(new ArrayList<>());
    }
  }

  /** How much each of an operator's threads should buffer, given what the operator may hold. */
  public static long bufferBytes(long allowance, int threads) {
    return Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, allowance / 4 / threads));
  }

  public Writer writer() {
    return new Writer();
  }

  /** The rows of a partition that its writers have flushed. */
  public synchronized List<Chunk> chunks(int partition) {
    return List.copyOf(chunks.get(partition));
  }

  private synchronized void add(int partition, Chunk chunk) {
    chunks.get(partition).add(chunk);
  }

  /** Buffers one thread's rows, so that they are stored in chunks of a useful size. */
  public final class Writer {
    /** By executor, then partition. Few of the combinations need occur. */
    private final Map<Integer, BatchBuilder> buffers = new HashMap<>();

    private long buffered;

    /** Adds each row of a batch to the partition that it hashes to. */
    public void add(Batch batch, int executor, Partitioning partitioning) {
      Buckets buckets = partitioning.split(batch);
      for (int partition = 0; partition < partitioning.count(); partition++) {
        add(partition, batch.select(buckets.rows(partition), buckets.size(partition)), executor);
      }
    }

    /** Adds all rows of a batch to one partition. */
    public void add(int partition, Batch batch, int executor) {
      if (batch.size() == 0) {
        return;
      }
      int key = executor * chunks.size() + partition;
      BatchBuilder buffer = buffers.computeIfAbsent(key, unused -> new BatchBuilder(types, 0));
      buffered -= buffer.byteSize();
      buffer.append(batch);
      if (buffer.size() >= Batch.TARGET_ROWS / 2) {
        store(key, buffers.remove(key));
      } else {
        buffered += buffer.byteSize();
      }
      if (buffered > bufferBytes) {
        flush();
      }
    }

    public void flush() {
      buffers.forEach(this::store);
      buffers.clear();
      buffered = 0;
    }

    private void store(int key, BatchBuilder buffer) {
      Partitions.this.add(key % chunks.size(), store.write(buffer.build(), key / chunks.size()));
    }
  }
}
