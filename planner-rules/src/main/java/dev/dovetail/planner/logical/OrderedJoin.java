package dev.dovetail.planner.logical;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/**
 * A join that ordering has built. It carries what a logical join cannot say to the step that
 * distributes it. It is no {@code LogicalJoin}, so a host's rules do not reorder it.
 */
public final class OrderedJoin extends Join {
  private final Join original;
  private final double rows;
  private final boolean buildLeft;
  private final boolean led;

  public OrderedJoin(Join join, double rows, boolean buildLeft, boolean led) {
    super(
        join.getCluster(),
        join.getTraitSet(),
        join.getHints(),
        join.getLeft(),
        join.getRight(),
        join.getCondition(),
        Set.of(),
        join.getJoinType());
    this.original = join;
    this.rows = rows;
    this.buildLeft = buildLeft;
    this.led = led;
    this.rowType = join.getRowType();
  }

  public static Optional<OrderedJoin> of(Join join) {
    return join instanceof OrderedJoin ordered ? Optional.of(ordered) : Optional.empty();
  }

  /** The estimate on which the order was chosen. */
  public double rows() {
    return rows;
  }

  /** Whether the left input builds, as it may for a semi or an anti join. */
  public boolean buildLeft() {
    return buildLeft;
  }

  /** Whether LEADING had a say in the order that this join is part of. */
  public boolean led() {
    return led;
  }

  boolean isMark() {
    return MarkJoin.is(original);
  }

  /** Another join, with what ordering has said of this one. */
  public Join like(Join join) {
    return new OrderedJoin(join, rows, buildLeft, led);
  }

  /** The same join, without what ordering has added. */
  public Join plain() {
    return original.copy(traitSet, condition, left, right, joinType, false);
  }

  @Override
  public Join copy(
      RelTraitSet traits,
      RexNode condition,
      RelNode left,
      RelNode right,
      JoinRelType type,
      boolean semiJoinDone) {
    return like(original.copy(traits, condition, left, right, type, semiJoinDone));
  }

  @Override
  public RelNode withHints(List<RelHint> hints) {
    return like((Join) plain().withHints(hints));
  }

  @Override
  public boolean isValid(Litmus litmus, @Nullable Context context) {
    return plain().isValid(litmus, context);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .itemIf("mark", true, isMark())
        .itemIf("build", "left", buildLeft)
        .itemIf("hints", hints, !hints.isEmpty());
  }
}
