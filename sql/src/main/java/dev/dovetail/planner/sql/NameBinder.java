package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.options.Options.Dialect;
import dev.dovetail.planner.sql.FromColumns.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlMoniker;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Qualifies column names before Calcite sees them, from the {@link VisibleColumns}.
 *
 * <p>Calcite compares the wrong column in a chain of outer joins with USING, finds a common column
 * ambiguous in ORDER BY (CALCITE-4922), prefers an output alias to a column in GROUP BY, and takes
 * time quadratic in the number of tables for each unqualified name. A name that is unknown or
 * ambiguous is left alone, for Calcite to report.
 */
final class NameBinder {
  private final ShortcutValidator validator;
  private final SqlNameMatcher matcher;

  private final VisibleColumns visible;
  private final LateralScopes laterals;

  /** Outside WHERE, it may matter whether a column is grouped, or whose an aggregate is. */
  private boolean bindsOuterColumns;

  NameBinder(ShortcutValidator validator, LateralScopes laterals) {
    this.validator = validator;
    this.laterals = laterals;
    matcher = validator.getCatalogReader().nameMatcher();
    visible = new VisibleColumns(validator);
  }

  /** Binds a join's condition. Its inputs must have been validated. */
  void bind(SqlJoin join) {
    ListScope scope = (ListScope) validator.getJoinScope(join);
    SqlNode condition = join.getCondition();
    if (join instanceof SqlAsofJoin asof) {
      join.setOperand(AsofConditions.MATCH_OPERAND, bind(asof.getMatchCondition(), scope));
    }
    if (join.getConditionType() == JoinConditionType.ON && !join.isNatural()) {
      join.setOperand(
          VisibleColumns.CONDITION_OPERAND, bind(Objects.requireNonNull(condition), scope));
    } else if (join.isNatural() != (condition != null) && join.getJoinType() != JoinType.CROSS) {
      visible.rewriteAsOn(join, scope);
    }
  }

  void bindArguments(SqlCall unnest, ListScope scope) {
    bind(unnest, scope);
  }

  /** Binds the clauses of a query block. Its FROM clause must have been validated. */
  void bind(SqlSelect select) {
    ListScope scope = (ListScope) validator.getWhereScope(select);
    if (Each.any(select.getSelectList(), item -> item instanceof SqlIdentifier id && id.isStar())) {
      scope.getChildren().forEach(this::numberNamesakes);
    }
    List<SqlNode> items = new ArrayList<>();
    for (SqlNode item : select.getSelectList()) {
      if (item instanceof SqlIdentifier id && id.isStar()) {
        items.addAll(expandStar(id, scope));
      } else if (SqlValidatorUtil.isMeasure(item) && otherItemHidesColumn(item, select, scope)) {
        // In a measure, an output name comes before a column.
        items.add(item);
      } else {
        SqlNode bound = bind(item, scope);
        items.add(item instanceof SqlIdentifier id && id.isSimple() ? as(bound, id) : bound);
      }
    }
    select.setSelectList(new SqlNodeList(items, select.getSelectList().getParserPosition()));
    bindsOuterColumns = validator.takesShortcuts() && !VisibleColumns.enclosing(scope).isEmpty();
    select.setWhere(bindIfAny(select.getWhere(), scope));
    bindsOuterColumns = false;

    bindIfAny(select.getWindowList(), scope);
    // These clauses may name an output column, which Calcite finds by the bare name.
    Predicate<String> isOutput = name -> Each.any(items, item -> renames(item, name));
    if (select.getGroup() != null) {
      Predicate<String> isNoColumn = isOutput.and(name -> visible.of(scope).named(name).isEmpty());
      // In Impala an output name comes first, if it is the whole key.
      SqlTrees.replaceChildren(
          select.getGroup(),
          key ->
              bind(key, scope, isImpala() && key instanceof SqlIdentifier ? isOutput : isNoColumn));
    }
    if (select.getHaving() != null) {
      Predicate<String> isOutputOnly = isOutput.and(name -> !isGrouped(name, select, scope));
      select.setHaving(bind(select.getHaving(), scope, isOutputOnly));
    }
    if (select.getQualify() != null) {
      select.setQualify(bind(select.getQualify(), scope, isOutput));
    }
    if (select.getOrderList() != null) {
      bind(select.getOrderList(), scope, name -> Each.any(items, i -> isNamed(i, name)));
    }
  }

