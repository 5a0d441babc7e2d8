package dev.dovetail.planner.physical;

import dev.dovetail.planner.hint.JoinHint;

/** How a join's rows meet. */
public enum JoinDistribution {
  /** Every executor gets the whole build side, and probe rows stay where they are. */
  BROADCAST,
  /** Both sides are placed by the hash of the same keys. */
  PARTITIONED,
  /** Both sides are gathered on the first executor. */
  SINGLE;

  public static JoinDistribution askedBy(JoinHint hint) {
    return hint.kind() == JoinHint.Kind.BROADCAST ? BROADCAST : PARTITIONED;
  }
}
