package dev.dovetail.connector.file;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.FileFormat;
import dev.dovetail.exec.table.Shares;
import dev.dovetail.exec.table.Split;
import dev.dovetail.exec.table.SplitSource;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;

/**
 * One task's part of a table of files, which a process that sees the same paths can scan.
 *
 * <p>A file larger than a fair share is cut into equal runs of splits. The pieces are dealt largest
 * first, each to the share that has least so far, so no file is opened to plan the shares.
 */
final class FileShare extends AbstractTable implements ColumnarTable, Serializable {
  private static final long serialVersionUID = 1L;

  /** A file may exceed a whole number of fair shares by this much of one, and not be cut again. */
  private static final double TOLERATED_EXCESS = 0.1;

  /** Run {@code index} of {@code count} of a file's splits. */
  private record Piece(
      String path, long size, Instant modified, List<String> folders, int index, int count)
      implements Serializable {
    DataFile file() {
      try {
        DataFile file = DataFile.of(Path.of(path), folders);
        if (file.size() != size || !file.modified().toInstant().equals(modified)) {
          throw DataFile.changed(file.path());
        }
        return file;
      } catch (IOException e) {
        throw new DataException("Cannot read " + path + ": " + e, e);
      }
    }

    long bytes() {
      return size / count;
    }
  }

  private final String format;
  private final Map<String, String> properties;
  private final List<FileColumn> columns;
  private final List<FileColumn> partitionColumns;
  private final List<Piece> pieces = new ArrayList<>();
  private long bytes;

  private FileShare(BaseFileFormat format, TableLayout layout) {
    this.format = format.name();
    this.properties = format.properties();
    this.columns = layout.columns;
    this.partitionColumns = layout.partitioning.columns();
  }

  static List<ColumnarTable> of(
      BaseFileFormat format, TableLayout layout, List<DataFile> files, int count) {
    long fairBytes = files.stream().mapToLong(DataFile::size).sum() / count + 1;
    List<Piece> pieces = new ArrayList<>();
    for (DataFile file : files) {
      String path = file.path().toString();
      List<String> folders = List.copyOf(file.folders());
      int runs = (int) Math.max(1, Math.ceil((double) file.size() / fairBytes - TOLERATED_EXCESS));
      for (int i = 0; i < runs; i++) {
        pieces.add(new Piece(path, file.size(), file.modified().toInstant(), folders, i, runs));
      }
    }
    pieces.sort(Comparator.comparingLong(Piece::bytes).reversed());
    List<FileShare> shares =
        Stream.generate(() -> new FileShare(format, layout)).limit(count).toList();
    for (Piece piece : pieces) {
      FileShare least = Collections.min(shares, Comparator.comparingLong(share -> share.bytes));
      least.pieces.add(piece);
      least.bytes += piece.bytes();
    }
    return List.copyOf(shares);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory typeFactory) {
    return FileColumn.rowType(columns, typeFactory);
  }

  @Override
  public OptionalLong storedBytes() {
    return OptionalLong.of(bytes);
  }

  @Override
  public String sourceName() {
    return format;
  }

  @Override
  public SplitSource splits(Request request) {
    TableLayout layout = new TableLayout(columns, new Partitioning(partitionColumns));
    Request stored = layout.toStored(request);
    BaseFileFormat reader = ((BaseFileFormat) FileFormat.named(format)).with(properties);
    Map<DataFile, List<Piece>> byFile =
        pieces.stream()
            .collect(Collectors.groupingBy(Piece::file, LinkedHashMap::new, Collectors.toList()));
    Function<DataFile, List<? extends Split>> cutter =
        file -> {
          List<? extends Split> all = reader.contents(file, layout.stored).splits(stored);
          List<Split> own = new ArrayList<>();
          for (Piece piece : requireNonNull(byFile.get(file))) {
            own.addAll(Shares.run(all, piece.index, piece.count));
          }
          return own;
        };
    return FileSplits.of(
        List.copyOf(byFile.keySet()),
        layout,
        request.context(),
        file -> cutter.apply(file).stream().mapToLong(Split::rowCount).sum(),
        cutter);
  }
}
