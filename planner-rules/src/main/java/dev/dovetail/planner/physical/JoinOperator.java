package dev.dovetail.planner.physical;

/** The four ways to run a join. Each has a node, and a rule that makes it. */
public enum JoinOperator {
  BROADCAST_HASH,
  SHUFFLE_HASH,
  NULL_AWARE_ANTI,
  NESTED_LOOP
}
