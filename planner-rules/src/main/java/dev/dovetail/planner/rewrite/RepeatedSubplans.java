package dev.dovetail.planner.rewrite;

import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.Repeated;
import java.util.HashMap;
import java.util.Map;
import org.apache.calcite.plan.RelDigest;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/**
 * Finds aggregates and windows that a query computes more than once, as when it reads a WITH clause
 * twice, and marks them as {@link Repeated}.
 *
 * <p>It runs after push-down, so copies that got different filters stay apart, each cheaper than
 * the whole. It runs before trimming, so copies that are read for different columns still match.
 * Plain joins are not shared: their results are large, and each copy gains from runtime filters.
 */
public final class RepeatedSubplans {
  private final Map<RelDigest, Integer> counts = new HashMap<>();
  private final Map<RelDigest, Integer> ids = new HashMap<>();

  private RepeatedSubplans() {}

  public static RelNode mark(RelNode root) {
    RepeatedSubplans subplans = new RepeatedSubplans();
    subplans.count(root);
    return subplans.counts.values().stream().anyMatch(count -> count > 1)
        ? subplans.rewrite(root)
        : root;
  }

  /** Counts each candidate, but does not look again inside one that it has seen. */
  private void count(RelNode node) {
    if (!Opaque.is(node)
        && (!isCandidate(node) || counts.merge(node.getRelDigest(), 1, Integer::sum) == 1)) {
      node.getInputs().forEach(this::count);
    }
  }

  private RelNode rewrite(RelNode node) {
    if (Opaque.is(node)) {
      return node;
    }
    RelNode done = Opaque.mapInputs(node, this::rewrite);
    return isCandidate(node)
            && counts.getOrDefault(node.getRelDigest(), 0) > 1
            && isRepeatable(node)
        ? new Repeated(done, ids.computeIfAbsent(node.getRelDigest(), digest -> ids.size()))
        : done;
  }

  private static boolean isCandidate(RelNode node) {
    return node instanceof Aggregate || (node instanceof Project project && project.containsOver());
  }

  /** Two subqueries that each call RAND look alike, and must not give the same rows. */
  private static boolean isRepeatable(RelNode node) {
    boolean[] random = {false};
    node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            random[0] |= Expressions.isRandom(call);
            return super.visitCall(call);
          }
        });
    return !random[0]
        && !Opaque.is(node)
        && node.getInputs().stream().allMatch(RepeatedSubplans::isRepeatable);
  }
}
