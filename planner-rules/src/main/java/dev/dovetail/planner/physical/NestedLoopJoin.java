package dev.dovetail.planner.physical;

import org.apache.calcite.rel.RelNode;

/** A join without an equality, which tests every pair of rows. */
public final class NestedLoopJoin extends PhysicalJoin {
  NestedLoopJoin(RelNode probe, RelNode build, Spec spec) {
    super(probe, build, spec);
  }
}
