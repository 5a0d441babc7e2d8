package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.CompiledPlan;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.options.Sizes;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import org.apache.calcite.DataContext;

/** What the driver knows of one query on one cluster. Nothing in it changes. */
final class ClusterQuery {
  /** The Spark setting for {@link #taskBytes}. */
  static final String TASK_BYTES = "spark.dovetail.taskBytes";

  /** A task takes about as long to launch as this takes to work through. */
  private static final String DEFAULT_TASK_BYTES = "4m";

  final Cluster cluster;
  final CompiledPlan plan;
  final Options options;
  final Sites sites;
  final TableShares shares;

  /** The input that is worth a task. With 0 every stage has all tasks, and none is the driver's. */
  final long taskBytes;

  /**
   * The partitions of a shuffle, and the most tasks of a stage. A plan for several executors is
   * right for any number, so it gets all of the cluster's cores. A plan for one has no exchange
   * between its aggregates, and gets one.
   */
  final int partitions;

  /** The number of a profile that no node has, for moves that the plan does not show. */
  final int hiddenNode;

  private final Map<Integer, PhysicalNode> nodes = new HashMap<>();

  ClusterQuery(Cluster cluster, CompiledPlan plan, Options options) {
    this.cluster = cluster;
    this.plan = plan;
    this.options = options;
    this.partitions = options.executors() == 1 ? 1 : Math.max(options.executors(), cluster.slots());
    this.taskBytes = cluster.spark().conf().getSizeAsBytes(TASK_BYTES, DEFAULT_TASK_BYTES);
    this.hiddenNode = plan.profiles().size();
    plan.profiles().add(new NodeProfile(options.executors()));
    plan.numbers().forEach((node, number) -> nodes.put(number, node));
    this.shares = new TableShares(this);
    this.sites = new Sites(this);
  }

  PhysicalNode node(int number) {
    return requireNonNull(nodes.get(number));
  }

  NodeProfile profile(int node) {
    return plan.profiles().get(node);
  }

  Operator sender(Exchange exchange) {
    return plan.fragments().get(exchange.fragment());
  }

  int tasksFor(double bytes) {
    return taskBytes == 0
        ? partitions
        : (int) Math.max(1, Math.min(partitions, Math.ceil(bytes / (double) taskBytes)));
  }

  int tasksPerProcess() {
    return Math.min(partitions, cluster.slotsPerProcess());
  }

  Fragment.Settings taskSettings(DataContext data) {
    return new Fragment.Settings(
        TaskData.of(data),
        plan.profiles().size(),
        partitions,
        options.memLimit().orElse(Long.MAX_VALUE) / tasksPerProcess(),
        options.scratchLimit().orElse(Long.MAX_VALUE) / tasksPerProcess());
  }

  /** Records what crossed an exchange, beside what the planner expected. */
  void recordTraffic(int node, long bytes, long plainBytes) {
    if (nodes.get(node) instanceof PhysicalExchange exchange) {
      int copies = exchange.kind() == PhysicalExchange.Kind.BROADCAST ? options.executors() : 1;
      OptionalDouble size = exchange.size().bytes();
      String estimate =
          size.isPresent() ? Sizes.format(size.getAsDouble() * copies) : "unavailable";
      profile(node).addExchanged(bytes);
      profile(node)
          .note(
              "network: sent=%s (estimated %s) uncompressed=%s"
                  .formatted(
                      Sizes.format((double) bytes), estimate, Sizes.format((double) plainBytes)));
    }
  }
}
