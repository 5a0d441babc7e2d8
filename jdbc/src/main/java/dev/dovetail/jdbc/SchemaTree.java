package dev.dovetail.jdbc;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Maps;
import dev.dovetail.exec.database.DatabaseTable;
import dev.dovetail.exec.database.DatabaseTables;
import dev.dovetail.jdbc.catalog.CatalogName;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.calcite.adapter.jdbc.JdbcSchema;
import org.apache.calcite.adapter.jdbc.JdbcTable;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.schema.Function;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.SchemaVersion;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.lookup.LikePattern;
import org.apache.calcite.schema.lookup.Lookup;
import org.apache.calcite.schema.lookup.Named;
import org.apache.calcite.schema.lookup.SnapshotLookup;
import org.jspecify.annotations.Nullable;

/**
 * A connection's schemas. They are as in Calcite, except that each table of its JDBC adapter is
 * seen as a {@link DatabaseTable}, whether it comes from a model or is added later. The root has
 * only what was added to it.
 */
final class SchemaTree extends CalciteSchema {
  /** Calcite's own view of what {@link #schema} offers, since its classes cannot be extended. */
  private final Supplier<CalciteSchema> stock =
      Suppliers.memoize(() -> createRootSchema(false, true, name, schema));

  private final List<SnapshotLookup<?>> caches = new CopyOnWriteArrayList<>();
  private final Supplier<Lookup<TableEntry>> tables = Suppliers.memoize(this::newTables);
  private volatile boolean caching = true;

  private SchemaTree(@Nullable CalciteSchema parent, Schema schema, String name) {
    super(parent, schema, name, null, null, null, null, null, null, null, null);
  }

  private SchemaTree(@Nullable CalciteSchema parent, Schema schema, SchemaTree of) {
    super(
        parent,
        schema,
        of.name,
        null,
        of.tableMap,
        of.latticeMap,
        of.typeMap,
        of.functionMap,
        of.functionNames,
        of.nullaryFunctionMap,
        of.getPath());
  }

  static CalciteSchema newRoot() {
    CalciteSchema stock = createRootSchema(true);
    CalciteSchema root = new SchemaTree(null, stock.schema, stock.name);
    stock.getSubSchemaMap().forEach((name, metadata) -> root.add(name, metadata.schema));
    return root;
  }

  private static Table described(Table table) {
    return table instanceof JdbcTable jdbc ? new DatabaseTable(jdbc) : table;
  }

  @Override
  public Lookup<TableEntry> tables() {
    return tables.get();
  }

  @SuppressWarnings("unchecked") // Lookup.concat lacks @SafeVarargs.
  private Lookup<TableEntry> newTables() {
    if (isRoot()) {
      return Lookup.of(tableMap);
    }
    return schema instanceof JdbcSchema jdbc
        ? Lookup.concat(
            Lookup.of(tableMap),
            new DatabaseTables(jdbc).map((table, key) -> tableEntry(key, table)))
        : super.tables();
  }

  @Override
  public Lookup<CalciteSchema> subSchemas() {
    if (isRoot()) {
      return Lookup.of(subSchemaMap);
    } else if (!(schema instanceof CatalogName)) {
      return super.subSchemas();
    }
    Lookup<CalciteSchema> schemas = root().subSchemas();
    return new Lookup<>() {
      @Override
      public @Nullable CalciteSchema get(String schemaName) {
        return schemas.get(schemaName);
      }

      @Override
      public @Nullable Named<CalciteSchema> getIgnoreCase(String schemaName) {
        return schemas.getIgnoreCase(schemaName);
      }

      /** None, or a walk of the tree would never end. */
      @Override
      public Set<String> getNames(LikePattern pattern) {
        return Set.of();
      }
    };
  }

  @Override
  protected TableEntryImpl tableEntry(String tableName, Table table) {
    return super.tableEntry(tableName, described(table));
  }

  @Override
  public TableEntry add(String tableName, Table table, ImmutableList<String> sqls) {
    return super.add(tableName, described(table), sqls);
  }

  @Override
  public CalciteSchema add(String schemaName, Schema added) {
    CalciteSchema child = createSubSchema(added, schemaName);
    subSchemaMap.put(schemaName, child);
    return child;
  }

  @Override
  protected CalciteSchema createSubSchema(Schema child, String schemaName) {
    return new SchemaTree(this, child, schemaName);
  }

  @Override
  protected CalciteSchema snapshot(@Nullable CalciteSchema parent, SchemaVersion version) {
    SchemaTree copy = new SchemaTree(parent, schema.snapshot(version), this);
    for (CalciteSchema child : subSchemaMap.map().values()) {
      copy.subSchemaMap.put(child.name, ((SchemaTree) child).snapshot(copy, version));
    }
    return copy;
  }

  @Override
  protected <S> Lookup<S> enhanceLookup(Lookup<S> lookup) {
    SnapshotLookup<S> cache = new SnapshotLookup<>(lookup);
    cache.enable(isCacheEnabled());
    caches.add(cache);
    return cache;
  }

  @Override
  protected boolean isCacheEnabled() {
    return caching;
  }

  @Override
  public void setCache(boolean enabled) {
    caching = enabled;
    stock.get().setCache(enabled);
    caches.forEach(cache -> cache.enable(enabled));
  }

  @Override
  protected @Nullable TypeEntry getImplicitType(String typeName, boolean caseSensitive) {
    TypeEntry entry = stock.get().getType(typeName, caseSensitive);
    return entry == null ? null : typeEntry(entry.name, entry.getType());
  }

  @Override
  protected @Nullable TableEntry getImplicitTableBasedOnNullaryFunction(
      String tableName, boolean caseSensitive) {
    TableEntry entry = stock.get().getTableBasedOnNullaryFunction(tableName, caseSensitive);
    return entry == null ? null : tableEntry(entry.name, entry.getTable());
  }

  @Override
  protected void addImplicitFunctionsToBuilder(
      ImmutableList.Builder<Function> builder, String functionName, boolean caseSensitive) {
    builder.addAll(stock.get().getFunctions(functionName, caseSensitive));
  }

  @Override
  protected void addImplicitFuncNamesToBuilder(ImmutableSortedSet.Builder<String> builder) {
    builder.addAll(isRoot() ? Set.of() : stock.get().getFunctionNames());
  }

  @Override
  protected void addImplicitTypeNamesToBuilder(ImmutableSortedSet.Builder<String> builder) {
    builder.addAll(isRoot() ? Set.of() : stock.get().getTypeNames());
  }

  @Override
  protected void addImplicitTablesBasedOnNullaryFunctionsToBuilder(
      ImmutableSortedMap.Builder<String, Table> builder) {
    Set<String> explicit = builder.build().keySet();
    builder.putAll(
        Maps.filterKeys(
            stock.get().getTablesBasedOnNullaryFunctions(), key -> !explicit.contains(key)));
  }
}
