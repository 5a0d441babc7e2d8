package dev.dovetail.spark;

import static com.google.common.base.Preconditions.checkArgument;

import dev.dovetail.exec.Backend;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.jspecify.annotations.Nullable;

/**
 * Gives connections the SparkContext for their {@code spark_master}. A JVM can have only one. If
 * the host has started it, it is the host's to stop; otherwise the last connection to close stops
 * it.
 */
public final class SparkConnector implements Backend.Connector {
  /** The value of {@code spark_master} that means the running context, whatever its master. */
  private static final String HOST = "host";

  private static @Nullable SparkContext started;
  private static int connections;

  @Override
  public Backend connect(String master) {
    return acquire(master);
  }

  private static synchronized Backend acquire(String master) {
    scala.Option<SparkContext> active = SparkContext$.MODULE$.getActive();
    SparkContext spark;
    if (active.isDefined()) {
      spark = active.get();
      checkArgument(
          master.equals(HOST) || master.equals(spark.master()),
          "spark_master is %s, but this JVM already runs a SparkContext for %s, and Spark allows one.",
          master,
          spark.master());
    } else {
      checkArgument(!master.equals(HOST), "spark_master is host, but no SparkContext is running.");
      spark = Application.start(master);
      started = spark;
      connections = 0;
    }
    connections += spark == started ? 1 : 0;
    return new SparkBackend(spark, () -> release(spark));
  }

  private static synchronized void release(SparkContext spark) {
    if (spark == started && --connections == 0) {
      started = null;
      spark.stop();
    }
  }
}
