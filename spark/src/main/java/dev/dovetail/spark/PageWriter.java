package dev.dovetail.spark;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Collects blocks on the driver into pages. Full ones go to Spark's block manager, which moves them
 * to disk when it must and serves them again to a task that is retried.
 */
final class PageWriter {
  /** A broadcast of its own costs each process some round trips, which fewer bytes do not repay. */
  static final int MAX_INLINE_BYTES = 512 << 10;

  /** What all of one exchange's unfinished pages may hold. */
  private static final int BUFFERED_BYTES = 16 << 20;

  private static final int MIN_PAGE_BYTES = 64 << 10;

  private final Jobs jobs;
  private final int pageBytes;
  private final List<BlockPage.Handle> pages = new ArrayList<>();
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

  /** One of so many writers that are open together. */
  PageWriter(Jobs jobs, int writers) {
    this.jobs = jobs;
    this.pageBytes = Math.max(MIN_PAGE_BYTES, BUFFERED_BYTES / writers);
  }

  void add(byte[] blocks) {
    pending.writeBytes(blocks);
    if (pending.size() >= pageBytes) {
      broadcastPending();
    }
  }

  /** At least one page. A small last one travels with the tasks, if it {@code mayInline}. */
  List<BlockPage.Handle> finish(boolean mayInline) {
    if (mayInline && pending.size() <= MAX_INLINE_BYTES) {
      pages.add(new BlockPage.Inline(pending.toByteArray()));
    } else {
      broadcastPending();
    }
    return List.copyOf(pages);
  }

  private void broadcastPending() {
    pages.add(new BlockPage.Remote(jobs.broadcast(new BlockPage(pending.toByteArray()))));
    pending.reset();
  }
}
