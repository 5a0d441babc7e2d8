package dev.dovetail.exec.enumerable;

import dev.dovetail.exec.adapter.CalciteOperator;
import dev.dovetail.exec.adapter.DelegatedRel;
import dev.dovetail.exec.adapter.RowStep;
import dev.dovetail.exec.adapter.SourceScan;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.database.JdbcQuery;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.function.Function0;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/**
 * One run of a {@link CalciteOperator}. Its {@link RowStep}s run directly, and code is generated
 * only for the Calcite operators among them.
 */
public final class EnumerableRows {
  private final List<Enumerable<@Nullable Object[]>> inputs;
  private final List<JdbcQuery.Keys> joinKeys;
  private final DataContext context;
  private final Runnable stopCheck;

  /** Steps under a correlation run once for each outer row, but are prepared once. */
  private final Map<DelegatedRel, CalcRows> prepared = new HashMap<>();

  private EnumerableRows(
      List<Enumerable<@Nullable Object[]>> inputs,
      DataContext host,
      List<JdbcQuery.Keys> joinKeys) {
    this.inputs = inputs;
    this.joinKeys = joinKeys;
    DelegatedRel.Runner runner = this::runForGeneratedCode;
    this.context = new RunContext(host, Map.of(DelegatedRel.RUNNER, runner));
    this.stopCheck = StopCheck.of(host);
  }

  /**
   * The operator's rows. Nothing runs until they are enumerated.
   *
   * @param inputs a fresh array for each row
   * @param joinKeys the runtime filters that a {@link SourceScan} may pass on to its database
   */
  public static Enumerable<@Nullable Object[]> of(
      CalciteOperator operator,
      List<Enumerable<@Nullable Object[]>> inputs,
      DataContext context,
      List<JdbcQuery.Keys> joinKeys) {
    return Chunks.lazily(
        () -> new EnumerableRows(inputs, context, joinKeys).run(operator.plan()).enumerator());
  }

  private Enumerable<@Nullable Object[]> run(RelNode node) {
    if (node instanceof DelegatedRel delegated) {
      return step(delegated, index -> run(node.getInput(index)), new Object[0]);
    }
    return GeneratedCode.of((EnumerableRel) node).run(context);
  }

  private Enumerable<?> runForGeneratedCode(
      DelegatedRel node, Function0<Enumerable<?>>[] rows, @Nullable Object[] outerValues) {
    return GeneratedCode.fromArrays(
        step(
            node,
            i -> GeneratedCode.toArrays(rows[i].apply(), node.getInput(i).getRowType()),
            outerValues),
        node);
  }

  private Enumerable<@Nullable Object[]> step(
      DelegatedRel node,
      IntFunction<Enumerable<@Nullable Object[]>> input,
      @Nullable Object[] outerValues) {
    RowStep step = node.step();
    if (step instanceof RowStep.Input source) {
      return Chunks.lazily(
          () -> {
            stopCheck.run();
            return inputs.get(source.index()).enumerator();
          });
    } else if (step instanceof RowStep.Remote remote) {
      Enumerable<@Nullable Object[]> rows = Chunks.lazily(() -> input.apply(0).enumerator());
      return Chunks.lazily(
          () -> remote.statement().run(node.getRowType(), rows, joinKeys, context));
    }
    return prepared
        .computeIfAbsent(node, calc -> new CalcRows((RowStep.Calc) step, calc.getInput(0), context))
        .over(input.apply(0), outerValues);
  }
}
