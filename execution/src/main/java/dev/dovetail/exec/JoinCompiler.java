package dev.dovetail.exec;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.join.JoinAdaptation;
import dev.dovetail.exec.join.JoinSpec;
import dev.dovetail.planner.physical.JoinDistribution;
import dev.dovetail.planner.physical.JoinKind;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalScan;
import dev.dovetail.stats.ExactRowCount;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.Table;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Describes one physical join to the executor. */
final class JoinCompiler {
  private static final int CACHED_BLOOM_KEYS = 1 << 19;
  private static final int MIN_ROWS_PER_BLOOM_KEY = 3;

  private final PhysicalJoin join;
  private final RexBuilder rexBuilder;
  private final int probeWidth;

  JoinCompiler(PhysicalJoin join, RexBuilder rexBuilder) {
    this.join = join;
    this.rexBuilder = rexBuilder;
    this.probeWidth = join.probe().getRowType().getFieldCount();
  }

  /** The operator, which puts out the given columns of the join's row. */
  Operator compile(
      int number,
      Operator probe,
      Operator build,
      ImmutableBitSet outputs,
      Join.@Nullable Backward backward) {
    JoinKind kind = join.kind();
    int firstBuild = kind.outputsProbe() ? probeWidth : 0;
    int end = firstBuild + (kind.outputsBuild() ? build.types().size() : 0);
    JoinSpec spec =
        new JoinSpec(
            kind,
            probe.types(),
            build.types(),
            Each.map(
                join.condition().keys(),
                key -> new JoinSpec.Key(key.probe(), key.build(), key.nulls())),
            pairTest(join.condition().residual()),
            pairTest(join.condition().comparison()),
            new IndexCompiler(rexBuilder, probeWidth).compile(join.spec().decision()),
            within(outputs, 0, firstBuild),
            within(outputs, firstBuild, end));
    List<Join.PublishedFilter> filters = new ArrayList<>();
    for (PhysicalJoin.RuntimeFilter filter : join.spec().runtimeFilters()) {
      filters.add(new Join.PublishedFilter(filter.id(), filter.key(), maxHashedKeys()));
    }
    return new Join(number, probe, build, spec, isPartitioned(), filters, backward);
  }

  /**
   * A Bloom filter that outgrows the cache costs a miss for each key, and one for each row that it
   * tests. If only this join's lookup comes after the scan, that pays only for many rows a key.
   */
  private long maxHashedKeys() {
    PhysicalNode node = join.probe();
    while (node instanceof PhysicalProject || node instanceof PhysicalExchange) {
      node = node.input(0);
    }
    return node instanceof PhysicalScan scan
            && scan.getTable().unwrap(Table.class) instanceof ExactRowCount counted
        ? Math.max(CACHED_BLOOM_KEYS, counted.exactRowCount() / MIN_ROWS_PER_BLOOM_KEY)
        : Long.MAX_VALUE;
  }

  /** What an exchange that feeds one side may do about skew. */
  Exchange.Skew skew(boolean ofProbe) {
    return isPartitioned() ? JoinAdaptation.skew(join, ofProbe) : Exchange.Skew.NONE;
  }

  private boolean isPartitioned() {
    return join.distribution() == JoinDistribution.PARTITIONED;
  }

  private JoinSpec.@Nullable PairTest pairTest(@Nullable RexNode condition) {
    return condition == null ? null : new IndexCompiler(rexBuilder, probeWidth).pairTest(condition);
  }

  /** The columns in a range, counted from its start. */
  static int[] within(ImmutableBitSet columns, int from, int to) {
    int[] found = new int[columns.cardinality()];
    int count = 0;
    for (int c = columns.nextSetBit(from); c >= 0 && c < to; c = columns.nextSetBit(c + 1)) {
      found[count++] = c - from;
    }
    return Arrays.copyOf(found, count);
  }
}
