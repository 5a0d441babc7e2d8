package dev.dovetail.planner.advice;

import java.util.Map;

/**
 * What one node of a plan did when it ran.
 *
 * @param rows the rows that it put out, over all executors
 * @param finished false if it was cut short, as under a LIMIT
 * @param busiestExecutorRows the most rows that it put out on one executor
 * @param spilledBytes what it wrote to scratch files
 * @param removedRows for each runtime filter that it applied, by id, the rows that this removed
 */
public record Actuals(
    long rows,
    boolean finished,
    long busiestExecutorRows,
    long spilledBytes,
    Map<Integer, Long> removedRows) {
  public Actuals {
    removedRows = Map.copyOf(removedRows);
  }
}
