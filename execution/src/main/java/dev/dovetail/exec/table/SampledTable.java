package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.stats.ColumnNeed;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.Summarizer;
import dev.dovetail.stats.TableStatistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/**
 * The columns that have been sampled from one version of a table. What a plan is given depends only
 * on what it needs, never on what earlier plans needed.
 */
final class SampledTable {
  /** All connections of a JVM share it. A table that is garbage takes its samples with it. */
  private static final Cache<ColumnarTable, SampledTable> CACHE =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .weakKeys()
          .softValues()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 16)
          .<ColumnarTable, SampledTable>weigher(
              (table, sampled) -> Ints.saturatedCast(sampled.byteSize()))
          .build();

  /** A value of a row sample is boxed, and in a sorted dictionary. */
  private static final long BYTES_PER_KEPT_VALUE = 80;

  private static final long BYTES_PER_FREQUENCY = 120;

  /** Bounds the memory that sampling takes at a time. */
  private static final int COLUMNS_PER_PASS = 8;

  /** Further columns of one plan get their counts only. */
  private static final int MAX_ROW_SAMPLE_COLUMNS = 32;

  private static final int MAX_ROW_SAMPLES = 16;

  private record Key(int ordinal, ColumnNeed need) {}

  private final Object version;
  private final Map<Key, ColumnSampler.Result> columns = new ConcurrentHashMap<>();

  /** By their columns. Which rows are kept depends on the outliers of all of those. */
  private final Cache<Set<Integer>, RowSample> rowSamples =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_ROW_SAMPLES).build();

  private volatile long tableRows;

  private SampledTable(Object version) {
    this.version = version;
  }

  /**
   * Returns statistics of some columns of a table that has a version. Two statements may both
   * sample a column, so that neither waits for the other.
   */
  static TableStatistics statistics(
      ColumnarTable table,
      List<ColumnType> types,
      Map<Integer, ColumnNeed> needs,
      int threads,
      DataContext context) {
    Object version = requireNonNull(table.version());
    SampledTable cached = CACHE.getIfPresent(table);
    SampledTable sampled =
        cached != null && cached.version.equals(version) ? cached : new SampledTable(version);
    List<Key> keys = keys(types, needs);
    List<Key> missing = keys.stream().filter(key -> !sampled.columns.containsKey(key)).toList();
    for (List<Key> pass : Lists.partition(missing, COLUMNS_PER_PASS)) {
      TableSampler.Found found =
          TableSampler.sample(
              table,
              types,
              pass.stream().collect(Collectors.toMap(Key::ordinal, Key::need)),
              threads,
              context);
      if (!version.equals(table.version())) {
        return TableStatistics.UNKNOWN;
      }
      sampled.tableRows = found.tableRows();
      pass.forEach(
          key -> sampled.columns.put(key, requireNonNull(found.columns().get(key.ordinal))));
    }
    TableStatistics statistics = sampled.of(keys, types);
    // Putting it again has it weighed again.
    CACHE.put(table, sampled);
    return statistics;
  }

  private static List<Key> keys(List<ColumnType> types, Map<Integer, ColumnNeed> needs) {
    List<Key> keys = new ArrayList<>();
    int withValues = 0;
    for (Map.Entry<Integer, ColumnNeed> need : new TreeMap<>(needs).entrySet()) {
      if (types.get(need.getKey()).layout() != ColumnType.Layout.OBJECT) {
        boolean isTooMany =
            need.getValue() == ColumnNeed.VALUES && ++withValues > MAX_ROW_SAMPLE_COLUMNS;
        keys.add(new Key(need.getKey(), isTooMany ? ColumnNeed.COUNTS : need.getValue()));
      }
    }
    return keys;
  }

  private TableStatistics of(List<Key> keys, List<ColumnType> types) {
    Map<Integer, ColumnStatistics> statistics = new TreeMap<>();
    Map<Integer, ColumnSampler.Result> withRows = new TreeMap<>();
    for (Key key : keys) {
      ColumnSampler.Result column = requireNonNull(columns.get(key));
      statistics.put(key.ordinal, column.statistics());
      if (column.picked() != null) {
        withRows.put(key.ordinal, column);
      }
    }
    RowSample rows =
        withRows.isEmpty()
            ? RowSample.EMPTY
            : rowSamples
                .asMap()
                .computeIfAbsent(withRows.keySet(), unused -> rowSample(withRows, types));
    OptionalDouble count = OptionalDouble.of((double) tableRows);
    return new TableStatistics(count, statistics, List.of(), rows, count);
  }

  private static RowSample rowSample(
      Map<Integer, ColumnSampler.Result> columns, List<ColumnType> types) {
    List<RowSample> alone = columns.values().stream().map(ColumnSampler.Result::kept).toList();
    if (alone.size() == 1) {
      return alone.get(0);
    } else if (alone.stream().allMatch(RowSample::isUniform)) {
      return RowSample.sideBySide(alone);
    }
    Map<Integer, List<@Nullable Object>> picked = new TreeMap<>();
    columns.forEach(
        (ordinal, column) ->
            picked.put(ordinal, types.get(ordinal).listOf(requireNonNull(column.picked()))));
    return Summarizer.thin(
        picked, Maps.filterValues(columns, column -> !column.kept().isUniform()).keySet());
  }

  private long byteSize() {
    long bytes = 0;
    for (ColumnSampler.Result column : columns.values()) {
      ColumnStatistics statistics = column.statistics();
      bytes +=
          BYTES_PER_FREQUENCY
              * (1L + statistics.commonValues().size() + statistics.histogram().size());
      bytes += column.picked() == null ? 0 : column.picked().byteSize();
      bytes += bytesPerKeptValue(column) * column.kept().size();
    }
    for (RowSample rows : rowSamples.asMap().values()) {
      for (int ordinal : rows.isUniform() ? Set.<Integer>of() : rows.columns()) {
        Key key = new Key(ordinal, ColumnNeed.VALUES);
        bytes += bytesPerKeptValue(requireNonNull(columns.get(key))) * rows.size();
      }
    }
    return bytes;
  }

  /** Each row has its own string, however the text was stored, and LIKE keeps it in UTF-8 too. */
  private static long bytesPerKeptValue(ColumnSampler.Result column) {
    return BYTES_PER_KEPT_VALUE + 2 * (long) column.statistics().averageSize().orElse(0);
  }
}
