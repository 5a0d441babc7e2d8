package dev.dovetail.planner.decide;

import static java.util.Objects.requireNonNull;

import dev.dovetail.collect.Each;
import dev.dovetail.cost.JoinSizes;
import dev.dovetail.estimate.Estimate;
import dev.dovetail.planner.algorithm.Inequality;
import dev.dovetail.planner.algorithm.JoinAlgorithms;
import dev.dovetail.planner.algorithm.NearestRow;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.NearestJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.OrderedJoin;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinCondition;
import dev.dovetail.planner.physical.JoinDecision;
import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns one logical join, whose sides are settled, into a {@link JoinPlan}. */
final class JoinPlanner {
  private static final int PROBE = 0;
  private static final int BUILD = 1;

  private final Join join;
  private final Placements placements;
  private final boolean buildLeft;
  private final RelNode probe;
  private final RelNode build;
  private final JoinPredicates predicates;
  private final List<JoinKey> keys = new ArrayList<>();

  JoinPlanner(Join join, Placements placements) {
    this.join = join;
    this.placements = placements;
    this.buildLeft = join instanceof OrderedJoin ordered && ordered.buildLeft();
    this.probe = buildLeft ? join.getRight() : join.getLeft();
    this.build = buildLeft ? join.getLeft() : join.getRight();
    this.predicates = JoinPredicates.of(join);
    for (JoinPredicates.Equality equality : predicates.equalities()) {
      int left = ((RexInputRef) equality.left()).getIndex();
      int right = ((RexInputRef) equality.right()).getIndex() - Nodes.width(join.getLeft());
      keys.add(new JoinKey(buildLeft ? right : left, buildLeft ? left : right, equality.nulls()));
    }
  }

  /** See {@link JoinDecider#decide} for {@code rival}. */
  JoinPlan plan(@Nullable JoinDistribution rival) {
    JoinKind written = JoinFacts.kindOf(JoinFacts.kindOf(join), predicates.isNullAware());
    JoinKind kind = buildLeft ? written.swapped().orElseThrow() : written;
    Placement probePlacement = placements.of(probe);
    Placement buildPlacement = placements.of(build);
    Shuffle shuffle =
        Shuffle.of(
            keys.size(),
            new Shuffle.Side(
                probePlacement.positionsIn(Each.map(keys, JoinKey::probe)), probePlacement.hash()),
            new Shuffle.Side(
                buildPlacement.positionsIn(Each.map(keys, JoinKey::build)), buildPlacement.hash()),
            bytes(probe) >= bytes(build));
    JoinFacts facts = facts(kind, shuffle);
    // An ASOF join's search tests its match condition, which is the last conjunct.
    RexNode residual =
        probeFirst(Util.skipLast(predicates.residual(), join instanceof NearestJoin ? 1 : 0));
    AlgorithmDecider.Choice algorithm =
        placements.decider().algorithms().choose(facts, algorithms(residual));
    boolean led = join instanceof OrderedJoin ordered && ordered.led();
    JoinDecision decision =
        placements.decider().decide(facts, algorithm, Hints.isStraight(join), led, rival);
    double cost = placements.decider().cost(facts, decision.algorithm(), decision.distribution());
    PhysicalJoin.Spec spec =
        new PhysicalJoin.Spec(
            kind,
            new JoinCondition(keys, residual, probeFirst(predicates.comparison())),
            decision,
            List.of(),
            true,
            join.getRowType(),
            placements.size(join));
    return switch (decision.distribution()) {
      case BROADCAST ->
          new JoinPlan(
              input(PROBE, null, List.of()),
              input(
                  BUILD,
                  buildPlacement.replicated() ? null : PhysicalExchange.Kind.BROADCAST,
                  List.of()),
              spec,
              probePlacement.replicated()
                  ? Placement.ANYWHERE
                  : withEqualBuildColumns(kind, probePlacement),
              cost);
      case PARTITIONED -> partitioned(spec, shuffle, cost);
      case SINGLE ->
          new JoinPlan(
              gather(PROBE, probePlacement),
              gather(BUILD, buildPlacement),
              spec,
              Placement.GATHERED,
              cost);
    };
  }

