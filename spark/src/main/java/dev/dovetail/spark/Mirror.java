package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.join.JoinSpec;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.PhysicalJoin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;

/**
 * A join with its sides exchanged.
 *
 * @param order for each column of the original join, its place in this one's output
 */
record Mirror(JoinSpec spec, int[] order) {
  /** The join must have no index and no comparison. */
  static Mirror of(JoinSpec spec, PhysicalJoin planned) {
    JoinSpec mirrored =
        new JoinSpec(
            spec.kind().swapped().orElseThrow(),
            spec.buildTypes(),
            spec.probeTypes(),
            spec.keys().stream()
                .map(key -> new JoinSpec.Key(key.build(), key.probe(), key.nulls()))
                .toList(),
            spec.residual() == null ? null : mirror(spec.residual(), planned),
            null,
            null,
            spec.buildOutputs(),
            spec.probeOutputs());
    int width = spec.probeOutputs().length + spec.buildOutputs().length;
    return new Mirror(
        mirrored,
        IntStream.range(0, width).map(i -> (i + spec.buildOutputs().length) % width).toArray());
  }

  private static JoinSpec.PairTest mirror(JoinSpec.PairTest test, PhysicalJoin planned) {
    int probeWidth = planned.probe().getRowType().getFieldCount();
    List<Integer> columns = new ArrayList<>();
    Arrays.stream(test.buildColumns()).forEach(column -> columns.add(probeWidth + column));
    Arrays.stream(test.probeColumns()).forEach(columns::add);
    // Threads share the plan's cluster, which is not made for that.
    synchronized (planned.getCluster()) {
      RexNode condition =
          Expressions.renumber(requireNonNull(planned.condition().residual()), columns::indexOf);
      return new JoinSpec.PairTest(
          Expression.of(condition, planned.getCluster().getRexBuilder()),
          test.buildColumns(),
          test.probeColumns());
    }
  }

  /** Puts the columns of this join's rows in the original's order. */
  Operator restore(int node, Operator joined) {
    return Step.project(node, joined, order);
  }
}
