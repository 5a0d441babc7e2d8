package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Computes with unsigned integers in a signed type that holds all their values. A result that is to
 * be unsigned is cast back, which fails if it is out of range.
 *
 * <p>Calcite has few functions for unsigned operands, and cannot generate an unsigned literal.
 */
final class Unsigned {
  private static final int UNSIGNED_BIGINT_DIGITS = 20;

  private Unsigned() {}

  static boolean isUnsigned(RelDataType type) {
    return SqlTypeName.UNSIGNED_TYPES.contains(type.getSqlTypeName());
  }

  /** The type itself, unless it is unsigned. */
  static RelDataType signed(RelDataTypeFactory types, RelDataType type) {
    if (!isUnsigned(type)) {
      return type;
    }
    return types.createTypeWithNullability(
        type.getSqlTypeName() == SqlTypeName.UBIGINT
            ? types.createSqlType(SqlTypeName.DECIMAL, UNSIGNED_BIGINT_DIGITS, 0)
            : types.createSqlType(SqlTypeName.BIGINT),
        type.isNullable());
  }

  /** Arithmetic, or a numeric function, on signed operands. Any other call is left as it is. */
  static RexNode computeSigned(RexCall call, RexBuilder rex) {
    boolean isNumeric =
        call.isA(SqlKind.BINARY_ARITHMETIC)
            || (call.getOperator() instanceof SqlFunction function
                && function.getFunctionType() == SqlFunctionCategory.NUMERIC);
    if (!isNumeric || Each.none(call.getOperands(), value -> isUnsigned(value.getType()))) {
      return call;
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    List<RexNode> operands =
        call.getOperands().stream()
            .map(value -> rex.ensureType(signed(types, value.getType()), value, false))
            .collect(Collectors.toCollection(ArrayList::new));
    if (!SqlTypeUtil.isIntType(call.getType())) {
      return call.clone(call.getType(), operands);
    }
    if (call.isA(SqlKind.DIVIDE)) {
      // A quotient of decimals would be rounded, and one of integers is cut.
      RexNode remainder = rex.makeCall(SqlStdOperatorTable.MOD, operands);
      operands.set(0, rex.makeCall(SqlStdOperatorTable.MINUS, operands.get(0), remainder));
    }
    return rex.ensureType(call.getType(), rex.makeCall(call.getOperator(), operands), false);
  }
}
