package dev.dovetail.exec.table;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.stats.TableStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Table;

/** Remembers what was collected from each partition of one table, so that only changes are read. */
public final class IncrementalStatistics {
  private Map<String, Collected> byPartition = new TreeMap<>();

  private record Collected(String version, TableTotals totals) {}

  /**
   * The outcome of an update.
   *
   * @param statistics those of all partitions that have ever been read and still exist
   * @param partitionsRead how many were read this time
   */
  public record Update(TableStatistics statistics, int partitionsRead) {}

  /**
   * Reads the partitions that have the given values or, if no values are given, those that are new
   * or changed. A table that has no partitions is read whole.
   */
  public synchronized Update update(
      Table table,
      RelDataType rowType,
      Map<String, String> values,
      int threads,
      DataContext context) {
    List<ColumnType> types = ColumnType.ofFields(rowType);
    List<Integer> columns =
        StatisticsCollector.readable(
            table, rowType, IntStream.range(0, types.size()).boxed().toList());
    if (!(table instanceof PartitionedTable partitioned)) {
      checkArgument(values.isEmpty(), "The table has no partitions");
      return new Update(StatisticsCollector.collect(table, rowType, columns, threads, context), 1);
    }
    Set<String> named =
        values.isEmpty()
            ? Set.of()
            : partitioned.partitions(values).stream()
                .map(PartitionedTable.Partition::name)
                .collect(Collectors.toSet());
    Map<String, Collected> updated = new TreeMap<>();
    TableTotals all = new TableTotals(columns, columns.stream().map(types::get).toList());
    int read = 0;
    for (PartitionedTable.Partition partition : partitioned.partitions()) {
      Collected collected = byPartition.get(partition.name());
      boolean isStale = collected == null || !collected.version.equals(partition.version());
      if (values.isEmpty() ? isStale : named.contains(partition.name())) {
        long seed = Hashing.farmHashFingerprint64().hashString(partition.name(), UTF_8).asLong();
        collected =
            new Collected(
                partition.version(),
                StatisticsCollector.totals(
                    partition.rows(), rowType, columns, threads, context, seed));
        read++;
      }
      if (collected != null) {
        updated.put(partition.name(), collected);
        all.merge(collected.totals);
        // However many partitions there are, together they keep little more than one sample.
        collected.totals.reservoir.shrinkFor(all.reservoir);
      }
    }
    updated.values().forEach(collected -> collected.totals.reservoir.shrinkFor(all.reservoir));
    byPartition = updated;
    return new Update(all.statistics(), read);
  }
}
