package dev.dovetail.estimates;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Resources;
import com.google.common.math.Quantiles;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Properties;

/**
 * How far the estimated rows of some joins are off, on tables in Parquet files. The measure is the
 * q-error: the factor between an estimate and the truth, either way.
 */
public record EstimateErrors(Spread automatic, Spread computed, Spread duckdb) {
  private static final long SEED = 2;

  /** The errors of one estimator. */
  public record Spread(double median, double ninetieth) {
    static Spread of(List<Double> errors) {
      return new Spread(
          Quantiles.median().compute(errors), Quantiles.percentiles().index(90).compute(errors));
    }
  }

  /** On some generated joins of the skewed, correlated tables of a forum. */
  public static EstimateErrors onForum(int count, Path folder) throws IOException, SQLException {
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
      run(duckdb, Resources.toString(Resources.getResource("estimates/forum.sql"), UTF_8));
      ForumQueries generator = new ForumQueries(duckdb, SEED);
      List<ForumQueries.Query> queries = new ArrayList<>();
      while (queries.size() < count) {
        queries.add(generator.next());
      }
      return measure(duckdb, queries, folder);
    }
  }

  /** On the tables that DuckDB makes of a script, and queries that start with SELECT COUNT(*). */
  public static EstimateErrors on(String setup, Collection<String> counts, Path folder)
      throws IOException, SQLException {
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
      run(duckdb, setup);
      List<ForumQueries.Query> queries = new ArrayList<>();
      for (String sql : counts) {
        String from = sql.replaceFirst("(?i)\\s*SELECT\\s+COUNT\\(\\*\\)", "");
        double rows = Double.parseDouble(run(duckdb, "SELECT COUNT(*) " + from).get(0));
        queries.add(new ForumQueries.Query(from, Math.max(1, rows)));
      }
      return measure(duckdb, queries, folder);
    }
  }

  private static EstimateErrors measure(
      Connection duckdb, List<ForumQueries.Query> queries, Path folder)
      throws IOException, SQLException {
    Properties properties = new Properties();
    properties.put("file_root", folder.toString());
    try (Connection dovetail = DriverManager.getConnection("jdbc:dovetail:", properties)) {
      List<String> tables = run(duckdb, "SELECT table_name FROM duckdb_tables()");
      for (String table : tables) {
        Path file = folder.resolve(table + ".parquet").toAbsolutePath();
        run(duckdb, "COPY " + table + " TO '" + file + "'");
        run(
            dovetail,
            "CREATE EXTERNAL TABLE " + table + " STORED AS PARQUET LOCATION '" + file + "'");
      }
      Spread automatic = errors(dovetail, "cardinality", queries);
      for (String table : tables) {
        run(dovetail, "COMPUTE STATS " + table);
      }
      return new EstimateErrors(
          automatic,
          errors(dovetail, "cardinality", queries),
          errors(duckdb, "Estimated Cardinality", queries));
    }
  }

  /** A plan's estimate is the field of some name that is nearest to its root. */
  private static Spread errors(Connection engine, String field, List<ForumQueries.Query> queries)
      throws IOException, SQLException {
    List<Double> errors = new ArrayList<>();
    for (ForumQueries.Query query : queries) {
      String sql = "EXPLAIN (FORMAT JSON) SELECT 1 " + query.from();
      JsonNode plan = new ObjectMapper().readTree(String.join("\n", run(engine, sql)));
      JsonNode root = plan.isArray() ? plan.at("/0/extra_info") : plan;
      double rows = Math.max(1, Double.parseDouble(root.findValue(field).asText()));
      errors.add(Math.max(rows / query.rows(), query.rows() / rows));
    }
    return Spread.of(errors);
  }

  /** The last column of what a statement returns. */
  private static List<String> run(Connection connection, String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          values.add(result.getString(result.getMetaData().getColumnCount()));
        }
      }
    }
    return values;
  }
}
