package dev.dovetail.exec.operator;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import java.util.List;

/** Keeps the rows for which a condition is true. */
public record Filter(int node, Operator input, Expression condition) implements Operator {
  @Override
  public List<ColumnType> types() {
    return input.types();
  }

  @Override
  public Flow start(Context context) {
    return context
        .start(input)
        .map(
            lane -> Lane.mapping(context, lane, condition.filter(context.data())::apply),
            condition::isDeterministic);
  }
}
