package dev.dovetail.planner.physical;

import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;

/** The rows of the plan's {@link PhysicalSpool} with the same id. */
public final class PhysicalReplay extends PhysicalNode {
  private final int spoolId;

  public PhysicalReplay(RelOptCluster cluster, int spoolId, RelDataType rowType, Size size) {
    super(cluster, List.of(), rowType, size);
    this.spoolId = spoolId;
  }

  public int spoolId() {
    return spoolId;
  }

  @Override
  public PhysicalReplay withInputs(List<RelNode> newInputs) {
    return new PhysicalReplay(getCluster(), spoolId, getRowType(), size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return writer.item("spool", spoolId);
  }
}
