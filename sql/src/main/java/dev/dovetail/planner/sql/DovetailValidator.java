package dev.dovetail.planner.sql;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalciteSqlValidator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeCoercionRule;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SelectNamespace;
import org.apache.calcite.sql.validate.SqlMonotonicity;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.sql.validate.SqlWithItemTableRef;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's validator, with names bound by {@link NameBinder} and with fewer implicit casts. Use it
 * with {@link DovetailConverter}, which adds the casts that comparisons need.
 */
public final class DovetailValidator extends CalciteSqlValidator {
  private static final Set<SqlKind> IN_LIST_KINDS = EnumSet.of(SqlKind.IN, SqlKind.NOT_IN);

  // Calcite compares each column with each other, and for keys that cannot be stopped.
  private static final int MAX_COLUMNS = 32_768;
  private static final int MAX_GROUP_KEYS = 2_000;

  private final CallRepairs calls = new CallRepairs(this);
  private final ParameterTypes parameters = new ParameterTypes(this);
  private final LateralScopes laterals = new LateralScopes(this);
  private final SemiJoins semiJoins = new SemiJoins();
  private final NameBinder names = new NameBinder(this, laterals);
  private final Set<SqlNode> validatedFrom = Collections.newSetFromMap(new IdentityHashMap<>());
  private final @Nullable Function<ViewTable, RelDataType> viewTypes;
  private final OuterAggregates outerAggregates = new OuterAggregates(names);
  private final UnknownFunctions unknownFunctions;
  private final Runnable cancelCheck;
  private final Set<List<String>> notFunctions = new HashSet<>();

  /** For each select list that is being expanded, whether its query aggregates. */
  private final IdentityHashMap<SqlSelect, Boolean> aggregating = new IdentityHashMap<>();

  /** The items of each select list as validation left them. */
  private final IdentityHashMap<SqlSelect, List<SqlNode>> expanded = new IdentityHashMap<>();

  /** The types of rows of literals, by those of their fields. */
  private final Map<List<RelDataType>, RelDataType> rowTypes = new HashMap<>();

  private boolean sawJson;
  private boolean sawMeasure;
  private boolean sawParameter;
  private int untypedValues;
  private @Nullable RelDataType assignedType;

