package dev.dovetail.exec.flow;

import dev.dovetail.exec.batch.ColumnType;
import java.io.Serializable;
import java.util.List;

/**
 * The description of one step of a plan and, through its inputs, of all steps below it down to the
 * exchanges. It holds no rows and no planner state, so it can be sent to another process and
 * started any number of times.
 */
public interface Operator extends Serializable {
  /** The number of the plan's node whose profile this operator fills. */
  int node();

  List<ColumnType> types();

  /** Prepares a run. It reads nothing: work begins with {@link Flow#next}. */
  Flow start(Context context);
}
