package dev.dovetail.spark;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Turns one sender's rows into blocks for each partition, and keeps their {@link Tally}. */
final class Outbox {
  /**
   * What is to become of a stage's rows.
   *
   * @param keyColumns the columns that runtime filters will be made of
   */
  record Order(Routing routing, int... keyColumns) implements Serializable {}

  private final int[] keyColumns;
  private final Routing.Route route;
  private final Pool unrouted;
  private final List<Pool> routed = new ArrayList<>();
  private final Pool keyPool;
  private @Nullable List<byte[]> keys = new ArrayList<>();
  private long keyRoom;
  private long rows;
  private long plainBytes;
  private long bytes;
  private long digest;

  /**
   * Hands each block to {@code out} with its partition, and keeps up to {@code keyBytes} of keys.
   */
  Outbox(
      List<ColumnType> types,
      Order order,
      int partition,
      int partitions,
      long keyBytes,
      ObjIntConsumer<byte[]> out) {
    this.keyColumns = order.keyColumns();
    this.keyRoom = keyBytes;
    for (int i = 0; i < partitions; i++) {
      int target = i;
      routed.add(new Pool(types, batch -> out.accept(seal(batch, target), target)));
    }
    Routing.Route opened = order.routing().open(partition, partitions);
    this.route = opened;
    this.unrouted =
        new Pool(
            types, batch -> opened.send(batch, (part, target) -> routed.get(target).add(part)));
    this.keyPool = new Pool(Arrays.stream(keyColumns).mapToObj(types::get).toList(), this::keep);
  }

  void add(Batch batch) {
    if (keyColumns.length > 0 && keys != null) {
      keyPool.add(batch.project(keyColumns));
    }
    unrouted.add(batch);
  }

  /** Sends what is left. */
  Tally finish() {
    keyPool.flush();
    unrouted.flush();
    routed.forEach(Pool::flush);
    return new Tally(rows, plainBytes, bytes, digest, route.spreadRows(), route.hotKeys(), keys);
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
    return block;
  }

  private void keep(Batch batch) {
    byte[] block = Blocks.encode(batch);
    keyRoom -= Blocks.plainBytes(block);
    if (keyRoom < 0) {
      keys = null;
    } else if (keys != null) {
      keys.add(block);
    }
  }
}
