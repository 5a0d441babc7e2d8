package dev.dovetail.planner.implement;

import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.FilterRoutes;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.RuntimeFilterTarget;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.rel.RelNode;

/** Gives each key of each join a runtime filter, if {@link FilterRoutes} finds scans for it. */
final class RuntimeFilters {
  private final Options.RuntimeFilterMode mode;
  private final IdentityHashMap<PhysicalNode, List<RuntimeFilterTarget.Use>> uses =
      new IdentityHashMap<>();
  private int nextId;

  private RuntimeFilters(Options.RuntimeFilterMode mode) {
    this.mode = mode;
  }

  static PhysicalNode place(PhysicalNode root, Options.RuntimeFilterMode mode) {
    return mode == Options.RuntimeFilterMode.OFF ? root : new RuntimeFilters(mode).visit(root);
  }

  private PhysicalNode visit(PhysicalNode node) {
    List<PhysicalJoin.RuntimeFilter> published =
        node instanceof PhysicalJoin join ? publish(join) : List.of();
    List<RelNode> inputs = new ArrayList<>();
    for (int i = 0; i < node.getInputs().size(); i++) {
      inputs.add(visit(node.input(i)));
    }
    if (node instanceof PhysicalJoin join) {
      return PhysicalJoin.of(
          inputs.get(0), inputs.get(1), join.spec().withRuntimeFilters(published));
    }
    return node instanceof RuntimeFilterTarget target
        ? target.withRuntimeFilters(uses.getOrDefault(node, List.of()))
        : node.withInputs(inputs);
  }

  private List<PhysicalJoin.RuntimeFilter> publish(PhysicalJoin join) {
    List<PhysicalJoin.RuntimeFilter> published = new ArrayList<>();
    List<JoinKey> keys = join.condition().keys();
    for (int key = 0; key < keys.size() && join.kind().dropsUnmatchedProbeRows(); key++) {
      List<FilterRoutes.End> ends = FilterRoutes.from(join.probe(), keys.get(key).probe(), mode);
      for (FilterRoutes.End end : ends) {
        uses.computeIfAbsent(end.leaf(), unused -> new ArrayList<>())
            .add(new RuntimeFilterTarget.Use(nextId, end.column()));
      }
      if (!ends.isEmpty()) {
        published.add(new PhysicalJoin.RuntimeFilter(nextId++, key));
      }
    }
    return published;
  }
}
