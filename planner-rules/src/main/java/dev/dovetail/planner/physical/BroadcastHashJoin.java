package dev.dovetail.planner.physical;

import org.apache.calcite.rel.RelNode;

/** A hash join in which every executor builds the whole right side. */
public final class BroadcastHashJoin extends PhysicalJoin {
  BroadcastHashJoin(RelNode probe, RelNode build, Spec spec) {
    super(probe, build, spec);
  }
}
