package dev.dovetail.spark;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.operator.TableScan;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.planner.physical.PhysicalScan;
import dev.dovetail.stats.ExactRowCount;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** Cuts the tables that a plan scans into shares for its tasks, and says how large they are. */
final class TableShares {
  /** What is assumed of a column of text, in bytes. */
  private static final int TEXT_WIDTH = 32;

  /** A scan is taken to read at least the bytes of its files divided by this. */
  private static final int STORED_DIVISOR = 8;

  /** Counting a table's rows opens every file, so larger tables go by their bytes. */
  private static final double MAX_COUNTED_BYTES = 256 << 20;

  private final ClusterQuery query;
  private final Caller statement = Caller.current();
  private final Map<List<Integer>, List<Scan>> shares = new HashMap<>();

  TableShares(ClusterQuery query) {
    this.query = query;
  }

  /** Each task's share of the table that a leaf scans, or none if executors cannot read it. */
  synchronized List<Scan> of(Read read, int tasks) {
    return shares.computeIfAbsent(
        List.of(read.source(), tasks), key -> statement.call(() -> scan(read).shares(tasks)));
  }

  boolean isBucketed(Read read) {
    return scan(read).isBucketed();
  }

  /** About the bytes that a scan decodes before its predicates, or infinity if nothing tells. */
  double bytes(Read read) {
    return statement.call(() -> estimateBytes(read));
  }

  private double estimateBytes(Read read) {
    List<OptionalLong> sizes =
        of(read, query.partitions).stream().map(share -> share.table().storedBytes()).toList();
    double stored = (double) sizes.stream().mapToLong(size -> size.orElse(0)).sum();
    double least = stored / STORED_DIVISOR;
    if (query.tasksFor(least) == query.partitions && query.partitions > 1) {
      return least;
    } else if (stored > MAX_COUNTED_BYTES) {
      return stored;
    }
    PhysicalScan node = (PhysicalScan) query.node(read.node());
    ExactRowCount counted = node.getTable().unwrap(ExactRowCount.class);
    if (counted == null) {
      return sizes.get(0).isPresent() ? stored : Double.POSITIVE_INFINITY;
    }
    List<ColumnType> types = ColumnType.ofFields(node.getTable().getRowType());
    ImmutableBitSet columns =
        RelOptUtil.InputFinder.bits(node.predicates(), null)
            .union(ImmutableBitSet.of(node.columns()));
    long width = 0;
    for (int column : columns) {
      width += types.get(column).layout() == ColumnType.Layout.TEXT ? TEXT_WIDTH : Long.BYTES;
    }
    return Math.max(least, (double) counted.exactRowCount() * (double) Math.max(Long.BYTES, width));
  }

  private TableScan scan(Read read) {
    return (TableScan) query.plan.sources().get(read.source());
  }
}
