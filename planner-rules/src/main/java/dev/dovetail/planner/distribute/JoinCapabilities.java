package dev.dovetail.planner.distribute;

import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.physical.JoinKind;

/** Says which joins an engine can run. The planner orders and distributes around the others. */
@FunctionalInterface
public interface JoinCapabilities {
  JoinCapabilities ALL = (kind, hashed, distribution) -> true;

  /**
   * Whether the engine has this operator.
   *
   * @param hashed false for a nested loop
   */
  boolean canRun(JoinKind kind, boolean hashed, JoinDistribution distribution);
}
