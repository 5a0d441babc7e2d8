package dev.dovetail.planner.subquery;

import org.apache.calcite.util.ControlFlowException;

/** Abandons the unnesting of one subquery, which then runs for each outer row. */
final class CannotUnnest extends ControlFlowException {
  private static final long serialVersionUID = 1L;
}
