package dev.dovetail.exec.spill;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchCodec;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A scratch file of batches, which any threads append to and read. Each batch has a checksum. */
public final class SpillFile implements AutoCloseable {
  private final Scratch scratch;
  private final LongConsumer observer;
  private @Nullable FileChannel channel;
  private long length;
  private boolean closed;

  SpillFile(Scratch scratch, LongConsumer observer) {
    this.scratch = scratch;
    this.observer = observer;
  }

  /** Appends the selected rows of a batch. */
  public Chunk write(Batch batch, int executor) {
    ByteBuffer bytes = BatchCodec.encode(batch).slice();
    int size = bytes.remaining();
    int checksum = checksum(bytes.duplicate());
    try {
      long offset = claim(size);
      FileChannel file = channel();
      while (bytes.hasRemaining()) {
        file.write(bytes, offset + bytes.position());
      }
      observer.accept(size);
      return new Stored(this, offset, size, checksum, batch.size(), executor);
    } catch (IOException e) {
      throw scratch.failure("write", e);
    }
  }

  /** The bytes that the file holds. */
  public synchronized long length() {
    return length;
  }

  /** Removes the file. */
  @Override
  public synchronized void close() {
    closed = true;
    scratch.release(length);
    length = 0;
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw scratch.failure("remove", e);
    }
  }

  private synchronized long claim(int bytes) {
    scratch.claim(bytes);
    length += bytes;
    return length - bytes;
  }

  private synchronized FileChannel channel() throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    } else if (channel == null) {
      channel = scratch.open();
    }
    return channel;
  }

  private Batch read(Stored chunk) {
    ByteBuffer bytes = ByteBuffer.allocate(chunk.size);
    try {
      FileChannel file = channel();
      while (bytes.hasRemaining()) {
        if (file.read(bytes, chunk.offset + bytes.position()) < 0) {
          throw new EOFException("it is damaged: it ends early");
        }
      }
      if (checksum(bytes.flip().duplicate()) != chunk.checksum) {
        throw new IOException("it is damaged: a checksum does not match");
      }
    } catch (IOException e) {
      throw scratch.failure("read", e);
    }
    return BatchCodec.decode(bytes);
  }

  private static int checksum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  /** Where a batch lies in the file. */
  private record Stored(SpillFile file, long offset, int size, int checksum, int rows, int executor)
      implements Chunk {
    @Override
    public long bytes() {
      return size;
    }

    @Override
    public Placed read() {
      return new Placed(file.read(this), executor);
    }
  }
}
