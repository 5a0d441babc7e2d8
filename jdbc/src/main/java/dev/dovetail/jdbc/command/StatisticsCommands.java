package dev.dovetail.jdbc.command;

import dev.dovetail.exec.table.IncrementalStatistics;
import dev.dovetail.exec.table.MemoryTable;
import dev.dovetail.exec.table.PartitionedTable;
import dev.dovetail.exec.table.StatisticsCollector;
import dev.dovetail.jdbc.catalog.Catalog;
import dev.dovetail.jdbc.catalog.Entry;
import dev.dovetail.jdbc.catalog.ValueText;
import dev.dovetail.jdbc.session.Execution;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.TableStatistics;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.util.Util;

/** The statements that compute, declare and drop statistics. */
final class StatisticsCommands {
  private StatisticsCommands() {}

  /** After COMPUTE STATS or ANALYZE. */
  static Command compute(Words words) {
    List<String> name = words.qualifiedName();
    List<String> named = words.at("(") ? words.list(words::name) : List.of();
    return execution -> {
      Names names = new Names(execution);
      RelOptTable table = table(names, name);
      List<Integer> columns =
          named.isEmpty()
              ? Util.range(table.getRowType().getFieldCount())
              : named.stream()
                  .map(c -> names.column(table, c).getIndex())
                  .sorted()
                  .distinct()
                  .toList();
      TableStatistics fresh =
          StatisticsCollector.collect(
              AdapterRows.readable(execution, table),
              table.getRowType(),
              columns,
              execution.options().threads(),
              execution.dataContext());
      execution.checkStopped();
      return update(execution, table, entry -> withComputed(entry, fresh, columns));
    };
  }

  /** The new figures replace the row count and all that was known of the scanned columns. */
  private static Entry withComputed(Entry entry, TableStatistics fresh, List<Integer> scanned) {
    if (scanned.size() == entry.rowType().getFieldCount()) {
      return entry.withStatistics(TableStatistics.UNKNOWN, fresh);
    }
    return entry.withStatistics(
        otherColumns(entry.declared(), scanned),
        fresh.orElse(otherColumns(entry.computed(), scanned)));
  }

  private static TableStatistics otherColumns(TableStatistics statistics, List<Integer> columns) {
    TableStatistics others = TableStatistics.UNKNOWN;
    for (Map.Entry<Integer, ColumnStatistics> column : statistics.columns().entrySet()) {
      if (!columns.contains(column.getKey())) {
        others = others.withColumn(column.getKey(), column.getValue());
      }
    }
    return others;
  }

  /** After COMPUTE INCREMENTAL STATS. */
  static Command computeIncrementally(Words words) {
    List<String> name = words.qualifiedName();
    Map<String, String> partition = new TreeMap<>();
    if (words.take("PARTITION")) {
      words.list(() -> partitionValue(words)).forEach(e -> partition.put(e.getKey(), e.getValue()));
    }
    return execution -> {
      RelOptTable table = table(new Names(execution), name);
      Catalog catalog = execution.catalog();
      Optional<PartitionedTable> partitioned = table.maybeUnwrap(PartitionedTable.class);
      partitioned.ifPresent(
          files -> catalog.loadPartitionStatistics(table.getQualifiedName(), files));
      // Otherwise one partition's figures would replace those of the whole table.
      boolean readAll =
          !partition.isEmpty()
              && !catalog.hasPartitionStatistics(table.getQualifiedName())
              && catalog.entry(table).computed().rowCount().isPresent();
      IncrementalStatistics.Update update = updatePartitions(execution, table, partition);
      int read = update.partitionsRead();
      if (readAll) {
        execution.warn("Every partition was read, since there were no figures for each to merge.");
        update = updatePartitions(execution, table, Map.of());
        read += update.partitionsRead();
      }
      TableStatistics merged = update.statistics();
      update(execution, table, entry -> entry.withStatistics(TableStatistics.UNKNOWN, merged));
      partitioned.ifPresent(
          files -> catalog.storePartitionStatistics(table.getQualifiedName(), files));
      return new Result.Count(read);
    };
  }

  private static Map.Entry<String, String> partitionValue(Words words) {
    String column = words.name();
    words.expect("=");
    words.take("DATE");
    return Map.entry(column, words.valueBefore("a value", ",", ")"));
  }

  private static IncrementalStatistics.Update updatePartitions(
      Execution execution, RelOptTable table, Map<String, String> partition) {
    IncrementalStatistics.Update update =
        execution
            .catalog()
            .partitionStatistics(table.getQualifiedName())
            .update(
                AdapterRows.readable(execution, table),
                table.getRowType(),
                partition,
                execution.options().threads(),
                execution.dataContext());
    execution.checkStopped();
    return update;
  }

