package dev.dovetail.connector.file;

import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.table.FileFormat;
import dev.dovetail.exec.table.FileOutput;
import dev.dovetail.exec.table.TableWithPartitions;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;

/** A format that reads single files, made into one that reads folders and partitions of them. */
public abstract class BaseFileFormat implements FileFormat {
  /** Returns this format as it reads a table with these TBLPROPERTIES. */
  protected BaseFileFormat with(Map<String, String> properties) {
    return this;
  }

  /** Returns the TBLPROPERTIES that {@link #with} has taken. */
  protected Map<String, String> properties() {
    return Map.of();
  }

  /** Returns the columns of a table that declares none. There is at least one file. */
  protected abstract List<FileColumn> inferColumns(List<DataFile> files);

  /** Fails if a table's declared columns, partition columns aside, do not suit it or its files. */
  protected void checkDeclared(List<FileColumn> columns, List<DataFile> files) {
    for (FileColumn column : columns) {
      if (!column.parts().isEmpty() || column.type().name() == SqlTypeName.ANY) {
        throw new DataException(
            "Column %s has type %s, which a table of %s files cannot have"
                .formatted(column.name(), column.type(), name()));
      }
    }
  }

  /**
   * Prepares to read some columns of a file. The file may have others, among them those that its
   * folders' names give.
   *
   * @throws DataException if the file does not have this format or these columns
   */
  protected abstract FileContents read(DataFile file, List<FileColumn> columns);

  /** Returns whether {@link FileContents#rowCount} is exact. */
  protected boolean countsRows() {
    return true;
  }

  /**
   * Returns what writes the files of a definition.
   *
   * @param readBack the columns that a table must be able to read from them
   */
  protected FileEncoder encoder(Definition definition, List<FileColumn> readBack) {
    throw new DataException("The format " + name() + " cannot be written");
  }

  @Override
  public final FileOutput create(
      Definition definition, FileOutput.Purpose purpose, boolean overwrite) {
    List<FileColumn> readBack =
        purpose == FileOutput.Purpose.TABLE
            ? FileColumn.of(definition.columns(), List.of())
            : List.of();
    checkDeclared(readBack, List.of());
    FileEncoder encoder = with(definition.properties()).encoder(definition, readBack);
    return new FileWriting(this, definition, encoder, purpose, overwrite);
  }

  final FileContents contents(DataFile file, List<FileColumn> columns) {
    return ContentsCache.get(
        List.of(name(), properties()), file, columns, () -> read(file, columns));
  }

  @Override
  public final TableWithPartitions open(Definition definition, RelDataTypeFactory typeFactory) {
    FileListing listing = new FileListing(definition.location(), definition.root());
    List<DataFile> files = listing.files();
    List<FileColumn> declared = FileColumn.of(definition.columns(), definition.withPrecision());
    if (declared.isEmpty() && files.isEmpty()) {
      throw new DataException(
          "There is no file in "
              + definition.location()
              + " to take the columns from; declare them");
    }
    Partitioning partitioning =
        definition.partitionColumns().isEmpty()
            ? Partitioning.infer(files, declared)
            : new Partitioning(
                FileColumn.of(definition.partitionColumns(), definition.withPrecision()));
    BaseFileFormat format = with(definition.properties());
    List<FileColumn> columns = declared.isEmpty() ? format.inferColumns(files) : declared;
    TableLayout layout = new TableLayout(columns, partitioning);
    if (!declared.isEmpty()) {
      format.checkDeclared(layout.stored, files);
    }
    FileTable table = new FileTable(format, listing::files, layout);
    table.startWith(files);
    return table;
  }
}
