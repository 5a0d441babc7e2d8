package dev.dovetail.differential;

import dev.dovetail.differential.Scope.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Generates a query over two to eight tables, with joins of every type, subqueries, lateral joins,
 * aggregates, set operations, windows, limits and hints. It has exactly one right set of rows.
 */
final class QueryGenerator {
  private static final int MOST_TABLES = 8;

  /** Bounds the product of the sizes of a query's tables, and with it the query's time. */
  private static final double MOST_COMBINATIONS = 400_000;

  private static final String FROM_ITEM = "from item";

  private final Dice dice;
  private final List<DataTable> tables;
  private final ExpressionGenerator expressions;
  private int tablesLeft;
  private double combinations = 1;
  private int aliases;

  /** The columns of the query's common table expression; empty if it has none. */
  private List<Type> commonTypes = List.of();

  private double commonCombinations;

  /** An item of a FROM clause. */
  private record Source(Sql sql, List<Field> fields, boolean isJoin) {}

  private QueryGenerator(Dice dice, List<DataTable> tables) {
    this.dice = dice;
    this.tables = tables;
    this.expressions = new ExpressionGenerator(dice, this);
    this.tablesLeft = dice.between(2, dice.percent(50) ? MOST_TABLES : MOST_TABLES / 2);
  }

  static Sql query(Dice dice, List<DataTable> tables) {
    while (true) {
      QueryGenerator generator = new QueryGenerator(dice, tables);
      int most = generator.tablesLeft;
      Sql query = generator.statement(dice.percent(35) ? most : dice.between(1, most - 1));
      int used = most - generator.tablesLeft;
      if (used >= 2 && used <= MOST_TABLES) {
        return query;
      }
    }
  }

  private Sql statement(int joined) {
    Sql with = Sql.text("");
    if (dice.percent(12)) {
      List<Type> types = types();
      with = Sql.optional("WITH common AS ({0}) ", query(types, Scope.EMPTY));
      commonTypes = types;
      commonCombinations = combinations;
    }
    List<Type> types = types();
    Sql query = select(types, Scope.EMPTY, joined, true);
    return Sql.text("{0}{1}", with, dice.percent(8) ? limit(query, types) : query);
  }

  boolean hasTablesLeft() {
    return tablesLeft > 0;
  }

  /** A query with columns c0, c1, ... of these types, which may read the scope around it. */
  Sql subquery(List<Type> types, Scope around) {
    Scope scope = dice.percent(75) ? around.nest(List.of()) : Scope.EMPTY;
    return query(types, scope);
  }

  /** A query with one column and at most one row. */
  Sql scalar(Type type, Scope around) {
    Scope scope = dice.percent(85) ? around.nest(List.of()) : Scope.EMPTY;
    if (dice.percent(20)) {
      return Sql.text(
          "{0} ORDER BY 1" + expressions.direction() + " LIMIT 1{1}",
          query(List.of(type), scope, false),
          Sql.optional(dice.pick("", "", " OFFSET 1")));
    }
    if (dice.percent(25)) {
      Source table = table();
      Sql key = expressions.operand(Type.INTEGER, scope.outer());
      return Sql.text(
          "SELECT {0} FROM {1} WHERE " + table.fields().get(0).name() + " = {2}",
          expressions.value(type, scope.withOwn(table.fields())),
          table.sql(),
          key);
    }
    Source from = from(fewTables(), scope);
    Scope rows = scope.withOwn(from.fields());
    return Sql.text(
        "SELECT {0} FROM {1}{2}{3}",
        dice.percent(15)
            ? Sql.value(
                type,
                "COALESCE({0}, {1})",
                expressions.aggregate(type, rows),
                expressions.constant(type))
            : expressions.aggregate(type, rows),
        from.sql(),
        where(rows, false),
        dice.percent(15) ? having(rows, scope) : Sql.text(""));
  }

  private Sql query(List<Type> types, Scope scope) {
    return query(types, scope, dice.percent(12));
  }

  private Sql query(List<Type> types, Scope scope, boolean limited) {
    Sql query = select(types, scope, fewTables(), false);
    if (hasTablesLeft() && dice.percent(15)) {
      String operator =
          dice.pick("UNION", "UNION ALL", "INTERSECT", "EXCEPT", "EXCEPT ALL", "INTERSECT ALL");
      query =
          Sql.text("{0} " + operator + " {1}", query, select(types, scope, 1, false))
              .withRole(types);
    }
    return limited ? limit(query, types) : query;
  }

