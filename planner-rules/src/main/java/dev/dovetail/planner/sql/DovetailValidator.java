package dev.dovetail.planner.sql;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.CalciteSqlValidator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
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
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's validator, with names bound by {@link NameBinder} and with fewer implicit casts. Use it
 * with {@link DovetailConverter}, which adds the casts that comparisons need.
 */
public final class DovetailValidator extends CalciteSqlValidator {
  private static final Set<SqlKind> DISPERSIONS =
      Set.of(SqlKind.STDDEV_POP, SqlKind.STDDEV_SAMP, SqlKind.VAR_POP, SqlKind.VAR_SAMP);

  private final NameBinder names = new NameBinder(this);
  private final Set<SqlNode> validatedFrom = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean sawJson;

  public DovetailValidator(
      SqlOperatorTable operators,
      CalciteCatalogReader catalog,
      JavaTypeFactory typeFactory,
      Config config) {
    super(operators, catalog, typeFactory, config.withTypeCoercionFactory(Coercion::new));
  }

  /** Whether anything validated so far calls a JSON function. */
  boolean sawJson() {
    return sawJson;
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode node, boolean underFrom) {
    SqlNode rewritten = super.performUnconditionalRewrites(node, underFrom);
    if (node instanceof SqlSelect select) {
      OuterValues.hoistAggregates(select, getCatalogReader().nameMatcher().isCaseSensitive());
    } else if (rewritten instanceof SqlCall call) {
      sawJson |= call.getOperator().getName().startsWith("JSON");
      // They share their result type with AVG, whose decimals are too coarse for squares.
      if (DISPERSIONS.contains(call.getKind()) && call.operandCount() == 1) {
        call.setOperand(
            0, SqlTrees.cast(call.operand(0), typeFactory.createSqlType(SqlTypeName.DOUBLE)));
      }
    }
    return rewritten;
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
    if (validatedFrom.add(node)) {
      super.validateFrom(node, targetRowType, scope);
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
