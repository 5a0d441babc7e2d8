package dev.dovetail.spark;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.util.Util;

/** Changes each batch of its input, for work that a run adds to its plan. */
record Step(int node, Operator input, List<ColumnType> types, Change change) implements Operator {
  /** A function that can be sent to the tasks. */
  interface Change extends UnaryOperator<Batch>, Serializable {}

  /** Counts rows for an exchange that they no longer cross. */
  static Step counting(Exchange skipped, Operator sender) {
    return new Step(skipped.node(), sender, sender.types(), batch -> batch);
  }

  /** Puts out some columns of an input. */
  static Step project(int node, Operator input, int[] columns) {
    List<ColumnType> types = List.copyOf(Util.select(input.types(), Ints.asList(columns)));
    return new Step(node, input, types, batch -> batch.project(columns));
  }

  @Override
  public Flow start(Context context) {
    return context.start(input).map(lane -> Lane.mapping(context, lane, change));
  }
}
