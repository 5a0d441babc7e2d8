package dev.dovetail.spark;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.ExecutorCacheTaskLocation;
import org.apache.spark.storage.BlockManager;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A Spark application's executors at one moment.
 *
 * @param locations of the executor processes; none if tasks run in the driver
 */
record Cluster(SparkContext spark, List<String> locations) {
  static Cluster of(SparkContext spark) {
    checkState(
        !spark.isStopped(), "The SparkContext for %s has stopped. Connect again.", spark.master());
    BlockManager driver = spark.env().blockManager();
    return new Cluster(
        spark,
        CollectionConverters.asJava(driver.master().getPeers(driver.blockManagerId())).stream()
            .map(peer -> new ExecutorCacheTaskLocation(peer.host(), peer.executorId()).toString())
            .sorted()
            .toList());
  }

  boolean canRunTasks() {
    return spark.isLocal() || !locations.isEmpty();
  }

  int processes() {
    return Math.max(1, locations.size());
  }

  /** How many tasks run at once: the executors' cores, unless the application says otherwise. */
  int slots() {
    return spark.defaultParallelism();
  }

  int slotsPerProcess() {
    return Math.max(1, slots() / processes());
  }

  long executorHeapBytes() {
    return spark.isLocal() ? Runtime.getRuntime().maxMemory() : (long) spark.executorMemory() << 20;
  }

  /** The same process for the same partition, as long as the executors stay the same. */
  List<String> locationOf(int partition) {
    return locations.isEmpty() ? List.of() : List.of(locations.get(partition % locations.size()));
  }
}
