package dev.dovetail.planner.sql;

import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Decimals;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.BasicSqlType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Types the literals and calls that most expressions consist of, where the operands are alike: all
 * truth values, numbers, dates or texts. These need no cast and cannot be wrong, yet Calcite would
 * look up the operator's overloads, and try each way to coerce the operands.
 *
 * <p>Each method gives null for anything else.
 */
final class PlainTypes {
  private static final Set<SqlOperator> COMPARISONS =
      identitySet(
          SqlStdOperatorTable.EQUALS,
          SqlStdOperatorTable.NOT_EQUALS,
          SqlStdOperatorTable.LESS_THAN,
          SqlStdOperatorTable.LESS_THAN_OR_EQUAL,
          SqlStdOperatorTable.GREATER_THAN,
          SqlStdOperatorTable.GREATER_THAN_OR_EQUAL,
          SqlStdOperatorTable.BETWEEN,
          SqlStdOperatorTable.NOT_BETWEEN,
          SqlStdOperatorTable.IN,
          SqlStdOperatorTable.NOT_IN);

  private static final Set<SqlOperator> ARITHMETIC =
      identitySet(
          SqlStdOperatorTable.PLUS,
          SqlStdOperatorTable.MINUS,
          SqlStdOperatorTable.MULTIPLY,
          SqlStdOperatorTable.DIVIDE);

  private PlainTypes() {}

  private static Set<SqlOperator> identitySet(SqlOperator... operators) {
    Set<SqlOperator> set = Sets.newIdentityHashSet();
    Collections.addAll(set, operators);
    return set;
  }

  static @Nullable RelDataType of(SqlLiteral literal, RelDataTypeFactory types) {
    boolean isPlain =
        switch (literal.getTypeName()) {
          case CHAR, DATE -> true;
          case BOOLEAN -> literal.getValue() != null;
          case DECIMAL ->
              literal instanceof SqlNumericLiteral number
                  && number.isExact()
                  && fitsDecimal(number.getValueAs(BigDecimal.class));
          default -> TimeExpressions.plainInterval(literal) != null;
        };
    return isPlain ? literal.createSqlType(types) : null;
  }

  private static boolean fitsDecimal(BigDecimal value) {
    return Math.max(value.precision(), value.scale()) <= Decimals.MAX_DIGITS;
  }

  /** The operands of an IN are its left side and the items of its list. */
  static @Nullable RelDataType of(
      SqlOperator operator, List<RelDataType> operands, RelDataTypeFactory types) {
    RelDataType first = operands.get(0);
    if (ARITHMETIC.contains(operator)) {
      RelDataType second = operands.get(1);
      boolean movesDate =
          (operator == SqlStdOperatorTable.PLUS || operator == SqlStdOperatorTable.MINUS)
              && is(first, SqlTypeName.DATE)
              && SqlTypeUtil.isInterval(second)
              && !TimeExpressions.isPartOfDay(second);
      return movesDate || (isNumber(first) && isNumber(second))
          ? operator.inferReturnType(types, operands)
          : null;
    }
    RelDataType truth = types.createSqlType(SqlTypeName.BOOLEAN);
    if (operator == SqlStdOperatorTable.IS_NULL || operator == SqlStdOperatorTable.IS_NOT_NULL) {
      return first instanceof BasicSqlType && !SqlTypeUtil.isNull(first) ? truth : null;
    }
    boolean isPredicate;
    if (operator == SqlStdOperatorTable.AND
        || operator == SqlStdOperatorTable.OR
        || operator == SqlStdOperatorTable.NOT) {
      isPredicate = Each.all(operands, operand -> is(operand, SqlTypeName.BOOLEAN));
    } else if (operator == SqlStdOperatorTable.LIKE || operator == SqlStdOperatorTable.NOT_LIKE) {
      isPredicate = is(first, SqlTypeName.VARCHAR) && areAlike(operands);
    } else {
      isPredicate = COMPARISONS.contains(operator) && areAlike(operands);
    }
    return isPredicate
        ? types.createTypeWithNullability(truth, Each.any(operands, RelDataType::isNullable))
        : null;
  }

  /** Whether an aggregate is one of the five usual ones, and takes such an operand. */
  static boolean aggregates(SqlOperator aggregate, RelDataType operand) {
    if (aggregate == SqlStdOperatorTable.SUM || aggregate == SqlStdOperatorTable.AVG) {
      return isNumber(operand);
    }
    return (aggregate == SqlStdOperatorTable.MIN
            || aggregate == SqlStdOperatorTable.MAX
            || aggregate == SqlStdOperatorTable.COUNT)
        && areAlike(operand, operand);
  }

  static boolean compares(SqlOperator operator) {
    return COMPARISONS.contains(operator);
  }

  static boolean isArithmetic(SqlOperator operator) {
    return ARITHMETIC.contains(operator);
  }

  static boolean areAlike(List<RelDataType> values) {
    for (RelDataType value : values) {
      if (!areAlike(values.get(0), value)) {
        return false;
      }
    }
    return true;
  }

  private static boolean areAlike(RelDataType left, RelDataType right) {
    if (is(left, SqlTypeName.VARCHAR)) {
      return is(right, SqlTypeName.VARCHAR)
          && Objects.equals(left.getCharset(), right.getCharset())
          && Objects.equals(left.getCollation(), right.getCollation());
    }
    return isNumber(left)
        ? isNumber(right)
        : is(left, SqlTypeName.DATE) && is(right, SqlTypeName.DATE);
  }

  private static boolean is(RelDataType type, SqlTypeName name) {
    return type instanceof BasicSqlType && type.getSqlTypeName() == name;
  }

  private static boolean isNumber(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, DOUBLE -> type instanceof BasicSqlType;
      default -> false;
    };
  }
}
