package dev.dovetail.connector.file;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.DataException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One file of a table, as it was when the table's files were listed.
 *
 * @param path where it is, with links resolved
 * @param identity tells the file from another of the same path, size and time
 * @param folders the names of the folders between the table's location and the file
 */
public record DataFile(
    Path path, long size, FileTime modified, List<Object> identity, List<String> folders) {
  /** Looks at a regular file as it is now. */
  static DataFile of(Path path, List<String> folders) throws IOException {
    DataFile file = ifRegular(path, folders);
    if (file == null) {
      throw changed(path);
    }
    return file;
  }

  /** As {@link #of}, or null for a link, a folder or anything else. It takes one system call. */
  static @Nullable DataFile ifRegular(Path path, List<String> folders) throws IOException {
    // Every write and rename sets the ctime, and no program can set it back.
    boolean isUnix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
    String names =
        isUnix
            ? "unix:isRegularFile,size,lastModifiedTime,ino,ctime"
            : "isRegularFile,size,lastModifiedTime,creationTime";
    Map<String, Object> found = Files.readAttributes(path, names, LinkOption.NOFOLLOW_LINKS);
    if (!Boolean.TRUE.equals(found.get("isRegularFile"))) {
      return null;
    }
    return new DataFile(
        path,
        (Long) requireNonNull(found.get("size")),
        (FileTime) requireNonNull(found.get("lastModifiedTime")),
        isUnix ? List.of(found.get("ino"), found.get("ctime")) : List.of(found.get("creationTime")),
        folders);
  }

  /** Opens the file, unless it has been changed or replaced by a link since it was listed. */
  public FileChannel open() throws IOException {
    if (!path.toRealPath().equals(path)) {
      throw changed(path);
    }
    checkUnchanged();
    return FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS);
  }

  /** To be called after reading bytes and before using them, lest they be another file's. */
  public void checkUnchanged() throws IOException {
    if (!of(path, folders).equals(this)) {
      throw changed(path);
    }
  }

  static DataException changed(Path path) {
    return new DataException("File " + path + " changed while it was being read");
  }
}
