package dev.dovetail.planner.physical;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;

/** Constant rows, on the first executor. There may be none. */
public final class PhysicalValues extends PhysicalNode {
  private final ImmutableList<ImmutableList<RexLiteral>> tuples;

  public PhysicalValues(
      RelOptCluster cluster,
      RelDataType rowType,
      ImmutableList<ImmutableList<RexLiteral>> tuples,
      Size size) {
    super(cluster, List.of(), rowType, size);
    this.tuples = tuples;
  }

  /** The rows. A literal's type may be narrower than its column's. */
  public List<ImmutableList<RexLiteral>> tuples() {
    return tuples;
  }

  @Override
  public PhysicalValues withInputs(List<RelNode> newInputs) {
    return new PhysicalValues(getCluster(), getRowType(), tuples, size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return writer.item("type", getRowType()).item("tuples", tuples);
  }
}
