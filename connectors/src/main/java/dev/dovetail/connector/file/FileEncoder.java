package dev.dovetail.connector.file;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.table.FileOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns rows into the bytes of a format, for one file after another. */
public interface FileEncoder {
  /** Some rows of a file, encoded. */
  interface Piece {
    /** Appends them to the file that was begun last. */
    void writeTo(OutputStream file) throws IOException;
  }

  /** Returns the end of a file's name, with its point. */
  String extension();

  /** Encodes batches without selections. Several threads call this at once, for any file. */
  Piece encode(List<Batch> rows);

  void begin(OutputStream file) throws IOException;

  default void end(OutputStream file) throws IOException {}

  /** As {@link #begin}, for a file that will become a part of another. */
  default void beginPart(OutputStream file) throws IOException {
    begin(file);
  }

  /** Appends the rows of such a part, still encoded, to the file that was begun last. */
  void appendPart(Path part, OutputStream file) throws IOException;

  /** Returns about the heap that is held until the file ends. */
  default long byteSize() {
    return 0;
  }

  /** See {@link FileOutput#properties}. */
  Map<String, String> properties();

  /** See {@link FileOutput#warning}. */
  default Optional<String> warning() {
    return Optional.empty();
  }
}
