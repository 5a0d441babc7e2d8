package dev.dovetail.jdbc.command;

import dev.dovetail.jdbc.session.Execution;
import java.util.List;
import java.util.Map;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** What a statement gives: rows, or how many it changed. */
public sealed interface Result {
  /** For a statement that neither returns nor changes rows. */
  Result DONE = new Count(0);

  /** The number of rows changed. */
  record Count(long rows) implements Result {}

  /** Rows of Calcite's internal values. Closing the execution frees what they are read from. */
  record Rows(Command.Shape shape, Enumerator<@Nullable Object[]> rows) implements Result {
    private static Rows of(RelDataType rowType, List<@Nullable Object[]> rows) {
      return new Rows(
          new Command.Shape(rowType.getFieldList(), List.of(), List.of()), Linq4j.enumerator(rows));
    }

    /** A table whose columns have these names and types, and may hold NULL. */
    static Rows of(
        Execution execution,
        List<Map.Entry<String, SqlTypeName>> columns,
        List<@Nullable Object[]> rows) {
      RelDataTypeFactory.Builder type = execution.typeFactory().builder();
      columns.forEach(column -> type.add(column.getKey(), column.getValue()).nullable(true));
      return of(type.build(), rows);
    }

    /** A table whose cells are all text. */
    static Rows ofText(Execution execution, List<String> columns, List<List<String>> rows) {
      RelDataTypeFactory.Builder type = execution.typeFactory().builder();
      columns.forEach(name -> type.add(name, SqlTypeName.VARCHAR));
      return of(type.build(), rows.stream().<@Nullable Object[]>map(List::toArray).toList());
    }
  }
}
