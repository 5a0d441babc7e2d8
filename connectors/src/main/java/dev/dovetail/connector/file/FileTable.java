package dev.dovetail.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.exec.table.SplitSource;
import dev.dovetail.exec.table.TableWithPartitions;
import dev.dovetail.stats.ExactRowCount;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
 * A table of files. Each scan lists them afresh, and so does the planning of each statement. What
 * was learnt of a file is cached until it changes.
 */
final class FileTable extends AbstractTable implements TableWithPartitions, ScannableTable {
  private static final long MAX_CHECKED_TEXT_BYTES = 16 << 20;

  private final BaseFileFormat format;
  private final Supplier<List<DataFile>> listing;
  private final TableLayout layout;

  /** Planning asks for these often, and the cache may not hold all files. */
  private final Map<DataFile, Long> rowCounts = new ConcurrentHashMap<>();

  /**
   * The files as a statement's planning first saw them, with that statement's {@link StopCheck}.
   */
  private record Listed(Runnable statement, List<DataFile> files) {}

  private volatile @Nullable Listed listed;
  private volatile @Nullable FileSample sample;

  FileTable(BaseFileFormat format, Supplier<List<DataFile>> listing, TableLayout layout) {
    this.format = format;
    this.listing = listing;
    this.layout = layout;
  }

  /**
   * Fails early if the folders, or the first file unless it is a long text, do not fit the columns.
   */
  void check(List<DataFile> files) {
    files.forEach(layout.partitioning::values);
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
    return wanted == ExactRowCount.class
            && format.countsRows()
            && FileSample.isNeedless(format, plannedFiles())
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
    return splits(files(), request);
  }

  @Override
  public SplitSource splitsToSample(Request request) {
    List<DataFile> files = plannedFiles();
    return FileSample.isNeedless(format, files)
        ? splits(files, request)
        : sample(files).splits(request);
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
    return FileShare.of(format, layout, files(), count);
  }

  @Override
  public Object version() {
    Hasher hasher = Hashing.farmHashFingerprint64().newHasher();
    plannedFiles().forEach(file -> hasher.putInt(file.hashCode()));
    return hasher.hash();
  }

  @Override
  public List<Partition> partitions() {
    return partitionsOf(files());
  }

  @Override
  public List<Partition> partitions(Map<String, String> values) {
    List<DataFile> matching = files().stream().filter(layout.partitioning.matcher(values)).toList();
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
    return partitions;
  }

  private long rowCount() {
    List<DataFile> files = plannedFiles();
    return FileSample.isNeedless(format, files)
        ? files.stream().mapToLong(this::rowCount).sum()
        : sample(files).rowCount();
  }

  private FileSample sample(List<DataFile> files) {
    FileSample known = sample;
    if (known == null || !known.isOf(files)) {
      known = new FileSample(format, layout, files);
      sample = known;
    }
    return known;
  }

  private List<DataFile> plannedFiles() {
    Listed known = listed;
    if (known == null || !StopCheck.isStill(known.statement)) {
      known = new Listed(StopCheck.current(), files());
      listed = known;
    }
    return known.files;
  }

  private long rowCount(DataFile file) {
    Long known = rowCounts.get(file);
    long rows = known == null ? contents(file).rowCount() : known;
    rowCounts.put(file, rows);
    return rows;
  }

  private List<DataFile> files() {
    List<DataFile> files = listing.get();
    rowCounts.keySet().retainAll(new HashSet<>(files));
    return files;
  }

  private FileContents contents(DataFile file) {
    return format.contents(file, layout.stored);
  }
}
