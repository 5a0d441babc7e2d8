package dev.dovetail.jdbc.catalog;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.FileFormat;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.exec.table.SplitSource;
import dev.dovetail.exec.table.TableWithPartitions;
import dev.dovetail.planner.physical.Bucketing;
import dev.dovetail.stats.ExactRowCount;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.Wrapper;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table made by CREATE EXTERNAL TABLE. Its files are opened when they are first needed, and
 * planning does without them, so that a catalog can be planned against where its data is not.
 */
public final class ExternalTable extends AbstractTable
    implements TableWithPartitions, ScannableTable {
  private final String name;
  private final RelDataType rowType;
  private final Definition.@Nullable Files files;
  private final Definition.@Nullable Elsewhere elsewhere;
  private final @Nullable Path fileRoot;
  private final RelDataTypeFactory typeFactory;
  private final Lock opening = new ReentrantLock();
  private volatile @Nullable TableWithPartitions opened;
  private volatile @Nullable TableWithPartitions asDeclared;

  ExternalTable(Entry entry, @Nullable Path fileRoot, RelDataTypeFactory typeFactory) {
    name = String.join(".", entry.name());
    rowType = entry.rowType();
    files = entry.definition() instanceof Definition.Files definition ? definition : null;
    elsewhere = entry.definition() instanceof Definition.Elsewhere far ? far : null;
    this.fileRoot = fileRoot;
    this.typeFactory = typeFactory;
  }

  /** Opens the files of a definition, if the connection allows that. */
  public static TableWithPartitions open(
      Definition.Files files, @Nullable Path fileRoot, RelDataTypeFactory typeFactory) {
    if (fileRoot == null) {
      throw new DataException(
          "SQL cannot read files unless the connection property file_root names the folder that"
              + " holds them.");
    }
    FileFormat.Definition definition =
        new FileFormat.Definition(
            files.location(),
            fileRoot,
            files.columns().getFieldList(),
            files.partitionColumns().getFieldList(),
            files.withPrecision(),
            files.properties());
    return FileFormat.ownerOf(files.location())
        .orElseGet(() -> FileFormat.named(files.format()))
        .open(definition, typeFactory);
  }

  /** Empty for a table that lives elsewhere. */
  public Optional<Path> location() {
    return Optional.ofNullable(files).map(Definition.Files::location);
  }

  /** Saves opening the files a second time. */
  public void adopt(TableWithPartitions table) {
    opened = table;
  }

  /** Opening may survey large files, and a statement that waits for another's can be stopped. */
  private TableWithPartitions data() {
    TableWithPartitions table = opened;
    return table != null ? table : StopCheck.locked(opening, this::openOnce);
  }

  private TableWithPartitions openOnce() {
    if (files == null) {
      throw new DataException(
          "The table %s %s: a query on it can be explained, but not run."
              .formatted(name, whyNoRows()));
    }
    TableWithPartitions table = opened;
    if (table == null) {
      table = open(withStoredColumns(files), fileRoot, typeFactory);
      RelDataType found = table.getRowType(typeFactory);
      if (!Catalog.sameColumns(found, rowType) || !decimalsFit(found)) {
        throw new DataException(
            "The files of %s now have the columns %s, not %s. Create the table again."
                .formatted(name, found.getFieldList(), rowType.getFieldList()));
      }
      opened = table;
    }
    return table;
  }

  /** A vector holds unscaled digits, which another scale would turn into another number. */
  private boolean decimalsFit(RelDataType found) {
    for (int i = 0; i < rowType.getFieldCount(); i++) {
      RelDataType stored = rowType.getFieldList().get(i).getType();
      RelDataType now = found.getFieldList().get(i).getType();
      if (SqlTypeUtil.isDecimal(stored)
          && (now.getScale() != stored.getScale() || now.getPrecision() > stored.getPrecision())) {
        return false;
      }
    }
    return true;
  }

  private String whyNoRows() {
    String format = elsewhere == null ? null : elsewhere.format();
    String location = elsewhere == null ? null : elsewhere.location();
    if (location == null) {
      return format == null
          ? "has no LOCATION"
          : "is stored as " + format + ", and has no LOCATION";
    }
    return "is stored %sat %s, which cannot be read here"
        .formatted(format == null ? "" : "as " + format + " ", location);
  }

  /** Columns are fixed when a table is created, whatever later files add or widen. */
  private Definition.Files withStoredColumns(Definition.Files created) {
    if (created.columns().getFieldCount() > 0
        || !FileFormat.named(created.format()).findsColumnsByName()) {
      return created;
    }
    return declaring(created);
  }

  private Definition.Files declaring(Definition.Files created) {
    return new Definition.Files(
        created.format(),
        created.location(),
        rowType,
        created.partitionColumns(),
        created.withPrecision(),
        created.properties());
  }

  /**
   * To infer the columns of text again would read all of it, which for a large table only a scan
   * does.
   */
  private TableWithPartitions toPlan(Definition.Files created) {
    if (opened != null || withStoredColumns(created).columns().getFieldCount() > 0) {
      return data();
    }
    try {
      TableWithPartitions table = asDeclared;
      if (table == null) {
        table = open(declaring(created), fileRoot, typeFactory);
        asDeclared = table;
      }
      boolean isLarge = table instanceof Wrapper data && data.unwrap(ExactRowCount.class) == null;
      return isLarge && Catalog.sameColumns(table.getRowType(typeFactory), rowType)
          ? table
          : data();
    } catch (DataException e) {
      return data();
    }
  }

  /** For planning: reading the table reports why there is no data. */
  private Optional<TableWithPartitions> dataIfAny() {
    try {
      return files == null ? Optional.empty() : Optional.of(toPlan(files));
    } catch (DataException e) {
      return Optional.empty();
    }
  }

  @Override
  public <C> @Nullable C unwrap(Class<C> wanted) {
    if (wanted.isInstance(this)) {
      return wanted.cast(this);
    }
    // Calcite probes for its own interfaces all the time, and no file table has those.
    if (!wanted.getName().startsWith("dev.dovetail.")) {
      return null;
    }
    return dataIfAny().orElse(null) instanceof Wrapper data ? data.unwrap(wanted) : null;
  }

  @Override
  public Statistic getStatistic() {
    return dataIfAny().map(TableWithPartitions::getStatistic).orElse(Statistics.UNKNOWN);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory factory) {
    return rowType;
  }

  @Override
  public String sourceName() {
    return files == null ? "EXTERNAL" : files.format();
  }

  @Override
  public SplitSource splits(Request request) {
    return Caller.of(request.context()).call(this::data).splits(request);
  }

  @Override
  public SplitSource splitsToSample(Request request) {
    return dataIfAny().orElseGet(this::data).splitsToSample(request);
  }

  @Override
  public List<ColumnarTable> shares(int count) {
    return data().shares(count);
  }

  @Override
  public List<ColumnarTable> shares(int count, Bucketing bucketing) {
    return data().shares(count, bucketing);
  }

  @Override
  public @Nullable Object version() {
    return dataIfAny().map(TableWithPartitions::version).orElse(null);
  }

  @Override
  public List<Partition> partitions() {
    return data().partitions();
  }

  @Override
  public List<Partition> partitions(Map<String, String> values) {
    return data().partitions(values);
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext context) {
    return Scan.all(this, ColumnType.ofFields(rowType)).rows(context);
  }
}
