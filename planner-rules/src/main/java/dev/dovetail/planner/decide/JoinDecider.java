package dev.dovetail.planner.decide;

import static java.util.Objects.requireNonNull;

import dev.dovetail.cost.CostModel;
import dev.dovetail.planner.distribute.JoinCapabilities;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.options.Sizes;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinDecision;
import dev.dovetail.planner.physical.JoinDistribution;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between broadcasting and partitioning one join. The first of these that applies decides:
 * the join's meaning, a hint, JOIN_DISTRIBUTION_TYPE, a limit, an unknown size, and cost.
 *
 * <p>The enumerator calls {@link #choose} for every pair that it tries, and the final plan calls
 * {@code decide}, which adds the reason in words. So an order is priced as it will really run.
 */
public final class JoinDecider {
  /** Costs this close are equal, so that rounding never decides. */
  private static final double RELATIVE_TOLERANCE = 1e-9;

  private final Options options;
  private final CostModel costModel;
  private final JoinCapabilities capabilities;
  private final AlgorithmDecider algorithms;
  private final int executors;
  private final Options.JoinDistributionType forced;
  private final double broadcastLimit;
  private final double memoryLimit;

  /** A distribution and the rule that chose it. */
  public record Choice(JoinDistribution distribution, JoinDecision.Rule rule) {}

  public JoinDecider(
      Options options,
      CostModel costModel,
      JoinCapabilities capabilities,
      Predicate<JoinAlgorithm> engineHas) {
    this.options = options;
    OptionalDouble speed = options.networkSpeed();
    this.costModel = speed.isPresent() ? costModel.onNetwork(speed.getAsDouble()) : costModel;
    this.capabilities = capabilities;
    this.algorithms = new AlgorithmDecider(options.joinIndexMode(), costModel, engineHas);
    this.executors = options.executors();
    this.forced = options.joinDistributionType();
    this.broadcastLimit = limit(options.broadcastBytesLimit());
    this.memoryLimit = limit(options.memLimit());
  }

  private static double limit(OptionalLong bytes) {
    return bytes.isPresent() ? (double) bytes.getAsLong() : Double.POSITIVE_INFINITY;
  }

  public static boolean isCheaper(double cost, double than) {
    return cost < than * (1 - RELATIVE_TOLERANCE);
  }

  public AlgorithmDecider algorithms() {
    return algorithms;
  }

  public int executors() {
    return executors;
  }

  /** Whether the engine can run a join in the way that {@link #choose} gave. */
  public boolean canRun(JoinFacts join, JoinDistribution distribution) {
    return capabilities.canRun(join.kind(), join.hashed(), distribution);
  }

  public Choice choose(JoinFacts join) {
    return choose(join, join.hint());
  }

  private Choice choose(JoinFacts join, @Nullable JoinHint hint) {
    JoinDistribution only = onlyDistribution(join);
    if (only != null) {
      return new Choice(only, JoinDecision.Rule.MEANING);
    } else if (hint != null) {
      return new Choice(JoinDistribution.askedBy(hint), JoinDecision.Rule.HINT);
    } else if (forced != Options.JoinDistributionType.AUTOMATIC) {
      return choice(forced == Options.JoinDistributionType.BROADCAST, JoinDecision.Rule.OPTION);
    } else if (isOver(broadcastLimit, join) || isOver(memoryLimit, join)) {
      return choice(false, JoinDecision.Rule.LIMIT);
    } else if (!join.known()) {
      boolean broadcast =
          options.defaultJoinDistributionMode() == Options.DistributionMode.BROADCAST;
      return choice(broadcast, JoinDecision.Rule.UNKNOWN_SIZE);
    }
    double partitioned = costModel.partitioned(join.sizes()).total();
    double broadcast = costModel.broadcast(join.sizes()).total();
    return choice(!isCheaper(partitioned, broadcast), JoinDecision.Rule.COST);
  }

  private static Choice choice(boolean broadcast, JoinDecision.Rule rule) {
    return new Choice(broadcast ? JoinDistribution.BROADCAST : JoinDistribution.PARTITIONED, rule);
  }

  private static boolean isOver(double limit, JoinFacts join) {
    return limit == 0 || (join.buildKnown() && join.sizes().buildBytes() > limit);
  }

  private @Nullable JoinDistribution onlyDistribution(JoinFacts join) {
    if (join.kind().tracksBuildRows()) {
      return join.hashed() ? JoinDistribution.PARTITIONED : JoinDistribution.SINGLE;
    } else if (!join.hashed() || join.nullAware() || !canRun(join, JoinDistribution.PARTITIONED)) {
      return JoinDistribution.BROADCAST;
    }
    return canRun(join, JoinDistribution.BROADCAST) ? null : JoinDistribution.PARTITIONED;
  }

  /** The whole cost of a join under a distribution, in bytes. */
  public double cost(JoinFacts join, JoinAlgorithm algorithm, JoinDistribution distribution) {
    double work = algorithm.cost(costModel, join.kind(), join.rows());
    return switch (distribution) {
      case BROADCAST -> costModel.broadcast(join.sizes()).total() + work;
      case PARTITIONED -> costModel.partitioned(join.sizes()).total() + work;
      // The other executors wait while one works.
      case SINGLE -> costModel.partitioned(join.sizes()).total() + work * executors;
    };
  }

  /**
   * Chooses, and says why.
   *
   * @param straight whether STRAIGHT_JOIN settled the sides
   * @param led whether LEADING had a say in them
   * @param rival is taken instead if it merely costs more, for a planner that weighs whole plans
   */
  JoinDecision decide(
      JoinFacts join,
      AlgorithmDecider.Choice algorithm,
      boolean straight,
      boolean led,
      @Nullable JoinDistribution rival) {
    JoinDecision.Costs costs =
        new JoinDecision.Costs(
            costModel.broadcast(join.sizes()), costModel.partitioned(join.sizes()));
    Choice choice = choose(join);
    if (rival != null && choice.rule == JoinDecision.Rule.COST && !isTie(costs)) {
      choice = new Choice(rival, JoinDecision.Rule.COST);
    }
    if (!canRun(join, choice.distribution)) {
      throw new UnsupportedOperationException(
          "The query needs a %s %s %s, which this engine cannot run"
              .formatted(
                  choice.distribution,
                  join.hashed() ? "hash" : "nested-loop",
                  join.kind().label()));
    }
    String whyAlgorithm = algorithm.why().get();
    return new JoinDecision(
        choice.distribution,
        choice.rule,
        why(join, algorithm.algorithm(), choice, costs)
            + (whyAlgorithm.isEmpty() ? "" : "; " + whyAlgorithm),
        join.known() && join.hashed() ? Optional.of(costs) : Optional.empty(),
        Optional.ofNullable(join.hint()),
        choose(join, null).distribution,
        straight,
        led,
        algorithm.algorithm(),
        Optional.ofNullable(algorithm.fallback()));
  }

  private String why(
      JoinFacts join, JoinAlgorithm algorithm, Choice choice, JoinDecision.Costs costs) {
    return switch (choice.rule) {
      case MEANING -> meaning(join, algorithm, choice.distribution);
      case HINT -> "the hint " + requireNonNull(join.hint()).text();
      case OPTION -> "JOIN_DISTRIBUTION_TYPE is " + forced;
      case LIMIT -> overLimit(join);
      case UNKNOWN_SIZE ->
          "the size of the %s side is unknown, and DEFAULT_JOIN_DISTRIBUTION_MODE is %s"
              .formatted(
                  join.buildKnown() ? "probe" : "build", options.defaultJoinDistributionMode());
      case COST -> comparison(costs, choice.distribution);
    };
  }

  private static String meaning(
      JoinFacts join, JoinAlgorithm algorithm, JoinDistribution distribution) {
    String kind = "a " + join.kind().label().toLowerCase(Locale.ROOT);
    if (distribution == JoinDistribution.SINGLE) {
      return kind + " without an equality must see all rows of both sides on one executor";
    } else if (join.kind().tracksBuildRows()) {
      return kind + " must keep each build row on one executor";
    } else if (algorithm == JoinAlgorithm.Basic.NESTED_LOOP) {
      return "without an equality, every probe row must meet every build row";
    } else if (!join.hashed()) {
      return "there is no key to partition by";
    } else if (join.nullAware()) {
      return "a NULL on the build side concerns the probe rows of every executor";
    }
    return "the engine runs " + kind + " in no other way";
  }

  /** The reason of {@link JoinDecision.Rule#LIMIT}. */
  public String overLimit(JoinFacts join) {
    if (broadcastLimit == 0) {
      return "JOIN_MAX_BROADCAST_TABLE_SIZE is 0";
    }
    boolean first = isOver(broadcastLimit, join);
    return "the build side, %s, is over %s, %s"
        .formatted(
            Sizes.format(join.sizes().buildBytes()),
            first ? "BROADCAST_BYTES_LIMIT" : "MEM_LIMIT",
            Sizes.format(first ? broadcastLimit : memoryLimit));
  }

  private static boolean isTie(JoinDecision.Costs costs) {
    double broadcast = costs.broadcast().total();
    double partitioned = costs.partitioned().total();
    return !isCheaper(broadcast, partitioned) && !isCheaper(partitioned, broadcast);
  }

  private String comparison(JoinDecision.Costs costs, JoinDistribution distribution) {
    double broadcast = costs.broadcast().total();
    double partitioned = costs.partitioned().total();
    if (distribution == JoinDistribution.PARTITIONED) {
      return "partitioning costs %s, %s than a broadcast, %s"
          .formatted(
              Sizes.format(partitioned),
              partitioned < broadcast ? "less" : "more",
              Sizes.format(broadcast));
    } else if (!isTie(costs)) {
      return "a broadcast costs %s, %s than partitioning, %s"
          .formatted(
              Sizes.format(broadcast),
              broadcast < partitioned ? "less" : "more",
              Sizes.format(partitioned));
    }
    return (executors == 1 ? "with one executor both cost " : "both cost ")
        + Sizes.format(broadcast)
        + ", and a tie goes to broadcast";
  }
}
