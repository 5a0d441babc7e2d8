package dev.dovetail.exec.convert;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.function.Function0;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a physical plan off the host's Enumerable plans that feed it. Each becomes a table, so that
 * it is read as an adapter's is: ahead, on a thread of its own, and under runtime filters. The host
 * generates their code, in which they see its correlation variables.
 */
public final class HostInputs {
  private static final String VARIABLE = "dovetail.inputs";

  private final List<EnumerableRel> inputs = new ArrayList<>();
  private final PhysicalNode plan;

  public HostInputs(PhysicalNode root) {
    plan = cut(root);
  }

  /** The plan, with scans for its converters. It runs in a context from {@link #bind}. */
  public PhysicalNode plan() {
    return plan;
  }

  /** Generates an array that has, for each input, a function that gives its rows as arrays. */
  public Expression implement(EnumerableRelImplementor implementor) {
    List<Expression> functions = new ArrayList<>();
    for (EnumerableRel input : inputs) {
      EnumerableRel.Result result = input.implement(implementor, EnumerableRel.Prefer.ARRAY);
      BlockBuilder block = new BlockBuilder();
      Expression rows = block.append("rows", result.block);
      block.add(Expressions.return_(null, result.physType.convertTo(rows, JavaRowFormat.ARRAY)));
      functions.add(Expressions.lambda(Function0.class, block.toBlock()));
    }
    return Expressions.newArrayInit(Function0.class, functions);
  }

  /** A host's context, with the functions that {@link #implement} generated. */
  public static DataContext bind(DataContext host, Function0<Enumerable<?>>[] functions) {
    return new RunContext(host, Map.of(VARIABLE, List.of(functions)));
  }

  private PhysicalNode cut(PhysicalNode node) {
    if (!(node instanceof EnumerableToDovetailConverter converter)) {
      return node.withInputs(
          node.getInputs().stream().<RelNode>map(input -> cut((PhysicalNode) input)).toList());
    }
    RelDataType type = node.getRowType();
    RelOptTable table =
        RelOptTableImpl.create(
            null, type, new Input(inputs.size(), type), ImmutableList.of("input" + inputs.size()));
    inputs.add((EnumerableRel) converter.getInput());
    RelOptCluster cluster = node.getCluster();
    PhysicalScan scan =
        new PhysicalScan(
            new LogicalTableScan(cluster, cluster.traitSet(), List.of(), table),
            Util.range(type.getFieldCount()),
            List.of(),
            List.of(),
            node.size());
    return new PhysicalExchange(scan, PhysicalExchange.Kind.UNPARTITIONED, List.of(), node.size());
  }

  private static final class Input extends AbstractTable implements ScannableTable {
    private final int index;
    private final RelDataType rowType;

    Input(int index, RelDataType rowType) {
      this.index = index;
      this.rowType = rowType;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return rowType;
    }

    @Override
    @SuppressWarnings("unchecked")
    public Enumerable<@Nullable Object[]> scan(DataContext data) {
      List<?> functions = (List<?>) requireNonNull(data.get(VARIABLE));
      return ((Function0<Enumerable<@Nullable Object[]>>) functions.get(index)).apply();
    }
  }
}
