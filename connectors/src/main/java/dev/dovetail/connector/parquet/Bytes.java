package dev.dovetail.connector.parquet;

import dev.dovetail.connector.file.DataFile;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.StopCheck;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.util.concurrent.CancellationException;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Little-endian reads, and the errors for bytes that are not as they should be. */
final class Bytes {
  /** Room after the end of a page, so that some whole words can be read or written at any byte. */
  static final int PADDING = 64;

  private static final int MAX_READ_BYTES = 128 << 10;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  static long longAt(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  static void putLong(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  /**
   * Appends {@code length} bytes at {@code at} that repeat what lies {@code distance} before each.
   * Up to seven more are overwritten.
   */
  static void repeat(byte[] bytes, int at, int distance, int length) {
    check(distance > 0, "a copy has no source");
    int done = 0;
    int period = distance;
    if (distance < Long.BYTES) {
      // Once the pattern is a word long, words no longer overlap their source.
      period = (Long.BYTES + distance - 1) / distance * distance;
      for (; done < Math.min(length, period - distance); done++) {
        bytes[at + done] = bytes[at + done - distance];
      }
    }
    for (; done < length; done += Long.BYTES) {
      putLong(bytes, at + done, longAt(bytes, at + done - period));
    }
  }

  static int intAt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  /** Reads in pieces, since the JDK copies through a buffer of the same size, which it keeps. */
  static void readFully(FileChannel channel, long position, byte[] into, int length)
      throws IOException {
    for (int done = 0; done < length; ) {
      ByteBuffer piece = ByteBuffer.wrap(into, done, Math.min(length - done, MAX_READ_BYTES));
      int size = channel.read(piece, position + done);
      check(size >= 0, "it ends too soon");
      done += size;
    }
  }

  /** Reads some bytes that lie inside a file. */
  static byte[] read(FileChannel channel, long position, int length) throws IOException {
    check(position >= 0 && length >= 0 && length <= channel.size() - position, "it ends too soon");
    byte[] bytes = new byte[length];
    readFully(channel, position, bytes, length);
    return bytes;
  }

  /**
   * Fills in a footer or a page's header. Thrift allocates whatever length a list or a text claims,
   * unless it is told how many bytes there are.
   */
  static <T extends TBase<?, ?>> T parse(T empty, InputStream in, long bytes, String what) {
    try {
      empty.read(new TCompactProtocol(new TIOStreamTransport(in), bytes, bytes));
      return empty;
    } catch (TException e) {
      // A missing field's message goes on to print the whole structure.
      throw damaged(
          what
              + " cannot be parsed: "
              + String.valueOf(e.getMessage()).replaceFirst("(?s) Struct: .*", ""));
    } catch (RuntimeException e) {
      throw damaged(what + " cannot be parsed");
    }
  }

  static void check(boolean condition, String damage) {
    if (!condition) {
      throw damaged(damage);
    }
  }

  static DataException damaged(String damage) {
    return new DataException("it is damaged: " + damage);
  }

  /** Names the file in an error. Whatever a decoder throws without meaning to, the bytes caused. */
  static RuntimeException failure(DataFile file, String place, Exception cause) {
    if (Thread.currentThread().isInterrupted()) {
      return StopCheck.interrupted();
    } else if (cause instanceof CancellationException cancelled) {
      return cancelled;
    }
    String reason =
        cause instanceof DataException
            ? cause.getMessage()
            : cause instanceof FileSystemException
                ? cause.toString()
                : "it is damaged (" + cause + ")";
    return new DataException(
        "Cannot read " + place + "Parquet file " + file.path() + ": " + reason, cause);
  }
}
