package dev.dovetail.planner.sql;

import static org.apache.calcite.util.Static.RESOURCE;

import com.google.common.collect.Sets;
import dev.dovetail.planner.sql.FromColumns.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.DelegatingScope;
import org.apache.calcite.sql.validate.JoinScope;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlMoniker;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/**
 * Qualifies column names before Calcite sees them, and rewrites USING and NATURAL as ON.
 *
 * <p>Calcite compares the wrong column in a chain of outer joins with USING, prefers an output
 * alias to a column in GROUP BY, and takes time quadratic in the number of tables for each
 * unqualified name. A name that is unknown or ambiguous is left alone, for Calcite to report.
 */
final class NameBinder {
  private static final int NATURAL_OPERAND = 1;
  private static final int CONDITION_TYPE_OPERAND = 4;
  private static final int CONDITION_OPERAND = 5;

  private final SqlValidator validator;
  private final SqlNameMatcher matcher;

  /** The columns of each join that had USING or NATURAL. */
  private final Map<SqlJoin, List<Column>> merged = new HashMap<>();

  private final Map<SqlValidatorScope, FromColumns> columnsByScope = new HashMap<>();

  NameBinder(SqlValidator validator) {
    this.validator = validator;
    matcher = validator.getCatalogReader().nameMatcher();
  }

  /** Binds a join's condition. Its inputs must have been validated. */
  void bind(SqlJoin join) {
    ListScope scope = (ListScope) validator.getJoinScope(join);
    SqlNode condition = join.getCondition();
    if (join.getConditionType() == JoinConditionType.ON && !join.isNatural()) {
      join.setOperand(CONDITION_OPERAND, bind(Objects.requireNonNull(condition), scope));
    } else if (join.isNatural() != (condition != null) && join.getJoinType() != JoinType.CROSS) {
      rewriteAsOn(join, scope);
    }
  }

