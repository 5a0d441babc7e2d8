package dev.dovetail.planner.physical;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.DeriveMode;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptCost;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelVisitor;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** A node of a finished plan, with its row type and estimated size fixed. */
public abstract class PhysicalNode extends AbstractRelNode
    implements org.apache.calcite.rel.PhysicalNode {
  public static final Convention CONVENTION = new Convention.Impl("DOVETAIL", PhysicalNode.class);

  /** Volcano charges a whole row for a node that costs nothing. */
  private static final double LEAST_COST = 1e-4;

  private ImmutableList<RelNode> inputs;
  private final Size size;

  // Set only on a fresh copy, which spares every subclass two more arguments.
  private RelTraitSet traits;
  private OptionalDouble cost = OptionalDouble.empty();

  protected PhysicalNode(
      RelOptCluster cluster, List<? extends RelNode> inputs, RelDataType rowType, Size size) {
    // Finding the cluster's one copy of a trait set is slow, and an input has it already.
    super(
        cluster,
        !inputs.isEmpty()
                && inputs.get(0) instanceof PhysicalNode input
                && input.getCluster() == cluster
            ? input.traitSet
            : cluster.traitSetOf(CONVENTION));
    this.inputs = ImmutableList.copyOf(inputs);
    this.rowType = rowType;
    this.size = size;
    this.traits = traitSet;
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

  /** This node as a Volcano planner should see it: with these traits, and its own cost in rows. */
  public final PhysicalNode with(RelTraitSet newTraits, double ownCost) {
    PhysicalNode copy = copy(newTraits, inputs);
    copy.cost = OptionalDouble.of(ownCost);
    return copy;
  }

  @Override
  public final PhysicalNode copy(RelTraitSet newTraits, List<RelNode> newInputs) {
    PhysicalNode copy = withInputs(newInputs);
    copy.traits = newTraits;
    copy.cost = cost;
    return copy;
  }

  @Override
  public final RelTraitSet getTraitSet() {
    return traits;
  }

  @Override
  public final RelOptCost computeSelfCost(RelOptPlanner planner, RelMetadataQuery metadata) {
    double rows = Math.max(LEAST_COST, cost.orElse(estimateRowCount(metadata)));
    return planner.getCostFactory().makeCost(rows, rows, 0);
  }

  /** A planner must not take one price for the other. */
  @Override
  public final boolean deepEquals(@Nullable Object other) {
    return other instanceof PhysicalNode node && cost.equals(node.cost) && super.deepEquals(other);
  }

  @Override
  public final int deepHashCode() {
    return 31 * super.deepHashCode() + cost.hashCode();
  }

  /** The rules make a node for each set of traits that is worth having. */
  @Override
  public final @Nullable RelNode passThrough(RelTraitSet required) {
    return null;
  }

  @Override
  public final DeriveMode getDeriveMode() {
    return DeriveMode.PROHIBITED;
  }

  @Override
  public final List<RelNode> getInputs() {
    return inputs;
  }

  @Override
  public final void replaceInput(int ordinal, RelNode input) {
    List<RelNode> changed = new ArrayList<>(inputs);
    changed.set(ordinal, input);
    inputs = ImmutableList.copyOf(changed);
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
