package dev.dovetail.jdbc.catalog;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.table.IncrementalStatistics;
import dev.dovetail.exec.table.MemoryTable;
import dev.dovetail.exec.table.TableWithPartitions;
import dev.dovetail.planner.sql.SqlView;
import dev.dovetail.stats.ExactRowCount;
import dev.dovetail.stats.StatisticsSource;
import dev.dovetail.stats.TableStatistics;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The objects that SQL has made on one connection, and the statistics of any table.
 *
 * <p>The objects live in the connection's Calcite schemas. With a folder, each change is written
 * there first, and what other connections wrote is read before each statement. Statistics are kept
 * under a table's name, since adapters make new table objects at will, and are ignored once that
 * name has other columns.
 */
public final class Catalog implements StatisticsSource {
  /** The share by which the rows that a sample of files suggests may be off. */
  private static final double MAX_ESTIMATE_ERROR = 0.1;

  private final CalciteSchema root;
  private final JavaTypeFactory typeFactory;
  private final @Nullable Path fileRoot;
  private final @Nullable CatalogFolder folder;
  private final Map<List<String>, Entry> entries = new ConcurrentHashMap<>();
  private final Map<List<String>, IncrementalStatistics> partitions = new ConcurrentHashMap<>();

  /** The tables that SQL has filled. One that the host has added is the host's to keep. */
  private final Map<List<String>, MemoryTable> ownTables = new ConcurrentHashMap<>();

  /** The tables and views that stored entries have put in the schemas. */
  private final Map<List<String>, Table> installed = new ConcurrentHashMap<>();

  private final Queue<MemoryTable> dropped = new ConcurrentLinkedQueue<>();

  public Catalog(
      SchemaPlus root,
      JavaTypeFactory typeFactory,
      @Nullable Path fileRoot,
      @Nullable Path folder) {
    this.root = CalciteSchema.from(root);
    this.typeFactory = typeFactory;
    this.fileRoot = fileRoot;
    this.folder = folder == null ? null : new CatalogFolder(folder, new EntryJson(typeFactory));
    refresh();
  }

  /** Takes in what other connections have changed. */
  public void refresh() {
    if (folder != null) {
      synchronized (this) {
        apply(folder.readChanges());
        installed.forEach(this::reattach);
      }
    }
  }

  /** A host may have replaced the schema. Unseen, the object would be lost to a namesake. */
  private void reattach(List<String> name, Table table) {
    CalciteSchema schema = schemaOf(name);
    if (schema.getTable(Util.last(name), true) == null) {
      schema.add(Util.last(name), table);
    }
  }

  private void apply(CatalogFolder.Changes changes) {
    changes.removed().forEach(this::uninstall);
    changes.written().stream()
        .filter(entry -> !isInMemory(entries.get(entry.name())))
        .sorted(Comparator.comparing(entry -> entry.name().size()))
        .forEach(this::install);
  }

  /** Runs checks and changes on an up-to-date catalog, which nobody else changes meanwhile. */
  public <T> T change(Supplier<T> action) {
    // The folder's lock comes first, so that waiting for it holds up no other statement.
    return folder == null ? refreshed(action) : folder.locked(() -> refreshed(action));
  }

  private synchronized <T> T refreshed(Supplier<T> action) {
    refresh();
    return action.get();
  }

  /** Adds or replaces an entry, within {@link #change}. */
  public void put(Entry entry) {
    if (folder != null && !isInMemory(entry)) {
      folder.write(entry);
    }
    install(entry);
  }

  /** Adds a table in memory, within {@link #change}. */
  public void put(List<String> name, MemoryTable table) {
    installed.remove(name);
    ownTables.put(name, table);
    schemaOf(name).add(Util.last(name), table);
    entries.put(name, Entry.of(name, new Definition.Memory(), table.getRowType(typeFactory)));
  }

  /** Whether a table that is not TEMPORARY outlasts the connection. */
  public boolean keepsTables() {
    return folder != null;
  }

  /**
   * Stores all of a query's rows in a new table, or none, and returns how many.
   *
   * @param claim gives the table's entry within {@link #change}, or null to keep nothing
   */
  public long createKept(
      RelDataType rowType, Enumerable<Batch> rows, Function<Definition, @Nullable Entry> claim) {
    return store(rowType, rows, () -> claim.apply(Definition.Kept.empty()));
  }

  /** Adds all of a query's rows to a table, or none, and returns how many. */
  public long insert(List<String> name, KeptTable table, Enumerable<Batch> rows) {
    return store(
        table.getRowType(typeFactory),
        rows,
        () -> {
          Entry entry = entries.get(name);
          if (entry == null || !table.isOf(entry.definition())) {
            throw new IllegalStateException(
                "'" + String.join(".", name) + "' was dropped or replaced meanwhile.");
          }
          return entry;
        });
  }

