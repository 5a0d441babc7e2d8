package dev.dovetail.planner.order;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.cost.JoinSizes;
import dev.dovetail.planner.algorithm.JoinAlgorithms;
import dev.dovetail.planner.decide.JoinDecider;
import dev.dovetail.planner.decide.JoinFacts;
import dev.dovetail.planner.decide.JoinPredicates;
import dev.dovetail.planner.decide.Placement;
import dev.dovetail.planner.decide.Shuffle;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Says whether two sets of leaves can be joined, and prices each way of doing it. */
final class JoinCosts {
  /** A join that cannot run is worse than any number of ignored hints. */
  static final int CANNOT_RUN = 1000;

  /** Which input of a {@link Link} may build. */
  enum Sides {
    EITHER,
    RIGHT_BUILDS,
    LEFT_BUILDS
  }

  /**
   * The legal join of two sets.
   *
   * @param kind its kind when the right builds
   * @param attached the root of {@code right}, or -1 for an inner join
   * @param cross whether nothing ties the sets together
   */
  record Link(
      LeafSet left,
      LeafSet right,
      JoinKind kind,
      int attached,
      boolean hashed,
      boolean nullAware,
      boolean cross) {}

  private final JoinGraph graph;
  private final Edges edges;
  private final LeafSets sets;
  private final JoinDecider decider;

  /** By a join's conjuncts, and those of their columns that its probe side has. */
  private final Map<List<Object>, List<JoinAlgorithm>> algorithms = new HashMap<>();

  JoinCosts(JoinGraph graph, Edges edges, LeafSets sets, JoinDecider decider) {
    this.graph = graph;
    this.edges = edges;
    this.sets = sets;
    this.decider = decider;
  }

  /** Whether two sets might be linked by more than a cross join. */
  boolean touch(LeafSet a, LeafSet b) {
    for (int leaf = a.firstLeaf(); leaf >= 0; leaf = a.leaves.nextSetBit(leaf + 1)) {
      if (edges.neighbours[leaf].intersects(b.leaves)) {
        return true;
      }
    }
    return false;
  }

  /** The join of two disjoint sets, or null if the rules of {@link JoinGraph} allow none. */
  @Nullable Link link(LeafSet a, LeafSet b) {
    if (a.isGrounded() && b.isGrounded()) {
      return inner(a, b);
    } else if (canAttach(b, a)) {
      return attach(b, a);
    }
    return canAttach(a, b) ? attach(a, b) : null;
  }

  private Link inner(LeafSet a, LeafSet b) {
    boolean hashed = a.openClasses.intersects(b.openClasses);
    boolean tied = hashed;
    for (int i = 0; i < edges.others.size() && !hashed; i++) {
      Edges.Edge edge = edges.others.get(i);
      if (spans(edge, a, b)) {
        tied = true;
        hashed = isKey(edge, a, b) || isKey(edge, b, a);
      }
    }
    return new Link(a, b, JoinKind.INNER, -1, hashed, false, !tied);
  }

  private static boolean spans(Edges.Edge edge, LeafSet a, LeafSet b) {
    boolean inA = false;
    boolean inB = false;
    for (int i = edge.leaves().nextSetBit(0); i >= 0; i = edge.leaves().nextSetBit(i + 1)) {
      if (!a.leaves.get(i) && !b.leaves.get(i)) {
        return false;
      }
      inA |= a.leaves.get(i);
      inB |= b.leaves.get(i);
    }
    return inA && inB;
  }

  private static boolean isKey(Edges.Edge edge, LeafSet left, LeafSet right) {
    return edge.equality() != null
        && LeafSets.contains(left.leaves, edge.leftLeaves())
        && LeafSets.contains(right.leaves, edge.leaves().except(edge.leftLeaves()));
  }

  private boolean canAttach(LeafSet floating, LeafSet to) {
    if (floating.isGrounded()) {
      return false;
    }
    JoinGraph.Attachment join = graph.attachment(floating.root);
    return LeafSets.contains(to.leaves, join.requires())
        && (to.isGrounded()
            || (join.regroups() && graph.attachment(to.root).type() == JoinKind.LEFT_OUTER));
  }

  private Link attach(LeafSet floating, LeafSet to) {
    JoinPredicates predicates = requireNonNull(edges.attachments.get(floating.root));
    boolean nullAware = predicates.isNullAware();
    JoinKind kind = JoinFacts.kindOf(graph.attachment(floating.root).type(), nullAware);
    boolean hashed = !predicates.equalities().isEmpty();
    return new Link(to, floating, kind, floating.root, hashed, nullAware, false);
  }

  /** The set that a link makes, without a plan yet. */
  LeafSet union(Link link) {
    return sets.union(link.left, link.right);
  }

  /** The set that a link makes, with its best plans. */
  LeafSet join(Link link, Sides sides) {
    LeafSet result = union(link);
    plans(link, sides, result, result::offer);
    return result;
  }

  /** Prices a link, for each plan of each input, with each side as the build side. */
  void plans(Link link, Sides sides, LeafSet result, Consumer<Subplan> consumer) {
    if (sides != Sides.LEFT_BUILDS) {
      plans(link, false, link.kind, result, consumer);
    }
    Optional<JoinKind> swapped = link.kind.swapped();
    if (sides != Sides.RIGHT_BUILDS && swapped.isPresent()) {
      plans(link, true, swapped.get(), result, consumer);
    }
  }

