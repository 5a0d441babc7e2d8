package dev.dovetail.planner.sql;

import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.BasicSqlType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Types the calls that most conditions consist of: AND and OR of truth values, and comparisons of
 * two numbers, dates or texts. They need no cast and cannot be wrong, yet Calcite would look up the
 * operator's overloads, and try each way to coerce the operands.
 */
final class PlainConditions {
  private PlainConditions() {}

  /** Null if the call is of another kind. */
  static @Nullable RelDataType typeOf(
      SqlCall call, SqlValidator validator, SqlValidatorScope scope) {
    SqlOperator operator = call.getOperator();
    boolean connects = operator == SqlStdOperatorTable.AND || operator == SqlStdOperatorTable.OR;
    if (!(connects || compares(operator)) || call.operandCount() != 2) {
      return null;
    }
    RelDataType left = validator.deriveType(scope, call.operand(0));
    RelDataType right = validator.deriveType(scope, call.operand(1));
    if (!(left instanceof BasicSqlType && right instanceof BasicSqlType)
        || !(connects
            ? SqlTypeUtil.isBoolean(left) && SqlTypeUtil.isBoolean(right)
            : areAlike(left, right))) {
      return null;
    }
    RelDataTypeFactory types = validator.getTypeFactory();
    RelDataType truth =
        types.createTypeWithNullability(
            types.createSqlType(SqlTypeName.BOOLEAN), left.isNullable() || right.isNullable());
    RelDataType type = Objects.requireNonNull(scope.nullifyType(call, truth));
    validator.setValidatedNodeType(call, type);
    return type;
  }

  private static boolean compares(SqlOperator operator) {
    return operator == SqlStdOperatorTable.EQUALS
        || operator == SqlStdOperatorTable.NOT_EQUALS
        || operator == SqlStdOperatorTable.LESS_THAN
        || operator == SqlStdOperatorTable.LESS_THAN_OR_EQUAL
        || operator == SqlStdOperatorTable.GREATER_THAN
        || operator == SqlStdOperatorTable.GREATER_THAN_OR_EQUAL;
  }

  private static boolean areAlike(RelDataType left, RelDataType right) {
    return switch (left.getSqlTypeName()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, DOUBLE ->
          SqlTypeName.NUMERIC_TYPES.contains(right.getSqlTypeName());
      case DATE -> right.getSqlTypeName() == SqlTypeName.DATE;
      case VARCHAR ->
          right.getSqlTypeName() == SqlTypeName.VARCHAR
              && Objects.equals(left.getCharset(), right.getCharset())
              && Objects.equals(left.getCollation(), right.getCollation());
      default -> false;
    };
  }
}
