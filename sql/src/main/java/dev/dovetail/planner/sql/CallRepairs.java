package dev.dovetail.planner.sql;

import com.google.common.base.Ascii;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Decimals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.SqlTableFunction;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The functions that Calcite would rewrite wrongly, or give a type that cannot hold their value.
 */
final class CallRepairs {
  /** Calcite fails on a NULL without a type in these functions, so it is given one. */
  private static final Map<SqlTypeName, Set<String>> TYPES_FOR_NULL =
      Map.of(
          SqlTypeName.VARCHAR,
              Set.of("CONCAT_WS", "CONTAINS_SUBSTR", "GROUP_CONCAT", "LISTAGG", "STRING_AGG"),
          SqlTypeName.DATE, Set.of("DAYNAME", "EXTRACT", "LAST_DAY", "MONTHNAME"),
          SqlTypeName.INTEGER,
              Set.of(
                  "ARG_MAX",
                  "ARG_MIN",
                  "MAX_BY",
                  "MIN_BY",
                  "ROUND",
                  "SUBSTR",
                  "TRUNC",
                  "TRUNCATE"));

  private final SqlValidator validator;
  private final RelDataTypeFactory types;
  private final AggregateRepairs aggregates;

  CallRepairs(SqlValidator validator) {
    this.validator = validator;
    types = validator.getTypeFactory();
    aggregates = new AggregateRepairs(validator);
  }

  /** Rewrites a call before validation, as Calcite does but for these repairs. */
  SqlNode rewrite(SqlCall call) {
    SqlKind kind = call.getKind();
    if (kind == SqlKind.OVER) {
      return WindowCalls.rewrite(call);
    }
    if (kind == SqlKind.LAMBDA && hasSubquery(call)) {
      throw new SqlTextException(
          "A subquery is not supported in a lambda", call.getParserPosition());
    }
    if (kind == SqlKind.COLLECTION_TABLE && call.operand(0).getKind() != SqlKind.OTHER_FUNCTION) {
      throw new SqlTextException(
          "A function in FROM must be a table function", call.getParserPosition());
    }
    if (kind == SqlKind.MEASURE) {
      return MeasureAggregates.rewrite(call);
    }
    if (RepeatedOperands.EXTREMES.contains(kind)) {
      return RepeatedOperands.nest(call);
    }
    if ((kind == SqlKind.COALESCE && call.operandCount() > 1)
        || (kind == SqlKind.NULLIF && (RepeatedOperands.isLarge(call) || hasSubquery(call)))) {
      // Calcite makes a CASE of shallow copies, and a subquery's two copies share their scopes.
      call.getOperandList().stream()
          .filter(SqlDynamicParam.class::isInstance)
          .forEach(parameter -> validator.setValidatedNodeType(parameter, anyType()));
      return call;
    }
    if (call.getOperator() instanceof SqlFunction function) {
      SqlTrees.replaceChildren(call, operand -> typeNull(operand, function));
      if (Each.any(SqlTrees.children(call), CallRepairs::isNamedArgument)) {
        return byPosition(call, function);
      }
    }
    aggregates.rewrite(call);
    return call.getOperator().rewriteCall(validator, call);
  }

  private static boolean hasSubquery(SqlNode node) {
    return node.isA(SqlKind.QUERY) || Each.any(SqlTrees.children(node), CallRepairs::hasSubquery);
  }

  private static boolean isNamedArgument(SqlNode operand) {
    return operand.getKind() == SqlKind.ARGUMENT_ASSIGNMENT;
  }

  /**
   * Puts named arguments in their places, if every overload that has those names agrees on them.
   * Outside VALUES and FROM, Calcite looks for a column with the name of the parameter.
   */
  private SqlNode byPosition(SqlCall call, SqlFunction function) {
    if (!Each.all(call.getOperandList(), CallRepairs::isNamedArgument)) {
      return call;
    }
    List<String> names =
        Each.map(call.getOperandList(), named -> ((SqlCall) named).operand(1).toString());
    List<List<Integer>> orders =
        DeclaredNames.parameters(function, validator).stream()
            .map(parameters -> Each.map(names, parameters::indexOf))
            .filter(places -> !places.contains(-1) && Util.isDistinct(places))
            .distinct()
            .toList();
    if (orders.size() != 1 || function instanceof SqlTableFunction) {
      return call;
    }
    SqlParserPos pos = call.getParserPosition();
    SqlNode[] arguments = new SqlNode[Collections.max(orders.get(0)) + 1];
    for (int place = 0; place < arguments.length; place++) {
      int written = orders.get(0).indexOf(place);
      arguments[place] =
          written < 0
              ? SqlStdOperatorTable.DEFAULT.createCall(pos)
              : call.<SqlCall>operand(written).operand(0);
    }
    return function.createCall(call.getFunctionQuantifier(), pos, arguments);
  }

