package dev.dovetail.exec.join;

import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import org.jspecify.annotations.Nullable;

/**
 * A broadcast build side that is indexed once, and then probed by all tasks of a cluster's process.
 * No kind of join that is broadcast marks build rows, so the tasks need not know of each other.
 */
public final class SharedTable {
  private final JoinSpec spec;
  private final @Nullable JoinTable table;

  /** Reads and indexes the rows, which must {@link #fits fit}. The context outlives all tasks. */
  public SharedTable(Context context, JoinSpec spec, Operator build) {
    BuildSide side = new BuildSide(context, spec, build).finish();
    this.spec = spec;
    this.table = side.rulesOutEveryRow() ? null : JoinTable.of(context, spec, side.chunks());
  }

  /** The memory that making a table takes, for rows that take {@code bytes} as batches. */
  public static long cost(JoinSpec spec, long rows, long bytes) {
    return JoinTable.cost(spec, rows, bytes);
  }

  /** Whether one table of that cost can be made in so much memory. */
  public static boolean fits(JoinSpec spec, long cost, long memory) {
    return cost <= Math.min(memory, JoinTable.Capacity.maxCost(spec));
  }

  public long byteSize() {
    return table == null ? 0 : table.byteSize();
  }

  /** Joins one task's probe rows. */
  public Flow join(Context context, Operator probe) {
    JoinTable built = table;
    if (built == null) {
      return Flow.NONE;
    }
    return context
        .start(probe)
        .map(lane -> Join.probeLane(context, spec, lane, (owner, rows) -> built));
  }
}
