package dev.dovetail.jdbc.command;

import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.jdbc.catalog.Entry;
import dev.dovetail.jdbc.session.Execution;
import dev.dovetail.planner.sql.SqlView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the names in a query, and in its views, stood for at one time. A host can change
 * its schemas without telling anybody, so the only way to know that a plan still reads the right
 * tables is to look the names up again.
 */
final class NamedTables {
  /** A name as it was written, and the schema of the view that has it; null for the query's own. */
  private record Name(@Nullable List<String> viewSchema, List<String> parts) {}

  /** All that a plan takes from a table. */
  private record State(
      Table table,
      RelDataType rowType,
      Entry entry,
      @Nullable Object data,
      @Nullable Object keys) {}

  private final Map<Name, State> states = new HashMap<>();
  private boolean hasOpaqueName;

  private NamedTables() {}

  /**
   * Empty if the query calls a host's function or CURRENT_SCHEMA, or reads a table that may stand
   * for anything.
   */
  static Optional<NamedTables> of(SqlNode query, Execution execution) {
    NamedTables tables = new NamedTables();
    tables.find(query, null, execution);
    return tables.hasOpaqueName ? Optional.empty() : Optional.of(tables);
  }

  boolean areCurrent(Execution execution) {
    CalciteCatalogReader reader = execution.newTranslator().catalog();
    return states.entrySet().stream()
        .allMatch(named -> named.getValue().equals(lookUp(named.getKey(), reader, execution)));
  }

  /** A column's name that is also a table's does no harm. */
  private void find(SqlNode query, @Nullable List<String> viewSchema, Execution execution) {
    CalciteCatalogReader reader = execution.newTranslator().catalog();
    query.accept(
        new SqlBasicVisitor<@Nullable Void>() {
          @Override
          public @Nullable Void visit(SqlIdentifier identifier) {
            hasOpaqueName |= identifier.names.get(0).equalsIgnoreCase("CURRENT_SCHEMA");
            Name name = new Name(viewSchema, identifier.names);
            State state = lookUp(name, reader, execution);
            if (state == null || states.put(name, state) != null) {
              return null;
            } else if (state.table instanceof SqlView view) {
              find(
                  new Words(view.getViewSql(), execution).statement().tree(),
                  view.getSchemaPath(),
                  execution);
            } else {
              hasOpaqueName |= state.table instanceof TranslatableTable;
            }
            return null;
          }

          @Override
          public @Nullable Void visit(SqlCall call) {
            if (call.getOperator() instanceof SqlFunction function) {
              List<SqlOperator> found = new ArrayList<>();
              within(viewSchema, reader)
                  .lookupOperatorOverloads(
                      function.getNameAsId(),
                      null,
                      SqlSyntax.FUNCTION,
                      found,
                      reader.nameMatcher());
              hasOpaqueName |= !found.isEmpty();
            }
            return super.visit(call);
          }
        });
  }

  private static CalciteCatalogReader within(
      @Nullable List<String> schema, CalciteCatalogReader reader) {
    return schema == null ? reader : reader.withSchemaPath(schema);
  }

  private static @Nullable State lookUp(
      Name name, CalciteCatalogReader reader, Execution execution) {
    RelOptTable found = within(name.viewSchema, reader).getTable(name.parts);
    if (found == null) {
      return null;
    }
    Table table = found.unwrapOrThrow(Table.class);
    Statistic statistic = table.getStatistic();
    Object version = table instanceof ColumnarTable columnar ? columnar.version() : null;
    return new State(
        table,
        found.getRowType(),
        execution.catalog().entry(found),
        version == null ? statistic.getRowCount() : version,
        statistic.getKeys());
  }
}
