package dev.dovetail.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ./cluster} around a plain JDBC program. It is skipped where namespaces cannot be made. */
class SeparateHostsTest {
  private static final String SUCCEEDED = "succeeded";

  /** The command's status must come through, so it is one that nothing else gives. */
  private static final int STATUS = 42;

  @Test
  void joinsAcrossHostsAndLeavesNoProcess(@TempDir Path folder) throws Exception {
    assumeTrue(canMakeHosts(), "This needs root, iproute2, and a kernel with veth and tbf");
    Client.writeFiles(folder);
    String classPath = ClassPath.ofThisProgram().toString();
    Process cluster =
        new ProcessBuilder(
                "../cluster",
                "--workers",
                "2",
                "--speed",
                "20gbit",
                "--class-path",
                classPath,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dspark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
                "-Dspark.cores.max=2",
                "-Dspark.scheduler.minRegisteredResourcesRatio=1",
                "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                classPath,
                SeparateHostsTest.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .start();
    StringBuilder output = new StringBuilder();
    List<ProcessHandle> processes = List.of();
    try (BufferedReader lines = cluster.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.append(line).append('\n');
        if (line.equals(SUCCEEDED)) {
          processes = cluster.descendants().toList();
          cluster.getOutputStream().close();
        }
      }
      assertThat(output.toString(), cluster.waitFor(), is(STATUS));
    } finally {
      cluster.destroy();
    }
    assertThat(processes, hasSize(greaterThan(5)));
    assertThat(processes.stream().filter(ProcessHandle::isAlive).toList(), empty());
    assertThat(Files.exists(Path.of("/run/cluster")), is(false));
  }

  private static boolean canMakeHosts() throws InterruptedException {
    String trial =
        "ip link add type bridge && ip link add type veth"
            + " && tc qdisc add dev veth0 root tbf rate 1mbit burst 9kb latency 9ms";
    try {
      ProcessBuilder builder =
          new ProcessBuilder(
              "unshare", "--net", "--pid", "--fork", "--mount-proc", "sh", "-c", trial);
      return builder.start().waitFor() == 0;
    } catch (IOException notLinux) {
      return false;
    }
  }

  /** Runs on the driver's host. It leaves its executors running, for the cluster to end. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    try (Client spark = Client.open("spark://master:7077", folder);
        Client local = Client.open(null, folder)) {
      String sql =
          "SELECT kind, SUM(amount) FROM sales JOIN [SHUFFLE] items i ON item = i.id GROUP BY 1 ORDER BY 1";
      assertThat(spark.rows(sql), is(local.rows(sql)));
      assertThat(spark.summary(), containsString("network: sent="));
      assertThat(
          run("ls", System.getenv("CLUSTER_FOLDER") + "/spark/jars"),
          not(hasItem(matchesPattern("(calcite|dovetail|execution).*"))));
      for (String host : List.of("master", "driver", "worker1", "worker2")) {
        checkAddresses(host);
      }
      System.out.println(SUCCEEDED);
      System.in.readAllBytes();
      System.exit(STATUS);
    }
  }

  /** Every socket is bound to the cluster's subnet, and leads nowhere else. */
  private static void checkAddresses(String host) throws IOException {
    assertThat(run("ip", "-n", host, "route"), contains(startsWith("192.0.2.0/24 dev eth0")));
    List<String> sockets = run("ss", "--net", host, "-Hatun");
    assertThat(sockets, not(empty()));
    String own = "\\[?(::ffff:)?192\\.0\\.2\\.\\d+]?:\\d+";
    assertThat(sockets, everyItem(matchesPattern("tcp .* %1$s +(%1$s|\\S+:\\*) *".formatted(own))));
  }

  private static List<String> run(String... command) throws IOException {
    try (BufferedReader output = new ProcessBuilder(command).start().inputReader(UTF_8)) {
      return output.lines().toList();
    }
  }
}
