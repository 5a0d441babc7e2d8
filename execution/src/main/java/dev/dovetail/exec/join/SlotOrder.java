package dev.dovetail.exec.join;

import dev.dovetail.exec.flow.Context;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Replaces a much-probed table of dense, unique keys, such as a dimension's, by a copy in which
 * each row is at its key's place. A probe row then tests a bit instead of reading an entry, which
 * halves its reads of memory if one column is wanted.
 *
 * <p>The copy is made once the probes so far would have paid for it, by the lane that notices. The
 * others go on with the first table meanwhile.
 */
final class SlotOrder {
  private static final int PROBES_PER_SLOT = 2;

  private final Context context;
  private final AtomicLong probesLeft;
  private volatile JoinTable table;

  SlotOrder(Context context, JoinTable table) {
    this.context = context;
    this.table = table;
    this.probesLeft = new AtomicLong((long) PROBES_PER_SLOT * table.slotsWorthOrdering());
  }

  /** The table in which to look up so many rows. */
  JoinTable forProbe(int rows) {
    if (probesLeft.get() > 0) {
      long before = probesLeft.getAndAdd(-rows);
      // At least half of the slots have a row.
      if (before > 0 && before <= rows && context.reserve().tryGrow(2 * table.byteSize())) {
        table = table.inSlotOrder(context);
      }
    }
    return table;
  }
}
