package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.Set;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Calcite's conversions of calls, with the types of their results and operands repaired. */
final class Convertlets implements SqlRexConvertletTable {
  private static final Set<SqlKind> BITWISE =
      Set.of(SqlKind.BITAND, SqlKind.BITOR, SqlKind.BITXOR, SqlKind.BITNOT);

  private final SqlRexConvertletTable standard;

  Convertlets(SqlRexConvertletTable standard) {
    this.standard = standard;
  }

  @Override
  public @Nullable SqlRexConvertlet get(SqlCall written) {
    SqlRexConvertlet convertlet = standard.get(written);
    return convertlet == null
        ? null
        : (context, call) ->
            RepeatedOperands.bound(
                repair(convertlet.convertCall(context, call), call, context.getRexBuilder()),
                call,
                context.getRexBuilder());
  }

  private static RexNode repair(RexNode value, SqlCall written, RexBuilder rex) {
    RelDataType type =
        Nullability.isSuspect(written)
            ? Nullability.nullable(rex.getTypeFactory(), value.getType())
            : value.getType();
    if (!(value instanceof RexCall call)) {
      return type.equals(value.getType()) ? value : rex.makeAbstractCast(type, value, false);
    }
    if (isNullForBareNull(call)) {
      return rex.makeNullLiteral(type);
    }
    if (Each.any(call.getOperands(), operand -> RexUtil.removeCast(operand).isA(SqlKind.DEFAULT))) {
      // Calcite casts DEFAULT to its parameter's type, which makes it 0 and not NULL.
      return call.clone(type, Util.transform(call.getOperands(), Convertlets::uncastDefault));
    }
    RexNode widened =
        written.isA(SqlKind.BINARY_ARITHMETIC) ? TimeExpressions.widenDate(call, rex) : null;
    if (widened != null) {
      return widened;
    }
    if (call.isA(BITWISE) && SqlTypeUtil.isIntType(type) && !Unsigned.isUnsigned(type)) {
      // Calcite's code gives a long, and cannot box that as a narrower type.
      RelDataType wide = rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT);
      wide = rex.getTypeFactory().createTypeWithNullability(wide, type.isNullable());
      return rex.ensureType(type, call.clone(wide, call.getOperands()), false);
    }
    return Unsigned.computeSigned(
        type.equals(call.getType()) ? call : call.clone(type, call.getOperands()), rex);
  }

  private static RexNode uncastDefault(RexNode operand) {
    RexNode bare = RexUtil.removeCast(operand);
    return bare.isA(SqlKind.DEFAULT) ? bare : operand;
  }

  /** Calcite generates no valid code for an operand whose type is NULL, as in {@code ABS(NULL)}. */
  private static boolean isNullForBareNull(RexCall call) {
    return SqlTypeUtil.isNull(call.getType())
        || (Each.any(call.getOperands(), operand -> SqlTypeUtil.isNull(operand.getType()))
            && call.getType().isNullable()
            && Strong.policy(call) == Strong.Policy.ANY);
  }
}