  private boolean isImpala() {
    return DialectConformance.dialectOf(validator) == Dialect.IMPALA;
  }

  /** Calcite expands a star by name, and so fails on {@code (SELECT a.k, b.k ...)}. */
  private void numberNamesakes(SqlValidatorNamespace table) {
    RelDataType rowType = table.getRowType();
    if (rowType.isStruct() && !rowType.isDynamicStruct()) {
      List<String> names =
          SqlValidatorUtil.uniquify(rowType.getFieldNames(), matcher.isCaseSensitive());
      if (!names.equals(rowType.getFieldNames())) {
        table.setType(
            validator
                .getTypeFactory()
                .createStructType(RelOptUtil.getFieldTypeList(rowType), names));
      }
    }
  }

  private boolean otherItemHidesColumn(SqlNode item, SqlSelect select, ListScope scope) {
    return Each.any(
        visible.of(scope).all(),
        column ->
            Each.any(
                select.getSelectList(), other -> other != item && renames(other, column.name())));
  }

  private boolean isNamed(SqlNode item, String name) {
    String alias = SqlValidatorUtil.alias(item);
    return alias != null && matcher.matches(alias, name);
  }

  private boolean renames(SqlNode item, String name) {
    return item.getKind() == SqlKind.AS && isNamed(item, name);
  }

  private boolean isGrouped(String name, SqlSelect select, ListScope scope) {
    List<Column> found = visible.of(scope).named(name);
    if (select.getGroup() == null || found.size() != 1) {
      return false;
    }
    SqlNode column = toSql(found.get(0), scope, SqlParserPos.ZERO);
    return Each.any(select.getGroup(), key -> column.equalsDeep(key, Litmus.IGNORE));
  }

  private static SqlNode as(SqlNode value, SqlIdentifier name) {
    return name.getSimple().equals(SqlValidatorUtil.alias(value))
        ? value
        : SqlStdOperatorTable.AS.createCall(name.getParserPosition(), value, name);
  }

