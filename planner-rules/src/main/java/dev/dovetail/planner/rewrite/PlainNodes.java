package dev.dovetail.planner.rewrite;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.HostScans;
import java.util.List;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.SortExchange;
import org.apache.calcite.rel.logical.LogicalSort;

/**
 * Takes out of a plan what a host has prepared for its own engine, where Dovetail's is to run it.
 * Filters and projections come back out of Calcite's bindable scans, and exchanges go.
 */
public final class PlainNodes {
  private PlainNodes() {}

  public static RelNode of(RelNode node) {
    if (node instanceof Bindables.BindableTableScan scan) {
      return HostScans.expand(scan);
    } else if (node instanceof SortExchange sort) {
      return LogicalSort.create(of(sort.getInput()), sort.getCollation(), null, null);
    } else if (node instanceof Exchange exchange) {
      return of(exchange.getInput());
    }
    List<RelNode> inputs = Each.map(node.getInputs(), PlainNodes::of);
    return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
  }
}
