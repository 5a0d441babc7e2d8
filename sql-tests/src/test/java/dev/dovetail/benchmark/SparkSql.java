package dev.dovetail.benchmark;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Spark SQL on the running SparkContext, with TPC-H analysed and all of its planning on. */
final class SparkSql {
  private static final List<String> SWITCHES =
      List.of(
          "ansi.doubleQuotedIdentifiers",
          "cbo.enabled",
          "cbo.joinReorder.enabled",
          "cbo.planStats.enabled",
          "adaptive.enabled");

  private final Reflected session;

  SparkSql(Hosts hosts) {
    System.setProperty(
        "spark.sql.warehouse.dir", hosts.folder().resolve(Hosts.DRIVER).resolve("sql").toString());
    session = Reflected.callStatic("sql.SparkSession", "builder").call("getOrCreate");
    SWITCHES.forEach(name -> query("SET spark.sql." + name + "=true"));
    // One task for each core, as Dovetail has. The default of 200 would slow it.
    query("SET spark.sql.shuffle.partitions=" + hosts.workers().size());
  }

  /** Makes each Parquet file a table, in place of those of another scale. */
  void addFiles(Settings settings) throws IOException, SQLException {
    for (String table : TpchData.TABLES) {
      query("DROP TABLE IF EXISTS " + table);
      query(
          "CREATE TABLE %s USING parquet LOCATION %s"
              .formatted(table, Engine.quote(TpchData.file(settings, table))));
      if (settings.analyze) {
        query("ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR ALL COLUMNS");
        checkState(
            query("EXPLAIN COST SELECT * FROM " + table).toString().contains("rowCount="),
            "Spark SQL plans without the statistics of %s",
            table);
      }
    }
  }

  ResultRows query(String standard) {
    // Spark has no DECIMAL '0.06', and reads 0.06 as a decimal.
    String sql = standard.replaceAll("(?i)decimal '([0-9.]+)'", "$1");
    return new ResultRows(
        session.call("sql", sql).call("collectAsList").elements().stream()
            .map(SparkSql::values)
            .toList());
  }

  private static List<Object> values(Reflected row) {
    return row.call("values").elements().stream()
        .map(field -> ResultRows.comparable(field.value()))
        .toList();
  }
}
