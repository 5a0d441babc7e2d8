package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalciteSqlValidator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.FilterRequirement;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SelectNamespace;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlMonotonicity;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * The overrides of {@link DovetailValidator} that only save time. None changes a result or an
 * error: each skips a step of Calcite's where it is known that the step has nothing to do.
 *
 * <p>Most rest on {@link BoundColumn} and {@link PlainExpressions}, and so on what the standard
 * operators do under Dovetail's type system. A host's operators and settings may differ, so its
 * validator binds no column and finds no plain expression.
 */
abstract class ShortcutValidator extends CalciteSqlValidator {
  final Runnable cancelCheck;
  final PlainExpressions plain;

  final SelectLists selectLists;
  private final IdentityHashMap<SqlValidatorScope, BoundTables> tables = new IdentityHashMap<>();
  private final Set<List<String>> notFunctions = new HashSet<>();

  /** The types of rows of literals, by those of their fields. */
  private final Map<List<RelDataType>, RelDataType> rowTypes = new HashMap<>();

  private boolean takesShortcuts;
  private int untypedValues;

  ShortcutValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory typeFactory,
      Config config,
      boolean hasOwnOperators,
      Runnable cancelCheck) {
    super(operators, catalog, typeFactory, config);
    this.cancelCheck = cancelCheck;
    takesShortcuts =
        hasOwnOperators
            && typeFactory instanceof DovetailTypeFactory
            && typeFactory.getTypeSystem() == DovetailTypeSystem.INSTANCE
            && config.conformance().isSortByAlias()
            && !config.conformance().isNonStrictGroupBy();
    plain = new PlainExpressions(this, cancelCheck);
    selectLists = new SelectLists(this, plain);
  }

  /**
   * Turns the shortcuts off for a statement that they do not fit. A measure changes what names
   * mean, and the query blocks of a MERGE share their nodes. A cursor, a lambda or a multiset needs
   * the searches for subqueries and correlations that {@link PlainBlocks} leaves out.
   */
  final void prepareFor(StatementOutline statement) {
    takesShortcuts &=
        !statement.has(SqlKind.MEASURE, SqlKind.MERGE)
            && !statement.has(SqlKind.CURSOR, SqlKind.LAMBDA, SqlKind.MULTISET_VALUE_CONSTRUCTOR);
  }

  /** Whether columns are bound, and plain expressions found. */
  final boolean takesShortcuts() {
    return takesShortcuts;
  }

  /** The tables of a query block or a join, which must have been validated. */
  final BoundTables tables(ListScope scope) {
    BoundTables known = tables.get(scope);
    if (known == null) {
      known = new BoundTables(scope);
      tables.put(scope, known);
    }
    return known;
  }

  /** Null while the FROM clause is being validated. */
  final @Nullable BoundTables tablesIfKnown(ListScope scope) {
    return tables.get(scope);
  }

  @Override
  protected void validateSelect(SqlSelect select, RelDataType targetRowType) {
    if (takesShortcuts) {
      selectLists.findPlain(select);
    }
    if (!takesShortcuts || !isBound(select)) {
      super.validateSelect(select, targetRowType);
      return;
    }
    // Calcite would also compare the aliases, and look each name up twice for a rolled-up column.
    validateWhereClause(select);
    validateGroupClause(select);
    SelectNamespace namespace = (SelectNamespace) Objects.requireNonNull(getNamespace(select));
    namespace.setType(validateSelectList(select.getSelectList(), select, targetRowType));
    validateHavingClause(select);
    validateMustFilterRequirements(select, namespace);
    validateOrderList(select);
  }

  /** Whether a query block has only the usual clauses, with no names but bound ones and its own. */
  private boolean isBound(SqlSelect select) {
    return tables((ListScope) getWhereScope(select)).areBound()
        && select.getWindowList().isEmpty()
        && select.getQualify() == null
        && plain.isExpanded(select.getWhere())
        && plain.isExpanded(select.getGroup())
        && plain.isExpanded(select.getSelectList())
        && plain.isExpanded(select.getHaving())
        && Each.all(
            sortKeys(select),
            key ->
                plain.isExpanded(key)
                    || (key instanceof SqlIdentifier name
                        && selectLists.indexOf(name, select.getSelectList()) >= 0));
  }

  static List<SqlNode> sortKeys(SqlSelect select) {
    SqlNodeList keys = select.getOrderList();
    return keys == null
        ? List.of()
        : Each.map(
            keys, key -> key.getKind() == SqlKind.DESCENDING ? ((SqlCall) key).operand(0) : key);
  }

  @Override
  protected void validateWhereOrOn(SqlValidatorScope scope, SqlNode condition, String clause) {
    RelDataType type = plain.typeOf(condition);
    if (type == null || !SqlTypeUtil.isBoolean(type)) {
      super.validateWhereOrOn(scope, condition, clause);
    }
  }

  @Override
  protected void validateGroupClause(SqlSelect select) {
    SqlNodeList keys = select.getGroup();
    if (keys != null
        && !Each.all(keys, key -> plain.contains(key) && !(key instanceof SqlLiteral))) {
      super.validateGroupClause(select);
    }
  }

  @Override
  protected RelDataType validateSelectList(
      SqlNodeList items, SqlSelect select, RelDataType target) {
    RelDataType type =
        takesShortcuts
            ? selectLists.validateIfPlain(select, tables((ListScope) getWhereScope(select)))
            : null;
    if (type == null) {
      int before = untypedValues;
      type =
          selectLists.whileExpanding(select, () -> super.validateSelectList(items, select, target));
      // A second expansion passes an item's type down to its NULLs and parameters.
      if (untypedValues == before) {
        selectLists.settle(select);
      }
    }
    return type;
  }

  @Override
  protected void validateMustFilterRequirements(SqlSelect select, SelectNamespace namespace) {
    if (Each.any(
        ((ListScope) getFromScope(select)).getChildren(),
        table -> table.getFilterRequirement() != FilterRequirement.EMPTY)) {
      super.validateMustFilterRequirements(select, namespace);
    }
  }

  @Override
  protected void validateOrderList(SqlSelect select) {
    if (takesShortcuts) {
      plain.find(select.getOrderList(), getSelectScope(select));
    }
    if (Each.any(sortKeys(select), key -> selectLists.plainItem(select, key) == null)) {
      super.validateOrderList(select);
    }
  }

  @Override
  public SqlNode expandOrderExpr(SqlSelect select, SqlNode key) {
    SqlNode item = selectLists.plainItem(select, key);
    return item == null ? super.expandOrderExpr(select, key) : item;
  }

  @Override
  public SqlNodeList expandStar(SqlNodeList items, SqlSelect select, boolean systemVariables) {
    if (!selectLists.isSettled(items, select)) {
      return selectLists.whileExpanding(
          select, () -> super.expandStar(items, select, systemVariables));
    }
    Objects.requireNonNull(getRawSelectScope(select)).setExpandedSelectList(new ArrayList<>(items));
    return new SqlNodeList(items, SqlParserPos.ZERO);
  }

  @Override
  public boolean isAggregate(SqlSelect select) {
    Boolean known = selectLists.aggregates(select);
    return known == null ? super.isAggregate(select) : known;
  }

  @Override
  public SqlNode expand(SqlNode node, SqlValidatorScope scope) {
    return takesShortcuts && plain.isExpanded(node) ? node : super.expand(node, scope);
  }

  @Override
  public SqlNode expandSelectExpr(
      SqlNode item, SelectScope scope, SqlSelect select, Map<String, SqlNode> expansions) {
    return takesShortcuts && plain.isExpanded(item)
        ? item
        : super.expandSelectExpr(item, scope, select, expansions);
  }

  @Override
  public void validateCall(SqlCall call, SqlValidatorScope scope) {
    if (!plain.contains(call)) {
      super.validateCall(call, scope);
    }
  }

  @Override
  public void validateIdentifier(SqlIdentifier name, SqlValidatorScope scope) {
    if (!(name instanceof BoundColumn)) {
      super.validateIdentifier(name, scope);
    }
  }

  @Override
  protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
    untypedValues += node instanceof SqlDynamicParam || SqlUtil.isNullLiteral(node, false) ? 1 : 0;
    if (!plain.contains(node) && !isRowOfLiterals(node)) {
      super.inferUnknownTypes(inferred, scope, node);
    }
  }

  /**
   * The type of a binary operator that {@link PlainTypes} knows, whatever its operands; or null.
   */
  final @Nullable RelDataType typeIfAlike(SqlCall call, SqlValidatorScope scope) {
    SqlOperator operator = call.getOperator();
    boolean isCondition =
        operator == SqlStdOperatorTable.AND
            || operator == SqlStdOperatorTable.OR
            || (call.isA(SqlKind.BINARY_COMPARISON) && PlainTypes.compares(operator));
    if (call.operandCount() != 2
        || !(isCondition || (takesShortcuts && PlainTypes.isArithmetic(operator)))) {
      return null;
    }
    List<RelDataType> operands =
        List.of(deriveType(scope, call.operand(0)), deriveType(scope, call.operand(1)));
    RelDataType type = PlainTypes.of(operator, operands, typeFactory);
    if (type != null) {
      type = Objects.requireNonNull(scope.nullifyType(call, type));
      setValidatedNodeType(call, type);
    }
    return type;
  }

  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    if (!isRowOfLiterals(node) || getValidatedNodeTypeIfKnown(node) != null) {
      return super.deriveType(scope, node);
    }
    RelDataType type =
        rowTypes.computeIfAbsent(
            Each.map(((SqlCall) node).getOperandList(), cell -> deriveType(scope, cell)),
            cells -> super.deriveType(scope, node));
    setValidatedNodeType(node, type);
    return type;
  }

  /** A list may have thousands of these, none of which has a type to infer. */
  private static boolean isRowOfLiterals(SqlNode node) {
    return node instanceof SqlCall call
        && call.getOperator() == SqlStdOperatorTable.ROW
        && Each.all(
            call.getOperandList(),
            cell -> cell instanceof SqlLiteral && !SqlUtil.isNullLiteral(cell, false));
  }

  @Override
  public SqlLiteral resolveLiteral(SqlLiteral literal) {
    SqlLiteral date =
        literal instanceof SqlUnknownLiteral unknown ? TimeExpressions.plainDate(unknown) : null;
    return date == null ? super.resolveLiteral(literal) : date;
  }

  /** Calcite would make a calendar to check the year of a date, which cannot be out of range. */
  @Override
  public void validateLiteral(SqlLiteral literal) {
    if (literal.getTypeName() != SqlTypeName.DATE && !plain.contains(literal)) {
      super.validateLiteral(literal);
    }
  }

  /** Calcite searches all functions for a name, again and again for each use of a column. */
  @Override
  public @Nullable SqlCall makeNullaryCall(SqlIdentifier id) {
    cancelCheck.run();
    if (id instanceof BoundColumn
        || id.isComponentQuoted(id.names.size() - 1)
        || notFunctions.contains(id.names)) {
      return null;
    }
    SqlCall call = super.makeNullaryCall(id);
    if (call == null) {
      notFunctions.add(id.names);
    }
    return call;
  }

  /** Calcite asks again for each use of a column, which is exponential in nested views. */
  @Override
  protected SelectNamespace createSelectNamespace(SqlSelect select, SqlNode enclosingNode) {
    return new SelectNamespace(this, select, enclosingNode) {
      private final Map<String, SqlMonotonicity> known = new HashMap<>();

      @Override
      public SqlMonotonicity getMonotonicity(String column) {
        SqlMonotonicity found = known.get(column);
        if (found == null) {
          found = super.getMonotonicity(column);
          known.put(column, found);
        }
        return found;
      }
    };
  }
}
