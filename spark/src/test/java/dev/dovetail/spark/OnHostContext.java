package dev.dovetail.spark;

import static com.google.common.base.Preconditions.checkState;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests on a host's own SparkContext, whose tasks run in this JVM and may fail once. */
abstract class OnHostContext {
  /** Gives the tests' tables all tasks, and leaves only tiny stages to the driver. */
  static final String SMALL_TASKS = "32k";

  @TempDir static Path folder;
  static SparkContext context;
  static Client spark;
  static Client local;

  static SparkContext startContext() {
    checkState("127.0.0.1".equals(System.getenv("SPARK_LOCAL_IP")), "Set SPARK_LOCAL_IP=127.0.0.1");
    return new SparkContext(
        new SparkConf()
            .setMaster("local[2,2]")
            .setAppName("host")
            .set("spark.ui.enabled", "false")
            .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.driver.bindAddress", "127.0.0.1"));
  }

  @BeforeAll
  static void start() throws Exception {
    context = startContext();
    Client.writeFiles(folder);
    spark = Client.open("host", folder);
    local = Client.open(null, folder);
  }

  @AfterAll
  static void stop() throws SQLException {
    if (context != null) {
      try {
        spark.close();
        local.close();
        assertThat(context.isStopped(), is(false));
      } finally {
        context.stop();
      }
    }
  }

  @BeforeEach
  void resetOptions() throws SQLException {
    spark.execute("UNSET ALL", "SET EXECUTORS=3");
    setTaskBytes(SMALL_TASKS);
  }

  static void setTaskBytes(String bytes) {
    context.conf().set(ClusterQuery.TASK_BYTES, bytes);
  }

  @AfterEach
  void nothingIsLeftOnTheCluster() throws InterruptedException {
    waitUntil(() -> context.getPersistentRDDs().isEmpty());
  }

  /**
   * Checks a query with every stage on all tasks, with sized stages, and with most on the driver.
   */
  static void assertSameRowsAtEverySize(String sql) throws SQLException {
    List<String> expected = local.rows(sql);
    for (String bytes : List.of("0", "4m", "700k")) {
      setTaskBytes(bytes);
      assertThat(bytes, spark.rows(sql), is(expected));
    }
  }

  static void assertSameRows(String sql) throws SQLException {
    assertThat(spark.rows(sql), is(local.rows(sql)));
  }

  static void waitUntil(BooleanSupplier condition) throws InterruptedException {
    for (int polls = 0; !condition.getAsBoolean(); polls++) {
      assertThat("gave up waiting", polls, lessThan(1200));
      Thread.sleep(50);
    }
  }
}
