package dev.dovetail.benchmark;

import com.google.common.base.Splitter;
import com.google.common.math.Quantiles;
import dev.dovetail.planner.options.Sizes;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/**
 * Measures the unit costs from which the limits of a larger cluster are worked out. Most are CPU
 * times, since the hosts share this machine's cores. The cases are spark and joins.
 */
final class SparkCostsSuite {
  private static final int TASKS = 2000;

  /** Spark writes a shuffle in one way up to 200 partitions, and in another above. */
  private static final List<Integer> PARTITIONS = List.of(160, 400);

  private static final long PROBE_ROWS = 3_600_000;
  private static final String SPEED = "100mbit";
  private static final double MEGABYTE = 1 << 20;

  /** What some work took. Bytes in and out are those of the driver's link. */
  private record Usage(
      double millis,
      double driverMillis,
      double executorMillis,
      double bytesIn,
      double bytesOut,
      double workerBytes) {
    Usage minus(Usage other) {
      return new Usage(
          millis - other.millis,
          driverMillis - other.driverMillis,
          executorMillis - other.executorMillis,
          bytesIn - other.bytesIn,
          bytesOut - other.bytesOut,
          workerBytes - other.workerBytes);
    }
  }

  private final Settings settings;
  private final Report report;
  private final Hosts hosts = Hosts.around();

  private SparkCostsSuite(Settings settings, Report report) {
    this.settings = settings;
    this.report = report;
  }

  static void run(Settings settings, Report report) throws Exception {
    new SparkCostsSuite(settings, report).run();
  }

  private void run() throws Exception {
    Set<String> parts = settings.chosen(Map.of("spark", "", "joins", "")).keySet();
    hosts.control("speed", Hosts.FULL_SPEED);
    try (Engine duckdb = Engine.duckdb();
        Engine dovetail = hosts.connect(settings)) {
      report.note("%njars: %s sent to an executor", Sizes.format((double) jarBytes()));
      if (parts.contains("spark")) {
        tasksAndBlocks();
      }
      if (parts.contains("joins")) {
        dovetail.execute("SET RUNTIME_FILTER_MODE=OFF");
        JoinTables tables = JoinTables.create(PROBE_ROWS, settings, hosts, dovetail, duckdb);
        work(dovetail, tables);
        traffic(dovetail, tables);
      }
    }
  }

  /** These tasks do nothing and these blocks have one value, so all of the cost is Spark's. */
  private void tasksAndBlocks() throws Exception {
    Usage tasks = measure(() -> rdd(TASKS, TASKS).call("count"));
    report.note(
        "a task: %.2f ms of the driver's CPU, %.2f ms of an executor's",
        tasks.driverMillis / TASKS, tasks.executorMillis / TASKS);
    int workers = hosts.workers().size();
    report.note(
        "a stage with one task for each executor: %.0f ms",
        measure(() -> rdd(workers, workers).call("count")).millis);
    for (int partitions : PARTITIONS) {
      int blocks = partitions * partitions;
      Usage shuffle =
          measure(() -> rdd(blocks, partitions).call("repartition", partitions).call("count"));
      report.note(
          "a block of a shuffle with %d partitions: %.0f microseconds of executors' CPU",
          partitions,
          1000 * (shuffle.executorMillis - 2 * partitions * tasks.executorMillis / TASKS) / blocks);
    }
  }

  private static Reflected rdd(int values, int partitions) {
    return Hosts.spark().call("parallelize", Collections.nCopies(values, 0), partitions);
  }

  private static long jarBytes() {
    String jars = (String) Hosts.spark().call("getConf").call("get", "spark.jars").value();
    return Splitter.on(',')
        .splitToStream(jars)
        .mapToLong(jar -> new File(URI.create(jar)).length())
        .sum();
  }

