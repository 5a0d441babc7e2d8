package dev.dovetail.planner.order;

import com.google.common.collect.Iterables;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.hint.OrderHint;
import dev.dovetail.planner.logical.AliasedScan;
import dev.dovetail.planner.logical.Nodes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.jspecify.annotations.Nullable;

/**
 * Applies a query's LEADING and ROWS hints to its join graphs, and knows which were not used.
 *
 * <p>A hint's inputs need not be the leaves of one graph. A view may have been opened into several
 * leaves, which cost then orders among themselves. And in {@code a LEFT JOIN (b JOIN c)}, the hint
 * {@code LEADING(a, (c, b))} is obeyed in two graphs: each takes the joins whose inputs it has.
 */
final class Steering {
  private static final String NOT_TOGETHER =
      "its inputs are not joined to each other in a part of the plan that can be reordered";

  /** Each hint, with the steps that no graph has taken yet. */
  private final Map<OrderHint, BitSet> pending = new LinkedHashMap<>();

  private final Map<OrderHint, String> refusals = new LinkedHashMap<>();

  /** Takes the hints of a plan as it was converted, its subqueries included. */
  void read(RelNode logical) {
    Nodes.forEachWithSubqueries(logical, node -> OrderHint.of(node).forEach(this::add));
  }

  private void add(OrderHint hint) {
    BitSet steps = new BitSet();
    for (int i = 0; i < hint.steps().size(); i++) {
      steps.set(i, hint.rows().isPresent() || hint.steps().get(i).equals(OrderHint.JOIN));
    }
    pending.put(hint, steps);
  }

  /** The same declared rows, and no order. */
  Steering withoutLeading() {
    Steering free = new Steering();
    pending.keySet().stream().filter(hint -> hint.rows().isPresent()).forEach(free::add);
    return free;
  }

  /** The LEADING hints, as written. */
  List<String> leading() {
    return pending.keySet().stream()
        .filter(hint -> hint.rows().isEmpty())
        .map(OrderHint::text)
        .distinct()
        .toList();
  }

  /** Whether a LEADING hint names a table below this node. */
  boolean leads(RelNode node) {
    return Each.any(
        pending.keySet(),
        hint ->
            hint.rows().isEmpty()
                && !Collections.disjoint(scans(hint), AliasedScan.idsBelow(node)));
  }

  List<String> warnings() {
    if (pending.isEmpty()) {
      return List.of();
    }
    Set<String> warnings = new LinkedHashSet<>();
    pending.forEach(
        (hint, steps) -> {
          if (!steps.isEmpty()) {
            warnings.add(
                "The hint %s cannot be obeyed: %s"
                    .formatted(hint.text(), refusals.getOrDefault(hint, NOT_TOGETHER)));
          }
        });
    return List.copyOf(warnings);
  }

  /** Orders the joins inside a leaf, and gives it the rows that a hint declares for it alone. */
  RelNode leaf(RelNode input, UnaryOperator<RelNode> order, Estimator estimator) {
    for (OrderHint hint : pendingRows()) {
      if (hint.steps().size() == 1 && isPartOf(AliasedScan.idsBelow(input), scans(hint))) {
        pending.put(hint, new BitSet());
        RelNode ordered = order.apply(input);
        declare(ordered, hint.rows().getAsDouble(), estimator);
        return ordered;
      }
    }
    return order.apply(input);
  }

  private static void declare(RelNode node, double rows, Estimator estimator) {
    if (node instanceof Project project) {
      declare(project.getInput(), rows, estimator);
    }
    estimator.declare(node, rows);
  }

  /** Whether a hint declares the rows of this input alone, which must then stay one leaf. */
  boolean isDeclared(RelNode input) {
    return !pending.isEmpty()
        && Each.any(
            pendingRows(),
            hint -> hint.steps().size() == 1 && isPartOf(AliasedScan.idsBelow(input), scans(hint)));
  }

  /** Corrects the rows of the joins that hints declare, the smaller sets first. */
  void declareJoins(JoinGraph graph, Cardinalities cardinalities, Estimator estimator) {
    if (pending.isEmpty()) {
      return;
    }
    List<OrderHint> hints = new ArrayList<>(pendingRows());
    hints.sort(Comparator.comparingInt(hint -> scans(hint).size()));
    for (OrderHint hint : hints) {
      BitSet leaves = leavesWithin(graph, scans(hint));
      if (leaves.cardinality() < 2
          || leaves.stream().noneMatch(graph::isInner)
          || Each.any(hint.steps(), input -> leavesOf(graph, input).isEmpty())) {
        continue;
      }
      if (leaves.stream().allMatch(i -> estimator.estimate(graph.leaves().get(i).node()).known())) {
        cardinalities.declare(leaves, hint.rows().getAsDouble());
        pending.put(hint, new BitSet());
      } else {
        refusals.put(hint, "one of its inputs has no row count");
      }
    }
  }

