package dev.dovetail.planner.physical;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelVisitor;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;

/** A node of a finished plan, with its row type and estimated size fixed. */
public abstract class PhysicalNode extends AbstractRelNode {
  public static final Convention CONVENTION = new Convention.Impl("DOVETAIL", PhysicalNode.class);

  private final List<RelNode> inputs;
  private final Size size;

  protected PhysicalNode(
      RelOptCluster cluster, List<? extends RelNode> inputs, RelDataType rowType, Size size) {
    super(cluster, cluster.traitSetOf(CONVENTION));
    this.inputs = new ArrayList<>(inputs);
    this.rowType = rowType;
    this.size = size;
  }

  public final Size size() {
    return size;
  }

  /** An input of a node that is no longer inside a planner. */
  public final PhysicalNode input(int index) {
    return (PhysicalNode) inputs.get(index);
  }

  /** This node over other inputs of the same row types. */
  public abstract PhysicalNode withInputs(List<RelNode> newInputs);

  @Override
  public final RelNode copy(RelTraitSet traits, List<RelNode> newInputs) {
    return withInputs(newInputs);
  }

  @Override
  public final List<RelNode> getInputs() {
    return ImmutableList.copyOf(inputs);
  }

  @Override
  public final void replaceInput(int ordinal, RelNode input) {
    inputs.set(ordinal, input);
    recomputeDigest();
  }

  @Override
  public final void childrenAccept(RelVisitor visitor) {
    for (int i = 0; i < inputs.size(); i++) {
      visitor.visit(inputs.get(i), i, this);
    }
  }

  @Override
  public double estimateRowCount(RelMetadataQuery metadata) {
    return size.rows().orElse(1);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    for (int i = 0; i < inputs.size(); i++) {
      writer.input("input#" + i, inputs.get(i));
    }
    return writer;
  }
}
