package dev.dovetail.spark;

import dev.dovetail.exec.Backend;
import dev.dovetail.exec.CompiledPlan;
import dev.dovetail.planner.options.Options;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkContext;

/** One connection's use of a SparkContext. */
final class SparkBackend implements Backend {
  private final SparkContext spark;
  private final Runnable release;
  private final AtomicBoolean closed = new AtomicBoolean();

  SparkBackend(SparkContext spark, Runnable release) {
    this.spark = spark;
    this.release = release;
  }

  @Override
  public Backend.Binding bind(CompiledPlan plan, Options options) {
    DriverExchanges exchanges =
        new DriverExchanges(new ClusterQuery(Cluster.of(spark), plan, options));
    return new Backend.Binding(exchanges.root(), exchanges, exchanges::write);
  }

  /** A plan for one executor is one task, so a lone process counts as many as it has cores. */
  @Override
  public int executors() {
    Cluster cluster = Cluster.of(spark);
    return cluster.processes() > 1 ? cluster.processes() : cluster.slots();
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      Cleanup.drain();
      release.run();
    }
  }
}
