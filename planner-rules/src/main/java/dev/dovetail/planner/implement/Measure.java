package dev.dovetail.planner.implement;

import dev.dovetail.planner.decide.NativeAggregates;
import dev.dovetail.planner.logical.Nodes;
import java.util.List;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * A call of one of the executor's aggregate functions.
 *
 * @param arguments input columns; of those of a DISTINCT measure, only the first is aggregated
 */
record Measure(
    SqlAggFunction function, List<Integer> arguments, boolean distinct, RelDataType type) {
  /** The measure that combines this one's partial results, which are in {@code column}. */
  Measure merging(int column) {
    SqlAggFunction merge =
        function.getKind() == SqlKind.COUNT ? SqlStdOperatorTable.SUM0 : function;
    return new Measure(merge, List.of(column), false, type);
  }

  /** The same function of every value of another column. */
  Measure over(int column) {
    return new Measure(function, List.of(column), false, type);
  }

  /** As {@code equals}, which is slow for a record until it has been compiled. */
  boolean isSame(Measure other) {
    return arguments.equals(other.arguments)
        && function.equals(other.function)
        && distinct == other.distinct
        && type.equals(other.type);
  }

  boolean canMerge() {
    return !distinct && !NativeAggregates.needsWholeGroups(function);
  }

  AggregateCall toCall() {
    return Nodes.call(function, arguments, type);
  }
}
