package dev.dovetail.connector.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.StopCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a file or a folder is written before one rename puts it at its location.
 *
 * <pre>
 * .sales.partial/lock   locked by the writer, so that a second one is refused
 * .sales.partial/new    what becomes sales
 * .sales.partial/parts  what each attempt of each task wrote, if a cluster writes
 * .sales.partial/old    the folder that was sales, from just before that rename
 * </pre>
 *
 * <p>A lock dies with its process. So a writer that gets the lock and finds files there knows that
 * their writer was killed: it puts {@code old} back if the location is missing, and removes the
 * rest.
 */
final class Staging implements AutoCloseable {
  /** A file lock belongs to the whole process, and closing any channel of the file drops it. */
  private static final Set<Path> TARGETS = ConcurrentHashMap.newKeySet();

  private static final String OLD = "old";
  private static final Pattern MARKER = Pattern.compile("_.*|\\..*\\.crc|\\.DS_Store");

  private final Path target;
  private final Path work;
  private final boolean overwrite;
  private final Predicate<Path> isData;
  private @Nullable FileChannel lock;

  /**
   * Claims a location.
   *
   * @param isData whether a file in a folder has the format that is being written
   */
  Staging(Path location, Path root, boolean overwrite, Predicate<Path> isData) throws IOException {
    this.target = resolve(location.toAbsolutePath().normalize(), root);
    this.work = workFolder(target);
    this.overwrite = overwrite;
    this.isData = isData;
    if (!TARGETS.add(target)) {
      throw busy();
    }
    try {
      lock = takeLock();
      recover();
      checkTarget();
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns a location, or its former folder if that is being replaced and has moved aside. */
  static Path current(Path location) {
    if (Files.exists(location)) {
      return location;
    }
    Path old = workFolder(location).resolve(OLD);
    return Files.exists(old) ? old : location;
  }

  private static Path workFolder(Path target) {
    return target.resolveSibling("." + target.getFileName() + ".partial");
  }

  private static Path resolve(Path location, Path root) throws IOException {
    Path existing = location;
    while (!Files.exists(existing, NOFOLLOW_LINKS)) {
      existing = requireNonNull(existing.getParent());
    }
    Path realRoot = root.toRealPath();
    // A link that leads nowhere is refused like one that leads outside.
    Path real =
        Files.exists(existing)
            ? existing.toRealPath().resolve(existing.relativize(location))
            : null;
    if (real == null || !real.startsWith(realRoot) || real.equals(realRoot)) {
      throw refusal(location, "it does not lead to a place below file_root, " + root);
    }
    TableFormat.around(real)
        .ifPresent(
            table -> {
              throw refusal(location, "it is part of " + table);
            });
    return real;
  }

  private FileChannel takeLock() throws IOException {
    Files.createDirectories(work);
    if (Files.isSymbolicLink(work)) {
      throw refusal(target, work + " is a link");
    }
    FileChannel channel = FileChannel.open(work.resolve("lock"), CREATE, WRITE, NOFOLLOW_LINKS);
    boolean taken = false;
    try {
      taken = channel.tryLock() != null && channel.size() == 0;
    } finally {
      if (!taken) {
        channel.close();
      }
    }
    if (!taken) {
      throw busy();
    }
    return channel;
  }

  private void recover() throws IOException {
    Path old = work.resolve(OLD);
    if (Files.exists(old, NOFOLLOW_LINKS) && !Files.exists(target, NOFOLLOW_LINKS)) {
      Files.move(old, target, ATOMIC_MOVE);
    }
    Path dropped = work.resolve("dropped");
    for (Path leftover : List.of(path(), old, dropped)) {
      delete(leftover);
    }
    if (Files.exists(parts(), NOFOLLOW_LINKS)) {
      // A task that has not yet noticed a cancel can add no file once its folder has moved.
      delete(Files.move(parts(), dropped, ATOMIC_MOVE));
    }
  }

  private static void delete(Path leftover) throws IOException {
    if (Files.exists(leftover, NOFOLLOW_LINKS)) {
      MoreFiles.deleteRecursively(leftover, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** Even when told to, this removes nothing from a folder but a table of the same format. */
  private void checkTarget() throws IOException {
    if (!Files.exists(target, NOFOLLOW_LINKS) || (isFolder() && isEmpty())) {
      return;
    } else if (!isFolder() && !Files.isRegularFile(target, NOFOLLOW_LINKS)) {
      throw refusal(target, "it is not a regular file");
    } else if (!overwrite) {
      throw refusal(target, "it exists. To replace it, add OVERWRITE");
    }
    try (Stream<Path> contents = Files.walk(target)) {
      Optional<Path> foreign = contents.skip(1).filter(path -> !isOfTable(path)).findFirst();
      if (foreign.isPresent()) {
        throw refusal(
            target,
            "OVERWRITE would delete %s, which is no partition and no file of this format"
                .formatted(foreign.get()));
      }
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private boolean isEmpty() throws IOException {
    try (Stream<Path> contents = Files.list(target)) {
      return contents.findAny().isEmpty();
    }
  }

  private boolean isOfTable(Path path) {
    String name = String.valueOf(path.getFileName());
    return Files.isDirectory(path, NOFOLLOW_LINKS)
        ? name.indexOf('=') > 0 && !name.startsWith(".")
        : isData.test(path) || MARKER.matcher(name).matches();
  }

  /** Returns where the file or folder is to be written. Nothing is there yet. */
  Path path() {
    return work.resolve("new");
  }

  /** Returns where the folder for the tasks' parts is to be made. */
  Path parts() {
    return work.resolve("parts");
  }

  /** Returns whether a folder is at the location now. */
  boolean isFolder() {
    return Files.isDirectory(target, NOFOLLOW_LINKS);
  }

  void publish() throws IOException {
    checkTarget();
    boolean exists = Files.exists(target, NOFOLLOW_LINKS);
    PosixFileAttributeView access =
        Files.getFileAttributeView(target, PosixFileAttributeView.class);
    if (exists && access != null && isFolder() == Files.isDirectory(path())) {
      Files.setPosixFilePermissions(path(), access.readAttributes().permissions());
    }
    // Only a file can be renamed over another. Deleting a folder fails unless it is still empty.
    if (exists && !overwrite) {
      Files.delete(target);
    } else if (exists && (isFolder() || Files.isDirectory(path()))) {
      Files.move(target, work.resolve(OLD), ATOMIC_MOVE);
    }
    Files.move(path(), target, ATOMIC_MOVE);
  }

  @Override
  public void close() {
    try (FileChannel held = lock) {
      if (held != null) {
        recover();
        Files.delete(work.resolve("lock"));
        Files.delete(work);
        // Tells a writer that has just opened this lock that it no longer guards anything.
        held.write(ByteBuffer.allocate(1));
      }
    } catch (IOException expected) {
      // The outcome stands, and the next writer of this location removes what is left.
    } finally {
      TARGETS.remove(target);
    }
  }

  private DataException busy() {
    return refusal(target, "another statement is writing it");
  }

  static DataException refusal(Path location, String cause) {
    return new DataException("Cannot write " + location + ": " + cause);
  }

  static RuntimeException failure(Path location, IOException cause) {
    // These name nothing but a path in their messages.
    Object reason = cause instanceof FileSystemException ? cause : cause.getMessage();
    return Thread.currentThread().isInterrupted()
        ? StopCheck.interrupted()
        : new DataException("Cannot write " + location + ": " + reason, cause);
  }
}
