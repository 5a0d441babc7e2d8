package dev.dovetail.exec.window;

import dev.dovetail.exec.batch.ColumnType;
import java.io.Serializable;
import java.util.List;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;

/**
 * A function and its columns, in a form that can be sent to another process.
 *
 * @param filter the column that says which rows count, or -1
 * @param order the columns of WITHIN GROUP
 */
record WindowFunction(
    SqlKind kind,
    String name,
    List<Integer> arguments,
    int filter,
    boolean isDistinct,
    boolean ignoreNulls,
    List<Integer> order,
    ColumnType type)
    implements Serializable {
  static WindowFunction of(AggregateCall call) {
    return new WindowFunction(
        call.getAggregation().getKind(),
        call.getAggregation().getName(),
        List.copyOf(call.getArgList()),
        call.filterArg,
        call.isDistinct(),
        call.ignoreNulls(),
        List.copyOf(call.getCollation().getKeys()),
        ColumnType.of(call.getType()));
  }
}