  /** Binds the clauses of a query block. Its FROM clause must have been validated. */
  void bind(SqlSelect select) {
    ListScope scope = (ListScope) validator.getWhereScope(select);
    if (select.getSelectList().stream()
        .anyMatch(item -> item instanceof SqlIdentifier id && id.isStar())) {
      scope.getChildren().forEach(this::numberNamesakes);
    }
    List<SqlNode> items = new ArrayList<>();
    for (SqlNode item : select.getSelectList()) {
      if (item instanceof SqlIdentifier id && id.isStar()) {
        items.addAll(expandStar(id, scope));
      } else {
        SqlNode bound = bind(item, scope);
        items.add(item instanceof SqlIdentifier id && id.isSimple() ? as(bound, id) : bound);
      }
    }
    select.setSelectList(new SqlNodeList(items, select.getSelectList().getParserPosition()));
    select.setWhere(bindIfAny(select.getWhere(), scope));
    bindIfAny(select.getGroup(), scope);
    bindIfAny(select.getWindowList(), scope);
    // These clauses may name an output column, which Calcite finds by the bare name.
    Predicate<String> isOutput = name -> items.stream().anyMatch(item -> renames(item, name));
    if (select.getHaving() != null) {
      Predicate<String> isOutputOnly = isOutput.and(name -> !isGrouped(name, select, scope));
      select.setHaving(bind(select.getHaving(), scope, isOutputOnly));
    }
    if (select.getQualify() != null) {
      select.setQualify(bind(select.getQualify(), scope, isOutput));
    }
    if (select.getOrderList() != null) {
      bind(select.getOrderList(), scope, name -> items.stream().anyMatch(i -> isNamed(i, name)));
    }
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

  private boolean isNamed(SqlNode item, String name) {
    String alias = SqlValidatorUtil.alias(item);
    return alias != null && matcher.matches(alias, name);
  }

  private boolean renames(SqlNode item, String name) {
    return item.getKind() == SqlKind.AS && isNamed(item, name);
  }

  private boolean isGrouped(String name, SqlSelect select, ListScope scope) {
    List<Column> found = columns(scope).named(name);
    if (select.getGroup() == null || found.size() != 1) {
      return false;
    }
    SqlNode column = found.get(0).toSql(SqlParserPos.ZERO);
    return select.getGroup().stream().anyMatch(key -> column.equalsDeep(key, Litmus.IGNORE));
  }

  private static SqlNode as(SqlNode value, SqlIdentifier name) {
    return name.getSimple().equals(SqlValidatorUtil.alias(value))
        ? value
        : SqlStdOperatorTable.AS.createCall(name.getParserPosition(), value, name);
  }

  private List<SqlNode> expandStar(SqlIdentifier star, ListScope scope) {
    if (merged.isEmpty()
        || star.names.size() > 1
        || columns(scope).all().stream().noneMatch(Column::common)) {
      return List.of(star);
    }
    SqlParserPos pos = star.getParserPosition();
    List<Column> columns = columns(scope).all();
    List<String> names =
        SqlValidatorUtil.uniquify(
            columns.stream().map(Column::name).toList(), matcher.isCaseSensitive());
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
    if (node instanceof SqlIdentifier id) {
      return id.isSimple() && !leaveAlone.test(id.getSimple()) ? qualify(id, scope) : id;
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
    // An aggregate's arguments are never output columns.
    Predicate<String> inside =
        node instanceof SqlCall call && call.getOperator().isAggregator() ? n -> false : leaveAlone;
    return SqlTrees.replaceChildren(
        node, child -> child == name ? child : bind(child, scope, inside));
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
    if (validator.makeNullaryCall(id) != null) {
      return id;
    }
    List<Column> found = columns(scope).named(id.getSimple());
    if (found.isEmpty() && !merged.isEmpty()) {
      // Calcite would call a common column of an enclosing query ambiguous.
      found =
          findOutside(id.getSimple(), scope.getParent()).stream().filter(Column::common).toList();
    }
    return found.size() == 1 ? found.get(0).toSql(id.getParserPosition()) : id;
  }

  /** Whether a name, once bound, is a column of an enclosing query and of no table of the scope. */
  boolean isOuter(SqlIdentifier id, ListScope scope) {
    if (id.isSimple()) {
      boolean isOutput =
          scope.getNode() instanceof SqlSelect select
              && select.getSelectList().stream().anyMatch(item -> renames(item, id.getSimple()));
      return !isOutput
          && columns(scope).named(id.getSimple()).isEmpty()
          && !findOutside(id.getSimple(), scope.getParent()).isEmpty();
    }
    SqlValidatorScope.ResolvedImpl table = new SqlValidatorScope.ResolvedImpl();
    scope.resolve(id.names.subList(0, 1), matcher, false, table);
    return !id.isStar() && table.count() == 1 && table.only().scope != scope;
  }

  private List<Column> findOutside(String name, SqlValidatorScope innermost) {
    for (SqlValidatorScope scope = innermost;
        scope instanceof DelegatingScope delegating;
        scope = delegating.getParent()) {
      List<Column> found = scope instanceof ListScope list ? columns(list).named(name) : List.of();
      if (!found.isEmpty()) {
        return found;
      }
    }
    return List.of();
  }

  private FromColumns columns(ListScope scope) {
    FromColumns known = columnsByScope.get(scope);
    if (known == null) {
      List<Column> columns = new ArrayList<>();
      Tables tables = new Tables(scope);
      SqlNode node = scope.getNode();
      SqlNode from = node instanceof SqlSelect select ? select.getFrom() : node;
      if (scope instanceof SelectScope || scope instanceof JoinScope) {
        collect(from, tables, columns);
      } else {
        collectVisible(from, tables, columns);
      }
      while (tables.hasNext()) {
        columns.addAll(tables.next());
      }
      known = new FromColumns(columns, matcher.isCaseSensitive());
      columnsByScope.put(scope, known);
    }
    return known;
  }

  /** The columns of each of a scope's tables, in the order of the FROM clause. */
  private static final class Tables {
    private final List<SqlValidatorNamespace> namespaces;
    private final List<SqlMoniker> aliases = new ArrayList<>();
    private int next;

    Tables(ListScope scope) {
      namespaces = scope.getChildren();
      scope.findAliases(aliases);
    }

    boolean hasNext() {
      return next < namespaces.size();
    }

    List<Column> next() {
      RelDataType rowType = namespaces.get(next).getRowType();
      String alias = aliases.get(next++).getFullyQualifiedNames().get(0);
      return rowType.isStruct() && !rowType.isDynamicStruct()
          ? FromColumns.ofTable(alias, rowType)
          : List.of();
    }
  }

  private void collect(@Nullable SqlNode from, Tables tables, List<Column> columns) {
    if (from instanceof SqlJoin join && merged.containsKey(join)) {
      columns.addAll(merged.get(join));
      tables.next += tablesOf(join).size();
    } else if (from instanceof SqlJoin join) {
      collect(join.getLeft(), tables, columns);
      collect(join.getRight(), tables, columns);
    } else if (tables.hasNext()) {
      columns.addAll(tables.next());
    }
  }

  /** For the scope of a LATERAL input, which holds the tables of one part of the FROM clause. */
  private void collectVisible(@Nullable SqlNode from, Tables tables, List<Column> columns) {
    if (!(from instanceof SqlJoin join) || !tables.hasNext()) {
      return;
    }
    if (tablesOf(join).equals(tables.namespaces)) {
      collect(join, tables, columns);
    } else {
      collectVisible(join.getLeft(), tables, columns);
      collectVisible(join.getRight(), tables, columns);
    }
  }

  private List<SqlValidatorNamespace> tablesOf(SqlJoin join) {
    return ((ListScope) validator.getJoinScope(join)).getChildren();
  }

  private FromColumns columns(SqlNode input, Tables tables) {
    List<Column> columns = new ArrayList<>();
    collect(input, tables, columns);
    return new FromColumns(columns, matcher.isCaseSensitive());
  }

  private void rewriteAsOn(SqlJoin join, ListScope scope) {
    Tables tables = new Tables(scope);
    FromColumns left = columns(join.getLeft(), tables);
    FromColumns right = columns(join.getRight(), tables);
    SqlParserPos pos = join.getParserPosition();
    List<Column> columns = new ArrayList<>();
    Set<Column> matched = Sets.newIdentityHashSet();
    SqlNode condition = null;
    for (SqlIdentifier name : commonNames(join, left, right)) {
      Column fromLeft = only(name, left);
      Column fromRight = only(name, right);
      if (matched.add(fromLeft)) {
        matched.add(fromRight);
        columns.add(common(name, fromLeft, fromRight, join.getJoinType()));
        SqlNode equal =
            SqlStdOperatorTable.EQUALS.createCall(pos, fromLeft.toSql(pos), fromRight.toSql(pos));
        condition =
            condition == null ? equal : SqlStdOperatorTable.AND.createCall(pos, condition, equal);
      }
    }
    Stream.concat(left.all().stream(), right.all().stream())
        .filter(column -> !matched.contains(column))
        .forEach(columns::add);
    merged.put(join, columns);
    join.setOperand(NATURAL_OPERAND, SqlLiteral.createBoolean(false, pos));
    join.setOperand(CONDITION_TYPE_OPERAND, JoinConditionType.ON.symbol(pos));
    join.setOperand(
        CONDITION_OPERAND, condition == null ? SqlLiteral.createBoolean(true, pos) : condition);
  }

  private static List<SqlIdentifier> commonNames(
      SqlJoin join, FromColumns left, FromColumns right) {
    if (join.getCondition() instanceof SqlNodeList using) {
      return using.stream().map(SqlIdentifier.class::cast).toList();
    }
    return left.all().stream()
        .filter(column -> !right.named(column.name()).isEmpty())
        .map(column -> new SqlIdentifier(column.name(), join.getParserPosition()))
        .toList();
  }

  private Column only(SqlIdentifier name, FromColumns input) {
    List<Column> found = input.named(name.getSimple());
    if (found.size() != 1) {
      throw validator.newValidationError(
          name,
          found.isEmpty()
              ? RESOURCE.columnNotFound(name.getSimple())
              : RESOURCE.columnInUsingNotUnique(name.getSimple()));
    }
    return found.get(0);
  }

  private Column common(SqlIdentifier name, Column left, Column right, JoinType joinType) {
    if (!SqlTypeUtil.isComparable(left.type(), right.type())) {
      throw validator.newValidationError(
          name,
          RESOURCE.naturalOrUsingColumnNotCompatible(
              name.getSimple(), left.type().toString(), right.type().toString()));
    }
    RelDataType common =
        validator.getTypeFactory().leastRestrictive(List.of(left.type(), right.type()));
    return left.mergedWith(right, joinType, common);
  }
}
