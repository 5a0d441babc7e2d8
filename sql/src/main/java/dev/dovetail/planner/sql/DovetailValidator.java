package dev.dovetail.planner.sql;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import java.util.Collections;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlBinaryOperator;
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
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeCoercionRule;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.sql.validate.SqlWithItemTableRef;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's validator, with names bound by {@link NameBinder} and with fewer implicit casts. Use it
 * with {@link DovetailConverter}, which adds the casts that comparisons need.
 */
public final class DovetailValidator extends ShortcutValidator {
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
  private final UnaryOperator<SqlNode> rewriter = this::rewriteOperand;

  private boolean sawJson;
  private boolean sawMeasure;
  private boolean sawParameter;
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
        config.withTypeCoercionFactory(Coercion::new).withCallRewrite(false),
        viewTypes != null,
        cancelCheck);
    this.viewTypes = viewTypes;
    unknownFunctions = new UnknownFunctions(this, warnOfUnknown);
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
    SqlNode statement = written;
    StatementOutline outline = new StatementOutline(statement);
    if (DialectCalls.mayChange(outline, DialectConformance.dialectOf(this))) {
      statement = new DialectCalls(this).rewrite(statement);
      outline = new StatementOutline(statement);
    }
    prepareFor(outline);
    unknownFunctions.replace(statement, outline);
    if (DeclaredNames.occurIn(outline)) {
      new DeclaredNames(this).respell(statement);
    }
    if (outline.has(SqlKind.WINDOW)) {
      NamedWindows.inline(statement, this);
    }
    return outline.hasNestedFunction()
        ? outerAggregates.validate(statement, super::validate)
        : super.validate(statement);
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode node, boolean underFrom) {
    if (node == null || SqlTrees.isLeaf(node)) {
      sawParameter |= node instanceof SqlDynamicParam;
      return node;
    }
    cancelCheck.run();
    SqlNode meant =
        node instanceof SqlCall call && call.getKind() == SqlKind.JDBC_FN
            ? JdbcEscapes.toCall(call)
            : node;
    // Calcite's method has nothing to do for these, and is costly to compile once it is hot.
    boolean isCommon =
        meant instanceof SqlNodeList
            || meant.getKind() == SqlKind.AS
            || ((SqlCall) meant).getOperator() instanceof SqlBinaryOperator;
    SqlNode rewritten =
        isCommon
            ? SqlTrees.replaceChildren(meant, rewriter)
            : super.performUnconditionalRewrites(meant, underFrom);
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

  private SqlNode rewriteOperand(SqlNode operand) {
    return Objects.requireNonNull(performUnconditionalRewrites(operand, false));
  }

  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    RelDataType known = plain.typeOf(node);
    if (known != null) {
      return known;
    }
    cancelCheck.run();
    if (!(node instanceof SqlCall call)) {
      return super.deriveType(scope, node);
    }
    if (getValidatedNodeTypeIfKnown(call) != null) {
      return calls.retype(call, scope, super.deriveType(scope, call));
    }
    boolean hasParameter = ParameterTypes.hasParameter(call);
    RelDataType alike = hasParameter ? null : typeIfAlike(call, scope);
    if (alike != null) {
      return alike;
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
    return resolved == null ? super.deriveType(scope, call) : resolved;
  }

  @Override
  public RelDataType getParameterRowType(SqlNode statement) {
    return sawParameter
        ? super.getParameterRowType(statement)
        : typeFactory.createStructType(List.of(), List.of());
  }

  @Override
  protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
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
    } else {
      super.inferUnknownTypes(inferred, scope, node);
    }
  }

  /** Allows a cast from BOOLEAN to a number, without the conformance that sets a thread-local. */
  @Override
  public SqlTypeMappingRule getTypeMappingRule() {
    return SqlTypeCoercionRule.lenientInstance();
  }

  /**
   * An item that a key names is one node with that key, and keeps the type that it has before
   * grouping sets make it nullable. In HAVING, Calcite would believe that type.
   */
  @Override
  protected void validateGroupClause(SqlSelect select) {
    super.validateGroupClause(select);
    if (select.getGroup() == null || GroupingSets.isExpressions(select.getGroup())) {
      return;
    }
    for (SqlNode item : select.getSelectList()) {
      SqlNode value = SqlUtil.stripAs(item);
      RelDataType type = super.getValidatedNodeTypeIfKnown(value);
      if (type != null) {
        setValidatedNodeType(
            value, Objects.requireNonNull(getSelectScope(select).nullifyType(value, type)));
      }
    }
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
    SqlNodeList keys = (SqlNodeList) expand(written, getOrderScope(select));
    DistinctSortKeys distinct = new DistinctSortKeys(this, names, select);
    select.setOrderBy(
        new SqlNodeList(
            Each.filter(keys, key -> !distinct.isSelected(key)), written.getParserPosition()));
    super.validateOrderList(select);
    distinct.checkSubqueries(Objects.requireNonNull(select.getOrderList()));
    select.setOrderBy(keys);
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
    ListScope scope = (ListScope) getWhereScope(select);
    outerAggregates.find(select, scope);
    if (!VisibleColumns.enclosing(scope).isEmpty() && isAggregate(select)) {
      new OuterColumns(names, scope).markClauses(select);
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
    if (takesShortcuts()) {
      plain.find(join.getCondition(), getJoinScope(join));
    }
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
}
