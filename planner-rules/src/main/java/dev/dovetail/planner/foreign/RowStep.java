package dev.dovetail.planner.foreign;

import java.util.List;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexOver;

/**
 * A step of an Enumerable plan that the executor runs in place of Calcite.
 *
 * <p>Calcite's own operators for these steps give wrong answers. Its windows ignore DISTINCT,
 * refuse IGNORE NULLS and wrap on overflow; its groups tell 1.0 from 1.00 and 0.0 from -0.0; its
 * recursion replaces, then drops, a real table that has the name of the WITH item.
 */
public sealed interface RowStep
    permits RowStep.Input,
        RowStep.Windows,
        RowStep.Groups,
        RowStep.Recursion,
        RowStep.PreviousRound,
        JdbcQuery {
  /** The rows of one input of the {@link CalciteOperator}. */
  record Input(int index) implements RowStep {}

  /**
   * Appends a column for each call.
   *
   * @param calls windows with the same partition keys, in which every operand, key and bound is a
   *     column
   * @param order the partition keys, then keys of which each call's ORDER BY is a prefix
   * @param sorted whether the input arrives in that order, so that one partition is held at a time
   */
  record Windows(List<RexOver> calls, RelCollation order, boolean sorted) implements RowStep {}

  /**
   * Groups and aggregates.
   *
   * @param sorted whether the rows of a group arrive together, so that one is held at a time
   */
  record Groups(Aggregate aggregate, boolean sorted) implements RowStep {}

  /** Puts out its first input, then its second again and again until that adds no row. */
  record Recursion(String name, boolean all, int roundLimit) implements RowStep {}

  /** The rows that the enclosing {@link Recursion} of this name added last. */
  record PreviousRound(String name) implements RowStep {}
}
