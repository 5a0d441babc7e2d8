package dev.dovetail.connector.file;

import dev.dovetail.exec.batch.DataException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;

/**
 * One file of a table, as it was when the table's files were listed.
 *
 * @param path where it is, with links resolved
 * @param folders the names of the folders between the table's location and the file
 */
public record DataFile(Path path, long size, FileTime modified, List<String> folders) {
  /** Opens the file, unless it has been changed or replaced by a link since it was listed. */
  public FileChannel open() throws IOException {
    if (!path.toRealPath().equals(path)
        || Files.size(path) != size
        || !Files.getLastModifiedTime(path).equals(modified)) {
      throw new DataException("File " + path + " changed while it was being read");
    }
    return FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS);
  }
}
