package dev.dovetail.planner.physical;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;

/** UNION ALL of each executor's shares. The inputs' column types differ in nullability at most. */
public final class PhysicalUnion extends PhysicalNode {
  public PhysicalUnion(List<RelNode> inputs, RelDataType rowType, Size size) {
    super(inputs.get(0).getCluster(), inputs, rowType, size);
  }

  @Override
  public PhysicalUnion withInputs(List<RelNode> newInputs) {
    return new PhysicalUnion(newInputs, getRowType(), size());
  }
}