  private List<JoinAlgorithm> algorithms(@Nullable RexNode residual) {
    RexBuilder rex = join.getCluster().getRexBuilder();
    if (join instanceof NearestJoin) {
      RexNode match = Util.last(predicates.residual());
      return List.of(
          new NearestRow(requireNonNull(Inequality.of(rex, match, this::isProbe)), List.of(match)));
    }
    return residual == null
        ? List.of()
        : JoinAlgorithms.allowedBy(rex, List.of(residual), this::isProbe);
  }

  private boolean isProbe(int column) {
    return column < Nodes.width(probe);
  }

  private JoinFacts facts(JoinKind kind, Shuffle shuffle) {
    JoinHint.Side buildSide = buildLeft ? JoinHint.Side.LEFT : JoinHint.Side.RIGHT;
    boolean buildKnown = placements.estimator().estimate(build).known();
    return new JoinFacts(
        kind,
        !keys.isEmpty(),
        predicates.isNullAware(),
        new JoinSizes(
            bytes(probe),
            bytes(build),
            placements.decider().executors(),
            shuffle.probeStays(),
            shuffle.buildStays(),
            placements.of(build).replicated()),
        new JoinAlgorithm.RowCounts(rows(probe), rows(build), rows(join)),
        buildKnown && placements.estimator().estimate(probe).known(),
        buildKnown,
        JoinFacts.hintOn(join, buildSide));
  }

  private JoinPlan partitioned(PhysicalJoin.Spec spec, Shuffle shuffle, double cost) {
    List<Integer> probeKeys = new ArrayList<>();
    List<Integer> buildKeys = new ArrayList<>();
    for (int key : shuffle.keys()) {
      probeKeys.add(keys.get(key).probe());
      buildKeys.add(keys.get(key).build());
    }
    Placement byProbe = shuffle.probeStays() ? placements.of(probe) : Placement.hashedBy(probeKeys);
    int buildOffset = spec.kind().outputsProbe() ? Nodes.width(probe) : 0;
    // A padded side's keys are NULL in rows on any executor.
    Placement output =
        switch (spec.kind()) {
          case FULL_OUTER -> Placement.ANYWHERE;
          case RIGHT_OUTER, RIGHT_SEMI, RIGHT_ANTI ->
              Placement.hashedBy(Each.map(buildKeys, key -> key + buildOffset), shuffle.hash());
          default -> withEqualBuildColumns(spec.kind(), byProbe);
        };
    return new JoinPlan(
        hash(PROBE, shuffle.probeStays(), probeKeys),
        hash(BUILD, shuffle.buildStays(), buildKeys),
        spec,
        output,
        cost);
  }

  private Placement withEqualBuildColumns(JoinKind kind, Placement placement) {
    return kind == JoinKind.INNER ? placement.withEqual(keys, Nodes.width(probe)) : placement;
  }

  private JoinPlan.Input hash(int side, boolean stays, List<Integer> columns) {
    return stays ? input(side, null, List.of()) : input(side, PhysicalExchange.Kind.HASH, columns);
  }

  private JoinPlan.Input gather(int side, Placement placement) {
    return input(
        side, placement.gathered() ? null : PhysicalExchange.Kind.UNPARTITIONED, List.of());
  }

  private JoinPlan.Input input(
      int side, PhysicalExchange.@Nullable Kind exchange, List<Integer> columns) {
    int ordinal = buildLeft ? 1 - side : side;
    return new JoinPlan.Input(
        ordinal,
        Optional.ofNullable(exchange),
        List.copyOf(columns),
        placements.size(join.getInput(ordinal)));
  }

  private double rows(RelNode node) {
    return placements.estimator().estimate(node).rows();
  }

  private double bytes(RelNode side) {
    Estimate estimate = placements.estimator().estimate(side);
    return estimate.rows() * estimate.rowBytes();
  }

  private @Nullable RexNode probeFirst(List<RexNode> conjuncts) {
    if (conjuncts.isEmpty()) {
      return null;
    }
    RexNode condition = Expressions.and(join.getCluster().getRexBuilder(), conjuncts);
    int buildWidth = Nodes.width(build);
    return buildLeft
        ? Expressions.renumber(
            condition, i -> i < buildWidth ? i + Nodes.width(probe) : i - buildWidth)
        : condition;
  }
}