  /** Orders by every column, so that ties do not matter. */
  private Sql limit(Sql query, List<Type> types) {
    StringJoiner order = new StringJoiner(", ", " ORDER BY ", "");
    for (int column = 1; column <= types.size(); column++) {
      order.add(column + expressions.direction());
    }
    String range = " LIMIT " + dice.between(1, 4) + dice.pick("", "", " OFFSET 1");
    return Sql.text("{0}{1}", query, Sql.optional(order + range));
  }

  private Sql select(List<Type> types, Scope scope, int joined, boolean isTop) {
    Source from = from(joined, scope);
    Scope rows = scope.withOwn(from.fields());
    Sql where = where(rows, isTop);
    boolean grouped = dice.percent(isTop ? 30 : 22);
    List<Field> keys = grouped ? keys(rows) : List.of();
    Scope groups = scope.withOwn(keys);
    List<Sql> items = new ArrayList<>();
    for (Type type : types) {
      Sql item;
      if (grouped) {
        boolean aggregates =
            type != Type.BOOLEAN && (Scope.ofType(keys, type).isEmpty() || dice.percent(40));
        item = aggregates ? expressions.aggregate(type, rows) : expressions.value(type, groups);
      } else {
        boolean windowed = type == Type.INTEGER && dice.percent(5);
        item = windowed ? expressions.window(rows) : expressions.value(type, rows);
      }
      items.add(Sql.text("{0} AS c" + items.size(), item));
    }
    Sql grouping =
        grouped
            ? Sql.text(
                "{0}{1}", groupBy(keys), dice.percent(30) ? having(rows, groups) : Sql.text(""))
            : Sql.text("");
    return Sql.text(
            "SELECT {0}{1}{2} FROM {3}{4}{5}",
            Sql.optional(dice.percent(8) ? "DISTINCT " : ""),
            Sql.optional(joined > 1 && dice.percent(10) ? "/* +STRAIGHT_JOIN */ " : ""),
            Sql.list(", ", items),
            from.sql(),
            where,
            grouping)
        .withRole(types);
  }

  private Sql where(Scope rows, boolean isTop) {
    List<Sql> conjuncts = new ArrayList<>();
    if (!rows.outer().isEmpty() && dice.percent(75)) {
      conjuncts.add(expressions.link(rows.own(), rows.outer()));
    }
    if (isTop && hasTablesLeft() && dice.percent(55)) {
      conjuncts.add(expressions.subqueryCondition(rows));
    }
    if (isTop && dice.percent(10)) {
      conjuncts.add(expressions.link(rows.own(), rows.own()));
    }
    while (dice.percent(28)) {
      conjuncts.add(expressions.condition(rows));
    }
    return conjuncts.stream()
        .reduce(ExpressionGenerator::and)
        .map(condition -> Sql.optional(" WHERE {0}", condition))
        .orElse(Sql.text(""));
  }

  private List<Field> keys(Scope rows) {
    return Stream.generate(() -> dice.pick(rows.own())).limit(dice.below(3)).distinct().toList();
  }

  private Sql groupBy(List<Field> keys) {
    if (keys.isEmpty()) {
      return Sql.text(" GROUP BY ()");
    }
    String list = keys.stream().map(Field::name).collect(Collectors.joining(", "));
    return Sql.text(
        " GROUP BY " + (dice.percent(85) ? list : dice.pick("ROLLUP", "CUBE") + " (" + list + ")"));
  }

  private Sql having(Scope rows, Scope groups) {
    Sql condition =
        dice.percent(50)
            ? expressions.condition(groups)
            : Sql.value(
                Type.BOOLEAN,
                "({0} " + dice.pick("<", ">=", "<>") + " {1})",
                expressions.aggregate(Type.INTEGER, rows),
                expressions.value(Type.INTEGER, groups));
    return Sql.optional(" HAVING {0}", condition);
  }

  private Source from(int count, Scope scope) {
    tablesLeft -= count;
    return joinTree(count, scope);
  }

