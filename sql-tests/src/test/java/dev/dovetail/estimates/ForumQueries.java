package dev.dovetail.estimates;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Draws many-to-many joins of 2 to 8 of the forum's tables, with filters on values that occur. */
final class ForumQueries {
  /**
   * A join and its true size.
   *
   * @param from the query from its FROM on
   */
  record Query(String from, double rows) {}

  /** A table, its columns that hold a member's and a post's id, and those to filter on. */
  private record Table(String name, String memberKey, String postKey, List<String> filterable) {
    String key(boolean member) {
      return member ? memberKey : postKey;
    }
  }

  /** A table in a query's tree, joined to its parent on the member's or on the post's id. */
  private record Node(Table table, boolean onMember, List<String> filters, List<Node> children) {}

  private static final List<Table> TABLES =
      List.of(
          new Table(
              "members",
              "id",
              null,
              List.of("created", "reputation", "views", "upvotes", "downvotes")),
          new Table(
              "posts",
              "member_id",
              "id",
              List.of(
                  "created", "kind", "score", "views", "answers", "comment_count", "favourites")),
          new Table("comments", "member_id", "post_id", List.of("created", "score")),
          new Table("votes", "member_id", "post_id", List.of("created", "kind", "bounty")),
          new Table("edits", "member_id", "post_id", List.of("created", "kind")),
          new Table("badges", "member_id", null, List.of("created")),
          new Table("links", null, "post_id", List.of("created", "kind")),
          new Table("tags", null, "post_id", List.of("uses")));

  private final Connection duckdb;
  private final Random random;

  ForumQueries(Connection duckdb, long seed) {
    this.duckdb = duckdb;
    this.random = new Random(seed);
  }

  /** The next query whose result is not empty. */
  Query next() throws SQLException {
    while (true) {
      List<Node> nodes = tree(2 + random.nextInt(TABLES.size() - 1));
      double rows =
          Double.parseDouble(
              value(
                  "SELECT coalesce(sum(" + weight(nodes.get(0)) + "), 0)" + source(nodes.get(0))));
      if (rows > 0 && nodes.size() > 1) {
        return new Query(from(nodes), rows);
      }
    }
  }

  private List<Node> tree(int size) throws SQLException {
    List<Table> tables = new ArrayList<>(TABLES);
    Collections.shuffle(tables, random);
    boolean preferred = random.nextBoolean();
    List<Node> nodes = new ArrayList<>();
    for (Table table : tables.subList(0, size)) {
      boolean onMember = table.key(preferred) != null ? preferred : !preferred;
      Node parent =
          nodes.stream().filter(node -> node.table.key(onMember) != null).findFirst().orElse(null);
      if (parent != null || nodes.isEmpty()) {
        Node node = new Node(table, onMember, filters(table), new ArrayList<>());
        nodes.add(node);
        if (parent != null) {
          parent.children.add(node);
        }
      }
    }
    return nodes;
  }

  private List<String> filters(Table table) throws SQLException {
    List<String> filters = new ArrayList<>();
    for (String name : table.filterable) {
      if (random.nextInt(3) == 0) {
        String column = table.name + "." + name;
        String operator = name.equals("kind") ? "=" : random.nextBoolean() ? "<=" : ">=";
        // Most bounds keep most rows, and so cut off just the tail that matters to a join.
        double cut = Math.pow(random.nextDouble(), 3);
        double quantile =
            operator.equals("=") ? random.nextDouble() : operator.equals("<=") ? 1 - cut : cut;
        String bound =
            value(
                "SELECT quantile_disc("
                    + column
                    + ", "
                    + quantile
                    + ")::VARCHAR FROM "
                    + table.name);
        filters.add(
            column
                + " "
                + operator
                + " "
                + (name.equals("created") ? "TIMESTAMP '" + bound + "'" : bound));
      }
    }
    return filters;
  }

  private static String from(List<Node> nodes) {
    List<String> conjuncts = new ArrayList<>();
    for (Node node : nodes) {
      node.children.forEach(
          child -> conjuncts.add(key(node, child.onMember) + " = " + key(child, child.onMember)));
      conjuncts.addAll(node.filters);
    }
    return "FROM "
        + String.join(", ", nodes.stream().map(node -> node.table.name).toList())
        + " WHERE "
        + String.join(" AND ", conjuncts);
  }

  /** The joins have up to trillions of rows, so each subtree is counted by key instead. */
  private static String source(Node node) {
    StringBuilder sql = new StringBuilder(" FROM " + node.table.name);
    for (Node child : node.children) {
      sql.append(
          " JOIN (SELECT %s AS k, sum(%s) AS n%s GROUP BY 1) by_%s ON by_%4$s.k = %s"
              .formatted(
                  key(child, child.onMember),
                  weight(child),
                  source(child),
                  child.table.name,
                  key(node, child.onMember)));
    }
    return sql + (node.filters.isEmpty() ? "" : " WHERE " + String.join(" AND ", node.filters));
  }

  private static String weight(Node node) {
    StringBuilder product = new StringBuilder("1::DOUBLE");
    node.children.forEach(child -> product.append(" * by_").append(child.table.name).append(".n"));
    return product.toString();
  }

  private static String key(Node node, boolean member) {
    return node.table.name + "." + node.table.key(member);
  }

  private String value(String sql) throws SQLException {
    try (Statement statement = duckdb.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      return result.getString(1);
    }
  }
}
