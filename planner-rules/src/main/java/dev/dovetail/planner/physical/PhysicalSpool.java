package dev.dovetail.planner.physical;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;

/**
 * Computes its input once, whole, and keeps the rows for itself and for each {@link PhysicalReplay}
 * with its id. Whichever of them is read first does the work. Rows keep no order, and may be read
 * back on any executor. No runtime filter from above goes below it.
 */
public final class PhysicalSpool extends PhysicalNode {
  private final int spoolId;

  public PhysicalSpool(RelNode input, int spoolId, Size size) {
    super(input.getCluster(), List.of(input), input.getRowType(), size);
    this.spoolId = spoolId;
  }

  public int spoolId() {
    return spoolId;
  }

  @Override
  public PhysicalSpool withInputs(List<RelNode> newInputs) {
    return new PhysicalSpool(newInputs.get(0), spoolId, size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("spool", spoolId);
  }
}