  /** Joins tables that have been taken from {@code tablesLeft} already. */
  private Source joinTree(int count, Scope scope) {
    if (count == 1) {
      tablesLeft++;
      if (!commonTypes.isEmpty()
          && combinations * commonCombinations <= MOST_COMBINATIONS
          && dice.percent(60)) {
        tablesLeft--;
        combinations *= commonCombinations;
        return named(Sql.text("common"), commonTypes);
      }
      return dice.percent(85) ? table() : dice.percent(85) ? derived("", scope) : usingChain();
    }
    int rightCount = dice.percent(70) ? 1 : dice.between(1, count - 1);
    Source left = joinTree(count - rightCount, scope);
    if (rightCount == 1 && dice.percent(8)) {
      tablesLeft++;
      Source right = derived("LATERAL ", scope.withOwn(left.fields()).nest(List.of()));
      Sql on =
          dice.percent(70) ? Sql.text("TRUE") : expressions.link(left.fields(), right.fields());
      return join(left, dice.pick("JOIN ", "LEFT JOIN "), right, Sql.text(" ON {0}", on));
    }
    Source right = joinTree(rightCount, scope);
    if (dice.percent(4)) {
      return join(left, "CROSS JOIN ", right, Sql.text(""));
    }
    Sql on = expressions.link(left.fields(), right.fields());
    if (dice.percent(22)) {
      Scope pairs = scope.withOwn(Scope.concat(left.fields(), right.fields()));
      on = ExpressionGenerator.and(on, expressions.condition(pairs));
    }
    return join(left, joinType(), right, Sql.text(" ON {0}", on));
  }

  private String joinType() {
    return dice.pick("", "", "", "LEFT ", "LEFT ", "LEFT ", "RIGHT ", "FULL ") + "JOIN ";
  }

  private Source join(Source left, String keywords, Source right, Sql condition) {
    Sql hint =
        Sql.optional(dice.percent(8) ? dice.pick("/* +SHUFFLE */ ", "/* +BROADCAST */ ") : "");
    String template = "{0} " + keywords + "{1}" + (right.isJoin() ? "({2})" : "{2}") + "{3}";
    return new Source(
        Sql.text(template, left.sql(), hint, right.sql(), condition).withRole(FROM_ITEM),
        Scope.concat(left.fields(), right.fields()),
        true);
  }

  private Source table() {
    tablesLeft--;
    DataTable table = dice.pick(tables);
    if (combinations * table.rows().size() > MOST_COMBINATIONS) {
      table = tables.get(0);
    }
    combinations *= Math.max(1, table.rows().size());
    String alias = "x" + aliases++;
    List<Field> fields =
        table.columns().stream().map(c -> new Field(alias + "." + c.name(), c.type())).toList();
    return new Source(Sql.text(table.name() + " " + alias).withRole(FROM_ITEM), fields, false);
  }

  private Source derived(String prefix, Scope scope) {
    List<Type> types = types();
    return named(Sql.text(prefix + "({0})", query(types, scope)), types);
  }

  private Source usingChain() {
    Source first = table();
    Source second = table();
    Sql chain = Sql.text("{0} " + joinType() + "{1} USING (a)", first.sql(), second.sql());
    if (hasTablesLeft()) {
      chain =
          Sql.text(
              "{0}{1}", chain, Sql.optional(" " + joinType() + "{0} USING (a)", table().sql()));
    }
    Sql query =
        Sql.text(
            "SELECT a AS c0, {0} AS c1, {1} AS c2 FROM {2}",
            expressions.operand(Type.INTEGER, first.fields()),
            expressions.operand(Type.INTEGER, second.fields()),
            chain);
    return named(Sql.text("({0})", query), Collections.nCopies(3, Type.INTEGER));
  }

  private Source named(Sql relation, List<Type> types) {
    String alias = "x" + aliases++;
    List<Field> fields =
        IntStream.range(0, types.size())
            .mapToObj(i -> new Field(alias + ".c" + i, types.get(i)))
            .toList();
    return new Source(Sql.text("{0} " + alias, relation).withRole(FROM_ITEM), fields, false);
  }

  private List<Type> types() {
    List<Type> types = new ArrayList<>(List.of(Type.INTEGER));
    for (int more = dice.between(1, 3); more > 0; more--) {
      types.add(dice.percent(15) ? Type.BOOLEAN : expressions.keyType());
    }
    return types;
  }

  private int fewTables() {
    return dice.percent(65) ? 1 : dice.between(1, Math.max(1, Math.min(3, tablesLeft)));
  }
}
