package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Decimals;
import dev.dovetail.planner.options.Options.Dialect;
import java.math.BigDecimal;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.jspecify.annotations.Nullable;

/**
 * Leaves numbers compared with numbers, and text with text, to {@link Comparisons}. Calcite's casts
 * would hide a column from estimates and indexes, and some of them lose digits or characters.
 */
final class Coercion extends TypeCoercionImpl {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d{1,2})?");

  /** The row types that queries had before {@link #rowTypeCoercion} asked for a cast above them. */
  private final IdentityHashMap<SqlNode, RelDataType> typesBeforeCast = new IdentityHashMap<>();

  Coercion(RelDataTypeFactory typeFactory, SqlValidator validator) {
    super(typeFactory, validator);
  }

  @Override
  public boolean binaryComparisonCoercion(SqlCallBinding binding) {
    // Calcite would cast both a decimal and a text to a type with only 19 whole digits.
    SqlCall call = binding.getCall();
    if (Each.any(binding.collectOperandTypes(), SqlTypeUtil::isDecimal)) {
      SqlTrees.replaceChildren(call, operand -> number(operand).orElse(operand));
    }
    return !allAlike(binding) && super.binaryComparisonCoercion(binding);
  }

  /** The rows of an INSERT need only suit their columns, not each other: '2026-01-01' and NULL. */
  static void castTexts(SqlCall values, RelDataType target, JavaTypeFactory types) {
    for (SqlNode row : values.getOperandList()) {
      if (!target.isStruct()
          || !(row instanceof SqlCall call)
          || call.operandCount() != target.getFieldCount()) {
        continue;
      }
      for (RelDataTypeField column : target.getFieldList()) {
        SqlNode value = call.operand(column.getIndex());
        RelDataType type = types.toSql(column.getType());
        if (value instanceof SqlCharStringLiteral
            && SqlTypeUtil.isAtomic(type)
            && !SqlTypeUtil.isString(type)
            && type.getSqlTypeName() != SqlTypeName.ANY) {
          call.setOperand(
              column.getIndex(),
              JdbcDecimals.number(value, type).orElseGet(() -> SqlTrees.cast(value, type)));
        }
      }
    }
  }

  /** The number that a text literal spells, if it is such a literal. */
  static Optional<SqlNode> number(SqlNode node) {
    return Optional.of(node)
        .filter(SqlCharStringLiteral.class::isInstance)
        .map(literal -> ((SqlLiteral) literal).getValueAs(String.class).strip())
        .filter(text -> text.length() <= Decimals.MAX_WRITTEN_LENGTH)
        .filter(text -> NUMBER.matcher(text).matches())
        .map(
            text ->
                SqlLiteral.createExactNumeric(
                    new BigDecimal(text).toPlainString(), node.getParserPosition()));
  }

  @Override
  protected boolean dateTimeStringEquality(
      SqlCallBinding binding, RelDataType left, RelDataType right) {
    // It would cast the text to the precision of the time. The common type is used instead.
    return false;
  }

  /** In Impala, a BOOLEAN that meets an integer is 0 or 1. */
  private @Nullable RelDataType integerBesideBoolean(
      @Nullable RelDataType left, @Nullable RelDataType right) {
    if (left == null
        || right == null
        || DialectConformance.dialectOf(validator) != Dialect.IMPALA
        || SqlTypeUtil.isBoolean(left) == SqlTypeUtil.isBoolean(right)) {
      return null;
    }
    RelDataType other = SqlTypeUtil.isBoolean(left) ? right : left;
    return SqlTypeUtil.isIntType(other) ? Nullability.nullable(factory, other) : null;
  }

  /** Calcite finds none for two precisions of a timestamp, which meet here beside a DATE. */
  @Override
  public @Nullable RelDataType getTightestCommonType(
      @Nullable RelDataType left, @Nullable RelDataType right) {
    RelDataType integer = integerBesideBoolean(left, right);
    if (integer != null) {
      return integer;
    }
    return left != null
            && right != null
            && SqlTypeUtil.isDatetime(left)
            && left.getSqlTypeName() == right.getSqlTypeName()
        ? factory.leastRestrictive(List.of(left, right))
        : super.getTightestCommonType(left, right);
  }

  /** The rows of an IN list are widened field by field, as single values are. */
  @Override
  public @Nullable RelDataType getWiderTypeFor(List<RelDataType> types, boolean stringPromotion) {
    RelDataType first = types.get(0);
    if (!Each.all(types, t -> t.isStruct() && t.getFieldCount() == first.getFieldCount())) {
      return super.getWiderTypeFor(types, stringPromotion);
    }
    RelDataTypeFactory.Builder row = factory.builder();
    for (RelDataTypeField field : first.getFieldList()) {
      RelDataType wider =
          getWiderTypeFor(
              Each.map(types, type -> columns(type).get(field.getIndex())), stringPromotion);
      if (wider == null) {
        return null;
      }
      row.add(field.getName(), wider);
    }
    return row.build();
  }

  /** Text compared with a time keeps its fraction, whatever the precision of the time. */
  @Override
  public @Nullable RelDataType commonTypeForBinaryComparison(
      @Nullable RelDataType left, @Nullable RelDataType right) {
    RelDataType integer = integerBesideBoolean(left, right);
    RelDataType common =
        integer == null ? super.commonTypeForBinaryComparison(left, right) : integer;
    if (common == null
        || left == null
        || right == null
        || SqlTypeUtil.isCharacter(left) == SqlTypeUtil.isCharacter(right)) {
      return common;
    }
    SqlTypeName name = common.getSqlTypeName();
    return name == SqlTypeName.TIME || name == SqlTypeName.TIMESTAMP
        ? factory.createTypeWithNullability(
            factory.createSqlType(name, factory.getTypeSystem().getMaxPrecision(name)),
            common.isNullable())
        : common;
  }

  @Override
  public boolean inOperationCoercion(SqlCallBinding binding) {
    if (allAlike(binding)) {
      return false;
    }
    // As an IN, because Calcite coerces nothing for SOME and ALL.
    SqlCall call = binding.getCall();
    SqlCall in = SqlStdOperatorTable.IN.createCall(call.getParserPosition(), call.getOperandList());
    boolean coerced =
        super.inOperationCoercion(new SqlCallBinding(validator, binding.getScope(), in));
    call.setOperand(0, in.operand(0));
    if (coerced && call.operand(1) instanceof SqlNodeList items) {
      // A row would keep the type that it had before its fields were cast.
      for (SqlNode item : items) {
        if (item.getKind() == SqlKind.ROW) {
          validator.removeValidatedNodeType(item);
          validator.deriveType(binding.getScope(), item);
        }
      }
    }
    return coerced;
  }

  @Override
  public boolean quantifyOperationCoercion(SqlCallBinding binding) {
    return !allAlike(binding) && super.quantifyOperationCoercion(binding);
  }

  /** A number stored as text gets all of its digits; whether they fit is checked on storing. */
  @Override
  public boolean querySourceCoercion(
      @Nullable SqlValidatorScope scope, RelDataType source, RelDataType target, SqlNode query) {
    RelDataTypeFactory.Builder unbounded = factory.builder();
    for (RelDataTypeField column : target.getFieldList()) {
      if (SqlTypeUtil.isCharacter(column.getType())) {
        unbounded
            .add(column.getName(), SqlTypeName.VARCHAR)
            .nullable(column.getType().isNullable());
      } else {
        unbounded.add(column);
      }
    }
    return super.querySourceCoercion(scope, source, unbounded.build(), query);
  }

  /**
   * Calcite casts a query's columns in its select lists, and so before it sorts or compares them:
   * {@code INSERT INTO texts SELECT n FROM t ORDER BY n LIMIT 1} would take 10 before 2. Such a
   * query only gets the new type here, and the converter casts its result.
   */
  @Override
  public boolean rowTypeCoercion(
      @Nullable SqlValidatorScope scope, SqlNode query, int column, RelDataType target) {
    if (!comparesRows(query)) {
      boolean coerced = super.rowTypeCoercion(scope, query, column, target);
      if (coerced && query.getKind() == SqlKind.WITH) {
        // Calcite gives only the body its new type.
        updateInferredColumnType(validator.getEmptyScope(), query, column, target);
      }
      return coerced;
    }
    RelDataType row = Objects.requireNonNull(validator.getNamespace(query)).getRowType();
    RelDataType source = row.getFieldList().get(column).getType();
    if (!typesBeforeCast.containsKey(query) && keepsComparisons(source, target)) {
      return super.rowTypeCoercion(scope, query, column, target);
    }
    // Calcite asks this of an expression, and not of a type.
    SqlNode value = SqlLiteral.createNull(query.getParserPosition());
    validator.setValidatedNodeType(value, source);
    RelDataType type = ((JavaTypeFactory) factory).toSql(target);
    if (!needToCast(validator.getEmptyScope(), value, type)) {
      return false;
    }
    typesBeforeCast.putIfAbsent(query, row);
    updateInferredColumnType(validator.getEmptyScope(), query, column, type);
    return true;
  }

  /** Null unless a query's result is to be cast to the row type of its namespace. */
  static @Nullable RelDataType typeBeforeCast(SqlValidator validator, SqlNode query) {
    return validator.config().typeCoercionEnabled()
            && validator.getTypeCoercion() instanceof Coercion own
        ? own.typesBeforeCast.get(query)
        : null;
  }

  private static boolean comparesRows(SqlNode query) {
    return query instanceof SqlSelect select
        ? select.isDistinct() || select.hasOrderBy()
        : query instanceof SqlCall call
            && call.getOperator() instanceof SqlSetOperator operator
            && operator != SqlStdOperatorTable.UNION_ALL;
  }

  /** Whether values compare after a cast as they did before it. */
  private static boolean keepsComparisons(RelDataType source, RelDataType target) {
    return SqlTypeUtil.isNull(source)
        || (SqlTypeUtil.isExactNumeric(source)
            && SqlTypeUtil.isExactNumeric(target)
            && source.getScale() <= target.getScale());
  }

  @Override
  protected boolean needToCast(
      SqlValidatorScope scope, SqlNode node, RelDataType target, SqlTypeMappingRule rule) {
    boolean textToText =
        SqlTypeUtil.isCharacter(target)
            && SqlTypeUtil.isCharacter(validator.deriveType(scope, node));
    return !textToText && super.needToCast(scope, node, target, rule);
  }

  private static boolean allAlike(SqlCallBinding binding) {
    List<RelDataType> first = columns(binding.getOperandType(0));
    for (int operand = 1; operand < binding.getOperandCount(); operand++) {
      List<RelDataType> other = columns(binding.getOperandType(operand));
      if (other.size() != first.size()) {
        return false;
      }
      for (int i = 0; i < first.size(); i++) {
        if (!alike(first.get(i), other.get(i))) {
          return false;
        }
      }
    }
    return true;
  }

  private static List<RelDataType> columns(RelDataType type) {
    return type.isStruct()
        ? Each.map(type.getFieldList(), RelDataTypeField::getType)
        : List.of(type);
  }

  private static boolean alike(RelDataType left, RelDataType right) {
    return (SqlTypeUtil.isNumeric(left) && SqlTypeUtil.isNumeric(right))
        || (SqlTypeUtil.isCharacter(left) && SqlTypeUtil.isCharacter(right))
        || SqlTypeUtil.equalSansNullability(left, right);
  }
}
