package dev.dovetail.jdbc;

import dev.dovetail.jdbc.session.Session;
import dev.dovetail.planner.options.Options.Dialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.calcite.avatica.AvaticaConnection;
import org.apache.calcite.avatica.AvaticaDatabaseMetaData;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's database metadata, except that it leads back to the application's connection, and lists
 * what is in the root schema too, under an empty schema name. It is no part of the API, and public
 * only since tools such as SqlLine call its methods by reflection.
 */
public final class DovetailMetaData extends AvaticaDatabaseMetaData {
  private final Connection connection;
  private final Session session;
  private final Function<CalciteSchema, DatabaseMetaData> stockOver;

  /** {@code stockOver} makes Calcite's metadata for another root schema. */
  DovetailMetaData(
      Connection connection, Session session, Function<CalciteSchema, DatabaseMetaData> stockOver) {
    super((AvaticaConnection) session.calcite());
    this.connection = connection;
    this.session = session;
    this.stockOver = stockOver;
  }

  @Override
  public Connection getConnection() {
    return connection;
  }

  /** In Impala's dialect double quotes would make a tool's column names into texts. */
  @Override
  public String getIdentifierQuoteString() throws SQLException {
    return session.options().dialect() == Dialect.IMPALA ? "`" : super.getIdentifierQuoteString();
  }

  @Override
  public ResultSet getTables(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      String @Nullable [] types)
      throws SQLException {
    return listing().getTables(catalog, schema, table, types);
  }

  @Override
  public ResultSet getColumns(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      @Nullable String column)
      throws SQLException {
    return listing().getColumns(catalog, schema, table, column);
  }

  @Override
  public ResultSet getFunctions(
      @Nullable String catalog, @Nullable String schema, @Nullable String function)
      throws SQLException {
    return listing().getFunctions(catalog, schema, function);
  }

  /** Calcite lists only the root's subschemas, so the root is shown to it as one of them. */
  private DatabaseMetaData listing() {
    session.catalog().refresh();
    CalciteSchema root = session.calcite().createPrepareContext().getRootSchema();
    Map<String, Schema> schemas = new TreeMap<>(Map.of("", root.plus()));
    root.getSubSchemaMap().forEach((name, schema) -> schemas.put(name, schema.plus()));
    Schema above =
        new AbstractSchema() {
          @Override
          protected Map<String, Schema> getSubSchemaMap() {
            return schemas;
          }
        };
    return stockOver.apply(CalciteSchema.createRootSchema(false, false, "", above));
  }
}
