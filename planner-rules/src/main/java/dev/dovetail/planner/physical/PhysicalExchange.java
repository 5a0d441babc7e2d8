package dev.dovetail.planner.physical;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.util.ImmutableIntList;

/** Moves rows between executors. */
public final class PhysicalExchange extends PhysicalNode {
  /** Where the rows go. */
  public enum Kind {
    /** Every row to every executor. It stands only right under a join, as its build side. */
    BROADCAST,
    /**
     * Each row to the executor that the hash of its keys, in order, names. NULL is a value like any
     * other.
     */
    HASH,
    /** Every row to the first executor: a gather. */
    UNPARTITIONED
  }

  private final Kind kind;
  private final ImmutableIntList keys;

  public PhysicalExchange(RelNode input, Kind kind, List<Integer> keys, Size size) {
    super(input.getCluster(), List.of(input), input.getRowType(), size);
    checkArgument((kind == Kind.HASH) != keys.isEmpty(), "%s exchange on %s", kind, keys);
    this.kind = kind;
    this.keys = ImmutableIntList.copyOf(keys);
  }

  public Kind kind() {
    return kind;
  }

  public List<Integer> keys() {
    return keys;
  }

  @Override
  public PhysicalExchange withInputs(List<RelNode> newInputs) {
    return new PhysicalExchange(newInputs.get(0), kind, keys, size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer).item("kind", kind).itemIf("keys", keys, !keys.isEmpty());
  }
}
