package dev.dovetail.benchmark;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;

/**
 * The cluster that {@code ./cluster} has made around this JVM, which is its driver.
 *
 * @param folder has each host's disk under the host's name
 */
record Hosts(String master, Path folder, List<String> workers) {
  static final String DRIVER = "driver";

  /** More than this machine can carry, for work that is not timed. */
  static final String FULL_SPEED = "100gbit";

  static Optional<Hosts> find() {
    return Optional.ofNullable(System.getenv("CLUSTER_MASTER"))
        .map(
            master ->
                new Hosts(
                    master,
                    Path.of(System.getenv("CLUSTER_FOLDER")),
                    IntStream.rangeClosed(1, Integer.parseInt(System.getenv("CLUSTER_WORKERS")))
                        .mapToObj(number -> "worker" + number)
                        .toList()));
  }

  static Hosts around() {
    return find()
        .orElseThrow(
            () -> new Settings.Misuse("This suite needs the hosts that ./benchmark makes."));
  }

  /** Returns once each worker has an executor. The JVM's own {@code spark.*} properties win. */
  Engine connect(Settings settings) throws SQLException {
    Map.of(
            "spark.executor.memory", "2g",
            // These are on the workers already. The driver sends the rest of its class path.
            "spark.executor.extraClassPath", System.getenv("CLUSTER_CLASS_PATH"),
            "spark.cores.max", Integer.toString(workers.size()),
            "spark.scheduler.minRegisteredResourcesRatio", "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime", "5min")
        .forEach(System.getProperties()::putIfAbsent);
    Properties properties = new Properties();
    properties.setProperty("spark_master", master);
    return Engine.dovetail(settings, properties);
  }

  /** The connections' application, as a {@code JavaSparkContext}. */
  static Reflected spark() {
    Object context = Reflected.callStatic("SparkContext", "getOrCreate").value();
    return Reflected.callStatic("api.java.JavaSparkContext", "fromSparkContext", context);
  }

  /** Changes the cluster; {@code spark/hosts} lists the verbs. */
  void control(String verb, String argument) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(System.getenv("CLUSTER_CONTROL"), verb, argument).inheritIO().start();
    checkState(process.waitFor() == 0, "The cluster refused to %s %s", verb, argument);
  }

  /** What has left a host by its link so far, headers included. */
  long sentBytes(String host) {
    return switchCounter(host, "rx_bytes");
  }

  long receivedBytes(String host) {
    return switchCounter(host, "tx_bytes");
  }

  private long switchCounter(String host, String name) {
    Path file = folder.resolve(Path.of("switch", "class", "net", host, "statistics", name));
    try {
      return Long.parseLong(Files.readAllLines(file).get(0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The executor processes. No process outside the cluster can be seen from inside it. */
  List<ProcessHandle> executors() {
    return ProcessHandle.allProcesses().filter(Hosts::isExecutor).toList();
  }

  private static boolean isExecutor(ProcessHandle process) {
    try {
      // ProcessHandle.Info gives only the start of a long command.
      return Files.readString(Path.of("/proc/" + process.pid(), "cmdline"), ISO_8859_1)
          .contains("CoarseGrainedExecutorBackend");
    } catch (IOException ended) {
      return false;
    }
  }
}
