package dev.dovetail.exec;

import dev.dovetail.planner.Planner;
import dev.dovetail.planner.PlannerContext;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysType;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.convert.ConverterImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.Bindable;
import org.apache.calcite.runtime.Enumerables;
import org.apache.calcite.runtime.FlatLists;
import org.apache.calcite.tools.Program;
import org.jspecify.annotations.Nullable;

/**
 * Runs a physical plan as one operator of a host's Enumerable plan. Each enumeration is a new run,
 * which stops when its enumerator is closed or the data context's cancel flag is set.
 */
public final class DovetailToEnumerableConverter extends ConverterImpl implements EnumerableRel {
  private final Options options;

  private DovetailToEnumerableConverter(
      RelTraitSet traits, RelNode plan, RelDataType rowType, Options options) {
    super(plan.getCluster(), ConventionTraitDef.INSTANCE, traits, plan);
    this.rowType = rowType;
    this.options = options;
  }

  /** A converter over a plan that was made with these options. */
  public static DovetailToEnumerableConverter of(PhysicalNode plan, Options options) {
    return new DovetailToEnumerableConverter(
        plan.getCluster().traitSetOf(EnumerableConvention.INSTANCE),
        plan,
        plan.getRowType(),
        options);
  }

  /**
   * A program that plans a logical query with {@link Planner}, and returns it under a converter.
   */
  public static Program program(PlannerContext context) {
    return (planner, logical, traits, materializations, lattices) ->
        new DovetailToEnumerableConverter(
            traits.replace(EnumerableConvention.INSTANCE),
            Planner.plan(logical, context).root(),
            logical.getRowType(),
            context.options());
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new DovetailToEnumerableConverter(traits, sole(inputs), getRowType(), options);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    PhysType type =
        PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY);
    JavaRowFormat format = type.getFormat();
    Bindable<?> rows = data -> rows(data, format).cast(Object.class);
    return implementor.result(
        type,
        Blocks.toFunctionBlock(
            Expressions.call(implementor.stash(rows, Bindable.class), "bind", DataContext.ROOT)));
  }

  private Enumerable<?> rows(DataContext data, JavaRowFormat format) {
    AtomicBoolean flag = DataContext.Variable.CANCEL_FLAG.get(data);
    Enumerable<@Nullable Object[]> arrays =
        new AbstractEnumerable<>() {
          @Override
          public Enumerator<@Nullable Object[]> enumerator() {
            PhysicalNode plan = (PhysicalNode) getInput();
            return new QueryRun(
                    plan,
                    data,
                    options,
                    Executor.scratch(options, null),
                    Backend.LOCAL,
                    () -> flag != null && flag.get())
                .rows()
                .enumerator();
          }
        };
    // Calcite gives a row of one column as a bare value, and one of none as a list.
    return switch (format) {
      case SCALAR -> Enumerables.slice0(arrays);
      case LIST -> arrays.select(row -> FlatLists.of());
      default -> arrays;
    };
  }
}
