package dev.dovetail.exec;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.adapter.CalciteOperator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.join.JoinAdaptation;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.FilterRoutes;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Finds in a plan the joins that may filter their build side by their probe side, and which leaves
 * then get the filters. The plan does not show them, since most are never made.
 */
final class BackwardFilterPlanner {
  private final Options.RuntimeFilterMode mode;
  private final IdentityHashMap<PhysicalNode, List<Source.FilterUse>> uses =
      new IdentityHashMap<>();
  private final IdentityHashMap<PhysicalNode, Work> work = new IdentityHashMap<>();
  private int nextId;

  /**
   * What it takes to run a node and all below it.
   *
   * @param rows those that its leaves read or, if that is more, that a join multiplies them to; NaN
   *     if the size of a leaf is unknown
   * @param queriesSource whether a leaf is a query to an adapter or a database, which holds a
   *     connection while it is open and gains the most from a forward filter
   */
  private record Work(double rows, boolean queriesSource) {}

  /** With the mode OFF, no join gets any. */
  BackwardFilterPlanner(PhysicalNode root, Options.RuntimeFilterMode mode) {
    this.mode = mode;
    survey(root);
  }

  /** The filters that a leaf may get from the joins above it, which must have been asked about. */
  List<Source.FilterUse> usesOf(PhysicalNode leaf) {
    return uses.getOrDefault(leaf, List.of());
  }

  Join.@Nullable Backward of(PhysicalJoin join) {
    Work probe = requireNonNull(work.get(join.probe()));
    OptionalDouble probeRows = join.probe().size().rows();
    // A source of unknown size may be slow or endless, and its rows must stream.
    if (mode == Options.RuntimeFilterMode.OFF
        || join.condition().keys().isEmpty()
        || join.kind().keepsUnmatchedBuildRows()
        || probe.queriesSource
        || Double.isNaN(probe.rows)
        || probeRows.isEmpty()) {
      return null;
    }
    return JoinAdaptation.backward(
        probeRows.getAsDouble(),
        probe.rows,
        join.build().size().rows(),
        !requireNonNull(work.get(join.build())).queriesSource,
        () -> route(join));
  }

  private List<Join.PublishedFilter> route(PhysicalJoin join) {
    List<Join.PublishedFilter> filters = new ArrayList<>();
    for (JoinKey key : join.condition().keys()) {
      for (FilterRoutes.End end : FilterRoutes.from(join.build(), key.build(), mode)) {
        uses.computeIfAbsent(end.leaf(), leaf -> new ArrayList<>())
            .add(new Source.FilterUse(nextId, end.column()));
      }
      filters.add(new Join.PublishedFilter(nextId++, filters.size()));
    }
    return filters;
  }

  /** Also finds the first id that no filter of the plan has. */
  private Work survey(PhysicalNode node) {
    if (node instanceof PhysicalJoin join) {
      for (PhysicalJoin.RuntimeFilter filter : join.spec().runtimeFilters()) {
        nextId = Math.max(nextId, filter.id() + 1);
      }
    }
    int inputs = node.getInputs().size();
    double rows = inputs == 0 ? node.size().rows().orElse(Double.NaN) : 0;
    boolean queriesSource = inputs == 0 && node instanceof CalciteOperator;
    for (int i = 0; i < inputs; i++) {
      Work below = survey(node.input(i));
      rows += below.rows;
      queriesSource |= below.queriesSource;
    }
    if (node instanceof PhysicalJoin join) {
      rows = Math.max(rows, pairs(join));
    }
    Work all = new Work(rows, queriesSource);
    work.put(node, all);
    return all;
  }

  /** Under an aggregate or a sort nothing can pause these, and no forward filter would cut them. */
  private static double pairs(PhysicalJoin join) {
    return join.algorithm() == JoinAlgorithm.Basic.NESTED_LOOP
        ? join.probe().size().rows().orElse(0) * join.build().size().rows().orElse(0)
        : join.size().rows().orElse(0);
  }
}
