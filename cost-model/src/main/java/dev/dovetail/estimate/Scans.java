package dev.dovetail.estimate;

import com.google.common.base.Suppliers;
import com.google.common.collect.ForwardingMap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.dovetail.collect.Each;
import dev.dovetail.stats.ColumnNeed;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.StatisticsSource;
import dev.dovetail.stats.TableStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptSchema;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelReferentialConstraint;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Pair;
import org.apache.calcite.util.Util;
import org.apache.calcite.util.mapping.IntPair;

/**
 * Estimates table scans. Each figure is the first known of: the statistics source's, the host's
 * metadata if the source allows that, and what keys and foreign keys imply.
 *
 * <p>A scan of a host's own class may have taken over a filter. If its metadata gives fewer rows
 * than its table has, it is a random part of the table, so that a join to it keeps as small a part.
 */
final class Scans {
  private final StatisticsSource source;

  /** By name too, since Calcite's tables are equal if they merely share an implementation. */
  private final Map<Pair<RelOptTable, List<String>>, TableStatistics> tables = new HashMap<>();

  /** By table name, the columns that foreign keys refer to. */
  private final SetMultimap<List<String>, ImmutableBitSet> referenced = LinkedHashMultimap.create();

  private Supplier<Map<List<String>, Map<Integer, ColumnNeed>>> needs = Map::of;

  Scans(StatisticsSource source) {
    this.source = source;
  }

  void noteNeeds(RelNode plan) {
    needs = Suppliers.memoize(() -> ColumnNeeds.of(plan));
  }

  /** Notes that the columns which a table's foreign keys refer to are keys of their tables. */
  void noteForeignKeys(RelOptTable table) {
    for (RelReferentialConstraint key : foreignKeys(table)) {
      referenced.put(
          key.getTargetQualifiedName(), ImmutableBitSet.of(IntPair.right(key.getColumnPairs())));
    }
  }

  private static List<RelReferentialConstraint> foreignKeys(RelOptTable table) {
    return Objects.requireNonNullElse(table.getReferentialConstraints(), List.of());
  }

  private TableStatistics statistics(RelOptTable table) {
    return tables.computeIfAbsent(
        Pair.of(table, table.getQualifiedName()),
        key -> source.statistics(table, needsOf(key.right)));
  }

  /** They are worked out only if a source reads them, which one with full statistics does not. */
  private Map<Integer, ColumnNeed> needsOf(List<String> table) {
    return new ForwardingMap<>() {
      @Override
      protected Map<Integer, ColumnNeed> delegate() {
        return needs.get().getOrDefault(table, Map.of());
      }
    };
  }

  Estimate estimate(TableScan scan) {
    TableStatistics statistics = statistics(scan.getTable());
    List<Integer> ordinals = HostScans.ordinals(scan);
    double share = 1;
    if (source.usesMetadata()) {
      HostMetadata host = new HostMetadata(scan);
      double tableRows = scan.getTable().getRowCount();
      double rows = host.rows().orElse(-1);
      boolean isOwnCount = statistics.rowCount().orElse(tableRows) == tableRows;
      boolean tableIsSized =
          statistics.rowCount().isPresent() || tableRows != HostMetadata.UNKNOWN_TABLE_ROWS;
      if (rows >= 0 && rows < tableRows && tableIsSized && !(scan instanceof LogicalTableScan)) {
        share = rows / tableRows;
        rows = tableRows;
      }
      if (rows >= 0 && isOwnCount) {
        statistics = statistics.withRowCount(rows);
      }
      statistics = withColumns(statistics, host, ordinals);
    }
    Estimate whole = Leaves.scan(scan, withForeignKeys(statistics, scan.getTable()));
    return whole.withRows(Estimate.atLeastOne(whole.rows() * share, whole.rows()));
  }

  private static TableStatistics withColumns(
      TableStatistics statistics, HostMetadata host, List<Integer> ordinals) {
    Map<Integer, ColumnStatistics> columns = new HashMap<>();
    List<ColumnStatistics> told = host.columns(statistics.rowCount());
    for (int i = 0; i < told.size(); i++) {
      if (ordinals.get(i) >= 0) {
        columns.put(ordinals.get(i), told.get(i));
      }
    }
    List<ImmutableBitSet> keys =
        host.keys().stream()
            .map(key -> Util.select(ordinals, key.asList()))
            .filter(key -> !key.contains(-1))
            .map(ImmutableBitSet::of)
            .sorted()
            .toList();
    return statistics.orElse(
        new TableStatistics(
            OptionalDouble.empty(), columns, keys, RowSample.EMPTY, OptionalDouble.empty()));
  }

  /** A foreign key has no more values than the table that it refers to has rows. */
  private TableStatistics withForeignKeys(TableStatistics statistics, RelOptTable table) {
    TableStatistics result = statistics;
    RelOptSchema schema = table.getRelOptSchema();
    for (RelReferentialConstraint key : foreignKeys(table)) {
      int column = key.getColumnPairs().get(0).source;
      RelOptTable target =
          schema == null || key.getColumnPairs().size() > 1
              ? null
              : schema.getTableForMember(key.getTargetQualifiedName());
      OptionalDouble rows = target == null ? OptionalDouble.empty() : statistics(target).rowCount();
      if (rows.isPresent() && result.column(column).distinctValues().isEmpty()) {
        result =
            result.withColumn(column, result.column(column).withDistinctValues(rows.getAsDouble()));
      }
    }
    Set<ImmutableBitSet> keys =
        referenced.isEmpty() ? Set.of() : referenced.get(table.getQualifiedName());
    return keys.isEmpty()
        ? result
        : result.withKeys(Stream.concat(result.keys().stream(), keys.stream()).toList());
  }

  /**
   * The share of a scan's rows that the host says a predicate keeps, unless Dovetail has
   * frequencies or a sample of its own to go by.
   */
  OptionalDouble selectivity(TableScan scan, Estimate rows, RexNode predicate) {
    return !source.usesMetadata()
            || Each.all(
                rows.columns(RelOptUtil.InputFinder.bits(predicate)),
                column -> column.values().statistics().hasFrequencies())
        ? OptionalDouble.empty()
        : new HostMetadata(scan).selectivity(predicate);
  }

  /** The rows of a leaf that is no scan, such as a table function, if the host knows them. */
  OptionalDouble rows(RelNode leaf) {
    return source.usesMetadata() ? new HostMetadata(leaf).rows() : OptionalDouble.empty();
  }
}
