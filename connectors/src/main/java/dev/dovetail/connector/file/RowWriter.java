package dev.dovetail.connector.file;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.collect.Iterables;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.memory.UnspillableMemory;
import dev.dovetail.exec.table.FileFormat;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream of rows as one file, or as one for each partition.
 *
 * <p>The rows are cut into groups. Once there is a group's worth for each thread, or memory is
 * short, all threads encode them, and they are appended in order. Since the rows come sorted by
 * partition, one file is open at a time, however many partitions there are.
 */
final class RowWriter implements Closeable {
  private static final int GROUP_ROWS = 32 * Batch.TARGET_ROWS;
  private static final long MAX_GROUP_BYTES = 128 << 20;
  private static final int BYTES_PER_VECTOR = 200;

  /** Rows are held as they came, in their stored form or as text, and encoded. */
  private static final int COPIES = 3;

  /** What is made at the destination. */
  enum Shape {
    FOLDER,
    FILE,
    /** A file that {@link #join} will take. */
    PART_OF_FILE
  }

  /** Rows of one partition that are encoded together. */
  private static final class Group {
    final List<String> folders;
    final List<Batch> batches = new ArrayList<>();
    int rows;
    long bytes;

    Group(List<String> folders) {
      this.folders = folders;
    }
  }

  private final Path location;
  private final Path destination;
  private final FileEncoder encoder;
  private final PartitionNames names;
  private final int[] stored;
  private final int[] keys;
  private final Shape shape;

  private final List<Group> groups = new ArrayList<>();
  private long pendingRows;
  private long pendingBytes;
  private List<String> openFolders = List.of();
  private @Nullable FileChannel channel;
  private OutputStream file = OutputStream.nullOutputStream();

  /** Nothing may be at {@code destination} yet. */
  RowWriter(FileFormat.Definition definition, FileEncoder encoder, Path destination, Shape shape) {
    this.location = definition.location();
    this.encoder = encoder;
    this.names = new PartitionNames(definition.partitionColumns());
    this.stored = IntStream.range(0, definition.columns().size()).toArray();
    this.keys =
        IntStream.range(0, definition.partitionColumns().size())
            .map(key -> stored.length + key)
            .toArray();
    this.destination = destination;
    this.shape = shape;
  }

  long write(Enumerator<Batch> rows, Reservation memory, Tasks tasks) throws IOException {
    UnspillableMemory footer = new UnspillableMemory(memory, "the footer of " + location);
    long count = 0;
    if (shape == Shape.FOLDER) {
      Files.createDirectory(destination);
    }
    if (keys.length == 0) {
      open(List.of());
    }
    while (rows.moveNext()) {
      Batch batch = rows.current();
      count += batch.size();
      for (int from = 0, to; from < batch.size(); from = to) {
        to = endOfPartition(batch, from);
        Batch part = batch.project(stored).slice(from, to).compact();
        long bytes = COPIES * part.flatBytes() + (long) BYTES_PER_VECTOR * stored.length;
        if (pendingRows >= (long) GROUP_ROWS * tasks.threads() || !memory.tryGrow(bytes)) {
          flush(memory, tasks);
          footer.add(encoder.byteSize() - footer.bytes());
          memory.grow(bytes);
        }
        long groupBytes = Math.min(MAX_GROUP_BYTES, memory.allowance() / tasks.threads());
        add(names.folders(batch.columns(keys), batch.position(from)), part, bytes, groupBytes);
      }
    }
    flush(memory, tasks);
    finishFile();
    return count;
  }

  /** Writes one file from parts of it, in place of rows, and removes each part that it has read. */
  void join(List<Path> parts, Reservation memory) throws IOException {
    UnspillableMemory footer = new UnspillableMemory(memory, "the footer of " + location);
    open(List.of());
    for (Path part : parts) {
      StopCheck.current().run();
      encoder.appendPart(part, file);
      footer.add(encoder.byteSize() - footer.bytes());
      Files.delete(part);
    }
    finishFile();
  }

  /** Returns where the rows from an index on leave its partition, or fill a batch. */
  private int endOfPartition(Batch batch, int from) {
    if (keys.length == 0) {
      return batch.cut(from, Batch.TARGET_BYTES);
    }
    Vector[] values = batch.columns(keys);
    int end = Math.min(batch.size(), from + Batch.TARGET_ROWS);
    int to = from + 1;
    while (to < end && Keys.equal(values, batch.position(from), values, batch.position(to))) {
      to++;
    }
    return from + batch.slice(from, to).cut(0, Batch.TARGET_BYTES);
  }

  private void add(List<String> folders, Batch rows, long bytes, long groupBytes) {
    Group group = Iterables.getLast(groups, null);
    if (group == null
        || group.rows >= GROUP_ROWS
        || group.bytes >= groupBytes
        || !group.folders.equals(folders)) {
      group = new Group(folders);
      groups.add(group);
    }
    group.batches.add(rows);
    group.rows += rows.size();
    group.bytes += bytes;
    pendingRows += rows.size();
    pendingBytes += bytes;
  }

  private void flush(Reservation memory, Tasks tasks) throws IOException {
    FileEncoder.Piece[] pieces = new FileEncoder.Piece[groups.size()];
    tasks.run(pieces.length, i -> pieces[i] = encoder.encode(groups.get(i).batches));
    for (int i = 0; i < pieces.length; i++) {
      StopCheck.current().run();
      if (!groups.get(i).folders.equals(openFolders)) {
        open(groups.get(i).folders);
      }
      pieces[i].writeTo(file);
    }
    groups.clear();
    memory.shrink(pendingBytes);
    pendingRows = 0;
    pendingBytes = 0;
  }

  private void open(List<String> folders) throws IOException {
    finishFile();
    Path path = destination;
    boolean isNew = openFolders.isEmpty();
    for (int i = 0; i < folders.size(); i++) {
      path = path.resolve(folders.get(i));
      isNew = isNew || !folders.get(i).equals(openFolders.get(i));
      if (isNew) {
        // This fails where a file system takes two values for the same, and would mix their rows.
        Files.createDirectory(path);
      }
    }
    openFolders = folders;
    channel =
        FileChannel.open(
            shape == Shape.FOLDER ? path.resolve("part-0" + encoder.extension()) : path,
            CREATE_NEW,
            WRITE);
    file = new BufferedOutputStream(Channels.newOutputStream(channel));
    if (shape == Shape.PART_OF_FILE) {
      encoder.beginPart(file);
    } else {
      encoder.begin(file);
    }
  }

  private void finishFile() throws IOException {
    try (FileChannel open = channel) {
      if (open != null) {
        encoder.end(file);
        file.flush();
        open.force(false);
      }
    }
    channel = null;
  }

  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.close();
    }
  }
}