  /** Each is the difference from a join that sends and builds next to nothing. */
  private void work(Engine dovetail, JoinTables tables) throws Exception {
    Usage least = measure(() -> dovetail.query(tables.join(64, "BROADCAST")));
    Usage shuffle = measure(() -> dovetail.query(tables.join(64, "SHUFFLE"))).minus(least);
    Usage build = measure(() -> dovetail.query(tables.join(2, "BROADCAST"))).minus(least);
    long built = (tables.buildRows(2) - tables.buildRows(64)) * hosts.workers().size();
    report.note(
        "a core shuffles %.0f MB a second, and receives and builds %.0f MB of a broadcast",
        megabytes(tables.probeRows()) / shuffle.executorMillis * 1000,
        megabytes(built) / build.executorMillis * 1000);
  }

  private void traffic(Engine dovetail, JoinTables tables) throws Exception {
    double unhindered = measure(() -> dovetail.query(tables.join(64, "SHUFFLE"))).millis;
    hosts.control("speed", SPEED);
    Usage shuffle = measure(() -> dovetail.query(tables.join(64, "SHUFFLE")));
    report.note(
        "a partitioned join of %.1f MB at %s: %.0f ms, beside %.0f at full speed; %.1f MB out of the workers",
        megabytes(tables.probeRows() + tables.buildRows(64)),
        SPEED,
        shuffle.millis,
        unhindered,
        shuffle.workerBytes / MEGABYTE);
    for (int ratio : List.of(8, 2)) {
      Usage usage = measure(() -> dovetail.query(tables.join(ratio, "BROADCAST")));
      report.note(
          "a broadcast join of %.1f MB at %s: %.0f ms; %.1f MB into the driver, and %.2f times that out",
          megabytes(tables.buildRows(ratio)),
          SPEED,
          usage.millis,
          usage.bytesIn / MEGABYTE,
          usage.bytesOut / usage.bytesIn);
    }
  }

  private static double megabytes(long rows) {
    return rows * JoinTables.ROW_BYTES / MEGABYTE;
  }

  /** The median of each figure. */
  private Usage measure(Callable<?> work) throws Exception {
    List<Usage> runs = new ArrayList<>();
    for (int run = -settings.warmUpPasses; run < settings.runs; run++) {
      Usage before = soFar();
      work.call();
      if (run >= 0) {
        runs.add(soFar().minus(before));
      }
    }
    return new Usage(
        median(runs, Usage::millis),
        median(runs, Usage::driverMillis),
        median(runs, Usage::executorMillis),
        median(runs, Usage::bytesIn),
        median(runs, Usage::bytesOut),
        median(runs, Usage::workerBytes));
  }

  private static double median(List<Usage> runs, ToDoubleFunction<Usage> figure) {
    return Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
  }

  private Usage soFar() {
    return new Usage(
        System.nanoTime() / 1e6,
        cpuMillis(ProcessHandle.current()),
        hosts.executors().stream().mapToDouble(SparkCostsSuite::cpuMillis).sum(),
        hosts.receivedBytes(Hosts.DRIVER),
        hosts.sentBytes(Hosts.DRIVER),
        hosts.workers().stream().mapToLong(hosts::sentBytes).sum());
  }

  /** Leaves out the JIT compiler's threads, whose work a long-lived process has behind it. */
  private static double cpuMillis(ProcessHandle process) {
    File[] threads = new File("/proc/" + process.pid(), "task").listFiles();
    return process.info().totalCpuDuration().orElseThrow().toMillis()
        - Arrays.stream(threads).mapToDouble(thread -> compilerMillis(thread.toPath())).sum();
  }

  private static double compilerMillis(Path thread) {
    try {
      String nanos = Files.readString(thread.resolve("schedstat")).split(" ", 2)[0];
      return Files.readString(thread.resolve("comm")).contains("Compiler")
          ? Long.parseLong(nanos) / 1e6
          : 0;
    } catch (IOException ended) {
      return 0;
    }
  }
}
