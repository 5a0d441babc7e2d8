package dev.dovetail.exec.enumerable;

import dev.dovetail.exec.adapter.RowStep;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.expr.Projection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexBuilder;
import org.jspecify.annotations.Nullable;

/** Runs {@link RowStep.Calc} on the batch kernels, so that an expression has one meaning. */
final class CalcRows {
  /** Small, since a step under a correlation often ends after its first row. */
  private static final int CHUNK_ROWS = 256;

  private final List<ColumnType> inputTypes;
  private final Expression condition;
  private final Projection projection;
  private final DataContext context;
  private final Runnable stopCheck;

  CalcRows(RowStep.Calc step, RelNode input, DataContext context) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    this.inputTypes = ColumnType.ofFields(input.getRowType());
    this.condition = Expression.of(step.condition(), rex);
    this.projection = Projection.of(step.columns(), rex);
    this.context = context;
    this.stopCheck = StopCheck.of(context);
  }

  Enumerable<@Nullable Object[]> over(
      Enumerable<@Nullable Object[]> rows, @Nullable Object[] outerValues) {
    Map<String, Object> parameters = new HashMap<>();
    for (int i = 0; i < outerValues.length; i++) {
      Object value = outerValues[i];
      if (value != null) {
        parameters.put("?" + (RowStep.Calc.FIRST_OUTER_PARAMETER + i), value);
      }
    }
    DataContext bound = new RunContext(context, parameters);
    return Chunks.lazily(
        () ->
            new Chunks() {
              private final Expression.Filter filter = condition.filter(bound);
              private final Projection.Projector projector = projection.projector(bound);
              private final Enumerator<@Nullable Object[]> source = rows.enumerator();
              private boolean more = true;

              @Override
              @Nullable List<@Nullable Object[]> nextChunk() {
                stopCheck.run();
                BatchBuilder batch = new BatchBuilder(inputTypes, 0);
                while (more && batch.size() < CHUNK_ROWS) {
                  more = source.moveNext();
                  if (more) {
                    batch.appendRow(source.current());
                  }
                }
                return batch.size() == 0
                    ? null
                    : toRows(projector.apply(filter.apply(batch.build())));
              }

              @Override
              public void close() {
                source.close();
              }
            });
  }

  private List<@Nullable Object[]> toRows(Batch batch) {
    List<ColumnType> types = projection.types();
    List<@Nullable Object[]> rows = new ArrayList<>(batch.size());
    for (int i = 0; i < batch.size(); i++) {
      rows.add(batch.row(i, types));
    }
    return rows;
  }
}
