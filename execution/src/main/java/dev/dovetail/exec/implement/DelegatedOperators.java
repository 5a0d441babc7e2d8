package dev.dovetail.exec.implement;

import static com.google.common.base.Preconditions.checkArgument;

import dev.dovetail.exec.adapter.Adapters;
import dev.dovetail.exec.adapter.CalciteOperator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.match.MatchSource;
import dev.dovetail.exec.operator.CollectSource;
import dev.dovetail.exec.operator.CollectSource.Shape;
import dev.dovetail.exec.operator.TableSample;
import dev.dovetail.exec.window.FirstRows;
import dev.dovetail.planner.implement.Delegation;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.RankLimit;
import dev.dovetail.planner.physical.PhysicalDelegate.Outline;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.Size;
import java.util.List;
import java.util.OptionalInt;
import org.apache.calcite.plan.RelOptSamplingParameters;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RepeatUnion;
import org.apache.calcite.rel.core.Sample;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlWindowTableFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Chooses how to run each logical node that the planner delegates. It uses no host's planner. */
public final class DelegatedOperators implements Delegation {
  @Override
  public RelNode pushDown(RelNode query) {
    return Adapters.pushDown(query);
  }

  @Override
  public PhysicalNode firstRows(RankLimit limit, PhysicalNode input) {
    return limit.rows() > (limit.isDense() ? FirstRows.MAX_DENSE_ROWS : FirstRows.MAX_ROWS)
        ? input
        : Windows.firstRows(limit, input);
  }

  @Override
  public PhysicalNode plan(
      RelNode logical, List<RelNode> cut, List<PhysicalNode> inputs, Size size) {
    checkArgument(cut.size() == inputs.size(), "one input for each cut");
    PhysicalNode own = ownOperators(logical, cut, inputs, size);
    return own == null ? CalciteOperator.of(logical, cut, inputs, size) : typed(own, logical, size);
  }

  @Override
  public PhysicalNode planByPartition(RelNode logical, PhysicalNode input, Size size) {
    return typed(overSorted(logical, input, true, size), logical, size);
  }

  private static PhysicalNode typed(PhysicalNode own, RelNode logical, Size size) {
    return own.getRowType().equals(logical.getRowType())
        ? own
        : new PhysicalProject(own, Nodes.columns(own), logical.getRowType(), size);
  }

  private static @Nullable PhysicalNode ownOperators(
      RelNode logical, List<RelNode> cut, List<PhysicalNode> inputs, Size size) {
    if (logical instanceof Project || logical instanceof Aggregate || logical instanceof Match) {
      return overSorted(logical, inputs.get(0), false, size);
    } else if (logical instanceof SetOp operation) {
      return FlatMaps.setOperation(operation, inputs, size);
    } else if (logical instanceof Uncollect uncollect) {
      return FlatMaps.unnest(uncollect, inputs.get(0), false, size);
    } else if (logical instanceof Collect collect) {
      Source source = new CollectSource(shape(collect));
      return SourceNode.of("COLLECT", inputs, logical.getRowType(), size, source);
    } else if (logical instanceof Sample sample) {
      return sample(sample, inputs.get(0), size);
    } else if (logical instanceof TableFunctionScan scan
        && scan.getCall() instanceof RexCall call
        && call.getOperator() instanceof SqlWindowTableFunction) {
      return FlatMaps.timeWindows(call, scan.getRowType(), inputs.get(0), size);
    } else if (logical instanceof Correlate correlate) {
      return CalciteOperator.isLateralFunction(correlate)
          ? null
          : FlatMaps.lateralUnnest(correlate, inputs.get(0), size)
              .orElseGet(() -> new Loops(cut, inputs, size).apply(correlate));
    } else if (logical instanceof RepeatUnion union) {
      return new Loops(cut, inputs, size).recursion(union);
    } else if (logical instanceof LogicalJoin join) {
      return new Loops(cut, inputs, size).join(join);
    }
    return logical instanceof Loops.Kept kept ? kept.toNode(size) : null;
  }

  /** Windows, an aggregate or a row pattern. */
  private static PhysicalNode overSorted(
      RelNode logical, PhysicalNode input, boolean byPartition, Size size) {
    if (logical instanceof Project project) {
      return Windows.project(input, project, byPartition, size);
    } else if (logical instanceof Aggregate aggregate) {
      return new SortedAggregate(aggregate, input, byPartition, size).plan();
    }
    Match match = (Match) logical;
    PhysicalNode sorted =
        new Stages(input, byPartition)
            .sorted(match.getPartitionKeys().asList(), match.getOrderKeys().getFieldCollations());
    return new SourceNode(
        match.getCluster(),
        List.of(sorted),
        match.getRowType(),
        SourceNode.outline("MATCH RECOGNIZE", match.getRowType(), List.of()),
        size,
        compiler -> new MatchSource(match));
  }

  private static Shape shape(Collect collect) {
    RelDataType element = collect.getRowType().getFieldList().get(0).getType().getComponentType();
    if (element == null) {
      return Shape.ENTRY;
    }
    List<RelDataTypeField> fields = collect.getInput().getRowType().getFieldList();
    boolean bare =
        collect.getCollectionType() == SqlTypeName.ARRAY
            || SqlTypeUtil.sameNamedType(element, fields.get(0).getType());
    return fields.size() == 1 && bare ? Shape.VALUE : Shape.ROW;
  }

  private static PhysicalNode sample(Sample sample, PhysicalNode input, Size size) {
    RelOptSamplingParameters sampling = sample.getSamplingParameters();
    OptionalInt seed =
        sampling.isRepeatable()
            ? OptionalInt.of(sampling.getRepeatableSeed())
            : OptionalInt.empty();
    RelDataType rowType = input.getRowType();
    Source source = new TableSample(sampling.sampleRate.doubleValue(), seed);
    Outline outline =
        new Outline("SAMPLE", List.of(), rowType.getFieldNames(), Nodes.columns(input));
    return new SourceNode(List.of(input), rowType, outline, size, source);
  }
}
