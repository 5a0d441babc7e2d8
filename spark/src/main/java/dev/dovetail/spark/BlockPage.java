package dev.dovetail.spark;

import com.google.common.collect.Iterators;
import dev.dovetail.exec.join.SharedTable;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * A run of blocks that the driver sends. A process keeps one copy of a broadcast page until the
 * query ends, which makes it the place for the table that all of its tasks probe.
 */
final class BlockPage implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int POLL_MILLIS = 20;

  /** How a task gets a page: it brings a small one along, and fetches a broadcast one. */
  sealed interface Handle extends Supplier<BlockPage>, Serializable {}

  /** A page that travels with what refers to it. */
  record Inline(byte[] blocks) implements Handle {
    @Override
    public BlockPage get() {
      return new BlockPage(blocks);
    }
  }

  /** A page that Spark broadcasts. */
  record Remote(Broadcast<BlockPage> broadcast) implements Handle {
    @Override
    public BlockPage get() {
      return broadcast.value();
    }
  }

  private final byte[] blocks;
  private transient @Nullable SharedTable table;
  private transient boolean taken;

  BlockPage(byte[] blocks) {
    this.blocks = blocks;
  }

  /** The blocks of some pages, each fetched when it is reached. */
  static Iterator<byte[]> blocksOf(List<Handle> pages) {
    return Iterators.transform(pages.iterator(), page -> page.get().blocks);
  }

  /** The table that the first task to ask has built, while the others waited. */
  SharedTable table(Runnable check, Supplier<SharedTable> build) {
    while (!takeTurn()) {
      check.run();
    }
    try {
      if (table == null) {
        table = build.get();
      }
      return table;
    } finally {
      endTurn();
    }
  }

  /** A monitor would hold a cancelled task, and a lock object does not pass through Kryo. */
  @SuppressWarnings("WaitNotInLoop")
  private synchronized boolean takeTurn() {
    if (!taken) {
      taken = true;
      return true;
    }
    try {
      wait(POLL_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }

  private synchronized void endTurn() {
    taken = false;
    notifyAll();
  }
}
