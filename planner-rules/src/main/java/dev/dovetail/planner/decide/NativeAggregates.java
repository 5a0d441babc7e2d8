package dev.dovetail.planner.decide;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Opaque;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlUserDefinedAggFunction;

/** Tells the aggregates that a hash table can compute from those that need sorted groups. */
public final class NativeAggregates {
  /** GROUPING gives one bit for each argument, in a BIGINT. */
  private static final int MAX_GROUPING_ARGUMENTS = 63;

  private NativeAggregates() {}

  public static boolean canRun(Aggregate aggregate) {
    if (Opaque.is(aggregate)) {
      return false;
    }
    List<AggregateCall> calls = aggregate.getAggCallList();
    // DISTINCT takes two stages.
    if (Each.any(calls, AggregateCall::isDistinct)
        && Each.any(calls, call -> needsWholeGroups(call.getAggregation()))) {
      return false;
    }
    List<RelDataTypeField> fields = aggregate.getInput().getRowType().getFieldList();
    return Each.all(
        calls,
        call ->
            call.distinctKeys == null
                && (call.rexList.isEmpty() || isLiteral(call))
                && canRun(call, Each.map(call.getArgList(), i -> fields.get(i).getType())));
  }

  private static boolean isLiteral(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.LITERAL_AGG;
  }

  /** Whether a function's result is too little to go on from, so that it cannot run in stages. */
  public static boolean needsWholeGroups(SqlAggFunction function) {
    return switch (function.getKind()) {
      case VAR_POP,
          VAR_SAMP,
          STDDEV_POP,
          STDDEV_SAMP,
          COVAR_POP,
          COVAR_SAMP,
          REGR_SXX,
          REGR_SYY,
          ARG_MIN,
          ARG_MAX ->
          true;
      default -> false;
    };
  }

  private static boolean canRun(AggregateCall call, List<RelDataType> arguments) {
    if (call.getAggregation() instanceof SqlUserDefinedAggFunction) {
      return false;
    }
    return switch (call.getAggregation().getKind()) {
      case COUNT, REGR_COUNT, COUNTIF, MIN, MAX, ANY_VALUE, LITERAL_AGG -> true;
      case ARG_MIN, ARG_MAX -> true;
      case BIT_AND, BIT_OR, BIT_XOR ->
          SqlTypeName.INT_TYPES.contains(arguments.get(0).getSqlTypeName());
      case GROUPING -> arguments.size() <= MAX_GROUPING_ARGUMENTS;
      case SUM, SUM0, AVG -> areNumbers(arguments);
      default -> needsWholeGroups(call.getAggregation()) && areNumbers(arguments);
    };
  }

  private static boolean areNumbers(List<RelDataType> types) {
    return Each.all(types, type -> SqlTypeName.NUMERIC_TYPES.contains(type.getSqlTypeName()));
  }
}
