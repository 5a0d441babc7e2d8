package dev.dovetail.connector.file;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.table.FileFormat;
import dev.dovetail.exec.table.FileOutput;
import dev.dovetail.exec.table.FileOutput.Purpose;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.Enumerator;

/**
 * The files of one statement, from the claim of their location to the rename that shows them.
 *
 * <p>One {@link RowWriter} writes them all, or each task of a cluster has a {@link TaskWriter}. The
 * files of the parts that count are then moved into one folder and numbered in their order, or
 * joined into one file without being decoded.
 */
final class FileWriting implements FileOutput {
  private final FileFormat format;
  private final FileFormat.Definition definition;
  private final Path location;
  private final Staging staging;
  private final FileEncoder encoder;
  private final boolean isFolder;
  private Optional<String> partsWarning = Optional.empty();

  FileWriting(
      FileFormat format,
      FileFormat.Definition definition,
      FileEncoder encoder,
      Purpose purpose,
      boolean overwrite) {
    this.format = format;
    this.definition = definition;
    this.location = definition.location();
    this.encoder = encoder;
    PartitionNames.check(definition.partitionColumns());
    try {
      this.staging = new Staging(location, definition.root(), overwrite, format::recognizes);
    } catch (IOException e) {
      throw Staging.failure(location, e);
    }
    this.isFolder =
        !definition.partitionColumns().isEmpty()
            || staging.isFolder()
            || purpose == Purpose.FOLDER
            || (purpose == Purpose.TABLE && !format.recognizes(location));
  }

  @Override
  public long write(Enumerator<Batch> rows, Reservation memory, Tasks tasks) {
    try (RowWriter writer = writer()) {
      return writer.write(rows, memory, tasks);
    } catch (IOException e) {
      throw Staging.failure(location, e);
    }
  }

  @Override
  public PartWriter inParts() {
    try {
      return TaskWriter.of(format, definition, Files.createDirectory(staging.parts()), isFolder);
    } catch (IOException e) {
      throw Staging.failure(location, e);
    }
  }

  @Override
  public long assemble(List<Part> parts, Reservation memory) {
    List<Part> filled = parts.stream().filter(part -> part.rows() > 0).toList();
    // A table without rows still has a file, which names its columns.
    List<Part> kept = filled.isEmpty() ? parts.subList(0, 1) : filled;
    List<Path> paths = kept.stream().map(part -> staging.parts().resolve(part.place())).toList();
    try (RowWriter writer = writer()) {
      if (isFolder) {
        moveAll(paths);
      } else {
        writer.join(paths, memory);
      }
    } catch (IOException e) {
      throw Staging.failure(location, e);
    } catch (UncheckedIOException e) {
      throw Staging.failure(location, requireNonNull(e.getCause()));
    }
    partsWarning = kept.stream().map(Part::warning).filter(Objects::nonNull).findFirst();
    return kept.stream().mapToLong(Part::rows).sum();
  }

  private RowWriter writer() {
    RowWriter.Shape shape = isFolder ? RowWriter.Shape.FOLDER : RowWriter.Shape.FILE;
    return new RowWriter(definition, encoder, staging.path(), shape);
  }

  private void moveAll(List<Path> parts) throws IOException {
    int digits = Integer.toString(parts.size() - 1).length();
    Set<String> folders = new HashSet<>();
    for (int i = 0; i < parts.size(); i++) {
      String number = Strings.padStart(Integer.toString(i), digits, '0');
      move(parts.get(i), "part-" + number + encoder.extension(), folders);
    }
  }

  /** Moves a part's files, of which each of its folders has one at most, and renames them. */
  private void move(Path part, String name, Set<String> folders) throws IOException {
    List<Path> contents;
    try (Stream<Path> walk = Files.walk(part)) {
      contents = walk.toList();
    }
    for (Path path : contents) {
      StopCheck.current().run();
      Path target = staging.path().resolve(part.relativize(path));
      if (!Files.isDirectory(path)) {
        Files.move(path, target.resolveSibling(name));
      } else if (folders.add(target.toString())) {
        // This fails where a file system takes two values for the same, and would mix their rows.
        Files.createDirectory(target);
      }
    }
  }

  @Override
  public void publish() {
    try {
      staging.publish();
    } catch (IOException e) {
      throw Staging.failure(location, e);
    }
  }

  @Override
  public Map<String, String> properties() {
    return encoder.properties();
  }

  @Override
  public Optional<String> warning() {
    return partsWarning.or(encoder::warning);
  }

  @Override
  public void close() {
    staging.close();
  }
}
