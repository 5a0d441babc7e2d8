package dev.dovetail.planner;

import dev.dovetail.cost.CostModel;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.distribute.JoinCapabilities;
import dev.dovetail.planner.distribute.JoinDecider;
import dev.dovetail.planner.distribute.Placements;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.order.JoinOrderer;
import dev.dovetail.stats.SampleEvaluator;
import dev.dovetail.stats.StatisticsSource;

/** All that planning depends on besides the query. Immutable. */
public final class PlannerContext {
  public static final PlannerContext DEFAULT =
      new PlannerContext(
          Options.DEFAULT,
          StatisticsSource.DEFAULT,
          SampleEvaluator.DEFAULT,
          CostModel.DEFAULT,
          JoinCapabilities.ALL,
          () -> {});

  private final Options options;
  private final StatisticsSource statistics;
  private final SampleEvaluator evaluator;
  private final CostModel costModel;
  private final JoinCapabilities capabilities;
  private final Runnable cancelCheck;

  private PlannerContext(
      Options options,
      StatisticsSource statistics,
      SampleEvaluator evaluator,
      CostModel costModel,
      JoinCapabilities capabilities,
      Runnable cancelCheck) {
    this.options = options;
    this.statistics = statistics;
    this.evaluator = evaluator;
    this.costModel = costModel;
    this.capabilities = capabilities;
    this.cancelCheck = cancelCheck;
  }

  /** These options, and the default for all else. */
  public static PlannerContext of(Options options) {
    return DEFAULT.withOptions(options);
  }

  public Options options() {
    return options;
  }

  public PlannerContext withOptions(Options value) {
    return new PlannerContext(value, statistics, evaluator, costModel, capabilities, cancelCheck);
  }

  /** Where statistics come from. By default each table is asked. */
  public PlannerContext withStatistics(StatisticsSource value) {
    return new PlannerContext(options, value, evaluator, costModel, capabilities, cancelCheck);
  }

  /** What runs unusual predicates on row samples. By default nothing does. */
  public PlannerContext withEvaluator(SampleEvaluator value) {
    return new PlannerContext(options, statistics, value, costModel, capabilities, cancelCheck);
  }

  public PlannerContext withCostModel(CostModel value) {
    return new PlannerContext(options, statistics, evaluator, value, capabilities, cancelCheck);
  }

  /** The joins that the engine can run. By default it can run all. */
  public PlannerContext withCapabilities(JoinCapabilities value) {
    return new PlannerContext(options, statistics, evaluator, costModel, value, cancelCheck);
  }

  /** Something that is run often while planning, and throws to stop it. */
  public PlannerContext withCancelCheck(Runnable value) {
    return new PlannerContext(options, statistics, evaluator, costModel, capabilities, value);
  }

  Placements newPlacements(boolean forHost) {
    return new Placements(
        new Estimator(statistics, evaluator),
        new JoinDecider(options, costModel, capabilities),
        forHost);
  }

  JoinOrderer newOrderer(Placements placements) {
    return new JoinOrderer(placements, options, cancelCheck);
  }
}