  public DovetailValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory typeFactory,
      Config config) {
    this(operators, catalog, typeFactory, config, null, null, () -> {});
  }

  /**
   * {@code viewTypes} derives a view's columns afresh. Those that it declares may be out of date,
   * or from Calcite's own type system, in which the average of integers is an integer. Without
   * {@code warnOfUnknown}, an unknown function is an error.
   */
  DovetailValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory typeFactory,
      Config config,
      @Nullable Function<ViewTable, RelDataType> viewTypes,
      @Nullable Consumer<String> warnOfUnknown,
      Runnable cancelCheck) {
    super(
        operators,
        catalog,
        typeFactory,
        config.withTypeCoercionFactory(Coercion::new).withCallRewrite(false));
    this.viewTypes = viewTypes;
    unknownFunctions = new UnknownFunctions(this, warnOfUnknown);
    this.cancelCheck = cancelCheck;
  }

  boolean derivesViewTypes() {
    return viewTypes != null;
  }

  /** Whether anything validated so far calls a JSON function. */
  boolean sawJson() {
    return sawJson;
  }

  /** Whether anything validated so far defines a measure. */
  boolean sawMeasure() {
    return sawMeasure;
  }

  @Override
  public SqlNode validate(SqlNode written) {
    SqlNode statement = new DialectCalls(this).rewrite(written);
    unknownFunctions.replace(statement);
    new DeclaredNames(this).respell(statement);
    NamedWindows.inline(statement, this);
    return outerAggregates.validate(statement, super::validate);
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode node, boolean underFrom) {
    cancelCheck.run();
    sawParameter |= node instanceof SqlDynamicParam;
    SqlNode meant =
        node instanceof SqlCall call && call.getKind() == SqlKind.JDBC_FN
            ? JdbcEscapes.toCall(call)
            : node;
    SqlNode rewritten = super.performUnconditionalRewrites(meant, underFrom);
    if (rewritten instanceof SqlSelect select) {
      outerAggregates.hoistInto(select);
      ClauseRepairs.rewrite(select);
    } else if (rewritten instanceof SqlJoin join) {
      ClauseRepairs.rewrite(join);
    } else if (rewritten instanceof SqlMatchRecognize match) {
      ClauseRepairs.rewrite(match);
    } else if (rewritten instanceof SqlCall call) {
      sawJson |= call.getOperator().getName().startsWith("JSON");
      sawMeasure |= call.getKind() == SqlKind.MEASURE;
      return calls.rewrite(call);
    }
    return rewritten;
  }

  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    cancelCheck.run();
    if (!(node instanceof SqlCall call)) {
      return super.deriveType(scope, node);
    }
    if (getValidatedNodeTypeIfKnown(call) != null) {
      return calls.retype(call, scope, super.deriveType(scope, call));
    }
    boolean hasParameter = ParameterTypes.hasParameter(call);
    RelDataType plain = hasParameter ? null : PlainConditions.typeOf(call, this, scope);
    if (plain != null) {
      return plain;
    }
    calls.prepare(call, scope);
    RelDataType derived =
        hasParameter
            ? parameters.typing(call, scope, () -> derive(call, scope))
            : derive(call, scope);
    return calls.retype(call, scope, derived);
  }

  private RelDataType derive(SqlCall call, SqlValidatorScope scope) {
    RelDataType resolved = calls.typeIfResolved(call, scope);
    if (resolved == null && isRowOfLiterals(call)) {
      resolved =
          rowTypes.computeIfAbsent(
              Each.map(call.getOperandList(), cell -> deriveType(scope, cell)),
              cells -> super.deriveType(scope, call));
      setValidatedNodeType(call, resolved);
    }
    return resolved == null ? super.deriveType(scope, call) : resolved;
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
    if (literal.getTypeName() != SqlTypeName.DATE) {
      super.validateLiteral(literal);
    }
  }

  @Override
  public RelDataType getParameterRowType(SqlNode statement) {
    return sawParameter
        ? super.getParameterRowType(statement)
        : typeFactory.createStructType(List.of(), List.of());
  }

  @Override
  protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
    untypedValues += node instanceof SqlDynamicParam || SqlUtil.isNullLiteral(node, false) ? 1 : 0;
    if (node instanceof SqlDynamicParam && inferred.equals(unknownType)) {
      // Calcite would refuse it, though a value will take its place before it runs.
      RelDataType known = getValidatedNodeTypeIfKnown(node);
      super.inferUnknownTypes(
          known == null || known.equals(unknownType) ? calls.anyType() : known, scope, node);
    } else if (node.isA(IN_LIST_KINDS)
        && ((SqlCall) node).operand(0).getKind() == SqlKind.ROW
        && ((SqlCall) node).operand(1) instanceof SqlNodeList rows) {
      // Calcite would take a list of two rows of two columns for one such row.
      SqlNode left = ((SqlCall) node).operand(0);
      inferUnknownTypes(unknownType, scope, left);
      RelDataType rowType = deriveType(scope, left);
      for (SqlNode row : rows) {
        boolean fits =
            row instanceof SqlCall call && call.operandCount() == rowType.getFieldCount();
        inferUnknownTypes(fits ? rowType : unknownType, scope, row);
      }
    } else if (!isRowOfLiterals(node)) {
      super.inferUnknownTypes(inferred, scope, node);
    }
  }

  /** Calcite searches all functions for a name, again and again for each use of a column. */
  @Override
  public @Nullable SqlCall makeNullaryCall(SqlIdentifier id) {
    cancelCheck.run();
    if (id.isComponentQuoted(id.names.size() - 1) || notFunctions.contains(id.names)) {
      return null;
    }
    SqlCall call = super.makeNullaryCall(id);
    if (call == null) {
      notFunctions.add(id.names);
    }
    return call;
  }

  /** Allows a cast from BOOLEAN to a number, without the conformance that sets a thread-local. */
  @Override
  public SqlTypeMappingRule getTypeMappingRule() {
    return SqlTypeCoercionRule.lenientInstance();
  }

  @Override
  protected void validateHavingClause(SqlSelect select) {
    ClauseRepairs.hideWindowsInHaving(select);
    super.validateHavingClause(select);
  }

  /** After DISTINCT, Calcite refuses a selected sort key if it has OVER, FILTER or WITHIN GROUP. */
  @Override
  protected void validateOrderList(SqlSelect select) {
    SqlNodeList written = select.getOrderList();
    if (written == null || !select.isDistinct()) {
      super.validateOrderList(select);
      return;
    }
    select.setOrderBy(
        new SqlNodeList(
            Each.filter(written, key -> !ClauseRepairs.isSelected(key, select, this)),
            written.getParserPosition()));
    super.validateOrderList(select);
    select.setOrderBy(written);
  }

  @Override
  protected void validateSelect(SqlSelect select, RelDataType targetRowType) {
    SqlNode from = select.getFrom();
    if (from != null) {
      // As in Calcite: INSERT ... SELECT * FROM (VALUES (?)) passes its target's types down.
      boolean onlyStar =
          select.getSelectList().size() == 1
              && select.getSelectList().get(0) instanceof SqlIdentifier id
              && id.isStar()
              && id.names.size() == 1;
      validateFrom(from, onlyStar ? targetRowType : unknownType, getFromScope(select));
    }
    checkWidth(select);
    names.bind(select);
    outerAggregates.find(select, (ListScope) getWhereScope(select));
    if (isAggregate(select)) {
      new OuterColumns(names, (ListScope) getWhereScope(select)).markClauses(select);
    }
    super.validateSelect(select, targetRowType);
  }

  private void checkWidth(SqlSelect select) {
    int read = 0;
    for (SqlValidatorNamespace input : ((ListScope) getWhereScope(select)).getChildren()) {
      read += input.getRowType().getFieldCount();
    }
    SqlNodeList order = select.getOrderList();
    if (Ints.max(read, select.getSelectList().size(), order == null ? 0 : order.size())
        > MAX_COLUMNS) {
      throw new SqlTextException(
          "A SELECT may read, return or sort at most " + MAX_COLUMNS + " columns",
          select.getParserPosition());
    }
    SqlNodeList keys = select.getGroup();
    if (keys != null && keys.size() > MAX_GROUP_KEYS) {
      throw new SqlTextException(
          "GROUP BY may have at most " + MAX_GROUP_KEYS + " keys", keys.getParserPosition());
    }
  }

  @Override
  protected RelDataType validateSelectList(
      SqlNodeList items, SqlSelect select, RelDataType target) {
    int before = untypedValues;
    RelDataType type = expandItems(select, () -> super.validateSelectList(items, select, target));
    // A second expansion passes an item's type down to its NULLs and parameters.
    if (untypedValues == before) {
      expanded.put(select, List.copyOf(select.getSelectList()));
    }
    return type;
  }

  /** Calcite expands a validated select list again for each sort key, and to convert it. */
  @Override
  public SqlNodeList expandStar(SqlNodeList items, SqlSelect select, boolean systemVariables) {
    if (config().identifierExpansion()
        && items.getList().equals(expanded.get(select))
        && Each.all(items, item -> getValidatedNodeTypeIfKnown(SqlUtil.stripAs(item)) != null)) {
      SqlNodeList copy = new SqlNodeList(items, SqlParserPos.ZERO);
      Objects.requireNonNull(getRawSelectScope(select))
          .setExpandedSelectList(new ArrayList<>(items));
      return copy;
    }
    return expandItems(select, () -> super.expandStar(items, select, systemVariables));
  }

  /** For each item that it expands, Calcite would search the whole list for an aggregate. */
  private <T> T expandItems(SqlSelect select, Supplier<T> expansion) {
    aggregating.put(select, isAggregate(select));
    try {
      return expansion.get();
    } finally {
      aggregating.remove(select);
    }
  }

  @Override
  public boolean isAggregate(SqlSelect select) {
    Boolean known = aggregating.get(select);
    return known == null ? super.isAggregate(select) : known;
  }

  @Override
  public void validateWindow(SqlNode window, SqlValidatorScope scope, @Nullable SqlCall call) {
    // A subquery that was validated inside the window would end Calcite's note of being in one.
    WindowKeySubquery.shield(
        window instanceof SqlIdentifier ? resolveWindow(window, scope) : window,
        query -> query.validate(this, scope));
    super.validateWindow(window, scope, call);
  }

  @Override
  protected void validateWindowClause(SqlSelect select) {
    WindowKeySubquery.shield(select.getWindowList(), query -> {});
    super.validateWindowClause(select);
  }

  /** Inputs are validated ahead of Calcite's own visit, so that their names can be bound. */
  @Override
  protected void validateFrom(SqlNode node, RelDataType targetRowType, SqlValidatorScope scope) {
    if (!validatedFrom.add(node)) {
      return;
    }
    super.validateFrom(node, targetRowType, scope);
    if (node instanceof SqlIdentifier) {
      SqlValidatorNamespace namespace = Objects.requireNonNull(getNamespace(node));
      // Calcite may have validated an outer table of the same name in its place.
      RelDataType declared = namespace.getRowType();
      SqlValidatorTable table = namespace.getTable();
      if (viewTypes != null
          && table != null
          && table.unwrap(Table.class) instanceof ViewTable view) {
        namespace.setType(viewTypes.apply(view));
      } else if (namespace.resolve().getNode() instanceof SqlWithItemTableRef) {
        namespace.setType(Nullability.ofRecursion(typeFactory, declared));
      }
    }
  }

  @Override
  public void validateWithItem(SqlWithItem item) {
    super.validateWithItem(item);
    if (item.recursive.booleanValue()) {
      SqlValidatorNamespace namespace = Objects.requireNonNull(getNamespace(item));
      namespace.setType(Nullability.ofRecursion(typeFactory, namespace.getRowType()));
    }
  }

  /** Calcite would let PERCENTILE_DISC, which only picks a value, sort nothing but numbers. */
  @Override
  public void validateAggregateParams(
      SqlCall call,
      @Nullable SqlNode filter,
      @Nullable SqlNodeList distinctKeys,
      @Nullable SqlNodeList order,
      SqlValidatorScope scope) {
    SqlNodeList checked = order;
    if (call.getKind() == SqlKind.PERCENTILE_DISC && order != null && order.size() == 1) {
      SqlNode test =
          SqlStdOperatorTable.IS_NULL.createCall(order.getParserPosition(), order.get(0));
      checked = SqlNodeList.of(SqlTrees.cast(test, typeFactory.createSqlType(SqlTypeName.INTEGER)));
    }
    super.validateAggregateParams(call, filter, distinctKeys, checked, scope);
  }

  @Override
  protected void validateJoin(SqlJoin join, SqlValidatorScope scope) {
    validateFrom(join.getLeft(), unknownType, getJoinScope(join));
    laterals.widen(join);
    validateFrom(join.getRight(), unknownType, getJoinScope(join));
    names.bind(join);
    outerAggregates.find(join, (ListScope) getJoinScope(join));
    if (join instanceof SqlAsofJoin asof) {
      SqlNode match = expand(asof.getMatchCondition(), getJoinScope(join));
      asof.setOperand(AsofConditions.MATCH_OPERAND, match);
      validateWhereOrOn(getJoinScope(join), match, "MATCH_CONDITION");
    }
    // Calcite would refuse a semi join, and most conditions of an ASOF join.
    SqlLiteral type = join.getJoinTypeNode();
    if (join instanceof SqlAsofJoin || SemiJoins.is(join)) {
      join.setOperand(
          TreeFinisher.JOIN_TYPE_OPERAND, JoinType.INNER.symbol(type.getParserPosition()));
    }
    super.validateJoin(join, scope);
    join.setOperand(TreeFinisher.JOIN_TYPE_OPERAND, type);
  }

  @Override
  protected void registerNamespace(
      @Nullable SqlValidatorScope scope,
      @Nullable String alias,
      SqlValidatorNamespace table,
      boolean nullable) {
    semiJoins.add(
        Objects.requireNonNull(table.getNode()),
        scope,
        () -> super.registerNamespace(scope, alias, table, nullable));
  }

  /** Calcite looks for the argument's columns in a scope that has the UNNEST's own alias. */
  @Override
  protected void validateUnnest(SqlCall call, SqlValidatorScope scope, RelDataType target) {
    ListScope before = (ListScope) getJoinScope(call);
    names.bindArguments(call, before);
    if (call.operandCount() > 1) {
      SqlTrees.replaceChildren(call, Nullability::withNullableElements);
    }
    super.validateUnnest(call, before, target);
  }

  @Override
  protected void checkTypeAssignment(
      @Nullable SqlValidatorScope scope,
      SqlValidatorTable table,
      RelDataType source,
      RelDataType target,
      SqlNode statement) {
    assignedType = JdbcDecimals.target(typeFactory, table, statement, source, target);
    super.checkTypeAssignment(scope, table, source, assignedType, statement);
  }

  /** The converter rounds literals to this node's type. */
  @Override
  public void validateInsert(SqlInsert insert) {
    super.validateInsert(insert);
    setValidatedNodeType(insert, Objects.requireNonNull(assignedType));
  }

  @Override
  protected void validateValues(SqlCall values, RelDataType target, SqlValidatorScope scope) {
    Coercion.castTexts(values, target, (JavaTypeFactory) typeFactory);
    super.validateValues(values, target, scope);
  }

  @Override
  public @Nullable RelDataType getValidatedNodeTypeIfKnown(SqlNode node) {
    RelDataType type = super.getValidatedNodeTypeIfKnown(node);
    return type == null && node instanceof SqlIdentifier id && isTextType(id)
        ? typeFactory.createSqlType(SqlTypeName.VARCHAR)
        : type;
  }

  private static boolean isTextType(SqlIdentifier name) {
    return name.isSimple()
        && (name.getSimple().equalsIgnoreCase("STRING")
            || name.getSimple().equalsIgnoreCase("TEXT"));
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
