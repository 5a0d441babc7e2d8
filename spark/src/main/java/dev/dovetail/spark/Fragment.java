package dev.dovetail.spark;

import dev.dovetail.exec.filter.KeyFilter;
import dev.dovetail.exec.flow.Operator;
import java.io.Serializable;
import java.util.Map;

/**
 * What all tasks of a stage have in common.
 *
 * @param filters the runtime filters of the stage's scans, by id
 */
record Fragment(
    Operator root,
    Outbox.Order order,
    Outbox.Allowance allowance,
    Map<Integer, KeyFilter> filters,
    Settings settings,
    Inbox inbox)
    implements Serializable {
  /**
   * What all tasks of a query have in common.
   *
   * @param nodes how many profiles the operators fill
   * @param memoryBytes one task's part of MEM_LIMIT
   * @param scratchBytes one task's part of SCRATCH_LIMIT
   */
  record Settings(TaskData data, int nodes, int partitions, long memoryBytes, long scratchBytes)
      implements Serializable {}
}
