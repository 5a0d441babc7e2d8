package dev.dovetail.iceberg;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.MoreExecutors;
import dev.dovetail.connector.file.FileColumn;
import dev.dovetail.connector.parquet.FieldIds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.memory.UnspillableMemory;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.SplitSource;
import dev.dovetail.exec.table.TableWithPartitions;
import dev.dovetail.planner.physical.Bucketing;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Some files of a table as one metadata file has them, and how to read them. As a table of its own
 * it is a partition, or a task's share, which another process can scan.
 */
final class IcebergSnapshot extends AbstractTable implements ColumnarTable, Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * What all parts of a snapshot have in common.
   *
   * @param everyColumn the current schema and the columns that were dropped, which deletes may name
   * @param mapping the table's name mapping
   */
  record Reading(
      TableFiles paths,
      List<IcebergColumn> columns,
      Schema everyColumn,
      Map<FieldIds.Child, Integer> mapping)
      implements Serializable {}

  /** Run {@code index} of {@code count} of a file's splits. */
  record Piece(ManifestedFile file, int index, int count) implements Serializable {
    long bytes() {
      return file.data().fileSizeInBytes() / count;
    }
  }

  final Reading reading;
  final List<Piece> pieces;

  private IcebergSnapshot(Reading reading, List<Piece> pieces) {
    this.reading = reading;
    this.pieces = pieces;
  }

  /** Reads the manifests of the current snapshot, and checks that every file can be read. */
  static IcebergSnapshot read(
      TableMetadata metadata,
      TableFiles paths,
      List<IcebergColumn> columns,
      UnspillableMemory memory) {
    TableMetadata whole = withDroppedColumns(metadata);
    Map<List<?>, DeleteFile> deletes = new HashMap<>();
    List<Piece> pieces = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        new BaseTable(new StaticTableOperations(whole, paths), paths.folder())
            .newScan()
            .includeColumnStats()
            .planWith(MoreExecutors.newDirectExecutorService())
            .planFiles()) {
      for (FileScanTask task : tasks) {
        paths.find(task.file());
        memory.add(
            ManifestedFile.byteSize(task.file()) + (long) Long.BYTES * task.deletes().size());
        for (DeleteFile delete : task.deletes()) {
          if (deletes.putIfAbsent(Deletes.identity(delete), delete) == null) {
            paths.find(delete);
            memory.add(ManifestedFile.byteSize(delete));
          }
        }
        PartitionSpec spec = requireNonNull(whole.specsById().get(task.file().specId()));
        pieces.add(
            new Piece(new ManifestedFile(task.file(), spec, List.copyOf(task.deletes())), 0, 1));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    pieces.sort(Comparator.comparing(piece -> piece.file.data().location()));
    Map<FieldIds.Child, Integer> mapping = new HashMap<>();
    String json = metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (json != null) {
      addMapping(FieldIds.ROOT, NameMappingParser.fromJson(json).asMappedFields(), mapping);
    }
    return new IcebergSnapshot(new Reading(paths, columns, whole.schema(), mapping), pieces);
  }

  /**
   * Iceberg's planning looks up the columns of old deletes and partitions in the current schema.
   */
  private static TableMetadata withDroppedColumns(TableMetadata metadata) {
    Schema current = metadata.schema();
    Map<Integer, NestedField> dropped = new TreeMap<>();
    metadata.schemas().stream()
        .sorted(Comparator.comparingInt(Schema::schemaId))
        .flatMap(schema -> schema.columns().stream())
        .filter(
            field -> current.findField(field.fieldId()) == null && field.type().isPrimitiveType())
        .forEach(
            field ->
                dropped.put(
                    field.fieldId(),
                    NestedField.from(field)
                        .asOptional()
                        .withName(field.name() + " (dropped field " + field.fieldId() + ")")
                        .build()));
    if (dropped.isEmpty()) {
      return metadata;
    }
    Schema all =
        new Schema(Stream.concat(current.columns().stream(), dropped.values().stream()).toList());
    return TableMetadata.buildFrom(metadata).setCurrentSchema(all, metadata.lastColumnId()).build();
  }

  private static void addMapping(
      int parent, MappedFields fields, Map<FieldIds.Child, Integer> mapping) {
    for (MappedField field : fields.fields()) {
      if (field.id() != null) {
        field.names().forEach(name -> mapping.put(new FieldIds.Child(parent, name), field.id()));
        if (field.nestedMapping() != null) {
          addMapping(field.id(), field.nestedMapping(), mapping);
        }
      }
    }
  }

  List<ManifestedFile> files() {
    return Lists.transform(pieces, Piece::file);
  }

  /** Returns the first bucketing that all files have. Older files may predate the table's. */
  Optional<Bucketing> bucketing() {
    List<Bucketing> common = new ArrayList<>();
    Set<Integer> specs = new HashSet<>();
    for (ManifestedFile file : files()) {
      if (specs.add(file.spec().specId())) {
        Set<Bucketing> own = file.buckets(reading.columns).keySet();
        common.addAll(specs.size() == 1 ? own : Set.of());
        common.retainAll(own);
      }
    }
    return common.stream().findFirst();
  }

  /** Returns a file's bucket, for a plan that may have been made of an earlier snapshot. */
  int bucket(ManifestedFile file, Bucketing bucketing) {
    Integer bucket = file.buckets(reading.columns).get(bucketing);
    if (bucket == null) {
      throw new DataException(
          "The Iceberg table at %s was partitioned anew since the query was planned; run it again"
              .formatted(reading.paths.folder()));
    }
    return bucket;
  }

  List<TableWithPartitions.Partition> partitions() {
    Map<String, List<Piece>> byName = new TreeMap<>();
    pieces.forEach(
        piece ->
            byName
                .computeIfAbsent(piece.file.partitionName(), unused -> new ArrayList<>())
                .add(piece));
    List<TableWithPartitions.Partition> partitions = new ArrayList<>();
    byName.forEach(
        (name, members) -> {
          Hasher version = Hashing.farmHashFingerprint64().newHasher();
          reading.columns.forEach(column -> version.putInt(column.id()));
          for (Piece piece : members) {
            version.putUnencodedChars(piece.file.data().location());
            piece.file.deletes().forEach(delete -> version.putUnencodedChars(delete.location()));
          }
          partitions.add(
              new TableWithPartitions.Partition(
                  name,
                  version.hash().toString(),
                  new IcebergSnapshot(reading, members),
                  column -> members.get(0).file.partitionBounds(reading.columns.get(column))));
        });
    return partitions;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory typeFactory) {
    return FileColumn.rowType(Lists.transform(reading.columns, IcebergColumn::sql), typeFactory);
  }

  @Override
  public String sourceName() {
    return IcebergFormat.NAME;
  }

  @Override
  public SplitSource splits(Request request) {
    return new IcebergScan(this, request).splits();
  }

  @Override
  public OptionalLong storedBytes() {
    return OptionalLong.of(pieces.stream().mapToLong(Piece::bytes).sum());
  }

  /** A file larger than a fair share is cut, and each piece goes to the share that has least. */
  @Override
  public List<ColumnarTable> shares(int count) {
    long fairBytes = pieces.stream().mapToLong(Piece::bytes).sum() / count + 1;
    List<Piece> cut = new ArrayList<>();
    for (Piece whole : pieces) {
      int runs = Math.max(1, Math.round((float) whole.bytes() / fairBytes));
      IntStream.range(0, runs).forEach(run -> cut.add(new Piece(whole.file, run, runs)));
    }
    cut.sort(Comparator.comparingLong(Piece::bytes).reversed());
    List<Long> bytes = new ArrayList<>(Collections.nCopies(count, 0L));
    return deal(
        cut,
        count,
        piece -> {
          int least = bytes.indexOf(Collections.min(bytes));
          bytes.set(least, bytes.get(least) + piece.bytes());
          return least;
        });
  }

  @Override
  public List<ColumnarTable> shares(int count, Bucketing bucketing) {
    return deal(pieces, count, piece -> bucket(piece.file, bucketing) % count);
  }

  private List<ColumnarTable> deal(List<Piece> dealt, int count, Function<Piece, Integer> share) {
    List<IcebergSnapshot> shares =
        Stream.generate(() -> new IcebergSnapshot(reading, new ArrayList<>()))
            .limit(count)
            .toList();
    dealt.forEach(piece -> shares.get(share.apply(piece)).pieces.add(piece));
    return List.copyOf(shares);
  }
}
