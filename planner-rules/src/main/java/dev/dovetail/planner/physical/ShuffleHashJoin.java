package dev.dovetail.planner.physical;

import org.apache.calcite.rel.RelNode;

/** A hash join in which each executor builds and probes only its share of the keys. */
public final class ShuffleHashJoin extends PhysicalJoin {
  ShuffleHashJoin(RelNode probe, RelNode build, Spec spec) {
    super(probe, build, spec);
  }
}
