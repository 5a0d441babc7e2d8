package dev.dovetail.benchmark;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Optional;

/** The command behind {@code ./benchmark}. It exits with 1 if any answer was wrong. */
public final class Benchmark {
  /** A named measurement. */
  private record Suite(String name, String description, Body body) {}

  /** What a suite does. */
  private interface Body {
    void run(Settings settings, Report report) throws Exception;
  }

  private static final List<Suite> SUITES =
      List.of(
          new Suite(
              "tpch", "TPC-H in memory, beside DuckDB and stock Calcite", TpchSuites::inMemory),
          new Suite(
              "profile", "TPC-H on Dovetail alone, recorded to --jfr FILE", TpchSuites::profile),
          new Suite(
              "parquet",
              "TPC-H from Parquet files, beside DuckDB on the same files",
              TpchSuites::parquet),
          new Suite(
              "write", "Writing TPC-H's lineitem from memory, beside DuckDB", WriteSuite::run),
          new Suite(
              "shuffled",
              "TPC-H with each FROM clause shuffled, beside the written order",
              TpchSuites::shuffled),
          new Suite(
              "adapter",
              "TPC-H on an adapter's row tables, beside DuckDB and stock Calcite",
              TpchSuites::adapter),
          new Suite(
              "threads",
              "TPC-H with THREADS=1, beside THREADS=2; then DuckDB likewise",
              TpchSuites::threads),
          new Suite(
              "workload",
              "The queries of --queries on the tables of --setup, beside DuckDB",
              WorkloadSuite::run),
          new Suite(
              "estimates",
              "The errors of estimates on a skewed forum, or on the COUNT(*) --queries of --setup, beside DuckDB",
              EstimatesSuite::run),
          new Suite(
              "planning",
              "Planning chains, stars, cycles and cliques, beside DuckDB",
              PlanningSuite::run),
          new Suite(
              "planning-share",
              "The time that planning each TPC-H query takes, beside its execution",
              TpchSuites::planningShare),
          new Suite(
              "prepared",
              "A prepared three-way join of 10,000 rows, with parameters, beside DuckDB",
              PreparedSuite::run),
          new Suite(
              "start", "./dovetail -e \"SELECT 1\", beside the shell of --older", StartSuite::run),
          new Suite(
              "spill",
              "A join with a tenth of the memory that it needs, beside all of it",
              PressureSuites::spill),
          new Suite(
              "growth",
              "A join, windows and ordered aggregates with ten times the data, beside the smaller",
              PressureSuites::growth),
          new Suite(
              "algorithms",
              "Each join algorithm with ten times the rows, beside the smaller join",
              AlgorithmSuite::run),
          new Suite(
              "large-join",
              "30 million rows joined to 30 million, beside DuckDB, and on one thread beside two",
              LargeJoinSuite::run),
          new Suite(
              "serial",
              "The time of each TPC-H query during which only one thread has work, beside all of it",
              TpchSuites::serial),
          new Suite(
              "skew",
              "A partitioned join with half its rows on one key, beside a uniform one",
              PressureSuites::skew),
          new Suite(
              "concurrency",
              "32 connections on TPC-H and hard statements, with random cancels and dropped connections",
              ConcurrencySuite::run),
          new Suite(
              "federation",
              "A selective join across two databases, beside stock Calcite",
              FederationSuite::run),
          new Suite(
              "flink",
              "TPC-H on Flink, ordered by Dovetail beside Flink's own order",
              FlinkSuite::run),
          new Suite(
              "spark-answers",
              "TPC-H under each distribution, and generated queries, on Spark",
              SparkSuites::answers),
          new Suite(
              "spark-sql",
              "TPC-H from Parquet files on a cluster, beside Spark SQL",
              SparkSuites::besideSparkSql),
          new Suite(
              "spark-crossover",
              "Broadcast beside shuffle on a cluster, over sizes and link speeds, and what cost chooses",
              CrossoverSuite::run),
          new Suite(
              "spark-failures",
              "A worker killed, and a link cut, in the middle of a shuffle on a cluster",
              FailureSuite::run),
          new Suite(
              "spark-costs",
              "What a task, a block, a shuffle and a broadcast cost on a cluster",
              SparkCostsSuite::run));

  private Benchmark() {}

  public static void main(String[] words) throws Exception {
    Optional<Suite> suite =
        SUITES.stream().filter(each -> words.length > 0 && each.name.equals(words[0])).findFirst();
    Settings settings;
    try {
      checkArgument(suite.isPresent(), "Name a suite.");
      settings = new Settings(List.of(words).subList(1, words.length));
    } catch (IllegalArgumentException e) {
      System.err.printf("%s%n%nUsage: benchmark SUITE [options]%n%n", e.getMessage());
      SUITES.forEach(each -> System.err.printf("  %-15s %s%n", each.name, each.description));
      System.err.printf("%n%s", Settings.USAGE);
      System.exit(2);
      return;
    }
    Report report = new Report(System.out);
    report.note(
        "%s: %d cores, %s, Java %s, %d MB heap",
        suite.get().description,
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        Runtime.version().feature(),
        Runtime.getRuntime().maxMemory() >> 20);
    try {
      suite.get().body.run(settings, report);
    } catch (Settings.Misuse e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
    System.exit(report.allRight() ? 0 : 1);
  }
}
