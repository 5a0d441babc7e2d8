package dev.dovetail.planner.sql;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalciteSqlValidator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's validator, with names bound by {@link NameBinder} and with fewer implicit casts. Use it
 * with {@link DovetailConverter}, which adds the casts that comparisons need.
 */
public final class DovetailValidator extends CalciteSqlValidator {
  private static final Set<SqlKind> DISPERSIONS =
      Set.of(SqlKind.STDDEV_POP, SqlKind.STDDEV_SAMP, SqlKind.VAR_POP, SqlKind.VAR_SAMP);

  private static final Set<SqlKind> SORT_DIRECTIONS =
      Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST);

  private final NameBinder names = new NameBinder(this);
  private final Set<SqlNode> validatedFrom = Collections.newSetFromMap(new IdentityHashMap<>());
  private final @Nullable Function<ViewTable, RelDataType> viewTypes;
  private boolean sawJson;

  public DovetailValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory typeFactory,
      Config config) {
    this(operators, catalog, typeFactory, config, null);
  }

  /**
   * {@code viewTypes} derives a view's columns afresh. Those that it declares may be out of date,
   * or from Calcite's own type system, in which the average of integers is an integer.
   */
  DovetailValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory typeFactory,
      Config config,
      @Nullable Function<ViewTable, RelDataType> viewTypes) {
    super(
        operators,
        catalog,
        typeFactory,
        config.withTypeCoercionFactory(Coercion::new).withCallRewrite(false));
    this.viewTypes = viewTypes;
  }

  boolean derivesViewTypes() {
    return viewTypes != null;
  }

  /** Whether anything validated so far calls a JSON function. */
  boolean sawJson() {
    return sawJson;
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode node, boolean underFrom) {
    SqlNode rewritten = super.performUnconditionalRewrites(node, underFrom);
    if (rewritten instanceof SqlCall call && !staysAsWritten(call)) {
      rewritten = call.getOperator().rewriteCall(this, call);
    } else if (rewritten instanceof SqlCall call) {
      call.getOperandList().stream()
          .filter(SqlDynamicParam.class::isInstance)
          .forEach(parameter -> setValidatedNodeType(parameter, anyType()));
    }
    if (node instanceof SqlSelect select) {
      OuterValues.hoistAggregates(select, getCatalogReader().nameMatcher().isCaseSensitive());
    } else if (rewritten instanceof SqlCall call) {
      sawJson |= call.getOperator().getName().startsWith("JSON");
      // They share their result type with AVG, whose decimals are too coarse for squares.
      if (DISPERSIONS.contains(call.getKind()) && call.operandCount() == 1) {
        call.setOperand(0, toDouble(call.operand(0)));
      } else if (call.getKind() == SqlKind.WITHIN_GROUP
          && call.operand(0).getKind() == SqlKind.PERCENTILE_CONT) {
        // It interpolates, yet has the type of its sort key.
        SqlTrees.replaceChildren(call.operand(1), this::toDouble);
      }
    }
    return rewritten;
  }

  /**
   * Calcite would make these a CASE with a shallow copy of each operand, and a subquery's two
   * copies then share their scopes.
   */
  private static boolean staysAsWritten(SqlCall call) {
    return (call.getKind() == SqlKind.COALESCE || call.getKind() == SqlKind.NULLIF)
        && call.operandCount() > 1;
  }

  /** A parameter that nothing gives a type takes any value; Calcite would refuse it. */
  @Override
  protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
    boolean untyped = node instanceof SqlDynamicParam && inferred.equals(unknownType);
    super.inferUnknownTypes(untyped ? anyType() : inferred, scope, node);
  }

  private RelDataType anyType() {
    return typeFactory.createTypeWithNullability(typeFactory.createSqlType(SqlTypeName.ANY), true);
  }

  private SqlNode toDouble(SqlNode value) {
    return value.isA(SORT_DIRECTIONS)
        ? SqlTrees.replaceChildren(value, this::toDouble)
        : SqlTrees.cast(value, typeFactory.createSqlType(SqlTypeName.DOUBLE));
  }

  @Override
  protected void validateHavingClause(SqlSelect select) {
    SqlNode having = select.getHaving();
    if (having != null && hasWindow(having, true) && !hasWindow(having, false)) {
      select.setHaving(OuterValues.CHECKED_HAVING.createCall(having.getParserPosition(), having));
    }
    super.validateHavingClause(select);
  }

  private static boolean hasWindow(SqlNode node, boolean inSubqueries) {
    return node.getKind() == SqlKind.OVER
        || ((inSubqueries || !node.isA(SqlKind.QUERY))
            && SqlTrees.children(node).stream().anyMatch(child -> hasWindow(child, inSubqueries)));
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
    names.bind(select);
    if (isAggregate(select)) {
      markOuterColumns(select);
    }
    super.validateSelect(select, targetRowType);
  }

  /** Inputs are validated ahead of Calcite's own visit, so that their names can be bound. */
  @Override
  protected void validateFrom(SqlNode node, RelDataType targetRowType, SqlValidatorScope scope) {
    if (!validatedFrom.add(node)) {
      return;
    }
    super.validateFrom(node, targetRowType, scope);
    if (viewTypes != null && node instanceof SqlIdentifier) {
      SqlValidatorNamespace namespace = Objects.requireNonNull(getNamespace(node));
      SqlValidatorTable table = namespace.getTable();
      if (table != null && table.unwrap(Table.class) instanceof ViewTable view) {
        namespace.setType(viewTypes.apply(view));
      }
    }
  }

  @Override
  protected void validateJoin(SqlJoin join, SqlValidatorScope scope) {
    validateFrom(join.getLeft(), unknownType, getJoinScope(join));
    validateFrom(join.getRight(), unknownType, getJoinScope(join));
    names.bind(join);
    super.validateJoin(join, scope);
  }

  /** The rows of an INSERT need only suit their columns, not each other: '2026-01-01' and NULL. */
  @Override
  protected void validateValues(SqlCall values, RelDataType target, SqlValidatorScope scope) {
    for (SqlNode row : values.getOperandList()) {
      if (!target.isStruct()
          || !(row instanceof SqlCall call)
          || call.operandCount() != target.getFieldCount()) {
        continue;
      }
      for (RelDataTypeField column : target.getFieldList()) {
        SqlNode value = call.operand(column.getIndex());
        RelDataType type = ((JavaTypeFactory) typeFactory).toSql(column.getType());
        if (value instanceof SqlCharStringLiteral
            && SqlTypeUtil.isAtomic(type)
            && !SqlTypeUtil.isString(type)
            && type.getSqlTypeName() != SqlTypeName.ANY) {
          call.setOperand(column.getIndex(), SqlTrees.cast(value, type));
        }
      }
    }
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

  private void markOuterColumns(SqlSelect select) {
    ListScope scope = (ListScope) getWhereScope(select);
    SqlNodeList items = select.getSelectList();
    for (int i = 0; i < items.size(); i++) {
      SqlNode item = items.get(i);
      SqlNode marked = markOuterColumns(item, scope);
      boolean needsName = marked != item && item instanceof SqlIdentifier;
      items.set(
          i,
          needsName ? SqlValidatorUtil.addAlias(marked, SqlValidatorUtil.alias(item, i)) : marked);
    }
    if (select.getGroup() != null) {
      markOuterColumns(select.getGroup(), scope);
    }
    if (select.getHaving() != null) {
      select.setHaving(markOuterColumns(select.getHaving(), scope));
    }
    if (select.getOrderList() != null) {
      markOuterColumns(select.getOrderList(), scope);
    }
  }

  private SqlNode markOuterColumns(SqlNode node, ListScope scope) {
    if (node instanceof SqlIdentifier id) {
      return names.isOuter(id, scope)
          ? OuterValues.COLUMN.createCall(id.getParserPosition(), id)
          : id;
    }
    if (node.getKind() == SqlKind.OVER) {
      SqlTrees.children(node)
          .forEach(part -> SqlTrees.replaceChildren(part, e -> markOuterColumns(e, scope)));
      return node;
    }
    if (node instanceof SqlCall call && OuterValues.isAggregate(call)) {
      List<SqlIdentifier> columns = OuterValues.columnsOf(call);
      if (!columns.isEmpty() && columns.stream().allMatch(id -> names.isOuter(id, scope))) {
        throw new SqlTextException(
            "An aggregate of an outer query's columns must be in that query's select list or HAVING,"
                + " with each column qualified by its table",
            call.getParserPosition());
      }
      return node;
    }
    if (node.isA(SqlKind.QUERY) || node.getKind() == SqlKind.LAMBDA) {
      return node;
    }
    SqlNode name = NameBinder.nameOperand(node);
    return SqlTrees.replaceChildren(
        node, child -> child == name ? child : markOuterColumns(child, scope));
  }
}
