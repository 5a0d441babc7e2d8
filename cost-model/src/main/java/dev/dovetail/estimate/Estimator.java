package dev.dovetail.estimate;

import dev.dovetail.stats.SampleEvaluator;
import dev.dovetail.stats.StatisticsSource;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;

/** Estimates the expressions of one query. Not safe for use by several threads. */
public final class Estimator {
  private final StatisticsSource source;
  private final IdentityHashMap<RelNode, Estimate> estimates = new IdentityHashMap<>();

  public Estimator(StatisticsSource source, SampleEvaluator evaluator) {
    this.source = source;
  }

  /** Estimates an expression, or returns what was found for the same object before. */
  public Estimate estimate(RelNode rel) {
    Estimate estimate = estimates.get(rel);
    if (estimate == null) {
      boolean known = true;
      double rows = 1;
      if (rel instanceof TableScan scan) {
        OptionalDouble count = source.statistics(scan.getTable()).rowCount();
        known = count.isPresent();
        rows = count.orElse(1000);
      }
      for (RelNode input : rel.getInputs()) {
        known &= estimate(input).known();
        rows = Math.max(rows, estimate(input).rows());
      }
      estimate = new Estimate(known, rows, rel.getRowType().getFieldCount());
      estimates.put(rel, estimate);
    }
    return estimate;
  }

  /** Makes {@code rows} the row count of an expression, and the basis of those above it. */
  public void remember(RelNode rel, double rows) {
    estimates.put(rel, new Estimate(estimate(rel).known(), rows, rel.getRowType().getFieldCount()));
  }

  /** Prepares to estimate joins of {@code inputs}; conjuncts refer to their concatenated fields. */
  public JoinEstimator joins(List<Estimate> inputs, List<RexNode> conjuncts) {
    return new JoinEstimator(inputs);
  }
}
