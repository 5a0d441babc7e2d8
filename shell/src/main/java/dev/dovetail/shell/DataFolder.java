package dev.dovetail.shell;

import com.google.common.io.MoreFiles;
import dev.dovetail.exec.table.FileFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the tables in a folder: each Parquet or CSV file, and each folder of them. */
final class DataFolder {
  private static final List<FileFormat> FORMATS = FileFormat.all();

  /** One table's files. */
  record Entry(String name, String format, Path location) {
    String createStatement() {
      return "CREATE EXTERNAL TABLE IF NOT EXISTS \"%s\" STORED AS %s LOCATION '%s'"
          .formatted(
              name.replace("\"", "\"\""),
              format,
              location.toAbsolutePath().toString().replace("'", "''"));
    }
  }

  private DataFolder() {}

  /** A table is named after its file, with the extension only where that tells two apart. */
  static List<Entry> tables(Path folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path child : Files.isDirectory(folder) ? children(folder) : List.of(folder)) {
      String name =
          Files.isDirectory(child) ? fileName(child) : MoreFiles.getNameWithoutExtension(child);
      format(child).ifPresent(format -> entries.add(new Entry(name, format, child)));
    }
    return entries.stream()
        .map(
            entry ->
                entries.stream().filter(other -> other.name.equalsIgnoreCase(entry.name)).count()
                        == 1
                    ? entry
                    : new Entry(
                        fileName(entry.location).replace('.', '_'), entry.format, entry.location))
        .toList();
  }

  private static Optional<String> format(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return FORMATS.stream()
          .filter(format -> format.recognizes(path))
          .map(FileFormat::name)
          .findFirst();
    }
    for (Path child : children(path)) {
      // Links to folders are not followed further, since they may form a circle.
      Optional<String> format =
          Files.isSymbolicLink(child) && Files.isDirectory(child)
              ? Optional.empty()
              : format(child);
      if (format.isPresent()) {
        return format;
      }
    }
    return Optional.empty();
  }

  /** Leaves out hidden files, Hadoop's markers and spreadsheets' lock files. */
  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.filter(child -> !fileName(child).matches("(\\.|_|~\\$).*")).sorted().toList();
    }
  }

  private static String fileName(Path path) {
    return String.valueOf(path.getFileName());
  }
}
