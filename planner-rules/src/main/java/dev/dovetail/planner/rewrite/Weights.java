package dev.dovetail.planner.rewrite;

import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The arithmetic of {@link EarlyAggregation}'s weights. A null weight is 1.
 *
 * @param matter whether any call counts or sums, so that groups must carry a weight
 */
record Weights(RexBuilder rex, boolean matter) {
  RelDataType type() {
    return rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT);
  }

  RexNode asWeight(RexNode count) {
    return Expressions.cast(rex, count, type());
  }

  RexNode orOne(@Nullable RexNode weight) {
    return weight == null ? rex.makeExactLiteral(BigDecimal.ONE, type()) : weight;
  }

  /** An input's weight above its join, where a padded row stands for one row. */
  @Nullable RexNode padded(@Nullable RexNode weight, Join join) {
    if (weight == null) {
      return null;
    }
    RexNode column = Nodes.column(join, ((RexInputRef) weight).getIndex());
    return column.getType().isNullable()
        ? rex.makeCall(type(), SqlStdOperatorTable.COALESCE, List.of(column, orOne(null)))
        : column;
  }

  /** A sum, or another weight, times a weight. */
  @Nullable RexNode times(@Nullable RexNode value, @Nullable RexNode weight) {
    if (value == null || weight == null) {
      return value == null ? weight : value;
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType type =
        SqlTypeUtil.isIntType(value.getType())
            ? type()
            : types.getTypeSystem().deriveSumType(types, value.getType());
    return rex.makeCall(
        types.createTypeWithNullability(type, value.getType().isNullable()),
        SqlStdOperatorTable.MULTIPLY,
        List.of(
            Expressions.cast(rex, value, type),
            SqlTypeUtil.isApproximateNumeric(type) ? Expressions.cast(rex, weight, type) : weight));
  }
}
