package dev.dovetail.planner.physical;

import java.util.List;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Sorts each executor's rows, skips {@code offset} and keeps {@code fetch}. Without sort keys it is
 * a plain limit. The counts are literals or parameters.
 */
public final class PhysicalSort extends PhysicalNode {
  private final RelCollation collation;
  private final @Nullable RexNode offset;
  private final @Nullable RexNode fetch;

  public PhysicalSort(
      RelNode input,
      RelCollation collation,
      @Nullable RexNode offset,
      @Nullable RexNode fetch,
      Size size) {
    super(input.getCluster(), List.of(input), input.getRowType(), size);
    this.collation = collation;
    this.offset = offset;
    this.fetch = fetch;
  }

  public RelCollation collation() {
    return collation;
  }

  public @Nullable RexNode offset() {
    return offset;
  }

  public @Nullable RexNode fetch() {
    return fetch;
  }

  @Override
  public PhysicalSort withInputs(List<RelNode> newInputs) {
    return new PhysicalSort(newInputs.get(0), collation, offset, fetch, size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .item("order", collation)
        .itemIf("offset", offset, offset != null)
        .itemIf("fetch", fetch, fetch != null);
  }
}
