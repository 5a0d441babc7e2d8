package dev.dovetail.planner.logical;

import dev.dovetail.estimate.StandIn;
import java.util.List;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;

/** Marks a subplan that stands in a plan more than once, so that it is computed only once. */
public final class Repeated extends SingleRel implements StandIn {
  private final int spoolId;

  /** All that have one {@code spoolId} must have equal inputs. */
  public Repeated(RelNode input, int spoolId) {
    super(input.getCluster(), input.getCluster().traitSetOf(Convention.NONE), input);
    this.spoolId = spoolId;
  }

  /** The lowest id that is above all those in a plan. */
  public static int nextId(RelNode plan) {
    int below = plan.getInputs().stream().mapToInt(Repeated::nextId).max().orElse(0);
    return plan instanceof Repeated repeated ? Math.max(below, repeated.spoolId + 1) : below;
  }

  public int spoolId() {
    return spoolId;
  }

  @Override
  public RelNode original() {
    return getInput();
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new Repeated(inputs.get(0), spoolId);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("spool", spoolId);
  }
}
