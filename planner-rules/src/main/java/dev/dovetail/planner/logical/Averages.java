package dev.dovetail.planner.logical;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Takes AVG apart. Sums and counts can be merged, and every database agrees on them. */
public final class Averages {
  private Averages() {}

  /** The aggregate with each plain AVG as a sum over a count, or itself if it has none. */
  public static RelNode asQuotients(Aggregate aggregate) {
    if (Each.none(aggregate.getAggCallList(), Averages::isPlain)) {
      return aggregate;
    }
    RexBuilder rex = aggregate.getCluster().getRexBuilder();
    RelDataTypeFactory types = rex.getTypeFactory();
    List<RexNode> values = Nodes.columns(aggregate.getInput());
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (!isPlain(call)) {
        calls.add(call);
        continue;
      }
      RexNode value = values.get(call.getArgList().get(0));
      AggregateCall sum = as(SqlStdOperatorTable.SUM, call);
      RelDataType plainSum = types.getTypeSystem().deriveSumType(types, value.getType());
      if (!SqlTypeUtil.equalSansNullability(types, plainSum, sumType(types, value.getType()))) {
        sum = sum.withArgList(List.of(values.size()));
        values.add(Expressions.cast(rex, value, widened(types, value.getType())));
      }
      calls.add(sum);
      calls.add(as(SqlStdOperatorTable.COUNT, call));
    }
    RelNode sums =
        Nodes.aggregate(
            Nodes.project(aggregate.getInput(), values),
            aggregate.getGroupSet(),
            aggregate.getGroupSets(),
            calls);
    List<RexNode> columns = Nodes.columns(sums);
    int column = aggregate.getGroupCount();
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (isPlain(call)) {
        columns.set(
            column, quotient(rex, columns.get(column), columns.remove(column + 1), call.getType()));
      }
      column++;
    }
    return Nodes.project(sums, columns);
  }

  /** The type to add values up in. Their average exists even where SUM would overflow. */
  public static RelDataType sumType(RelDataTypeFactory types, RelDataType value) {
    return types.getTypeSystem().deriveSumType(types, widened(types, value));
  }

  /** A sum over a count, as an average of some type. */
  public static RexNode quotient(RexBuilder rex, RexNode sum, RexNode count, RelDataType type) {
    if (!SqlTypeUtil.isApproximateNumeric(type)) {
      return rex.makeCall(type, SqlStdOperatorTable.DIVIDE, List.of(sum, count));
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType real =
        types.createTypeWithNullability(types.createSqlType(SqlTypeName.DOUBLE), true);
    List<RexNode> terms =
        List.of(Expressions.cast(rex, sum, real), Expressions.cast(rex, count, real));
    return Expressions.cast(rex, rex.makeCall(real, SqlStdOperatorTable.DIVIDE, terms), type);
  }

  private static RelDataType widened(RelDataTypeFactory types, RelDataType value) {
    return switch (value.getSqlTypeName()) {
      case TINYINT, SMALLINT, INTEGER -> types.createSqlType(SqlTypeName.BIGINT);
      case BIGINT -> types.decimalOf(value);
      case REAL -> types.createSqlType(SqlTypeName.DOUBLE);
      default -> value;
    };
  }

  private static boolean isPlain(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.AVG
        && !call.hasFilter()
        && call.distinctKeys == null;
  }

  /** The type is a placeholder, which {@link Nodes#aggregate} infers again. */
  private static AggregateCall as(SqlAggFunction function, AggregateCall call) {
    return Nodes.call(function, call.getArgList(), call.getType()).withDistinct(call.isDistinct());
  }
}
