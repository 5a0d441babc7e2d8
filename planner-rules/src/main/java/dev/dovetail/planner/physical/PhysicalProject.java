package dev.dovetail.planner.physical;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;

/**
 * Computes expressions, perhaps none. One stands above most joins and names the columns still
 * needed, so a join need not gather the others.
 */
public final class PhysicalProject extends PhysicalNode {
  private final ImmutableList<RexNode> expressions;

  public PhysicalProject(RelNode input, List<RexNode> expressions, RelDataType rowType, Size size) {
    super(input.getCluster(), List.of(input), rowType, size);
    this.expressions = ImmutableList.copyOf(expressions);
  }

  public List<RexNode> expressions() {
    return expressions;
  }

  @Override
  public PhysicalProject withInputs(List<RelNode> newInputs) {
    return new PhysicalProject(newInputs.get(0), expressions, getRowType(), size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("expressions", expressions);
  }
}
