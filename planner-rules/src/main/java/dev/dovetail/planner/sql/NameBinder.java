package dev.dovetail.planner.sql;

import static org.apache.calcite.util.Static.RESOURCE;

import dev.dovetail.planner.sql.FromColumns.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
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
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.DelegatingScope;
import org.apache.calcite.sql.validate.ListScope;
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

  /** A column of the left input and its namesake of the right. */
  private record Match(Column left, Column right, Column common) {}

  private final SqlValidator validator;
  private final SqlNameMatcher matcher;
  private final Map<SqlJoin, List<Match>> matches = new HashMap<>();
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
    if (matches.isEmpty()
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
  private static @Nullable SqlNode nameOperand(SqlNode node) {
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
    if (found.isEmpty() && !matches.isEmpty()) {
      found = findOutside(id.getSimple(), scope.getParent());
    }
    return found.size() == 1 ? found.get(0).toSql(id.getParserPosition()) : id;
  }

  /** Finds a common column of an enclosing query, which Calcite would call ambiguous. */
  private List<Column> findOutside(String name, SqlValidatorScope innermost) {
    for (SqlValidatorScope scope = innermost;
        scope instanceof DelegatingScope delegating;
        scope = delegating.getParent()) {
      List<Column> found = scope instanceof ListScope list ? columns(list).named(name) : List.of();
      if (!found.isEmpty()) {
        return found.get(0).common() ? found : List.of();
      }
    }
    return List.of();
  }

  private FromColumns columns(ListScope scope) {
    FromColumns known = columnsByScope.get(scope);
    if (known == null) {
      known = columns(scope, 0, scope.getChildren().size());
      columnsByScope.put(scope, known);
    }
    return known;
  }

  /** The columns of a run of a scope's tables, with those that joins have matched merged. */
  private FromColumns columns(ListScope scope, int from, int to) {
    List<SqlMoniker> aliases = new ArrayList<>();
    scope.findAliases(aliases);
    List<SqlValidatorNamespace> tables = scope.getChildren();
    List<Column> columns = new ArrayList<>();
    for (int i = from; i < to; i++) {
      RelDataType rowType = tables.get(i).getRowType();
      if (rowType.isStruct() && !rowType.isDynamicStruct()) {
        columns.addAll(
            FromColumns.ofTable(aliases.get(i).getFullyQualifiedNames().get(0), rowType));
      }
    }
    if (!matches.isEmpty()) {
      SqlNode node = scope.getNode();
      merge(node instanceof SqlSelect select ? select.getFrom() : node, columns);
    }
    return new FromColumns(columns, matcher.isCaseSensitive());
  }

  /** Puts the common columns of each join, innermost first, ahead of that join's other columns. */
  private void merge(@Nullable SqlNode from, List<Column> columns) {
    if (!(from instanceof SqlJoin join)) {
      return;
    }
    merge(join.getLeft(), columns);
    merge(join.getRight(), columns);
    List<Match> matched = matches.getOrDefault(join, List.of());
    if (matched.isEmpty()
        || !columns.contains(matched.get(0).left)
        || !columns.contains(matched.get(0).right)) {
      return;
    }
    List<SqlMoniker> aliases = new ArrayList<>();
    ListScope scope = (ListScope) validator.getJoinScope(join);
    scope.findAliases(aliases);
    Set<String> tables = new HashSet<>();
    aliases
        .subList(0, scope.getChildren().size())
        .forEach(alias -> tables.add(alias.getFullyQualifiedNames().get(0)));
    int first = 0;
    while (!tables.contains(columns.get(first).sources().get(0).get(0))) {
      first++;
    }
    for (Match match : matched) {
      columns.remove(match.left);
      columns.remove(match.right);
    }
    columns.addAll(first, matched.stream().map(Match::common).toList());
  }

  private void rewriteAsOn(SqlJoin join, ListScope scope) {
    int split =
        join.getLeft() instanceof SqlJoin left
            ? ((ListScope) validator.getJoinScope(left)).getChildren().size()
            : 1;
    FromColumns left = columns(scope, 0, split);
    FromColumns right = columns(scope, split, scope.getChildren().size());
    SqlParserPos pos = join.getParserPosition();
    List<Match> matched = new ArrayList<>();
    SqlNode condition = null;
    for (SqlIdentifier name : commonNames(join, left, right)) {
      Match match = match(name, only(name, left), only(name, right), join.getJoinType());
      if (!matched.contains(match)) {
        matched.add(match);
        SqlNode equal =
            SqlStdOperatorTable.EQUALS.createCall(
                pos, match.left.toSql(pos), match.right.toSql(pos));
        condition = SqlUtil.andExpressions(condition, equal);
      }
    }
    matches.put(join, matched);
    columnsByScope.remove(scope);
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

  private Match match(SqlIdentifier name, Column left, Column right, JoinType joinType) {
    if (!SqlTypeUtil.isComparable(left.type(), right.type())) {
      throw validator.newValidationError(
          name,
          RESOURCE.naturalOrUsingColumnNotCompatible(
              name.getSimple(), left.type().toString(), right.type().toString()));
    }
    RelDataType common =
        validator.getTypeFactory().leastRestrictive(List.of(left.type(), right.type()));
    return new Match(left, right, left.mergedWith(right, joinType, common));
  }
}
