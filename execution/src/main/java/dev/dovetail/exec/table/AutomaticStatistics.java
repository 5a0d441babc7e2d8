package dev.dovetail.exec.table;

import com.google.common.collect.Maps;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Widths;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.database.DatabaseTable;
import dev.dovetail.stats.ColumnNeed;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.Datum;
import dev.dovetail.stats.ExactRowCount;
import dev.dovetail.stats.StatisticsSource;
import dev.dovetail.stats.TableStatistics;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.Table;
import org.jspecify.annotations.Nullable;

/**
 * Adds to the statistics that were declared or computed those that can be had without asking: from
 * a sample of a table that has a {@link ColumnarTable#version}, and from the catalog of a table's
 * own database. Whatever goes wrong in that leaves a table with the statistics that it had.
 */
public final class AutomaticStatistics implements StatisticsSource {
  private final StatisticsSource stored;
  private final Function<RelOptTable, TableStatistics> declared;
  private final int threads;
  private final Supplier<DataContext> context;

  /**
   * Creates a source for one statement.
   *
   * @param declared the part of the stored statistics that was declared, which nothing overrides
   */
  public AutomaticStatistics(
      StatisticsSource stored,
      Function<RelOptTable, TableStatistics> declared,
      int threads,
      Supplier<DataContext> context) {
    this.stored = stored;
    this.declared = declared;
    this.threads = threads;
    this.context = context;
  }

  @Override
  public TableStatistics statistics(RelOptTable table) {
    TableStatistics known = stored.statistics(table);
    DatabaseTable database = table.unwrap(DatabaseTable.class);
    return database == null || known.columns().size() == table.getRowType().getFieldCount()
        ? known
        : known.orElse(resized(database.statistics(), known));
  }

  @Override
  public boolean samples(RelOptTable table) {
    try {
      return table.unwrap(Table.class) instanceof ColumnarTable columnar
          && columnar.version() != null;
    } catch (DataException e) {
      return false;
    }
  }

  @Override
  public TableStatistics statistics(RelOptTable table, Map<Integer, ColumnNeed> needs) {
    TableStatistics known = statistics(table);
    double rows = known.rowCount().orElse(0);
    boolean hasChanged =
        known.computedRowCount().orElse(rows) != rows && declared.apply(table).rowCount().isEmpty();
    // A small change, such as one more day, does not show in an estimated row count.
    boolean mayHaveChanged =
        hasChanged
            || (known.computedRowCount().isPresent()
                && table.unwrap(ExactRowCount.class) == null
                && declared.apply(table).rowCount().isEmpty());
    boolean isEnough =
        mayHaveChanged
            ? needs.isEmpty()
            : isComplete(known, table)
                || Each.all(
                    needs.entrySet(), need -> meets(known.column(need.getKey()), need.getValue()));
    if (rows == 0 || isEnough || !samples(table)) {
      return known;
    }
    TableStatistics given = declared.apply(table);
    Map<Integer, ColumnNeed> wanted =
        Maps.filterEntries(needs, need -> !meets(given.column(need.getKey()), need.getValue()));
    TableStatistics sampled = resized(sample(table, wanted), known);
    Map<Integer, ColumnStatistics> columns = new TreeMap<>(known.columns());
    boolean keepsRows = mayHaveChanged && !hasChanged && known.sample().size() > 0;
    for (Map.Entry<Integer, ColumnStatistics> column : sampled.columns().entrySet()) {
      ColumnStatistics old = known.column(column.getKey());
      ColumnStatistics fresh = column.getValue();
      boolean isOutdated =
          (hasChanged && !old.hasFrequencies()) || (mayHaveChanged && isBeyond(fresh, old));
      keepsRows &= !isOutdated;
      columns.put(
          column.getKey(),
          isOutdated ? given.column(column.getKey()).orElse(fresh).orElse(old) : old.orElse(fresh));
    }
    TableStatistics withRows = keepsRows || sampled.sample().size() == 0 ? known : sampled;
    return new TableStatistics(
        known.rowCount(), columns, known.keys(), withRows.sample(), withRows.computedRowCount());
  }

  private static boolean isComplete(TableStatistics known, RelOptTable table) {
    for (RelDataTypeField field : table.getRowType().getFieldList()) {
      ColumnStatistics column = known.column(field.getIndex());
      if (!meets(column, ColumnNeed.VALUES)
          || !(meets(column, ColumnNeed.WIDTH) || Widths.fixed(field.getType()).isPresent())) {
        return false;
      }
    }
    return true;
  }

  private static boolean meets(ColumnStatistics column, ColumnNeed need) {
    return (need == ColumnNeed.WIDTH ? column.averageSize() : column.distinctValues()).isPresent();
  }

  /** Whether new rows, such as the latest day's, have values that the old figures rule out. */
  private static boolean isBeyond(ColumnStatistics fresh, ColumnStatistics old) {
    return isBelow(fresh.low(), old.low())
        || isBelow(old.high(), fresh.high())
        || lacksCommonValue(old, fresh);
  }

  private static boolean lacksCommonValue(ColumnStatistics old, ColumnStatistics fresh) {
    return old.histogram().isEmpty() && old.commonValues().size() < fresh.commonValues().size();
  }

  private static boolean isBelow(@Nullable Object first, @Nullable Object second) {
    return first != null && second != null && Datum.of(first).compareTo(Datum.of(second)) < 0;
  }

  private TableStatistics sample(RelOptTable table, Map<Integer, ColumnNeed> needs) {
    try {
      return SampledTable.statistics(
          (ColumnarTable) table.unwrapOrThrow(Table.class),
          ColumnType.ofFields(table.getRowType()),
          needs,
          threads,
          context.get());
    } catch (RuntimeException e) {
      StopCheck.current().run();
      return TableStatistics.UNKNOWN;
    }
  }

  /** Fits figures to the row count that the plan will use. */
  private static TableStatistics resized(TableStatistics figures, TableStatistics known) {
    TableStatistics count =
        known.rowCount().isPresent()
            ? TableStatistics.ofRows(known.rowCount().getAsDouble())
            : TableStatistics.UNKNOWN;
    return TableStatistics.resolve(count, OptionalDouble.empty(), figures, TableStatistics.UNKNOWN);
  }
}