  /** After DROP STATS. */
  static Command drop(Words words) {
    List<String> name = words.qualifiedName();
    return execution -> {
      RelOptTable table = table(new Names(execution), name);
      table.maybeUnwrap(MemoryTable.class).ifPresent(t -> t.setStatistics(TableStatistics.UNKNOWN));
      execution.catalog().forgetPartitionStatistics(table.getQualifiedName());
      return update(
          execution,
          table,
          e -> e.withStatistics(TableStatistics.UNKNOWN, TableStatistics.UNKNOWN));
    };
  }

  /** After ALTER TABLE. */
  static Command declare(Words words) {
    List<String> name = words.qualifiedName();
    words.expect("SET");
    if (words.oneOf("TBLPROPERTIES", "COLUMN").equals("TBLPROPERTIES")) {
      OptionalDouble rows = rowCount(properties(words));
      return declaring(
          name,
          (table, names) ->
              old ->
                  new TableStatistics(
                      rows, old.columns(), old.keys(), old.sample(), old.computedRowCount()));
    }
    words.expect("STATS");
    String columnName = words.name();
    Map<String, String> figures = properties(words);
    return declaring(
        name,
        (table, names) -> {
          RelDataTypeField column = names.column(table, columnName);
          int ordinal = column.getIndex();
          return old ->
              old.withColumn(ordinal, withFigures(old.column(ordinal), figures, column.getType()));
        });
  }

  private static Command declaring(
      List<String> name, BiFunction<RelOptTable, Names, UnaryOperator<TableStatistics>> change) {
    return execution -> {
      Names names = new Names(execution);
      RelOptTable table = table(names, name);
      UnaryOperator<TableStatistics> declare = change.apply(table, names);
      return update(
          execution, table, e -> e.withStatistics(declare.apply(e.declared()), e.computed()));
    };
  }

  private static Map<String, String> properties(Words words) {
    Map<String, String> properties = new LinkedHashMap<>();
    words.expect("(");
    do {
      String key = words.string();
      words.expect("=");
      properties.put(key, words.valueBefore("a value", ",", ")"));
    } while (words.take(","));
    words.expect(")");
    return properties;
  }

  private static OptionalDouble rowCount(Map<String, String> properties) {
    OptionalDouble rows = OptionalDouble.empty();
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (property.getKey().equalsIgnoreCase("numRows")) {
        rows = OptionalDouble.of(figure(property));
      } else if (properties.size() == 1
          // Impala's manual has its users write this beside numRows.
          || !property.getKey().equalsIgnoreCase("STATS_GENERATED_VIA_STATS_TASK")) {
        throw new IllegalArgumentException(
            "Unknown table property '" + property.getKey() + "': the only one is 'numRows'.");
      }
    }
    return rows;
  }

  private static ColumnStatistics withFigures(
      ColumnStatistics old, Map<String, String> figures, RelDataType type) {
    ColumnStatistics column = old;
    for (Map.Entry<String, String> figure : figures.entrySet()) {
      column =
          switch (figure.getKey().toLowerCase(Locale.ROOT)) {
            case "numdvs" -> column.withDistinctValues(figure(figure));
            case "numnulls" -> column.withNulls(figure(figure));
            case "avgsize" -> column.withAverageSize(figure(figure));
            case "maxsize" -> column.withMaxSize(figure(figure));
            case "lowvalue" -> column.withLow(ValueText.parse(figure.getValue(), type));
            case "highvalue" -> column.withHigh(ValueText.parse(figure.getValue(), type));
            default ->
                throw new IllegalArgumentException(
                    "Unknown column statistic '%s': use numDVs, numNulls, avgSize, maxSize, lowValue or highValue."
                        .formatted(figure.getKey()));
          };
    }
    return column;
  }

  private static double figure(Map.Entry<String, String> property) {
    String text = property.getValue().strip();
    if (!text.matches("\\d{1,30}(\\.\\d+)?([eE]\\+?\\d{1,2})?")) {
      throw new IllegalArgumentException(
          "Invalid value '%s' for %s: it must be a number that is not negative."
              .formatted(text, property.getKey()));
    }
    return new BigDecimal(text).doubleValue();
  }

  static RelOptTable table(Names names, List<String> name) {
    RelOptTable table = names.table(name);
    if (table.unwrap(ViewTable.class) != null) {
      throw new IllegalArgumentException(
          "'" + Names.text(name) + "' is a view. Statistics belong to the tables that it reads.");
    }
    return table;
  }

  /** Changes a table's entry, unless the table was dropped or replaced during a long scan. */
  private static Result update(
      Execution execution, RelOptTable table, UnaryOperator<Entry> change) {
    return Commands.changing(
            (same, names) -> {
              RelOptTable now = names.findFromRoot(table.getQualifiedName());
              if (now == null || !now.getRowType().equals(table.getRowType())) {
                throw new IllegalStateException(
                    "'" + Names.text(table.getQualifiedName()) + "' was changed meanwhile.");
              }
              execution.catalog().put(change.apply(execution.catalog().entry(now)));
            })
        .run(execution);
  }
}
