package dev.dovetail.stats;

import java.util.BitSet;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;

/**
 * Runs a predicate on a table's row sample. The estimator itself runs comparisons, IN, BETWEEN, IS
 * NULL, LIKE and their combinations; a host lends its expression engine for everything else.
 */
@FunctionalInterface
public interface SampleEvaluator {
  /** Adds nothing to what the estimator can run itself. */
  SampleEvaluator DEFAULT = (predicate, rowType, sample) -> Optional.empty();

  /**
   * Finds the sample rows for which a predicate is TRUE.
   *
   * @param predicate deterministic, without parameters, subqueries or correlation; refers to the
   *     table's columns by ordinal, and only to sampled ones
   * @param rowType the table's row type
   * @return the matching rows; empty if the predicate fails on some row or cannot be run cheaply
   */
  Optional<BitSet> matches(RexNode predicate, RelDataType rowType, RowSample sample);
}
