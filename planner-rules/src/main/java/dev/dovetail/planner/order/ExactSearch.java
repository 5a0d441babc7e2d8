package dev.dovetail.planner.order;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cheapest bushy order, without a cross join, of up to 64 sets of leaves, by dynamic
 * programming over {@link ConnectedPairs}. A plan that is known for the whole bounds the search: no
 * part that costs more is kept.
 */
final class ExactSearch implements ConnectedPairs.Visitor {
  private final JoinCosts costs;
  private final List<LeafSet> units;
  private final long[] edges;
  private final long whole;
  private final Map<Long, LeafSet> table = new HashMap<>();
  private @Nullable Subplan bound;
  private final Consumer<Subplan> offer = this::offer;
  private Consumer<Subplan> offerWhole = offer;

  ExactSearch(JoinCosts costs, List<LeafSet> units) {
    this.costs = costs;
    this.units = units;
    this.whole = -1L >>> (Long.SIZE - units.size());
    this.edges = new long[units.size()];
    for (int i = 0; i < edges.length; i++) {
      for (int j = 0; j < i; j++) {
        if (costs.touch(units.get(i), units.get(j))) {
          edges[i] |= 1L << j;
          edges[j] |= 1L << i;
        }
      }
    }
  }

  /**
   * Whether the search would try no more than so many pairs. Counting is far cheaper than trying.
   */
  boolean fits(int maxPairs) {
    // Even a clique of n has fewer pairs than three to the power of n.
    return Math.pow(3, edges.length) <= maxPairs
        || ConnectedPairs.visit(
            edges,
            new ConnectedPairs.Visitor() {
              private int pairs;

              @Override
              public boolean wants(long set) {
                return true;
              }

              @Override
              public boolean pair(long first, long second) {
                return ++pairs <= maxPairs;
              }
            });
  }

  /**
   * Searches.
   *
   * @param known a plan for the whole, if there is one
   * @param wholePlans hears of every plan for the whole that is priced
   */
  LeafSet run(@Nullable Subplan known, Consumer<Subplan> wholePlans) {
    bound = known;
    offerWhole = wholePlans.andThen(offer);
    for (int i = 0; i < units.size(); i++) {
      table.put(1L << i, units.get(i));
    }
    ConnectedPairs.visit(edges, this);
    LeafSet found = table.get(whole);
    // Of two parts that all but tie, the dearer may stay. A few such can add up to pass the bound.
    return found == null || found.plans.isEmpty() ? requireNonNull(known).set() : found;
  }

  private void offer(Subplan plan) {
    if (bound == null || !bound.beats(plan)) {
      plan.set().offer(plan);
    }
  }

  @Override
  public boolean wants(long set) {
    LeafSet found = table.get(set);
    return found != null && !found.plans.isEmpty();
  }

  @Override
  public boolean pair(long first, long second) {
    LeafSet right = table.get(second);
    JoinCosts.Link link =
        right == null || right.plans.isEmpty()
            ? null
            : costs.link(requireNonNull(table.get(first)), right);
    if (link != null && !link.cross()) {
      LeafSet result = table.get(first | second);
      if (result == null) {
        result = costs.union(link);
        table.put(first | second, result);
      }
      costs.plans(
          link, JoinCosts.Sides.EITHER, result, (first | second) == whole ? offerWhole : offer);
    }
    return true;
  }
}