  private void plans(
      Link link, boolean swap, JoinKind kind, LeafSet result, Consumer<Subplan> consumer) {
    LeafSet probe = swap ? link.right : link.left;
    LeafSet build = swap ? link.left : link.right;
    // With one executor rows never move, so their placement is of no interest.
    int[][] keys = decider.executors() == 1 ? null : keys(link);
    for (int p = 0; p < probe.plans.size(); p++) {
      for (int b = 0; b < build.plans.size(); b++) {
        Subplan.LastJoin join =
            new Subplan.LastJoin(probe.plans.get(p), build.plans.get(b), kind, link.attached);
        consumer.accept(
            keys == null
                ? price(link, join, result, Subplan.ANYWHERE, Subplan.ANYWHERE)
                : price(link, join, result, keys[swap ? 1 : 0], keys[swap ? 0 : 1]));
      }
    }
  }

  private Subplan price(
      Link link, Subplan.LastJoin join, LeafSet result, int[] probeKeys, int[] buildKeys) {
    LeafSet probe = join.probe().set();
    LeafSet build = join.build().set();
    Shuffle shuffle =
        Shuffle.of(
            probeKeys.length,
            new Shuffle.Side(positions(join.probe().placement(), probeKeys), join.probe().hash()),
            new Shuffle.Side(positions(join.build().placement(), buildKeys), join.build().hash()),
            probe.bytes >= build.bytes);
    JoinFacts facts =
        new JoinFacts(
            join.kind(),
            link.hashed,
            link.nullAware,
            new JoinSizes(
                probe.bytes,
                build.bytes,
                decider.executors(),
                shuffle.probeStays(),
                shuffle.buildStays(),
                build.replicated),
            new JoinAlgorithm.RowCounts(probe.rows, build.rows, result.rows),
            probe.known && build.known,
            build.known,
            build.hint);
    JoinDistribution distribution = decider.choose(facts).distribution();
    JoinAlgorithm algorithm =
        decider.algorithms().choose(facts, algorithms(link, probe)).algorithm();
    int violations =
        (probe.hint == null ? 0 : 1)
            + (build.hint == null || JoinDistribution.askedBy(build.hint) == distribution ? 0 : 1)
            + (decider.canRun(facts, distribution) ? 0 : CANNOT_RUN);
    int[] placement = Subplan.ANYWHERE;
    String hash = Placement.EXCHANGE_HASH;
    if (distribution == JoinDistribution.BROADCAST) {
      placement = join.probe().placement();
      hash = join.probe().hash();
    } else if (distribution == JoinDistribution.PARTITIONED && join.kind() != JoinKind.FULL_OUTER) {
      int[] kept = join.kind().tracksBuildRows() ? buildKeys : probeKeys;
      placement = new int[shuffle.keys().length];
      for (int i = 0; i < placement.length; i++) {
        placement[i] = kept[shuffle.keys()[i]];
      }
      hash = shuffle.hash();
    }
    boolean isUseful = isUseful(placement, result);
    return new Subplan(
        result,
        join,
        join.probe().violations() + join.build().violations() + violations,
        join.probe().cost() + join.build().cost() + decider.cost(facts, algorithm, distribution),
        isUseful ? placement : Subplan.ANYWHERE,
        isUseful ? hash : Placement.EXCHANGE_HASH);
  }

  /** What a link without keys can do better than a nested loop. */
  private List<JoinAlgorithm> algorithms(Link link, LeafSet probe) {
    if (link.hashed || link.cross) {
      return List.of();
    }
    List<RexNode> conjuncts =
        link.attached >= 0
            ? requireNonNull(edges.attachments.get(link.attached)).residual()
            : Each.map(
                Each.filter(edges.others, edge -> spans(edge, link.left, link.right)),
                Edges.Edge::predicate);
    IntPredicate isProbe = column -> probe.leaves.get(graph.leafOfColumn()[column]);
    return algorithms.computeIfAbsent(
        List.of(conjuncts, Each.filter(Expressions.columns(conjuncts).asList(), isProbe::test)),
        key ->
            JoinAlgorithms.allowedBy(
                graph.leaves().get(0).node().getCluster().getRexBuilder(), conjuncts, isProbe));
  }

  /** The classes of a link's keys: on its left, then on its right. */
  private int[][] keys(Link link) {
    List<JoinPredicates.Equality> equalities = new ArrayList<>();
    BitSet shared = (BitSet) link.left.openClasses.clone();
    shared.and(link.right.openClasses);
    if (link.attached >= 0) {
      equalities = requireNonNull(edges.attachments.get(link.attached)).equalities();
    } else {
      for (Edges.Edge edge : edges.others) {
        JoinPredicates.Equality key = edge.equality();
        if (key != null && isKey(edge, link.left, link.right)) {
          equalities.add(key);
        } else if (key != null && isKey(edge, link.right, link.left)) {
          equalities.add(
              new JoinPredicates.Equality(
                  /* left= */ key.right(), /* right= */ key.left(), key.nulls()));
        }
      }
    }
    int[][] keys = new int[2][shared.cardinality() + equalities.size()];
    int count = 0;
    for (int id = shared.nextSetBit(0); id >= 0; id = shared.nextSetBit(id + 1), count++) {
      keys[0][count] = id;
      keys[1][count] = id;
    }
    for (JoinPredicates.Equality key : equalities) {
      keys[0][count] = key.isKey() ? edges.classOf(key.left()) : -1;
      keys[1][count++] = key.isKey() ? edges.classOf(key.right()) : -1;
    }
    return keys;
  }

  private static int @Nullable [] positions(int[] placement, int[] keys) {
    if (placement.length == 0) {
      return null;
    }
    int[] positions = new int[placement.length];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = Ints.indexOf(keys, placement[i]);
      if (positions[i] < 0) {
        return null;
      }
    }
    return positions;
  }

  private static boolean isUseful(int[] placement, LeafSet set) {
    for (int id : placement) {
      if (id < 0 || !set.liveKeys.get(id)) {
        return false;
      }
    }
    return true;
  }
}