  private SqlNode typeNull(SqlNode operand, SqlFunction function) {
    if (SqlUtil.isNullLiteral(operand, false)) {
      for (var typed : TYPES_FOR_NULL.entrySet()) {
        if (typed.getValue().contains(Ascii.toUpperCase(function.getName()))) {
          return SqlTrees.cast(operand, types.createSqlType(typed.getKey()));
        }
      }
    }
    return operand;
  }

  /**
   * The type of a call that has already been resolved to one of several functions of one name, as
   * GREATEST is under {@code fun=all}; null for any other. Calcite would resolve it again, and look
   * for the candidates under a kind that none of them is listed by.
   */
  @Nullable RelDataType typeIfResolved(SqlCall call, SqlValidatorScope scope) {
    if (!(call.getOperator() instanceof SqlBasicFunction function)
        || function.getKind().getFunctionKind() == function.getKind()) {
      return null;
    }
    List<SqlOperator> overloads = new ArrayList<>();
    validator
        .getOperatorTable()
        .lookupOperatorOverloads(
            function.getNameAsId(),
            function.getFunctionType(),
            SqlSyntax.FUNCTION,
            overloads,
            validator.getCatalogReader().nameMatcher());
    if (overloads.size() < 2 || !overloads.contains(function)) {
      return null;
    }
    SqlValidatorScope operandScope = scope.getOperandScope(call);
    call.getOperandList().forEach(operand -> validator.deriveType(operandScope, operand));
    return function.validateOperands(validator, operandScope, call);
  }

  /** Prepares a call whose type is about to be derived. */
  void prepare(SqlCall call, SqlValidatorScope scope) {
    if (call.getKind() == SqlKind.COALESCE) {
      alignOperands(call, scope);
    } else if (call.getOperator() == SqlLibraryOperators.EXISTS
        && call.operandCount() == 2
        && MacroParameter.isUntyped(validator.deriveType(scope, call.operand(0)))) {
      // The lambda's parameter takes its type from the array's.
      throw new SqlTextException(
          "The array of EXISTS needs a type, as in CAST(NULL AS INTEGER ARRAY)",
          call.operand(0).getParserPosition());
    }
    SqlCall widened = TimeExpressions.addingToTimestamp(call, validator, scope);
    if (widened != null) {
      validator.setValidatedNodeType(call, validator.deriveType(scope, widened));
    }
    aggregates.prepare(call, scope);
  }

  /** Casts the operands of a COALESCE of different kinds of value, as those of a CASE are. */
  private void alignOperands(SqlCall coalesce, SqlValidatorScope scope) {
    long kinds =
        coalesce.getOperandList().stream()
            .map(operand -> validator.deriveType(scope, operand).getSqlTypeName().getFamily())
            .filter(family -> family != SqlTypeFamily.NULL && family != SqlTypeFamily.ANY)
            .distinct()
            .count();
    if (kinds > 1 && validator.config().typeCoercionEnabled()) {
      validator
          .getTypeCoercion()
          .caseOrEquivalentCoercion(new SqlCallBinding(validator, scope, coalesce));
    }
  }

  RelDataType anyType() {
    return types.createTypeWithNullability(types.createSqlType(SqlTypeName.ANY), true);
  }

  /** Repairs the type that Calcite has just derived for a call. */
  RelDataType retype(SqlCall call, SqlValidatorScope scope, RelDataType derived) {
    RelDataType type = derived;
    if (call.getOperator().isAggregator()) {
      type = aggregates.retype(call, scope, derived);
    } else if (TimeExpressions.isFineDifference(call, validator)) {
      type = types.createSqlType(SqlTypeName.BIGINT);
    } else if (SqlTypeUtil.isDate(derived)
        && call.isA(SqlKind.BINARY_ARITHMETIC)
        && Each.any(
            call.getOperandList(),
            operand -> TimeExpressions.isPartOfDay(validator.deriveType(scope, operand)))) {
      type = types.createSqlType(SqlTypeName.TIMESTAMP);
    } else if (call.getOperator() == SqlStdOperatorTable.ROUND && SqlTypeUtil.isDecimal(derived)) {
      // ROUND(9.99, 1) needs a digit that 9.99 has not.
      RelDataType operand = validator.deriveType(scope, call.operand(0));
      int scale = Decimals.scale(types, operand);
      type =
          types.createSqlType(
              SqlTypeName.DECIMAL, Decimals.wholeDigits(types, operand) + 1 + scale, scale);
    }
    if (!type.isNullable() && (derived.isNullable() || Nullability.isSuspect(call))) {
      type = Nullability.nullable(types, type);
    }
    if (type != derived) {
      validator.setValidatedNodeType(call, type);
    }
    return type;
  }
}
