package dev.dovetail.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Any queries on any data. DuckDB makes the tables, and Dovetail copies them into its own. */
final class WorkloadSuite {
  private static final Pattern QUERY = Pattern.compile("(?ms)^-- (\\S+)$(.*?);$");

  private WorkloadSuite() {}

  /** Those of {@code --queries}, by name. */
  static Map<String, String> queries(Settings settings) throws IOException {
    if (settings.setup == null || settings.queries == null) {
      throw new Settings.Misuse("Give --setup and --queries.");
    }
    Map<String, String> queries = new LinkedHashMap<>();
    QUERY
        .matcher(Files.readString(settings.queries))
        .results()
        .forEach(query -> queries.put(query.group(1), query.group(2)));
    return queries;
  }

  static void run(Settings settings, Report report) throws Exception {
    Map<String, String> queries = queries(settings);
    try (Engine duckdb = Engine.duckdb()) {
      duckdb.execute(Files.readString(settings.setup));
      BesideDuckdb.compare(queries, duckdb, () -> copyOf(duckdb, settings), settings, report);
    }
  }

  private static Engine copyOf(Engine duckdb, Settings settings) throws SQLException {
    Engine dovetail = Engine.dovetail(settings);
    for (List<Object> row : duckdb.query("SELECT table_name FROM duckdb_tables()").rows()) {
      String table = "\"" + row.get(0) + "\"";
      dovetail.rootSchema().add("copied_rows", RowList.copyOf(duckdb, table));
      dovetail.execute("CREATE TABLE " + table + " AS SELECT * FROM copied_rows");
      dovetail.rootSchema().removeTable("copied_rows");
      if (settings.analyze) {
        dovetail.execute("COMPUTE STATS " + table);
      }
    }
    return dovetail;
  }
}
