package dev.dovetail.spark;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.window.WindowSource;
import java.io.Serializable;
import java.util.List;

/** A {@link Read} that takes its source along: a window, a row pattern or the like. */
record Sourced(int node, List<ColumnType> types, Source source, List<Operator> inputs)
    implements Operator {
  static boolean canTravel(Source source) {
    return source instanceof WindowSource window
        ? window.isPortable()
        : source instanceof Serializable;
  }

  @Override
  public Flow start(Context context) {
    return source.start(context, inputs, List.of());
  }
}
