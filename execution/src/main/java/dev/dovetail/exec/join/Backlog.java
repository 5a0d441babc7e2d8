package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.memory.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Probe batches that were read before their table was ready. Any thread may add or take one. */
final class Backlog {
  /** The part of the join's memory that they may take. */
  private static final int MEMORY_DIVISOR = 4;

  private static final int BYTES_PER_BATCH = 256;

  /** A batch, and what its lane said of it. */
  record Entry(Batch batch, int executor, int keyOwner) {
    long bytes() {
      return batch.byteSize() + BYTES_PER_BATCH;
    }
  }

  private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
  private final Reservation memory;
  final long maxBytes;

  Backlog(Reservation memory, long maxBytes) {
    this.memory = memory;
    this.maxBytes = Math.min(maxBytes, memory.allowance() / MEMORY_DIVISOR);
  }

  /** Keeps a lane's current batch. */
  void add(Lane lane) {
    Entry entry = new Entry(lane.current().compact(), lane.executor(), lane.keyOwner());
    memory.grow(entry.bytes());
    entries.add(entry);
  }

  @Nullable Entry poll() {
    Entry entry = entries.poll();
    if (entry != null) {
      memory.shrink(entry.bytes());
    }
    return entry;
  }

  int size() {
    return entries.size();
  }

  boolean isFull() {
    return memory.bytes() >= maxBytes;
  }

  /** One column of each batch, in a new list. */
  List<Vector> column(int column) {
    List<Vector> parts = new ArrayList<>();
    entries.forEach(entry -> parts.add(entry.batch.column(column)));
    return parts;
  }
}
