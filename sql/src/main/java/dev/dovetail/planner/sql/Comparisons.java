package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Decimals;
import dev.dovetail.planner.logical.Expressions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Builds comparisons whose operands have one type, with as few casts as will do: none between
 * texts, and none on a column when the literal that it meets fits the column's type exactly.
 */
final class Comparisons {
  private final RexBuilder rex;
  private final RelDataTypeFactory types;

  Comparisons(RexBuilder rex) {
    this.rex = rex;
    types = rex.getTypeFactory();
  }

  RexNode compare(SqlOperator operator, RexNode left, RexNode right) {
    if (left.getType().isStruct() && right.getType().isStruct()) {
      return compareRows(operator, fields(left), fields(right));
    }
    if (left.getType().isMeasure() || right.getType().isMeasure()) {
      return compare(operator, MeasureColumns.value(left, rex), MeasureColumns.value(right, rex));
    }
    if (UnknownFunctions.lacksType(left) || UnknownFunctions.lacksType(right)) {
      // Values of any type could be no keys of a hash join.
      RelDataType type =
          Stream.of(left.getType(), right.getType())
              .filter(known -> !MacroParameter.isUntyped(known))
              .findFirst()
              .orElseGet(() -> types.createSqlType(SqlTypeName.VARCHAR));
      return rex.makeCall(operator, cast(left, type), cast(right, type));
    }
    if (Unsigned.isUnsigned(left.getType()) || Unsigned.isUnsigned(right.getType())) {
      return compare(
          operator,
          cast(left, Unsigned.signed(types, left.getType())),
          cast(right, Unsigned.signed(types, right.getType())));
    }
    if (right instanceof RexLiteral literal && fits(literal, left.getType())) {
      return Expressions.predicate(rex, operator, List.of(left, retype(literal, left.getType())));
    }
    if (left instanceof RexLiteral literal && fits(literal, right.getType())) {
      return rex.makeCall(operator, retype(literal, right.getType()), right);
    }
    RelDataType common = commonType(left.getType(), right.getType());
    // Only an equality, which may become a hash key, needs one scale at any price.
    boolean isEquality =
        operator.getKind() == SqlKind.EQUALS || operator.getKind() == SqlKind.IS_NOT_DISTINCT_FROM;
    return isOverLimit(common) && !isEquality
        ? rex.makeCall(operator, left, right)
        : Expressions.predicate(rex, operator, List.of(cast(left, common), cast(right, common)));
  }

  /** The type in which two values are compared; null if they are compared as they are. */
  @Nullable RelDataType commonType(RelDataType left, RelDataType right) {
    if (isSame(left, right)) {
      return null;
    }
    if (Unsigned.isUnsigned(left) || Unsigned.isUnsigned(right)) {
      RelDataType signed = Unsigned.signed(types, left);
      return Objects.requireNonNullElse(commonType(signed, Unsigned.signed(types, right)), signed);
    }
    if (readsTextAs(left, right) || readsTextAs(right, left)) {
      return SqlTypeUtil.isCharacter(left) ? right : left;
    }
    if (!SqlTypeUtil.isNumeric(left) || !SqlTypeUtil.isNumeric(right)) {
      return types.leastRestrictive(List.of(left, right));
    }
    if (SqlTypeUtil.isApproximateNumeric(left) || SqlTypeUtil.isApproximateNumeric(right)) {
      return types.createSqlType(SqlTypeName.DOUBLE);
    }
    if (!SqlTypeUtil.isDecimal(left) && !SqlTypeUtil.isDecimal(right)) {
      return types.leastRestrictive(List.of(left, right));
    }
    return Decimals.holdingBoth(types, left, right);
  }

  private boolean isOverLimit(@Nullable RelDataType type) {
    return type != null
        && SqlTypeUtil.isDecimal(type)
        && type.getPrecision() > types.getTypeSystem().getMaxPrecision(SqlTypeName.DECIMAL);
  }

  private static boolean readsTextAs(RelDataType text, RelDataType other) {
    return SqlTypeUtil.isCharacter(text)
        && (SqlTypeUtil.isNumeric(other) || SqlTypeUtil.isDatetime(other));
  }

  /** Casts unless the value has that type already, apart from nullability and a text's length. */
  RexNode cast(RexNode value, @Nullable RelDataType type) {
    if (type == null || isSame(value.getType(), type)) {
      return value;
    }
    return rex.makeCast(types.createTypeWithNullability(type, value.getType().isNullable()), value);
  }

  private boolean isSame(RelDataType left, RelDataType right) {
    SqlTypeName name = left.getSqlTypeName();
    return (name == right.getSqlTypeName() && !name.allowsScale() && SqlTypeUtil.isAtomic(left))
        || (SqlTypeUtil.isCharacter(left) && SqlTypeUtil.isCharacter(right))
        || SqlTypeUtil.equalSansNullability(types, left, right);
  }

