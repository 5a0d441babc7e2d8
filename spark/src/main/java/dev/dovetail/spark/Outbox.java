package dev.dovetail.spark;

import com.google.common.primitives.Bytes;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.memory.Reservation;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns one sender's rows into blocks for each partition, and keeps what the driver is to know of
 * them. All that it holds is reserved. Short of memory, it sends smaller blocks and keeps less.
 */
final class Outbox {
  /**
   * What is to become of a stage's rows.
   *
   * @param keyColumns the columns that runtime filters will be made of
   */
  record Order(Routing routing, int... keyColumns) implements Serializable {}

  /**
   * How much one sender may keep for the driver.
   *
   * @param copyBytes of blocks, as they are sent
   * @param keyBytes of keys, as batches
   */
  record Allowance(long copyBytes, long keyBytes) implements Serializable {}

  /**
   * What one sender has put out.
   *
   * @param copy all of its blocks, by partition; null if they were too many
   * @param keys without a copy, blocks of the key columns; null if they were too many as well
   */
  record Receipt(Tally tally, @Nullable Map<Integer, byte[]> copy, @Nullable List<byte[]> keys)
      implements Serializable {}

  private final int[] keyColumns;
  private final Allowance allowance;
  private final Reservation memory;
  private final Routing.Route route;
  private final Pool unrouted;
  private final List<Pool> routed = new ArrayList<>();
  private @Nullable Map<Integer, List<byte[]>> copy;
  private @Nullable List<byte[]> keys;
  private long pooledBytes;
  private long keptBytes;
  private long keyBytes;
  private long rows;
  private long plainBytes;
  private long bytes;
  private long digest;

  /** Hands each block to {@code out} with its partition. */
  Outbox(
      List<ColumnType> types,
      Order order,
      Allowance allowance,
      int sender,
      int partitions,
      Reservation memory,
      ObjIntConsumer<byte[]> out) {
    this.keyColumns = order.keyColumns();
    this.allowance = allowance;
    this.memory = memory;
    this.copy = allowance.copyBytes > 0 ? new HashMap<>() : null;
    this.keys = keyColumns.length > 0 ? new ArrayList<>() : null;
    for (int i = 0; i < partitions; i++) {
      int target = i;
      routed.add(new Pool(types, batch -> out.accept(seal(batch, target), target)));
    }
    Routing.Route opened = order.routing().open(sender, partitions);
    this.route = opened;
    this.unrouted =
        new Pool(types, batch -> opened.send(batch, (part, to) -> pool(routed.get(to), part)));
  }

  void add(Batch batch) {
    pool(unrouted, batch);
    if (!reserve()) {
      flush();
      if (!reserve()) {
        dropCopy();
      }
      if (!reserve()) {
        keys = null;
        keptBytes = 0;
        reserve();
      }
    }
  }

  /** Sends what is left. */
  Receipt finish() {
    flush();
    memory.close();
    Tally tally = new Tally(rows, plainBytes, bytes, digest, route.spreadRows(), route.hotKeys());
    if (copy == null) {
      return new Receipt(tally, null, keys);
    }
    Map<Integer, byte[]> joined = new HashMap<>();
    copy.forEach(
        (target, blocks) -> joined.put(target, Bytes.concat(blocks.toArray(byte[][]::new))));
    return new Receipt(tally, joined, null);
  }

  private void pool(Pool pool, Batch batch) {
    long before = pool.byteSize();
    pool.add(batch);
    pooledBytes += pool.byteSize() - before;
  }

  private void flush() {
    unrouted.flush();
    routed.forEach(Pool::flush);
    pooledBytes = 0;
  }

  /** Makes the reservation what is held, if it may be. */
  private boolean reserve() {
    return memory.tryGrow(pooledBytes + keptBytes - memory.bytes());
  }

  private byte[] seal(Batch batch, int target) {
    long[] hashes = new long[batch.size()];
    if (batch.columnCount() > 0) {
      Keys.hash(batch.columns(), batch.selection(), batch.size(), hashes);
    }
    for (long hash : hashes) {
      digest += Keys.hash(hash + target + 1);
    }
    byte[] block = Blocks.encode(batch);
    rows += batch.size();
    plainBytes += Blocks.plainBytes(block);
    bytes += block.length;
    if (bytes > allowance.copyBytes) {
      dropCopy();
    }
    if (copy != null) {
      copy.computeIfAbsent(target, unused -> new ArrayList<>()).add(block);
      keptBytes += block.length;
    } else {
      keepKeys(batch);
    }
    return block;
  }

  /** The driver would have taken the keys from the copy. */
  private void dropCopy() {
    Map<Integer, List<byte[]>> dropped = copy;
    if (dropped == null) {
      return;
    }
    copy = null;
    keptBytes = 0;
    for (List<byte[]> blocks : dropped.values()) {
      if (keys != null) {
        Blocks.decode(blocks.iterator()).forEachRemaining(this::keepKeys);
      }
    }
  }

  private void keepKeys(Batch batch) {
    if (keys == null) {
      return;
    }
    byte[] block = Blocks.encode(batch.project(keyColumns));
    keys.add(block);
    keptBytes += block.length;
    keyBytes += Blocks.plainBytes(block);
    if (keyBytes > allowance.keyBytes) {
      keys = null;
      keptBytes = 0;
    }
  }
}
