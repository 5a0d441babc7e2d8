package dev.dovetail.planner.physical;

import org.apache.calcite.rel.RelNode;

/** NOT IN over columns that may be NULL. It broadcasts, since one NULL concerns every probe row. */
public final class NullAwareAntiJoin extends PhysicalJoin {
  NullAwareAntiJoin(RelNode probe, RelNode build, Spec spec) {
    super(probe, build, spec);
  }
}
