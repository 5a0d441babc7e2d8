package dev.dovetail.exec.operator;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import java.util.Iterator;
import java.util.List;

/** Puts out the rows of its inputs, one input after another. */
public record Union(int node, List<Operator> inputs, List<ColumnType> types) implements Operator {
  @Override
  public Flow start(Context context) {
    Iterator<Operator> remaining = inputs.iterator();
    Flow all = Flow.sequence(() -> remaining.hasNext() ? context.start(remaining.next()) : null);
    return all.map(lane -> Lane.mapping(context, lane, batch -> batch));
  }
}
