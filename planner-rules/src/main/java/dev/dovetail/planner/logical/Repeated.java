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
    int next = plan instanceof Repeated repeated ? repeated.spoolId + 1 : 0;
    for (RelNode input : plan.getInputs()) {
      next = Math.max(next, nextId(input));
    }
    return next;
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
