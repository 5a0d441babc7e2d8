package dev.dovetail.estimates;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.lessThan;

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
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds estimates to a bound on skewed, correlated data. The measure is the q-error: the factor by
 * which an estimate is off, either way.
 */
class SkewedEstimatesTest {
  private static final int QUERIES = Integer.getInteger("dovetail.queries", 100);
  private static final long SEED = 2;

  @Test
  void manyToManyJoinsWithFilters(@TempDir Path folder) throws Exception {
    Properties properties = new Properties();
    properties.put("file_root", folder.toString());
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Connection dovetail = DriverManager.getConnection("jdbc:dovetail:", properties)) {
      run(duckdb, Resources.toString(Resources.getResource("estimates/forum.sql"), UTF_8));
      for (String table : run(duckdb, "SELECT table_name FROM duckdb_tables()")) {
        Path file = folder.resolve(table + ".parquet");
        run(duckdb, "COPY " + table + " TO '" + file + "'");
        run(
            dovetail,
            "CREATE EXTERNAL TABLE " + table + " STORED AS PARQUET LOCATION '" + file + "'");
        run(dovetail, "COMPUTE STATS " + table);
      }
      ForumQueries queries = new ForumQueries(duckdb, SEED);
      List<Double> ours = new ArrayList<>();
      List<Double> theirs = new ArrayList<>();
      while (ours.size() < QUERIES) {
        ForumQueries.Query query = queries.next();
        String explain = "EXPLAIN (FORMAT JSON) SELECT 1 " + query.from();
        ours.add(error(json(dovetail, explain).findValue("cardinality"), query.rows()));
        theirs.add(
            error(json(duckdb, explain).at("/0/extra_info/Estimated Cardinality"), query.rows()));
      }
      String figures = "q-error of Dovetail " + summary(ours) + ", of DuckDB " + summary(theirs);
      System.out.println(figures);
      assertThat(figures, percentile(ours, 50), lessThan(2.0));
      assertThat(figures, percentile(ours, 90), lessThan(15.0));
    }
  }

  private static double error(JsonNode estimate, double actual) {
    double rows = Math.max(1, Double.parseDouble(estimate.asText()));
    return Math.max(rows / actual, actual / rows);
  }

  private static String summary(List<Double> errors) {
    return "(median %.2f, 90th percentile %.1f)"
        .formatted(percentile(errors, 50), percentile(errors, 90));
  }

  private static double percentile(List<Double> errors, int index) {
    return Quantiles.percentiles().index(index).compute(errors);
  }

  private static JsonNode json(Connection connection, String sql) throws SQLException, IOException {
    return new ObjectMapper().readTree(String.join("\n", run(connection, sql)));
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
