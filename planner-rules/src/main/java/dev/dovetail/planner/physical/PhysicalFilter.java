package dev.dovetail.planner.physical;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rex.RexNode;

/** Keeps the rows for which a condition is true. Its conjuncts are tested in order. */
public final class PhysicalFilter extends PhysicalNode {
  private final RexNode condition;

  public PhysicalFilter(RelNode input, RexNode condition, Size size) {
    super(input.getCluster(), List.of(input), input.getRowType(), size);
    this.condition = condition;
  }

  public RexNode condition() {
    return condition;
  }

  @Override
  public PhysicalFilter withInputs(List<RelNode> newInputs) {
    return new PhysicalFilter(newInputs.get(0), condition, size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("condition", condition);
  }
}
