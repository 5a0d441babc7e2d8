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
  final Cluster cluster;
  final CompiledPlan plan;
  final Options options;
  final Sites sites;

  /**
   * The tasks in each stage. A plan for several executors is right for any number, so it gets all
   * of the cluster's cores. A plan for one has no exchange between its aggregates, and gets one.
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
    this.sites = new Sites(plan.sources(), partitions);
    this.hiddenNode = plan.profiles().size();
    plan.profiles().add(new NodeProfile(options.executors()));
    plan.numbers().forEach((node, number) -> nodes.put(number, node));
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
