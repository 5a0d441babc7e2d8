package dev.dovetail.connector.file;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.StopCheck;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds the files at a location, which may be a {@link Glob}, and refuses any that lies outside a
 * root once links are resolved.
 */
public record FileListing(Path location, Path root) {
  /** Following a {@code ..} on the disk would tell whether the folder before it exists. */
  public FileListing {
    location = location.toAbsolutePath().normalize();
  }

  /** Returns the files that there are now, ordered by their path. */
  List<DataFile> files() {
    Path location = Staging.current(this.location);
    try {
      Path realRoot = realRoot();
      Path existing = existingPart(location);
      Path start = inside(realRoot, existing, location);
      // A name that exists is taken as it is, whatever characters it has.
      Path pattern = existing.relativize(location);
      boolean exists = existing.equals(location);
      if (!exists && !(Glob.hasWildcard(pattern.getName(0)) && Files.isDirectory(start))) {
        throw new DataException("LOCATION " + location + " does not exist");
      }
      Walk walk = new Walk(start, new Glob(pattern), realRoot);
      List<DataFile> files = List.copyOf(walk.files.values());
      if (files.isEmpty() && !exists) {
        throw new DataException("LOCATION " + location + " matches no file");
      }
      return TableFormat.refuseAny(location, files, walk.unmarked);
    } catch (IOException e) {
      throw new DataException("Cannot list the files of " + location + ": " + e, e);
    }
  }

  /** Returns the location itself, with links resolved. It must exist, and is no glob. */
  public Path realPath() {
    try {
      Path existing = existingPart(location);
      Path real = inside(realRoot(), existing, location);
      if (!existing.equals(location)) {
        throw new DataException(location + " does not exist");
      }
      return real;
    } catch (IOException e) {
      throw new DataException("Cannot read " + location + ": " + e, e);
    }
  }

  /** Returns the one file that the location names, whatever table it is part of. */
  public DataFile file() {
    Path real = realPath();
    if (!Files.isRegularFile(real)) {
      throw new DataException(location + " is not a regular file");
    }
    try {
      return DataFile.of(real, List.of());
    } catch (IOException e) {
      throw new DataException("Cannot read " + location + ": " + e, e);
    }
  }

  /** Whether something exists outside the root is not for the caller to learn. */
  private static Path existingPart(Path path) {
    Path existing = path;
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    return existing;
  }

  private Path realRoot() throws IOException {
    if (!Files.exists(root)) {
      throw new DataException("file_root " + root + " does not exist");
    }
    return root.toRealPath();
  }

  /**
   * One pass over the folders. It enters each by its real path, so a regular file in it has no link
   * to resolve, and costs one system call.
   */
  private final class Walk {
    private final Path start;
    private final Glob glob;
    private final Path realRoot;
    private final Set<Path> entered = new HashSet<>();

    /** By their paths from the start, with links unresolved. */
    final Map<Path, DataFile> files = new TreeMap<>();

    /** The folders that have no entry by which a {@link TableFormat} is known. */
    final Set<Path> unmarked = new HashSet<>();

    Walk(Path start, Glob glob, Path realRoot) throws IOException {
      this.start = start;
      this.glob = glob;
      this.realRoot = realRoot;
      visit(start, start.relativize(start), glob.start(), List.of());
    }

    private void visit(Path path, Path relative, BitSet taken, List<String> folders)
        throws IOException {
      StopCheck.current().run();
      DataFile file = DataFile.ifRegular(path, folders);
      if (file == null && Files.isDirectory(path)) {
        enter(inside(realRoot, path, start.resolve(relative)), relative, taken);
      } else if (glob.matches(taken)) {
        files.put(relative, file != null ? file : follow(path, start.resolve(relative), folders));
      }
    }

    private void enter(Path folder, Path relative, BitSet taken) throws IOException {
      if (!entered.add(folder)) {
        throw new DataException(
            "The link " + start.resolve(relative) + " leads back to a folder above it");
      }
      List<String> folders =
          relative.toString().isEmpty()
              ? List.of()
              : Streams.stream(relative).map(Path::toString).toList();
      unmarked.add(folder);
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
        for (Path entry : entries) {
          Path name = requireNonNull(entry.getFileName());
          if (TableFormat.isMarker(name.toString())) {
            unmarked.remove(folder);
          }
          BitSet next = glob.after(taken, name);
          if (!next.isEmpty() && !isHidden(name.toString())) {
            visit(entry, relative.resolve(name), next, folders);
          }
        }
      } catch (DirectoryIteratorException e) {
        throw requireNonNull(e.getCause());
      }
      entered.remove(folder);
    }

    private DataFile follow(Path link, Path shown, List<String> folders) throws IOException {
      // A link that leads nowhere is refused like one that leads outside.
      if (!Files.exists(link)) {
        throw outside(shown);
      }
      DataFile file = DataFile.ifRegular(inside(realRoot, link, shown), folders);
      if (file == null) {
        throw new DataException(shown + " is not a regular file");
      }
      return file;
    }
  }

  /** Writers leave markers, checksums and unfinished work under such names. */
  private static boolean isHidden(String name) {
    return name.startsWith(".")
        || (name.startsWith("_") && !name.contains("="))
        || name.endsWith("_$folder$");
  }

  private Path inside(Path realRoot, Path path, Path shown) throws IOException {
    Path real = path.toRealPath();
    if (!real.startsWith(realRoot)) {
      throw outside(shown);
    }
    return real;
  }

  private DataException outside(Path path) {
    return new DataException(path + " does not lead to a file inside file_root, " + root);
  }
}