  private boolean fits(RexLiteral literal, RelDataType type) {
    if (literal.isNull()) {
      return type.getSqlTypeName() != SqlTypeName.NULL;
    }
    if (!SqlTypeUtil.isExactNumeric(literal.getType()) || !SqlTypeUtil.isNumeric(type)) {
      return false;
    }
    BigDecimal value = literal.getValueAs(BigDecimal.class).stripTrailingZeros();
    if (SqlTypeUtil.isApproximateNumeric(type)) {
      // As for 0.1 stored in a REAL, which is nearest to, but not, a tenth.
      return type.getSqlTypeName() != SqlTypeName.REAL
          || new BigDecimal(Float.toString(value.floatValue())).compareTo(value) == 0;
    }
    // The highest digit of an integer type is only partly usable.
    int whole = Decimals.wholeDigits(types, type) - (SqlTypeUtil.isDecimal(type) ? 0 : 1);
    return value.scale() <= Decimals.scale(types, type)
        && (value.signum() == 0 || value.precision() - value.scale() <= whole);
  }

  private RexNode retype(RexLiteral literal, RelDataType type) {
    if (literal.isNull()) {
      return rex.makeNullLiteral(type);
    }
    if (SqlTypeUtil.isIntType(type)
        && literal.getType().getSqlTypeName() == type.getSqlTypeName()) {
      return literal;
    }
    BigDecimal value = literal.getValueAs(BigDecimal.class);
    if (SqlTypeUtil.isApproximateNumeric(type)) {
      boolean real = type.getSqlTypeName() == SqlTypeName.REAL;
      return rex.makeApproxLiteral(
          real ? value.floatValue() : value.doubleValue(),
          types.createSqlType(type.getSqlTypeName()));
    }
    int scale = Decimals.scale(types, type);
    RelDataType exact =
        SqlTypeUtil.isDecimal(type)
            ? types.createSqlType(
                SqlTypeName.DECIMAL, Decimals.wholeDigits(types, type) + scale, scale)
            : types.createSqlType(type.getSqlTypeName());
    return rex.makeExactLiteral(value.setScale(scale), exact);
  }

  private List<RexNode> fields(RexNode row) {
    if (row.isA(SqlKind.ROW)) {
      return ((RexCall) row).getOperands();
    }
    List<RelDataType> fieldTypes = new ArrayList<>();
    row.getType().getFieldList().forEach(field -> fieldTypes.add(field.getType()));
    List<RexNode> fields = new ArrayList<>();
    for (int i = 0; i < fieldTypes.size(); i++) {
      fields.add(
          row.isA(SqlKind.CAST)
              ? cast(fields(((RexCall) row).getOperands().get(0)).get(i), fieldTypes.get(i))
              : rex.makeFieldAccess(row, i));
    }
    return fields;
  }

  /** Compares field by field, so that a NULL in one field does not hide a difference in another. */
  private RexNode compareRows(SqlOperator operator, List<RexNode> left, List<RexNode> right) {
    RexNode first = compare(operator, left.get(0), right.get(0));
    if (left.size() == 1) {
      return first;
    }
    RexNode rest =
        compareRows(operator, left.subList(1, left.size()), right.subList(1, right.size()));
    return switch (operator.getKind()) {
      case EQUALS, IS_NOT_DISTINCT_FROM -> and(first, rest);
      case NOT_EQUALS, IS_DISTINCT_FROM -> or(first, rest);
      default -> {
        boolean less =
            operator.getKind() == SqlKind.LESS_THAN
                || operator.getKind() == SqlKind.LESS_THAN_OR_EQUAL;
        SqlOperator strict =
            less ? SqlStdOperatorTable.LESS_THAN : SqlStdOperatorTable.GREATER_THAN;
        yield or(
            compare(strict, left.get(0), right.get(0)),
            and(compare(SqlStdOperatorTable.EQUALS, left.get(0), right.get(0)), rest));
      }
    };
  }

  RexNode between(RexNode value, RexNode low, RexNode high) {
    return and(
        compare(SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, value, low),
        compare(SqlStdOperatorTable.LESS_THAN_OR_EQUAL, value, high));
  }

  private RexNode and(RexNode left, RexNode right) {
    return combine(SqlStdOperatorTable.AND, List.of(left, right));
  }

  RexNode or(RexNode left, RexNode right) {
    return combine(SqlStdOperatorTable.OR, List.of(left, right));
  }

  /** A flat AND or OR. */
  RexNode combine(SqlOperator operator, List<RexNode> terms) {
    if (terms.size() == 1) {
      return terms.get(0);
    }
    List<RexNode> flat = List.copyOf(RexUtil.flatten(terms, operator));
    return Each.all(flat, term -> SqlTypeUtil.isBoolean(term.getType()))
        ? Expressions.predicate(rex, operator, flat)
        : rex.makeCall(operator, flat);
  }
}