  private List<SqlNode> expandStar(SqlIdentifier star, ListScope scope) {
    // Impala shows both columns of a USING.
    if (!visible.hasCommonColumns()
        || isImpala()
        || star.names.size() > 1
        || Each.none(visible.of(scope).all(), Column::common)) {
      return List.of(
          star.names.size() > 1 && structColumn(star, scope) != null ? bind(star, scope) : star);
    }
    SqlParserPos pos = star.getParserPosition();
    List<Column> columns = visible.of(scope).all();
    List<String> names =
        SqlValidatorUtil.uniquify(Each.map(columns, Column::name), matcher.isCaseSensitive());
    List<SqlNode> items = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      items.add(as(columns.get(i).toSql(pos), new SqlIdentifier(names.get(i), pos)));
    }
    return items;
  }

  private @Nullable SqlNode bindIfAny(@Nullable SqlNode node, ListScope scope) {
    return node == null ? null : bind(node, scope);
  }

  private SqlNode bind(SqlNode node, ListScope scope) {
    return bind(node, scope, name -> false);
  }

  private SqlNode bind(SqlNode node, ListScope scope, Predicate<String> leaveAlone) {
    if (node instanceof BoundColumn column) {
      // Some nodes are shared by two clauses, and a statement may be validated again.
      return column.tables.scope.getValidator() == validator
          ? column
          : bind(column.clone(column.getParserPosition()), scope, leaveAlone);
    }
    if (node instanceof SqlUnknownLiteral literal && validator.takesShortcuts()) {
      return Objects.requireNonNullElse(TimeExpressions.plainDate(literal), node);
    }
    if (node instanceof SqlIdentifier id) {
      SqlNode bound = bindName(id, scope, leaveAlone);
      return bindsOuterColumns && bound.getClass() == SqlIdentifier.class
          ? bindOuter((SqlIdentifier) bound, scope)
          : bound;
    }
    if (node.isA(SqlKind.QUERY) || node.getKind() == SqlKind.LAMBDA) {
      return node;
    }
    if (node instanceof SqlWindow window) {
      bind(window.getPartitionList(), scope, leaveAlone);
      bind(window.getOrderList(), scope, leaveAlone);
      return window;
    }
    SqlNode name = nameOperand(node);
    if (SqlTrees.isLeaf(node)) {
      return node;
    }
    // An aggregate's arguments are never output columns.
    Predicate<String> inside =
        node instanceof SqlCall call && call.getOperator().isAggregator() ? n -> false : leaveAlone;
    return SqlTrees.replaceChildren(
        node, child -> child == name ? child : bind(child, scope, inside));
  }

  private SqlNode bindName(SqlIdentifier id, ListScope scope, Predicate<String> leaveAlone) {
    if (id.names.size() > 1) {
      List<String> struct = structColumn(id, scope);
      if (struct != null) {
        return new SqlIdentifier(
            ImmutableList.<String>builder().addAll(struct).addAll(Util.skip(id.names)).build(),
            id.getParserPosition());
      }
      // Calcite respells an alias as declared, but not that of an INTERSECT or an EXCEPT.
      return bindQualified(id.setName(0, visible.declaredAlias(scope, id.names.get(0))), scope);
    }
    return id.isSimple() && !leaveAlone.test(id.getSimple()) ? qualify(id, scope) : id;
  }

  /** Lets Calcite resolve a name once, and binds it if it is an enclosing query's column. */
  private SqlNode bindOuter(SqlIdentifier id, ListScope scope) {
    SqlQualified found;
    try {
      if (id.isStar() || validator.makeNullaryCall(id) != null) {
        return id;
      }
      found = scope.fullyQualify(id);
    } catch (CalciteContextException e) {
      // Calcite will report it in its turn.
      return id;
    }
    List<String> names = found.identifier.names;
    for (ListScope outer : VisibleColumns.enclosing(scope)) {
      BoundTables tables = outer instanceof SelectScope ? validator.tablesIfKnown(outer) : null;
      if (tables != null && names.size() == 2 && outer.getChildren().contains(found.namespace)) {
        SqlNode bound = tables.column(names.get(0), names.get(1), id.getParserPosition());
        return bound == null ? id : bound;
      }
    }
    return id;
  }

  /** The table and column of the struct that a name such as {@code address.city} starts with. */
  private @Nullable List<String> structColumn(SqlIdentifier id, ListScope scope) {
    String first = id.names.get(0);
    List<Column> found = visible.of(scope).named(first);
    VisibleColumns.Outer outer = found.isEmpty() ? visible.outside(scope, first) : null;
    found = outer == null ? found : outer.columns();
    return found.size() == 1
            && found.get(0).sources().size() == 1
            && found.get(0).type().isStruct()
            && (id.names.get(1).isEmpty()
                || matcher.field(found.get(0).type(), id.names.get(1)) != null)
            && tableOf(id, scope) == null
        ? found.get(0).sources().get(0)
        : null;
  }

  /** The operand, if any, that looks like a column but names something else. */
  static @Nullable SqlNode nameOperand(SqlNode node) {
    return switch (node.getKind()) {
      case AS, DOT, OVER, ARGUMENT_ASSIGNMENT ->
          ((SqlCall) node).operand(1) instanceof SqlIdentifier name ? name : null;
      case NEXT_VALUE, CURRENT_VALUE -> ((SqlCall) node).operand(0);
      default -> null;
    };
  }

  private SqlNode qualify(SqlIdentifier id, ListScope scope) {
    List<Column> found = visible.of(scope).named(id.getSimple());
    boolean isUserColumn = !found.isEmpty() && id.getSimple().equalsIgnoreCase("USER");
    if (!isUserColumn && validator.makeNullaryCall(id) != null) {
      return id;
    }
    if (found.isEmpty()) {
      return qualifyOuter(id, scope);
    }
    return found.size() == 1 ? toSql(found.get(0), scope, id.getParserPosition()) : id;
  }

  private SqlNode toSql(Column column, ListScope scope, SqlParserPos pos) {
    List<String> source = column.sources().get(0);
    SqlNode bound =
        validator.takesShortcuts() && !column.common()
            ? validator.tables(scope).column(source.get(0), source.get(1), pos)
            : null;
    return bound == null ? column.toSql(pos) : bound;
  }

  private SqlNode bindQualified(SqlIdentifier id, ListScope scope) {
    if (id.names.size() > 2 || !validator.takesShortcuts()) {
      return id;
    }
    List<Column> found =
        Each.filter(
            visible.of(scope).named(id.names.get(1)),
            column -> column.common() || column.sources().get(0).get(0).equals(id.names.get(0)));
    SqlNode bound =
        found.size() == 1 && !found.get(0).common() && validator.makeNullaryCall(id) == null
            ? validator
                .tables(scope)
                .column(id.names.get(0), id.names.get(1), id.getParserPosition())
            : null;
    return bound == null ? id : bound;
  }

  /**
   * Calcite would call a common column of an enclosing query ambiguous, and would look for any
   * other in a nearer table that has the same alias as its own.
   */
  private SqlNode qualifyOuter(SqlIdentifier id, ListScope scope) {
    VisibleColumns.Outer outer =
        visible.hasCommonColumns() || laterals.anyWidened() || reusesAlias(scope)
            ? visible.outside(scope, id.getSimple())
            : null;
    if (outer == null) {
      return id;
    }
    List<Column> found = laterals.nearest(outer.scope(), outer.columns());
    return found.size() > 1
        ? id
        : found
            .get(0)
            .toSql(
                id.getParserPosition(),
                source ->
                    outer.scope().getChildren().contains(tableOf(source, scope))
                        ? source
                        : new OuterValues.Shadowed(outer.scope(), source)
                            .createCall(id.getParserPosition()));
  }

  private boolean reusesAlias(ListScope scope) {
    List<SqlMoniker> aliases = new ArrayList<>();
    scope.findAliases(aliases);
    Set<String> seen = matcher.createSet();
    return !Each.all(aliases, alias -> seen.add(alias.getFullyQualifiedNames().get(0)));
  }

  private @Nullable SqlValidatorNamespace tableOf(SqlIdentifier column, ListScope scope) {
    SqlValidatorScope.ResolvedImpl table = new SqlValidatorScope.ResolvedImpl();
    scope.resolve(column.names.subList(0, 1), matcher, false, table);
    return table.count() == 1 ? table.only().namespace : null;
  }

  /** The enclosing scope that a bound name is a column of; null if it is not an outer column. */
  @Nullable ListScope outerScope(SqlIdentifier id, ListScope scope) {
    if (id instanceof BoundColumn column && column.tables.scope == scope) {
      return null;
    }
    if (id.isSimple()) {
      boolean isOutput =
          scope.getNode() instanceof SqlSelect select
              && Each.any(select.getSelectList(), item -> renames(item, id.getSimple()));
      VisibleColumns.Outer outer =
          isOutput || !visible.of(scope).named(id.getSimple()).isEmpty()
              ? null
              : visible.outside(scope, id.getSimple());
      return outer == null ? null : outer.scope();
    }
    SqlValidatorNamespace table = id.isStar() ? null : tableOf(id, scope);
    return table == null || scope.getChildren().contains(table)
        ? null
        : VisibleColumns.enclosing(scope).stream()
            .filter(outer -> outer.getChildren().contains(table))
            .findFirst()
            .orElse(null);
  }
}
