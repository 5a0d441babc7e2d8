package dev.dovetail.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.exec.table.SplitSource;
import dev.dovetail.exec.table.TableWithPartitions;
import dev.dovetail.stats.ExactRowCount;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/**
 * A table of files. They are listed once for each statement, whose planning and scans thus see the
 * same. What was learnt of a file is cached until it changes.
 */
final class FileTable extends AbstractTable implements TableWithPartitions, ScannableTable {
  private static final long MAX_CHECKED_TEXT_BYTES = 16 << 20;

  private final BaseFileFormat format;
  private final Supplier<List<DataFile>> listing;
  private final TableLayout layout;

  /** Planning asks for these often, and the cache may not hold all files. */
  private final Map<DataFile, Long> rowCounts = new ConcurrentHashMap<>();

  private volatile @Nullable Listed listed;

  private record Listed(Caller statement, Snapshot snapshot) {}

  /** The files at one time, and what follows from them. It serves until they change. */
  private final class Snapshot {
    final List<DataFile> files;
    final Supplier<Object> version = Suppliers.memoize(this::fingerprint);
    final Supplier<List<Partition>> partitions;
    private volatile @Nullable FileSample sample;

    Snapshot(List<DataFile> files) {
      this.files = files;
      partitions = Suppliers.memoize(() -> partitionsOf(files));
    }

    private Object fingerprint() {
      Hasher hasher = Hashing.farmHashFingerprint64().newHasher();
      files.forEach(file -> hasher.putInt(file.hashCode()));
      return hasher.hash();
    }

    boolean isSmall() {
      return FileSample.isNeedless(format, files);
    }

    /** Two statements may both take it, so that neither waits for the other. */
    FileSample sample() {
      FileSample known = sample;
      if (known == null) {
        known = new FileSample(format, layout, files);
        sample = known;
      }
      return known;
    }
  }

  FileTable(BaseFileFormat format, Supplier<List<DataFile>> listing, TableLayout layout) {
    this.format = format;
    this.listing = listing;
    this.layout = layout;
  }

  /**
   * Takes the files that this statement has listed. Fails early if the folders, or the first file
   * unless it is a long text, do not fit the columns.
   */
  void startWith(List<DataFile> files) {
    listed = new Listed(Caller.current(), new Snapshot(files));
    Set<List<String>> folders = new HashSet<>();
    for (DataFile file : files) {
      if (folders.add(file.folders())) {
        layout.partitioning.values(file);
      }
    }
    files.stream()
        .limit(1)
        .filter(file -> !(format instanceof TextFormat) || file.size() <= MAX_CHECKED_TEXT_BYTES)
        .forEach(this::contents);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory typeFactory) {
    return FileColumn.rowType(layout.columns, typeFactory);
  }

  @Override
  public String sourceName() {
    return format.name();
  }

  @Override
  public <C> @Nullable C unwrap(Class<C> wanted) {
    return wanted == ExactRowCount.class && format.countsRows() && snapshot().isSmall()
        ? wanted.cast((ExactRowCount) this::rowCount)
        : super.unwrap(wanted);
  }

  /**
   * Calcite asks for this often, and mostly for the keys; so the files are looked at only for the
   * count.
   */
  @Override
  public Statistic getStatistic() {
    return new Statistic() {
      @Override
      public Double getRowCount() {
        return (double) rowCount();
      }
    };
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext context) {
    return Scan.all(this, layout.columns.stream().map(FileColumn::type).toList()).rows(context);
  }

  @Override
  public SplitSource splits(Request request) {
    return splits(Caller.of(request.context()).call(this::snapshot).files, request);
  }

  @Override
  public SplitSource splitsToSample(Request request) {
    Snapshot now = snapshot();
    return now.isSmall() ? splits(now.files, request) : now.sample().splits(request);
  }

  private SplitSource splits(List<DataFile> files, Request request) {
    Request stored = layout.toStored(request);
    return FileSplits.of(
        files,
        layout,
        request.context(),
        file -> rowCounts.getOrDefault(file, 0L),
        file -> contents(file).splits(stored));
  }

  @Override
  public List<ColumnarTable> shares(int count) {
    return FileShare.of(format, layout, snapshot().files, count);
  }

  @Override
  public Object version() {
    return snapshot().version.get();
  }

  @Override
  public List<Partition> partitions() {
    return snapshot().partitions.get();
  }

  @Override
  public List<Partition> partitions(Map<String, String> values) {
    List<DataFile> matching =
        snapshot().files.stream().filter(layout.partitioning.matcher(values)).toList();
    if (matching.isEmpty()) {
      throw new DataException("The table has no partition " + values);
    }
    return partitionsOf(matching);
  }

  private List<Partition> partitionsOf(List<DataFile> files) {
    List<Partition> partitions = new ArrayList<>();
    files.stream()
        .collect(
            Collectors.groupingBy(layout.partitioning::name, TreeMap::new, Collectors.toList()))
        .forEach(
            (name, members) -> {
              String versions =
                  members.stream()
                      .map(
                          file ->
                              file.path().getFileName() + " " + file.size() + " " + file.modified())
                      .collect(Collectors.joining("\n"));
              String version =
                  Hashing.farmHashFingerprint64().hashString(versions, UTF_8).toString();
              partitions.add(
                  new Partition(
                      name,
                      version,
                      new FileTable(format, () -> members, layout),
                      column -> layout.partitionBounds(members.get(0), column)));
            });
    return List.copyOf(partitions);
  }

  private long rowCount() {
    Snapshot now = snapshot();
    return now.isSmall()
        ? now.files.stream().mapToLong(this::rowCount).sum()
        : now.sample().rowCount;
  }

  /** The files as this thread's statement first saw them, unless another has asked since. */
  private Snapshot snapshot() {
    Caller statement = Caller.current();
    Listed last = listed;
    if (last != null && last.statement == statement) {
      return last.snapshot;
    }
    List<DataFile> files = listing.get();
    Snapshot now = last == null ? null : last.snapshot;
    if (now == null || !now.files.equals(files)) {
      now = new Snapshot(files);
      rowCounts.keySet().retainAll(new HashSet<>(files));
    }
    listed = new Listed(statement, now);
    return now;
  }

  private long rowCount(DataFile file) {
    Long known = rowCounts.get(file);
    long rows = known == null ? contents(file).rowCount() : known;
    rowCounts.put(file, rows);
    return rows;
  }

  private FileContents contents(DataFile file) {
    return format.contents(file, layout.stored);
  }
}
