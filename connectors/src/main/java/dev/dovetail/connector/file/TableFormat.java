package dev.dovetail.connector.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.table.FileFormat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of table whose metadata says which files and rows count. Their folders also hold
 * removed, replaced and uncommitted rows, so reading them as plain files would give wrong answers.
 * Only a format that {@linkplain FileFormat#ownsFolder owns} such a folder reads it.
 */
public enum TableFormat {
  DELTA("a Delta Lake table", "_delta_log"),
  ICEBERG("an Iceberg table", "metadata"),
  HUDI("a Hudi table", ".hoodie"),
  SPARK_STREAMING("Spark's streaming output", "_spark_metadata"),
  HIVE_ACID("a Hive ACID table", null);

  private static final Pattern ICEBERG_METADATA =
      Pattern.compile("v?\\d+(-.*)?(\\.gz)?\\.metadata\\.json(\\.gz)?");

  /** Hive pads its write ids and Impala does not. A year or a date is taken for a user's name. */
  private static final Pattern ACID_FOLDER =
      Pattern.compile("(base|(delete_)?delta_\\d+)_(?!(19|20)(\\d\\d){1,3}$)\\d+(_\\d+)?(_v\\d+)?");

  private final String description;

  /** The entry that the table's folder has, or null if it is known by its own name. */
  private final @Nullable String marker;

  TableFormat(String description, @Nullable String marker) {
    this.description = description;
    this.marker = marker;
  }

  /** Returns whether a folder is where a table of this kind begins. */
  public boolean beginsAt(Path folder) {
    if (marker == null) {
      return ACID_FOLDER.matcher(String.valueOf(folder.getFileName())).matches();
    }
    Path entry = folder.resolve(marker);
    return this == ICEBERG ? hasIcebergMetadata(entry) : Files.exists(entry, NOFOLLOW_LINKS);
  }

  /** Some file systems find a name in any letter case. */
  static boolean isMarker(String name) {
    for (TableFormat format : values()) {
      if (name.equalsIgnoreCase(format.marker)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns a location's files, unless one lies in a table of these kinds. That table may begin
   * above {@code file_root}, so the error names no folder above the location.
   *
   * @param unmarked folders that are known to have no {@linkplain #isMarker marker}
   */
  static List<DataFile> refuseAny(Path location, List<DataFile> files, Set<Path> unmarked) {
    Set<Path> seen = new HashSet<>();
    for (DataFile file : files) {
      Path folder = file.path().getParent();
      for (; folder != null && seen.add(folder); folder = folder.getParent()) {
        for (TableFormat format : values()) {
          if ((format.marker == null || !unmarked.contains(folder)) && format.beginsAt(folder)) {
            boolean isReadable = FileFormat.ownerOf(folder).isPresent();
            throw new DataException(
                "Cannot read LOCATION %s: %s is part of %s, which is %s. Its files may hold deleted or uncommitted rows; %s"
                    .formatted(
                        location,
                        file.path(),
                        format.description,
                        isReadable ? "read only as a whole" : "not supported",
                        isReadable
                            ? "give the folder that holds its metadata folder"
                            : "export the table to plain files"));
          }
        }
      }
    }
    return files;
  }

  /** Describes the table of these kinds that a path is, or lies in. */
  static Optional<String> around(Path path) {
    return Stream.iterate(path, Objects::nonNull, Path::getParent)
        .flatMap(folder -> Stream.of(values()).filter(format -> format.beginsAt(folder)))
        .map(format -> format.description)
        .findFirst();
  }

  private static boolean hasIcebergMetadata(Path folder) {
    String[] names = folder.toFile().list();
    return names != null && Stream.of(names).anyMatch(ICEBERG_METADATA.asMatchPredicate());
  }
}
