package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.memory.Reservation;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.jspecify.annotations.Nullable;

/**
 * The files that one statement writes. Nobody sees them until they are published, and closing
 * removes them unless they were.
 */
public interface FileOutput extends AutoCloseable {
  /** What the files are for. */
  enum Purpose {
    /** One file, unless there are partitions or the location is a folder. */
    FILE,
    FOLDER,
    /** A folder, unless the location is named as a file. Every column must be one that is read. */
    TABLE
  }

  /**
   * Writes the rows in their order, and returns how many there were. They have the definition's
   * columns and then its partition columns, and come sorted by the latter.
   */
  long write(Enumerator<Batch> rows, Reservation memory, Tasks tasks);

  /** Writes some of the rows, in any process that sees the same paths. */
  interface PartWriter extends Serializable {
    /** Writes rows as {@link FileOutput#write} does, but to a new place for each call. */
    Part write(Enumerator<Batch> rows, RelDataTypeFactory types, Reservation memory, Tasks tasks);
  }

  /**
   * What one call of a {@link PartWriter} wrote.
   *
   * @param place names where
   * @param warning as {@link FileOutput#warning} gives it
   */
  record Part(String place, long rows, @Nullable String warning) {}

  /** Prepares to be written in parts, in place of {@link #write}. */
  PartWriter inParts();

  /** Takes the files of some parts, in this order, and returns their rows. Others are removed. */
  long assemble(List<Part> parts, Reservation memory);

  /** Puts the files at their location, all at once. */
  void publish();

  /** Returns the TBLPROPERTIES under which the files give back exactly what was written. */
  Map<String, String> properties();

  /** Returns what a table without those properties would get wrong. */
  Optional<String> warning();

  @Override
  void close();
}
