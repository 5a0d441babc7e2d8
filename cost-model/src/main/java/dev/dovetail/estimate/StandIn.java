package dev.dovetail.estimate;

import org.apache.calcite.rel.RelNode;

/** A node that replaces another expression, and is estimated as that expression. */
public interface StandIn {
  /** The expression that was replaced. It has the same columns. */
  RelNode original();
}