  private long store(RelDataType rowType, Enumerable<Batch> rows, Supplier<@Nullable Entry> claim) {
    CatalogFolder target = Objects.requireNonNull(folder);
    Function<NewRows, Long> commit =
        added -> {
          Entry entry = claim.get();
          if (entry == null) {
            return 0L;
          }
          put(entry.withDefinition(target.append((Definition.Kept) entry.definition(), added)));
          return added.rows();
        };
    return target.withRows(rows, rowType, added -> change(() -> commit.apply(added)));
  }

  /** Drops an object, and all that is in it, within {@link #change}. */
  public void remove(List<String> name, boolean isSchema) {
    List<Entry> doomed =
        entries.values().stream()
            .filter(
                entry ->
                    entry.name().equals(name)
                        ? isSchema(entry) == isSchema
                        : isSchema && Util.startsWith(entry.name(), name))
            .sorted(Comparator.comparing(entry -> -entry.name().size()))
            .toList();
    for (Entry entry : doomed) {
      if (folder != null && !isInMemory(entry)) {
        folder.delete(entry.name());
      } else if (folder != null) {
        // It may have hidden another connection's object.
        folder.forget(entry.name());
      }
      entries.remove(entry.name());
      partitions.remove(entry.name());
      release(entry.name());
    }
    detach(name, isSchema);
  }

  /**
   * Other connections cannot know of such a table, and what they do under its name must spare it.
   */
  private static boolean isInMemory(@Nullable Entry entry) {
    return entry != null && entry.definition() instanceof Definition.Memory;
  }

  private void release(List<String> name) {
    installed.remove(name);
    MemoryTable table = ownTables.remove(name);
    if (table != null) {
      table.release();
      dropped.add(table);
    }
  }

  /** Frees the rows of dropped tables. No query of this connection may be open. */
  public void discardDropped() {
    for (MemoryTable table = dropped.poll(); table != null; table = dropped.poll()) {
      table.discard();
    }
  }

  private static boolean isSchema(Entry entry) {
    return entry.definition() instanceof Definition.Schema
        || entry.definition() instanceof Definition.TrinoCatalog;
  }

  private void install(Entry entry) {
    List<String> name = entry.name();
    Entry old = entries.put(name, entry);
    if (old != null
        && old.definition().equals(entry.definition())
        && old.rowType().equals(entry.rowType())) {
      return;
    }
    Definition definition = entry.definition();
    if (installed.get(name) instanceof KeptTable present
        && old != null
        && sameColumns(old.rowType(), entry.rowType())
        && present.advanceTo(definition)) {
      return;
    }
    if (!isInMemory(entry)) {
      release(name);
    }
    if (definition instanceof Definition.Schema) {
      schema(name);
    } else if (definition instanceof Definition.TrinoCatalog) {
      // A model may have brought a schema of this name since.
      if (root.getSubSchema(name.get(0), true) == null) {
        root.add(name.get(0), new CatalogName());
      }
    } else if (definition instanceof Definition.View view) {
      Table table =
          new SqlView(
              types -> entry.rowType(), view.sql(), view.dialect(), view.schemaPath(), name);
      attach(name, table);
    } else if (definition instanceof Definition.Kept kept && folder != null) {
      KeptTable table = new KeptTable(folder.path(), kept, entry.rowType());
      partitions.remove(name);
      ownTables.put(name, table.copy());
      attach(name, table);
    } else if (definition instanceof Definition.Files
        || definition instanceof Definition.Elsewhere) {
      partitions.remove(name);
      attach(name, new ExternalTable(entry, fileRoot, typeFactory));
    }
  }

  private void attach(List<String> name, Table table) {
    installed.put(name, table);
    schemaOf(name).add(Util.last(name), table);
  }

  /** Follows another connection's DROP, which knew nothing of this one's tables in memory. */
  private void uninstall(List<String> name) {
    Entry entry = entries.get(name);
    if (entry == null || isInMemory(entry)) {
      return;
    }
    entries.remove(name);
    partitions.remove(name);
    release(name);
    boolean holdsRows =
        entries.values().stream()
            .anyMatch(other -> isInMemory(other) && Util.startsWith(other.name(), name));
    if (!holdsRows && !(entry.definition() instanceof Definition.Adapter)) {
      detach(name, isSchema(entry));
    }
  }

