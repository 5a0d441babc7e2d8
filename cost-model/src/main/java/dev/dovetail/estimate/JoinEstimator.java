package dev.dovetail.estimate;

import java.util.BitSet;
import java.util.List;

/** Estimates the inner join of any subset of some inputs. */
public final class JoinEstimator {
  private final List<Estimate> inputs;

  JoinEstimator(List<Estimate> inputs) {
    this.inputs = inputs;
  }

  /**
   * The natural logarithm of the fraction of these inputs' cross product that is kept by the
   * conjuncts that lie wholly inside them. Finite, and at most 0.
   */
  public double logSelectivity(BitSet set) {
    double[] logs =
        set.stream()
            .mapToDouble(i -> StrictMath.log(Math.max(1, inputs.get(i).rows())))
            .sorted()
            .toArray();
    double sum = 0;
    for (int i = 0; i < logs.length - 1; i++) {
      sum -= logs[i];
    }
    return sum;
  }
}
