package dev.dovetail.planner.rewrite;

import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.Repeated;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelDigest;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/**
 * Finds aggregates and windows that a query computes more than once, as when it reads a WITH clause
 * twice, and marks them as {@link Repeated}.
 *
 * <p>It runs after push-down, so copies that got different filters stay apart, each cheaper than
 * the whole. It runs before trimming, so copies that are read for different columns still match.
 * Plain joins are not shared: their results are large, and each copy gains from runtime filters.
 * Nor is an aggregate whose copies are each joined on a group key to so few values that, filtered,
 * they add up to less than the whole.
 */
public final class RepeatedSubplans {
  private final Map<RelDigest, Integer> counts = new HashMap<>();
  private final Map<RelDigest, Integer> ids = new HashMap<>();

  private final Map<RelDigest, Double> work = new HashMap<>();

  /** The nodes that are a copy, or have one below them. */
  private final Set<RelNode> holders = Sets.newIdentityHashSet();

  private final Estimator estimator;
  private int firstId;

  private RepeatedSubplans(Estimator estimator) {
    this.estimator = estimator;
  }

  public static RelNode mark(RelNode root, Estimator estimator) {
    // A digest spells out every row of a VALUES.
    if (candidates(root) < 2) {
      return root;
    }
    RepeatedSubplans subplans = new RepeatedSubplans(estimator);
    subplans.count(root);
    subplans.counts.values().removeIf(count -> count == 1);
    if (subplans.counts.isEmpty()) {
      return root;
    }
    subplans.firstId = Repeated.nextId(root);
    subplans.findHolders(root);
    subplans.weigh(root, Map.of());
    return subplans.rewrite(root);
  }

  private boolean findHolders(RelNode node) {
    boolean holds = isCopy(node);
    for (RelNode input : Opaque.is(node) ? List.<RelNode>of() : node.getInputs()) {
      holds |= findHolders(input);
    }
    if (holds) {
      holders.add(node);
    }
    return holds;
  }

  private boolean isCopy(RelNode node) {
    return isCandidate(node) && counts.containsKey(node.getRelDigest());
  }

  /**
   * Adds up the work of computing each copy by itself.
   *
   * @param kept for some columns of the node, the share of their values that joins above will keep
   */
  private void weigh(RelNode node, Map<Integer, Double> kept) {
    if (isCopy(node)) {
      int keyCount =
          node instanceof Aggregate group && Aggregate.isSimple(group) ? group.getGroupCount() : 0;
      double share =
          IntStream.range(0, keyCount)
              .mapToDouble(key -> kept.getOrDefault(key, 1.0))
              .min()
              .orElse(1);
      work.merge(node.getRelDigest(), share, Double::sum);
    }
    for (int i = 0; i < node.getInputs().size() && !Opaque.is(node); i++) {
      if (holders.contains(node.getInput(i))) {
        weigh(node.getInput(i), keptBelow(node, i, kept));
      }
    }
  }

  private Map<Integer, Double> keptBelow(RelNode node, int input, Map<Integer, Double> kept) {
    Map<Integer, Double> below = new HashMap<>();
    if (node instanceof Project project && !project.containsOver()) {
      kept.forEach(
          (column, share) -> {
            if (project.getProjects().get(column) instanceof RexInputRef source) {
              below.merge(source.getIndex(), share, Math::min);
            }
          });
    } else if (node instanceof Join join && join.getJoinType() == JoinRelType.INNER) {
      int leftWidth = Nodes.width(join.getLeft());
      kept.forEach((column, share) -> below.put(column - input * leftWidth, share));
      for (RexNode conjunct : Expressions.conjuncts(join.getCondition())) {
        int[] pair = Expressions.equalColumns(conjunct);
        if (pair != null && (pair[0] < leftWidth) != (pair[1] < leftWidth)) {
          int[] columns = {Math.min(pair[0], pair[1]), Math.max(pair[0], pair[1]) - leftWidth};
          double own = estimator.estimate(join.getInput(input)).distinct(columns[input]);
          double other = estimator.estimate(join.getInput(1 - input)).distinct(columns[1 - input]);
          below.merge(columns[input], Math.min(1, other / Math.max(1, own)), Math::min);
        }
      }
      below.keySet().removeIf(column -> column < 0 || column >= Nodes.width(join.getInput(input)));
    }
    return node instanceof Filter ? kept : below;
  }

  /** Counts each candidate, but does not look again inside one that it has seen. */
  private void count(RelNode node) {
    if (!Opaque.is(node)
        && (!isCandidate(node) || counts.merge(node.getRelDigest(), 1, Integer::sum) == 1)) {
      node.getInputs().forEach(this::count);
    }
  }

  private RelNode rewrite(RelNode node) {
    if (Opaque.is(node) || !holders.contains(node)) {
      return node;
    }
    RelNode done = Opaque.mapInputs(node, this::rewrite);
    return isCandidate(node)
            && work.getOrDefault(node.getRelDigest(), 0.0) >= 1
            // Two subqueries that each call RAND look alike, and must not give the same rows.
            && !Effects.isRandom(node)
            && !hasOpaque(node)
        ? new Repeated(
            done, ids.computeIfAbsent(node.getRelDigest(), digest -> firstId + ids.size()))
        : done;
  }

  /** The most candidates of a plan of which none is within another. */
  private static int candidates(RelNode node) {
    int below = 0;
    for (RelNode input : node.getInputs()) {
      below += candidates(input);
    }
    return Math.max(below, isCandidate(node) ? 1 : 0);
  }

  private static boolean isCandidate(RelNode node) {
    return node instanceof Aggregate || (node instanceof Project project && project.containsOver());
  }

  private static boolean hasOpaque(RelNode node) {
    return Each.any(node.getInputs(), input -> Opaque.is(node) || hasOpaque(input));
  }
}
