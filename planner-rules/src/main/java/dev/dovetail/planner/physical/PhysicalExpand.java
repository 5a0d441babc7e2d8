package dev.dovetail.planner.physical;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;

/** Puts out each row once for each of several projections, as grouping sets need. */
public final class PhysicalExpand extends PhysicalNode {
  private final ImmutableList<List<RexNode>> projections;

  public PhysicalExpand(
      RelNode input, List<List<RexNode>> projections, RelDataType rowType, Size size) {
    super(input.getCluster(), List.of(input), rowType, size);
    this.projections = ImmutableList.copyOf(projections);
  }

  public List<List<RexNode>> projections() {
    return projections;
  }

  @Override
  public PhysicalExpand withInputs(List<RelNode> newInputs) {
    return new PhysicalExpand(newInputs.get(0), projections, getRowType(), size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("projections", projections);
  }
}
