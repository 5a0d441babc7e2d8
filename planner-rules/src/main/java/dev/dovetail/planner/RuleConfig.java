package dev.dovetail.planner;

import java.util.function.Function;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.tools.RelBuilderFactory;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of each of the {@link DovetailRules}.
 *
 * @param context the options, statistics, cost model and node factory that the rule plans with
 * @param maker makes the rule that this configures
 */
public record RuleConfig(
    PlannerContext context,
    @Nullable String description,
    RelRule.OperandTransform operandSupplier,
    RelBuilderFactory relBuilderFactory,
    Function<RuleConfig, RelOptRule> maker)
    implements RelRule.Config {

  static RuleConfig of(
      String name, Class<? extends RelNode> matched, Function<RuleConfig, RelOptRule> maker) {
    return new RuleConfig(
        PlannerContext.DEFAULT,
        name,
        builder -> builder.operand(matched).trait(Convention.NONE).anyInputs(),
        RelFactories.LOGICAL_BUILDER,
        maker);
  }

  public RuleConfig withContext(PlannerContext value) {
    return new RuleConfig(value, description, operandSupplier, relBuilderFactory, maker);
  }

  @Override
  public RuleConfig withDescription(@Nullable String value) {
    return new RuleConfig(context, value, operandSupplier, relBuilderFactory, maker);
  }

  @Override
  public RuleConfig withOperandSupplier(RelRule.OperandTransform value) {
    return new RuleConfig(context, description, value, relBuilderFactory, maker);
  }

  @Override
  public RuleConfig withRelBuilderFactory(RelBuilderFactory value) {
    return new RuleConfig(context, description, operandSupplier, value, maker);
  }

  @Override
  public RelOptRule toRule() {
    return maker.apply(this);
  }
}
