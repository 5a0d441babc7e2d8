package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Estimates the inner join of any subset of some inputs, for a join enumerator.
 *
 * <p>The selectivity of a set is a product of four kinds of factor: one for each class of equal
 * columns with at least two members in the set ({@link KeyClass}), corrections for pairs of inputs
 * that share several classes ({@link CompositeKeys}), corrections for filters that arrive through
 * joins ({@link TransferredFilters}), and one for the other conjuncts on each group of inputs. None
 * depends on an order of joining. Their logarithms are rounded to a binary grid, so that even the
 * sum is the same in any order.
 *
 * <p>Not safe for use by several threads.
 */
public final class JoinEstimator {
  private static final double LOG_GRID = 0x1p32;

  /** No predicate is believed to keep less than this. */
  private static final double MIN_SELECTIVITY = 1e-200;

  /** Conjuncts other than equalities between inputs, which all need the same inputs. */
  private record Residual(ImmutableBitSet inputs, double logSelectivity) {}

  private final KeyClass[] classes;

  /** For each input, pairs of a class and the input's place among that class's members. */
  private final int[][] memberships;

  /** For each input, the residuals of which it is the first. */
  private final Residual[][] residuals;

  private final CompositeKeys compositeKeys;
  private final TransferredFilters transferredFilters;
  private final int[] touched;

  JoinEstimator(JoinConjuncts graph, List<List<JoinConjuncts.JoinKey>> semiJoins, Filters filters) {
    int size = graph.inputs().size();
    classes = Each.map(graph.classes(), KeyClass::new).toArray(new KeyClass[0]);
    touched = new int[classes.length];
    memberships = new int[size][0];
    for (int index = 0; index < classes.length; index++) {
      List<JoinConjuncts.JoinKey> keys = classes[index].keys();
      for (int member = 0; member < keys.size(); member++) {
        int input = keys.get(member).input();
        int end = memberships[input].length;
        memberships[input] = Arrays.copyOf(memberships[input], end + 2);
        memberships[input][end] = index;
        memberships[input][end + 1] = member;
      }
    }
    compositeKeys = new CompositeKeys(classes, memberships);
    transferredFilters = new TransferredFilters(graph.classes(), semiJoins);
    residuals = new Residual[size][0];
    for (Map.Entry<ImmutableBitSet, List<RexNode>> group : graph.residuals().entrySet()) {
      int first = group.getKey().nth(0);
      List<Residual> extended = new ArrayList<>(Arrays.asList(residuals[first]));
      extended.add(
          new Residual(
              group.getKey(),
              log(
                  group.getKey().cardinality() > 1
                      ? Bands.selectivity(graph.columns(), group.getValue(), filters)
                      : filters.selectivity(graph.columns(), group.getValue()))));
      residuals[first] = extended.toArray(Residual[]::new);
    }
  }

  /**
   * The natural logarithm of the fraction of these inputs' cross product that is kept by the
   * conjuncts that lie wholly inside them. Finite, and at most 0.
   */
  public double logSelectivity(BitSet inputs) {
    double sum = logKeySelectivity(inputs);
    for (int input = inputs.nextSetBit(0); input >= 0; input = inputs.nextSetBit(input + 1)) {
      for (Residual residual : residuals[input]) {
        if (containsAll(inputs, residual.inputs)) {
          sum += residual.logSelectivity;
        }
      }
    }
    return sum;
  }

  /** The part of {@link #logSelectivity} that is due to equalities between inputs. */
  double logKeySelectivity(BitSet inputs) {
    int count = addToClasses(inputs);
    double sum = compositeKeys.logCorrection(inputs) + transferredFilters.logCorrection(inputs);
    for (int i = 0; i < count; i++) {
      sum += classes[touched[i]].takeLogSelectivity();
    }
    return Math.min(0, sum);
  }

  /** Returns how many classes the inputs have, and lists those in {@link #touched}. */
  private int addToClasses(BitSet inputs) {
    int count = 0;
    for (int input = inputs.nextSetBit(0); input >= 0; input = inputs.nextSetBit(input + 1)) {
      int[] pairs = memberships[input];
      for (int i = 0; i < pairs.length; i += 2) {
        if (classes[pairs[i]].add(pairs[i + 1])) {
          touched[count++] = pairs[i];
        }
      }
    }
    return count;
  }

  static double log(double factor) {
    return Math.rint(StrictMath.log(Math.max(factor, MIN_SELECTIVITY)) * LOG_GRID) / LOG_GRID;
  }

  private static boolean containsAll(BitSet set, ImmutableBitSet members) {
    for (int member = members.nextSetBit(0); member >= 0; member = members.nextSetBit(member + 1)) {
      if (!set.get(member)) {
        return false;
      }
    }
    return true;
  }
}
