package dev.dovetail.planner.order;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the order for one graph, by each of the strategies.
 *
 * <p>By cost, a greedy order comes first: it shows which leaves can be joined without a cross join,
 * and bounds the exact search of each such piece. A piece that would take the exact search more
 * than {@link #MAX_PAIRS} keeps the greedy order's outline, and each part of up to {@link #WINDOW}
 * inputs is searched exactly, from the bottom up (after Kossmann and Stocker 2000, "Iterative
 * dynamic programming"). The budget counts work, never time, so a plan is the same on every
 * machine.
 */
final class OrderSearch {
  /** Enough for a chain of 64 tables, a star of 14 or a clique of 11. */
  private static final int MAX_PAIRS = 100_000;

  private static final int WINDOW = 8;

  private final JoinGraph graph;
  private final JoinCosts costs;
  private final List<LeafSet> singles;
  private final Runnable cancelCheck;
  private final Consumer<Subplan> candidates;

  /**
   * Prepares a search.
   *
   * @param candidates hears of the plans that an exact search compares for a whole piece
   */
  OrderSearch(
      JoinGraph graph,
      JoinCosts costs,
      List<LeafSet> singles,
      Runnable cancelCheck,
      Consumer<Subplan> candidates) {
    this.graph = graph;
    this.costs = costs;
    this.singles = singles;
    this.cancelCheck = cancelCheck;
    this.candidates = candidates;
  }

  /** The one join of a graph of two leaves, with its sides as written. */
  Subplan straight(boolean firstBuilds) {
    JoinCosts.Link link = requireNonNull(costs.link(singles.get(0), singles.get(1)));
    boolean mirrored = link.left() != singles.get(firstBuilds ? 1 : 0);
    Subplan plan =
        costs
            .join(link, mirrored ? JoinCosts.Sides.LEFT_BUILDS : JoinCosts.Sides.RIGHT_BUILDS)
            .best();
    // A host may lack right semi and anti joins.
    return firstBuilds && plan.violations() >= JoinCosts.CANNOT_RUN ? straight(false) : plan;
  }

  /** The written order, left only to avoid a cross join. */
  Subplan asWritten(List<LeafSet> units) {
    return inSequence(units).best();
  }

  /** The cheapest order of the leaves of known size, then the others as written. */
  Subplan byCost(List<LeafSet> units) {
    List<LeafSet> pieces = connect(Each.filter(units, set -> set.known));
    List<LeafSet> unknown = Each.filter(units, set -> !set.known);
    if (!unknown.isEmpty()) {
      List<LeafSet> sequence = new ArrayList<>(pieces);
      sequence.sort(Comparator.comparingDouble(set -> -set.bytes));
      sequence.addAll(unknown);
      return inSequence(sequence).best();
    }
    while (pieces.size() > 1) {
      pieces = connect(crossSmallest(pieces));
    }
    return pieces.get(0).best();
  }

  /** The cheapest join of some sets, or null if they cannot all be joined without the others. */
  @Nullable LeafSet together(List<LeafSet> units) {
    List<LeafSet> pieces = units.size() == 1 ? units : connect(units);
    while (pieces.stream().filter(LeafSet::isGrounded).count() > 1) {
      pieces = connect(crossSmallest(pieces));
    }
    return pieces.size() == 1 ? pieces.get(0) : null;
  }

  private List<LeafSet> crossSmallest(List<LeafSet> pieces) {
    List<LeafSet> smallest =
        pieces.stream()
            .filter(LeafSet::isGrounded)
            .sorted(
                Comparator.<LeafSet, Boolean>comparing(set -> set.hint != null)
                    .thenComparingDouble(set -> set.rows))
            .limit(2)
            .sorted(Comparator.comparingInt(LeafSet::firstLeaf))
            .toList();
    List<LeafSet> rest = new ArrayList<>(pieces);
    rest.removeAll(smallest);
    JoinCosts.Link link = requireNonNull(costs.link(smallest.get(0), smallest.get(1)));
    rest.add(costs.join(link, JoinCosts.Sides.EITHER));
    rest.sort(Comparator.comparingInt(LeafSet::firstLeaf));
    return rest;
  }

  /** Joins some sets as far as that needs no cross join. */
  private List<LeafSet> connect(List<LeafSet> units) {
    JoinCosts.Link only =
        units.size() == 2 && singles.size() == 2 ? costs.link(units.get(0), units.get(1)) : null;
    if (only != null && !only.cross()) {
      LeafSet both = costs.union(only);
      costs.plans(only, JoinCosts.Sides.EITHER, both, candidates.andThen(both::offer));
      return List.of(both);
    }
    List<LeafSet> pieces = new ArrayList<>();
    for (LeafSet greedy : GreedySearch.connect(costs, units, cancelCheck)) {
      List<LeafSet> parts = Each.filter(units, unit -> unit.leaves.intersects(greedy.leaves));
      ExactSearch search =
          parts.size() <= ConnectedPairs.MAX_VERTICES ? new ExactSearch(costs, parts) : null;
      if (search != null && search.fits(MAX_PAIRS)) {
        // A dearer plan may be better partitioned for a later join, so only the last piece is
        // bounded.
        boolean last = greedy.leaves.cardinality() == singles.size();
        pieces.add(search.run(last ? greedy.best() : null, candidates));
      } else {
        LeafSet refined = exactly(refine(greedy.best(), Set.copyOf(parts)));
        pieces.add(refined.best().beats(greedy.best()) ? refined : greedy);
      }
    }
    return pieces;
  }

  /** Returns at most {@link #WINDOW} sets that make up a plan, each one ordered exactly. */
  private List<LeafSet> refine(Subplan plan, Set<LeafSet> units) {
    Subplan.LastJoin join = plan.join();
    if (join == null || units.contains(plan.set())) {
      return List.of(plan.set());
    }
    List<List<LeafSet>> sides =
        Lists.newArrayList(List.of(refine(join.probe(), units), refine(join.build(), units)));
    while (sides.get(0).size() + sides.get(1).size() > WINDOW) {
      int larger = sides.get(0).size() >= sides.get(1).size() ? 0 : 1;
      sides.set(larger, List.of(exactly(sides.get(larger))));
    }
    return ImmutableList.sortedCopyOf(
        Comparator.comparingInt(LeafSet::firstLeaf), Iterables.concat(sides));
  }

  private LeafSet exactly(List<LeafSet> units) {
    cancelCheck.run();
    return new ExactSearch(costs, units).run(null, plan -> {});
  }

  /** Joins sets one after another, each time taking the first that needs no cross join. */
  private LeafSet inSequence(List<LeafSet> sequence) {
    List<LeafSet> rest = new ArrayList<>(sequence);
    // A hinted input has to build, so the stream starts elsewhere if it can.
    LeafSet joined =
        rest.stream()
            .filter(LeafSet::isGrounded)
            .min(Comparator.comparing(set -> set.hint != null))
            .orElseThrow();
    rest.remove(joined);
    while (!rest.isEmpty()) {
      cancelCheck.run();
      JoinCosts.Link next = null;
      for (int i = 0; i < rest.size() && (next == null || next.cross()); i++) {
        JoinCosts.Link link = costs.link(joined, rest.get(i));
        next = next == null || (link != null && !link.cross()) ? link : next;
      }
      rest.remove(requireNonNull(next).right());
      joined = joinNext(next);
    }
    return joined;
  }

  private LeafSet joinNext(JoinCosts.Link link) {
    LeafSet cheapest = costs.join(link, JoinCosts.Sides.EITHER);
    if (link.left().known && link.right().known) {
      return cheapest;
    }
    // Costs are guesses now, so only a hint, or a join that cannot run, changes the sides.
    boolean leftBuilds =
        link.attached() >= 0
            && graph.attachment(link.attached()).writtenLeft()
            && !link.left().known;
    LeafSet plain =
        costs.join(link, leftBuilds ? JoinCosts.Sides.LEFT_BUILDS : JoinCosts.Sides.RIGHT_BUILDS);
    return cheapest.best().violations() < plain.best().violations() ? cheapest : plain;
  }
}
