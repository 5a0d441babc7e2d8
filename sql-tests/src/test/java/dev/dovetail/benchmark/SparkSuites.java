package dev.dovetail.benchmark;

import dev.dovetail.differential.Differential;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/** TPC-H on Spark. */
final class SparkSuites {
  private static final String LOCAL_CLUSTER = "local-cluster[2,1,3072]";
  private static final double WARM_UP_SCALE = 0.1;
  private static final String GENERATED = "generated";

  /** The differential tester's first and last seed. Each has 100 queries. */
  private static final List<String> SEEDS = List.of("1", "5");

  private SparkSuites() {}

  /** Answers need no network, so outside {@code ./cluster} two local processes will do. */
  private static Engine onSpark(Settings settings) throws SQLException {
    if (Hosts.find().isPresent()) {
      return Hosts.around().connect(settings);
    }
    Properties properties = new Properties();
    properties.setProperty("spark_master", LOCAL_CLUSTER);
    return Engine.dovetail(settings, properties);
  }

  /** The cases are the three distributions of TPC-H, and then the generated queries. */
  static void answers(Settings settings, Report report) throws Exception {
    Map<String, String> cases = new LinkedHashMap<>();
    Stream.of("AUTOMATIC", "BROADCAST", "PARTITIONED", GENERATED)
        .forEach(name -> cases.put(name, name));
    List<String> chosen = new ArrayList<>(settings.chosen(cases).keySet());
    boolean generates = chosen.remove(GENERATED);
    try (Engine dovetail = onSpark(settings)) {
      if (!chosen.isEmpty()) {
        tpch(settings, report, dovetail, chosen);
      }
      if (generates && report.allRight()) {
        // Its connections share the cluster that this one keeps running. It sets the exit status.
        String master = Hosts.find().map(Hosts::master).orElse(LOCAL_CLUSTER);
        Differential.main(
            new String[] {SEEDS.get(0), SEEDS.get(1), "modes=1", "spark_master=" + master});
      }
    }
  }

  private static void tpch(
      Settings settings, Report report, Engine dovetail, List<String> distributions)
      throws IOException, SQLException {
    try (Engine duckdb = TpchData.duckdb(settings, "VIEW")) {
      TpchData.addFiles(settings, dovetail);
      Map<String, String> queries = TpchData.queries();
      for (String distribution : distributions) {
        int right = 0;
        for (Map.Entry<String, String> query : queries.entrySet()) {
          Optional<String> difference =
              dovetail
                  .queryWith("JOIN_DISTRIBUTION_TYPE=" + distribution, query.getValue())
                  .differenceFrom(duckdb.query(query.getValue()));
          difference.ifPresent(text -> report.note("%s %s", query.getKey(), report.wrong(text)));
          right += difference.isEmpty() ? 1 : 0;
        }
        report.note("%s: %d of %d right", distribution, right, queries.size());
      }
    }
  }

  /** Both engines first run the queries at a small scale, for the JIT compiler's sake. */
  static void besideSparkSql(Settings settings, Report report) throws Exception {
    Hosts hosts = Hosts.around();
    Map<String, String> queries = settings.chosen(TpchData.queries());
    // Both share one application, so it gets the defaults that Spark SQL counts on.
    System.setProperty("spark.shuffle.compress", "true");
    System.setProperty("spark.memory.fraction", "0.6");
    try (Engine duckdb = TpchData.duckdb(settings, "VIEW");
        Engine dovetail = hosts.connect(settings)) {
      SparkSql peer = new SparkSql(hosts);
      Settings small = settings.atScale(Math.min(settings.scale, WARM_UP_SCALE));
      try (Engine warming = hosts.connect(small)) {
        TpchData.addFiles(small, warming);
        peer.addFiles(small);
        Rivals.warmUp(warming::query, queries.values(), small);
        Rivals.warmUp(peer::query, queries.values(), small);
      }
      TpchData.addFiles(settings, dovetail);
      peer.addFiles(settings);
      report.startTable("Dovetail ms", "Spark SQL ms");
      for (Map.Entry<String, String> query : queries.entrySet()) {
        String sql = query.getValue();
        List<Timing> timings =
            Timing.alreadyWarm(settings.runs, () -> dovetail.query(sql), () -> peer.query(sql));
        report.row(query.getKey(), timings, duckdb.query(sql));
      }
      report.endTable();
    }
  }
}
