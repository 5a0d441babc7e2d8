package dev.dovetail.planner.order;

import com.google.common.collect.ComparisonChain;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Joins again and again the two sets with the smallest result, until only cross joins are left
 * (Fegaras 1998, "A new heuristic for optimizing large queries"). It takes any number of leaves.
 */
final class GreedySearch {
  /** A join that could be made. The best is the least. */
  private record Candidate(LeafSet left, LeafSet right, LeafSet result, int violations, int age)
      implements Comparable<Candidate> {
    @Override
    public int compareTo(Candidate other) {
      return ComparisonChain.start()
          .compare(violations, other.violations)
          .compare(result.rows, other.result.rows)
          .compare(result.best().cost(), other.result.best().cost())
          .compare(age, other.age)
          .result();
    }
  }

  private final JoinCosts costs;
  private final Set<LeafSet> open = new LinkedHashSet<>();
  private final PriorityQueue<Candidate> candidates = new PriorityQueue<>();
  private int age;

  private GreedySearch(JoinCosts costs) {
    this.costs = costs;
  }

  /** Returns the sets that are left, each with its plan, in written order. */
  static List<LeafSet> connect(JoinCosts costs, List<LeafSet> units, Runnable cancelCheck) {
    GreedySearch search = new GreedySearch(costs);
    for (LeafSet unit : units) {
      cancelCheck.run();
      search.add(unit);
    }
    while (!search.candidates.isEmpty()) {
      Candidate next = search.candidates.remove();
      if (search.open.contains(next.left) && search.open.contains(next.right)) {
        cancelCheck.run();
        search.open.remove(next.left);
        search.open.remove(next.right);
        search.add(next.result);
      }
    }
    List<LeafSet> left = new ArrayList<>(search.open);
    left.sort(Comparator.comparingInt(LeafSet::firstLeaf));
    return left;
  }

  private void add(LeafSet set) {
    for (LeafSet other : open) {
      LeafSet left = other.firstLeaf() < set.firstLeaf() ? other : set;
      LeafSet right = left == set ? other : set;
      JoinCosts.Link link = costs.touch(other, set) ? costs.link(left, right) : null;
      if (link != null && !link.cross()) {
        LeafSet result = costs.join(link, JoinCosts.Sides.EITHER);
        int added =
            result.best().violations() - left.best().violations() - right.best().violations();
        candidates.add(new Candidate(left, right, result, added, age++));
      }
    }
    open.add(set);
  }
}