  /** The sets that a search may put together: the single leaves, less those that hints join. */
  List<LeafSet> units(JoinGraph graph, List<LeafSet> singles, JoinCosts costs, OrderSearch search) {
    if (pending.isEmpty()) {
      return singles;
    }
    List<LeafSet> units = new ArrayList<>(singles);
    List<Map.Entry<OrderHint, BitSet>> hints = new ArrayList<>(pending.entrySet());
    // A view's own hint goes before one that names the view, which would have cost order its joins.
    hints.sort(Comparator.comparingInt(entry -> largestInput(entry.getKey())));
    for (Map.Entry<OrderHint, BitSet> entry : hints) {
      OrderHint hint = entry.getKey();
      Deque<BitSet> operands = new ArrayDeque<>();
      for (int step = 0; hint.rows().isEmpty() && step < hint.steps().size(); step++) {
        if (!hint.steps().get(step).equals(OrderHint.JOIN)) {
          operands.push(leavesOf(graph, hint.steps().get(step)));
          continue;
        }
        BitSet build = operands.pop();
        BitSet probe = operands.pop();
        if (probe.isEmpty() || build.isEmpty() || probe.intersects(build)) {
          // Inputs within one leaf were joined, or not, when that was ordered.
          operands.push(probe.equals(build) ? probe : new BitSet());
          continue;
        }
        LeafSet joined = join(unit(units, probe, search), unit(units, build, search), costs);
        if (joined == null) {
          refusals.put(
              hint,
              "an outer, semi or anti join, or another LEADING, does not allow that order or those sides");
          break;
        }
        units.removeIf(unit -> unit.leaves.intersects(joined.leaves));
        units.add(joined);
        operands.push(joined.leaves);
        entry.getValue().clear(step);
      }
    }
    units.sort(Comparator.comparingInt(LeafSet::firstLeaf));
    return units;
  }

  private static @Nullable LeafSet unit(List<LeafSet> units, BitSet leaves, OrderSearch search) {
    LeafSet joined = search.together(Each.filter(units, unit -> unit.leaves.intersects(leaves)));
    return joined != null && joined.leaves.equals(leaves) ? joined : null;
  }

  private static @Nullable LeafSet join(
      @Nullable LeafSet probe, @Nullable LeafSet build, JoinCosts costs) {
    JoinCosts.Link link = probe == null || build == null ? null : costs.link(probe, build);
    if (link == null) {
      return null;
    }
    LeafSet joined =
        costs.join(
            link,
            link.left() == probe ? JoinCosts.Sides.RIGHT_BUILDS : JoinCosts.Sides.LEFT_BUILDS);
    return joined.plans.isEmpty() || joined.best().violations() >= JoinCosts.CANNOT_RUN
        ? null
        : joined;
  }

  /** The leaves that make up an input, or else the one that contains it. */
  private static BitSet leavesOf(JoinGraph graph, Set<Integer> input) {
    BitSet leaves = leavesWithin(graph, input);
    for (int i = 0; leaves.isEmpty() && i < graph.leaves().size(); i++) {
      leaves.set(
          i, !Collections.disjoint(AliasedScan.idsBelow(graph.leaves().get(i).node()), input));
    }
    return leaves;
  }

  private static BitSet leavesWithin(JoinGraph graph, Set<Integer> scans) {
    BitSet leaves = new BitSet();
    for (int i = 0; i < graph.leaves().size(); i++) {
      leaves.set(i, isPartOf(AliasedScan.idsBelow(graph.leaves().get(i).node()), scans));
    }
    return leaves;
  }

  private static boolean isPartOf(Set<Integer> some, Set<Integer> all) {
    return !some.isEmpty() && all.containsAll(some);
  }

  private List<OrderHint> pendingRows() {
    List<OrderHint> hints = new ArrayList<>();
    for (Map.Entry<OrderHint, BitSet> entry : pending.entrySet()) {
      if (entry.getKey().rows().isPresent() && !entry.getValue().isEmpty()) {
        hints.add(entry.getKey());
      }
    }
    return hints;
  }

  private static int largestInput(OrderHint hint) {
    return hint.steps().stream().mapToInt(Set::size).max().orElseThrow();
  }

  private static Set<Integer> scans(OrderHint hint) {
    Set<Integer> scans = new HashSet<>();
    Iterables.addAll(scans, Iterables.concat(hint.steps()));
    return scans;
  }
}
