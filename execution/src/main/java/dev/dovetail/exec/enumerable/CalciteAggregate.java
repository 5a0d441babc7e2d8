package dev.dovetail.exec.enumerable;

import dev.dovetail.exec.adapter.DelegatedRel;
import dev.dovetail.exec.adapter.RowStep;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.planner.logical.Nodes;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableAggregate;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.InvalidRelException;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** An aggregate function that only Calcite's generated code can compute, such as a user's. */
public final class CalciteAggregate {
  private final AggregateCall call;
  private final RelNode input;

  /** Generated code is for one thread at a time, and costs too much to make for each group. */
  private final Queue<GeneratedCode> idle = new ConcurrentLinkedQueue<>();

  /** {@code input} gives the types of the call's columns. */
  public CalciteAggregate(AggregateCall call, RelNode input) {
    this.call = call;
    this.input = input;
  }

  /** The function's value for some rows of its arguments. Any thread may ask. */
  public @Nullable Object apply(Iterable<@Nullable Object[]> rows, DataContext context) {
    GeneratedCode polled = idle.poll();
    GeneratedCode code = polled == null ? generate() : polled;
    DelegatedRel.Runner runner =
        (node, inputs, outerValues) -> GeneratedCode.fromArrays(Linq4j.asEnumerable(rows), node);
    Object value =
        code.run(new RunContext(context, Map.of(DelegatedRel.RUNNER, runner))).single()[0];
    idle.add(code);
    return value;
  }

  @SuppressWarnings("deprecation") // The overload that replaces this one came with Calcite 1.41.
  private GeneratedCode generate() {
    RelOptCluster cluster = input.getCluster();
    // Threads share the plan's cluster, which is not made for that.
    synchronized (cluster) {
      List<RexNode> arguments = Util.select(Nodes.columns(input), call.getArgList());
      RelNode source =
          new DelegatedRel(
              cluster, new RowStep.Input(0), List.of(), Nodes.rowType(input, arguments));
      AggregateCall bare =
          AggregateCall.create(
              call.getAggregation(),
              false,
              false,
              call.ignoreNulls(),
              call.rexList,
              Util.range(arguments.size()),
              -1,
              null,
              RelCollations.EMPTY,
              0,
              source,
              null,
              "result");
      try {
        return GeneratedCode.of(
            new EnumerableAggregate(
                cluster, source.getTraitSet(), source, ImmutableBitSet.of(), null, List.of(bare)));
      } catch (InvalidRelException e) {
        throw new UnsupportedOperationException(
            "Calcite cannot run the aggregate function " + call.getAggregation().getName(), e);
      }
    }
  }
}
