package dev.dovetail.planner.logical;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Takes AVG apart. Sums and counts can be merged, and every database agrees on them. */
public final class Averages {
  private Averages() {}

  /** The aggregate with each plain AVG as a sum over a count, or itself if it has none. */
  public static RelNode asQuotients(Aggregate aggregate) {
    if (aggregate.getAggCallList().stream().noneMatch(Averages::isPlain)) {
      return aggregate;
    }
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      calls.addAll(
          isPlain(call)
              ? List.of(as(SqlStdOperatorTable.SUM, call), as(SqlStdOperatorTable.COUNT, call))
              : List.of(call));
    }
    RelNode sums =
        Nodes.aggregate(
            aggregate.getInput(), aggregate.getGroupSet(), aggregate.getGroupSets(), calls);
    RexBuilder rex = aggregate.getCluster().getRexBuilder();
    List<RexNode> columns = Nodes.columns(sums);
    int column = aggregate.getGroupCount();
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (isPlain(call)) {
        List<RexNode> terms = Lists.newArrayList(columns.get(column), columns.remove(column + 1));
        if (SqlTypeUtil.isApproximateNumeric(call.getType())) {
          terms.replaceAll(term -> Expressions.cast(rex, term, call.getType()));
        }
        columns.set(column, rex.makeCall(call.getType(), SqlStdOperatorTable.DIVIDE, terms));
      }
      column++;
    }
    return Nodes.project(sums, columns);
  }

  private static boolean isPlain(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.AVG
        && !call.hasFilter()
        && call.distinctKeys == null;
  }

  /** The type is a placeholder, which {@link Nodes#aggregate} infers again. */
  private static AggregateCall as(SqlAggFunction function, AggregateCall call) {
    return AggregateCall.create(
        function,
        call.isDistinct(),
        false,
        false,
        List.of(),
        call.getArgList(),
        -1,
        null,
        RelCollations.EMPTY,
        call.getType(),
        null);
  }
}