  private void detach(List<String> name, boolean isSchema) {
    CalciteSchema parent = root;
    for (String part : Util.skipLast(name)) {
      parent = parent == null ? null : parent.getSubSchema(part, true);
    }
    if (parent != null && isSchema) {
      parent.removeSubSchema(Util.last(name));
    } else if (parent != null && !parent.removeTable(Util.last(name))) {
      parent.removeFunction(Util.last(name));
    }
  }

  private CalciteSchema schemaOf(List<String> name) {
    return schema(Util.skipLast(name));
  }

  /** The schema of a path. It is made if, say, the model that had it is not loaded this time. */
  private CalciteSchema schema(List<String> path) {
    CalciteSchema schema = root;
    for (String part : path) {
      CalciteSchema child = schema.getSubSchema(part, true);
      schema = child == null ? schema.add(part, new AbstractSchema()) : child;
    }
    return schema;
  }

  /** What is kept under a full name. */
  public Optional<Entry> find(List<String> name) {
    return Optional.ofNullable(entries.get(name));
  }

  /** A table's entry; one without statistics if nothing is kept for it. */
  public Entry entry(RelOptTable table) {
    Entry entry = entries.get(table.getQualifiedName());
    boolean inMemory = table.unwrap(MemoryTable.class) != null;
    if (entry != null
        && inMemory == isInMemory(entry)
        && sameColumns(entry.rowType(), table.getRowType())) {
      return entry;
    }
    return Entry.of(
        table.getQualifiedName(),
        inMemory ? new Definition.Memory() : new Definition.Adapter(),
        table.getRowType());
  }

  static boolean sameColumns(RelDataType left, RelDataType right) {
    if (left.equals(right)) {
      return true;
    }
    if (!left.getFieldNames().equals(right.getFieldNames())) {
      return false;
    }
    for (RelDataTypeField field : left.getFieldList()) {
      RelDataType other = right.getFieldList().get(field.getIndex()).getType();
      if (field.getType().getSqlTypeName() != other.getSqlTypeName()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public TableStatistics statistics(RelOptTable table) {
    Entry entry = entry(table);
    TableStatistics computed = entry.computed();
    ExternalTable files = table.unwrap(ExternalTable.class);
    if (files != null
        && computed.rowCount().isPresent()
        && table.unwrap(ExactRowCount.class) == null) {
      // Too many files to count have an estimate, which shows if the table has grown or shrunk.
      Double rows = files.getStatistic().getRowCount();
      double then = computed.rowCount().getAsDouble();
      if (rows != null && Math.abs(rows - then) > MAX_ESTIMATE_ERROR * then) {
        return TableStatistics.resolve(
            entry.declared(), OptionalDouble.of(rows), computed, TableStatistics.UNKNOWN);
      }
    }
    return StatisticsSource.resolve(table, entry.declared(), computed);
  }

  /** Whether this connection remembers a table's statistics partition by partition. */
  public boolean hasPartitionStatistics(List<String> name) {
    return partitions.containsKey(name);
  }

  public IncrementalStatistics partitionStatistics(List<String> name) {
    return partitions.computeIfAbsent(name, key -> new IncrementalStatistics());
  }

  /** Takes in the figures of a table's partitions that any connection has stored. */
  public synchronized void loadPartitionStatistics(List<String> name, TableWithPartitions table) {
    byte[] stored = folder == null ? null : folder.readPartitions(name);
    if (stored != null) {
      IncrementalStatistics.fromBytes(stored, table, table.getRowType(typeFactory))
          .ifPresent(statistics -> partitions.put(name, statistics));
    }
  }

  public void storePartitionStatistics(List<String> name, TableWithPartitions table) {
    if (folder != null) {
      writePartitions(
          folder, name, partitionStatistics(name).toBytes(table, table.getRowType(typeFactory)));
    }
  }

  public void forgetPartitionStatistics(List<String> name) {
    partitions.remove(name);
    if (folder != null) {
      writePartitions(folder, name, null);
    }
  }

  private void writePartitions(CatalogFolder target, List<String> name, byte @Nullable [] figures) {
    change(
        () -> {
          // Another connection may have dropped the table meanwhile.
          target.writePartitions(name, entries.containsKey(name) ? figures : null);
          return name;
        });
  }

  /** Lets go of the tables in memory, even if the application keeps the closed connection. */
  public synchronized void close() {
    for (Entry entry : entries.values()) {
      if (isInMemory(entry) || installed.remove(entry.name()) instanceof KeptTable) {
        detach(entry.name(), false);
      }
    }
    ownTables.values().forEach(MemoryTable::release);
    ownTables.clear();
    dropped.clear();
  }
}
