package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.DialectOperators;
import dev.dovetail.planner.options.Options.Dialect;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Optionality;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the functions that nobody defined, such as a warehouse's own, in a statement that
 * is only to be planned.
 *
 * <p>Such a function is BOOLEAN where a condition is needed, and else of any type. It is taken for
 * an aggregate if it has OVER, FILTER or DISTINCT, or reads a column that is not grouped by in a
 * query that aggregates.
 */
final class UnknownFunctions {
  private static final SqlReturnTypeInference ANY = nullable(SqlTypeName.ANY);
  private static final Set<SqlKind> OF_CONDITIONS =
      EnumSet.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT, SqlKind.JOIN);

  private final SqlValidator validator;

  /** Null if the statement is to be run. */
  private final @Nullable Consumer<String> warn;

  UnknownFunctions(SqlValidator validator, @Nullable Consumer<String> warn) {
    this.validator = validator;
    this.warn = warn;
  }

  private static SqlReturnTypeInference nullable(SqlTypeName type) {
    return ReturnTypes.explicit(type).andThen(SqlTypeTransforms.FORCE_NULLABLE);
  }

  /** Whether an expression is the call of a stand-in, and of any type. */
  static boolean lacksType(RexNode node) {
    return node instanceof RexCall call
        && call.getOperator() instanceof UnknownScalar
        && call.getType().getSqlTypeName() == SqlTypeName.ANY;
  }

  void replace(SqlNode statement, StatementOutline outline) {
    if (warn != null) {
      replace(statement, null, false);
      return;
    }
    // Nothing stands in, but an error may name the dialects that have the function.
    for (SqlCall call : outline.functions()) {
      standIn(call, false, false);
    }
  }

  /** {@code grouped} is the query of whose groups the node is computed, if any. */
  private void replace(SqlNode node, @Nullable SqlSelect grouped, boolean isCondition) {
    if (SqlTrees.isLeaf(node)) {
      return;
    } else if (node.getKind() == SqlKind.OVER || node.getKind() == SqlKind.FILTER) {
      standIn(((SqlCall) node).operand(0), true, false);
    }
    boolean ofGroups = grouped != null && !hasAggregate(node);
    standIn(node, ofGroups && readsUngrouped(node, Objects.requireNonNull(grouped)), isCondition);
    for (SqlNode child : SqlTrees.children(node)) {
      if (node instanceof SqlOrderBy sorted && child == sorted.orderList) {
        replace(
            child,
            sorted.query instanceof SqlSelect select && aggregates(select) ? select : null,
            false);
      } else if (node instanceof SqlSelect select) {
        boolean afterGrouping = child == select.getSelectList() || child == select.getHaving();
        replace(
            child,
            afterGrouping && aggregates(select) ? select : null,
            child == select.getWhere() || child == select.getHaving());
      } else {
        replace(
            child,
            grouped == null || isAggregate(node) ? null : grouped,
            node.isA(OF_CONDITIONS)
                || (node instanceof SqlCase choice && child == choice.getWhenOperands())
                || (node instanceof SqlNodeList && isCondition));
      }
    }
  }

  private boolean aggregates(SqlSelect select) {
    return select.getGroup() != null || hasAggregate(select.getSelectList());
  }

  private boolean isAggregate(SqlNode node) {
    return node instanceof SqlCall call
        && (call.getOperator().isAggregator()
            || (call.getOperator() instanceof SqlUnresolvedFunction function
                && Each.any(
                    DialectCalls.overloads(function, validator.getOperatorTable(), validator),
                    overload -> overload.isAggregator())));
  }

  private boolean hasAggregate(SqlNode node) {
    return !node.isA(SqlKind.QUERY)
        && node.getKind() != SqlKind.OVER
        && (isAggregate(node) || Each.any(SqlTrees.children(node), this::hasAggregate));
  }

  private static boolean readsUngrouped(SqlNode node, SqlSelect select) {
    Stream<SqlNode> grouped =
        Objects.requireNonNullElse(select.getGroup(), SqlNodeList.EMPTY).stream()
            .flatMap(key -> Stream.concat(Stream.of(key), itemsNamed(key, select)));
    Stream<SqlNode> outputNames =
        select.getSelectList().stream()
            .filter(item -> item.getKind() == SqlKind.AS && !holds(item, node))
            .map(item -> ((SqlCall) item).operand(1));
    List<String> keys =
        Stream.concat(grouped, outputNames).flatMap(UnknownFunctions::columns).toList();
    return columns(node).anyMatch(column -> Each.none(keys, column::equalsIgnoreCase));
  }

  private static boolean holds(SqlNode tree, SqlNode node) {
    return tree == node || Each.any(SqlTrees.children(tree), child -> holds(child, node));
  }

  /** The item of the select list that a key names, by its place or by its alias. */
  private static Stream<SqlNode> itemsNamed(SqlNode key, SqlSelect select) {
    List<SqlNode> items = select.getSelectList();
    return items.stream()
        .filter(
            item ->
                key instanceof SqlNumericLiteral place
                    ? place.intValue(false) == items.indexOf(item) + 1
                    : key instanceof SqlIdentifier id
                        && id.names.get(0).equalsIgnoreCase(SqlValidatorUtil.alias(item)))
        .map(SqlUtil::stripAs);
  }

  private static Stream<String> columns(SqlNode node) {
    if (node.getKind() == SqlKind.LAMBDA) {
      return Stream.empty();
    }
    return node instanceof SqlIdentifier id
        ? Stream.of(Util.last(id.names))
        : SqlTrees.children(node).stream().flatMap(UnknownFunctions::columns);
  }

  private void standIn(SqlNode node, boolean isAggregate, boolean isCondition) {
    if (!(node instanceof SqlBasicCall call)
        || !(call.getOperator() instanceof SqlUnresolvedFunction function)
        || function.getFunctionType() != SqlFunctionCategory.USER_DEFINED_FUNCTION
        || validator.config().lenientOperatorLookup()
        || !DialectCalls.overloads(function, validator.getOperatorTable(), validator).isEmpty()
        || validator.getCatalogReader().getNamedType(function.getNameAsId()) != null) {
      return;
    }
    String name = function.getName();
    String dialects =
        Arrays.stream(Dialect.values())
            .filter(dialect -> FunctionTable.of(dialect).has(name))
            .map(dialect -> "SQL_DIALECT=" + dialect)
            .collect(Collectors.joining(" or "));
    String unknown =
        "The function " + name + " is unknown" + (dialects.isEmpty() ? "" : " without " + dialects);
    if (warn != null) {
      warn.accept(unknown + ": the query can be planned, but not run.");
      call.setOperator(
          isAggregate || call.getFunctionQuantifier() != null
              ? new UnknownAggregate(name)
              : new UnknownScalar(name, isCondition ? nullable(SqlTypeName.BOOLEAN) : ANY));
    } else if (!dialects.isEmpty()) {
      throw new SqlTextException(unknown, call.getParserPosition());
    }
  }

  /** Calcite would look the function up again by its name. */
  private static RelDataType typeOf(SqlCall call, SqlValidator validator, SqlValidatorScope scope) {
    call.getOperandList()
        .forEach(operand -> validator.deriveType(scope.getOperandScope(call), operand));
    return call.getOperator().validateOperands(validator, scope, call);
  }

  private static final class UnknownScalar extends SqlFunction implements DialectOperators.Unknown {
    UnknownScalar(String name, SqlReturnTypeInference type) {
      super(
          name,
          SqlKind.OTHER_FUNCTION,
          type,
          null,
          OperandTypes.VARIADIC,
          SqlFunctionCategory.SYSTEM);
    }

    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
      return typeOf(call, validator, scope);
    }
  }

  private static final class UnknownAggregate extends SqlAggFunction {
    UnknownAggregate(String name) {
      super(
          name,
          null,
          SqlKind.OTHER_FUNCTION,
          ANY,
          null,
          OperandTypes.VARIADIC,
          SqlFunctionCategory.SYSTEM,
          false,
          false,
          Optionality.OPTIONAL);
    }

    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
      return typeOf(call, validator, scope);
    }
  }
}
