package dev.dovetail.connector.parquet;

import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.TextBuilder;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;

/**
 * Reads the values of one page that does not use a dictionary, as they are stored: integers in a
 * {@link LongVector}, floating point in a {@code DoubleVector}, and strings of bytes in a {@link
 * TextVector}.
 */
interface ValueDecoder {
  /** A page's size does not bound what its shared prefixes grow to. */
  long MAX_PREFIX_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 16, 1 << 30);

  /** Returns the next values, in arrays of their own. */
  Vector read(int count);

  /** As {@link #read}, but returns only those at the ascending {@code rows[0..selected)}. */
  default Vector read(int count, int[] rows, int selected) {
    Vector values = read(count).gather(rows, selected);
    // Conversions take strings of bytes that lie end to end.
    return values instanceof TextVector text ? text.flatten() : values;
  }

  default void skip(int count) {
    read(count);
  }

  static ValueDecoder of(Encoding encoding, ParquetColumn column, Page page) {
    Type type = column.storedType();
    boolean suitsType =
        switch (encoding) {
          case RLE -> type == Type.BOOLEAN;
          case DELTA_BINARY_PACKED -> type == Type.INT32 || type == Type.INT64;
          case DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY ->
              type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY;
          case BYTE_STREAM_SPLIT -> type != Type.BOOLEAN && type != Type.BYTE_ARRAY;
          default -> true;
        };
    Bytes.check(suitsType, "a page's encoding does not suit its column's type");
    return switch (encoding) {
      case PLAIN -> plain(column, page);
      case RLE -> booleanRuns(page);
      case DELTA_BINARY_PACKED -> new DeltaDecoder(page, type == Type.INT32);
      case DELTA_LENGTH_BYTE_ARRAY -> lengthsThenBytes(page);
      case DELTA_BYTE_ARRAY -> sharedPrefixes(page);
      case BYTE_STREAM_SPLIT -> plain(column, interleave(page, column.storedWidth()));
      default -> throw new DataException("its encoding " + encoding + " is not supported");
    };
  }

  static ValueDecoder plain(ParquetColumn column, Page page) {
    return column.storedType() == Type.BOOLEAN ? bits(page) : new PlainDecoder(column, page);
  }

  static TextVector text(byte[] bytes, int[] offsets) {
    return new TextVector(
        TextEntries.of(bytes, offsets, offsets.length - 1), null, null, offsets.length - 1);
  }

  private static ValueDecoder bits(Page page) {
    long[] next = {(long) page.position * Byte.SIZE};
    return count -> {
      long first = next[0];
      next[0] += count;
      Bytes.check(next[0] <= (long) page.end * Byte.SIZE, "a page is shorter than its values");
      long[] values = new long[count];
      Arrays.setAll(values, i -> (page.bytes[(int) ((first + i) >>> 3)] >> ((first + i) & 7)) & 1);
      return LongVector.of(values);
    };
  }

  private static ValueDecoder booleanRuns(Page page) {
    RunDecoder runs = new RunDecoder(page.slice(page.readInt()), 1);
    return count -> {
      int[] values = new int[count];
      runs.read(values, count);
      return LongVector.of(Arrays.stream(values).mapToLong(value -> value & 1).toArray());
    };
  }

  private static ValueDecoder lengthsThenBytes(Page page) {
    DeltaDecoder lengths = DeltaDecoder.lengths(page);
    return count -> {
      long[] sizes = lengths.read(count).values();
      int start = page.position;
      int[] offsets = new int[count + 1];
      for (int i = 0; i < count; i++) {
        page.take(sizes[i]);
        offsets[i + 1] = page.position - start;
      }
      return text(Arrays.copyOfRange(page.bytes, start, page.position), offsets);
    };
  }

  /** Each string is some of the start of the one before, and then a suffix. */
  private static ValueDecoder sharedPrefixes(Page page) {
    DeltaDecoder prefixLengths = DeltaDecoder.lengths(page);
    ValueDecoder suffixes = lengthsThenBytes(page);
    ByteArrayOutputStream previous = new ByteArrayOutputStream();
    return count -> {
      long[] shared = prefixLengths.read(count).values();
      if (Arrays.stream(shared).sum() > MAX_PREFIX_BYTES) {
        throw new DataException(
            "the prefixes that one batch's texts share are too large for the heap");
      }
      TextEntries rest = ((TextVector) suffixes.read(count)).entries();
      TextBuilder strings = new TextBuilder(count);
      byte[] current = previous.toByteArray();
      int length = current.length;
      for (int i = 0; i < count; i++) {
        Bytes.check(shared[i] >= 0 && shared[i] <= length, "a prefix is longer than its string");
        length = (int) shared[i] + rest.byteLength(i);
        current = current.length < length ? Arrays.copyOf(current, 2 * length) : current;
        System.arraycopy(
            rest.bytes(), rest.offsets()[i], current, (int) shared[i], rest.byteLength(i));
        strings.appendBytes(current, 0, length);
      }
      previous.reset();
      previous.write(current, 0, length);
      return strings.build();
    };
  }

  /** Turns one stream for each byte of the values back into plain values. */
  private static Page interleave(Page page, int width) {
    int count = page.remaining() / width;
    byte[] bytes = new byte[page.remaining() + Bytes.PADDING];
    for (int stream = 0; stream < width; stream++) {
      for (int i = 0; i < count; i++) {
        bytes[i * width + stream] = page.bytes[page.position + stream * count + i];
      }
    }
    return new Page(bytes, 0, count * width);
  }
}
