package dev.dovetail.connector.parquet;

import dev.dovetail.exec.batch.DoubleVector;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.Type;

/** Reads PLAIN values other than booleans: end to end, each string after its length. */
final class PlainDecoder implements ValueDecoder {
  private final Type type;
  private final int width;
  private final Page page;

  PlainDecoder(ParquetColumn column, Page page) {
    this.type = column.storedType();
    this.width = column.storedWidth();
    this.page = page;
  }

  @Override
  public Vector read(int count) {
    if (type == Type.BYTE_ARRAY) {
      checkRoomForLengths(count);
      return strings(count, Selections.orAll(null, count), count);
    }
    int start = page.take((long) width * count);
    return switch (type) {
      case INT32 -> ints(page.bytes, start, Selections.orAll(null, count), count);
      case FLOAT -> floats(page.bytes, start, count);
      case INT64 -> {
        long[] values = new long[count];
        from(start).asLongBuffer().get(values);
        yield LongVector.of(values);
      }
      case DOUBLE -> {
        double[] values = new double[count];
        from(start).asDoubleBuffer().get(values);
        yield new DoubleVector(values, null, count);
      }
      default -> {
        int[] offsets = new int[count + 1];
        Arrays.setAll(offsets, i -> i * width);
        yield ValueDecoder.text(Arrays.copyOfRange(page.bytes, start, page.position), offsets);
      }
    };
  }

  @Override
  public Vector read(int count, int[] rows, int selected) {
    return switch (type) {
      case BYTE_ARRAY -> strings(count, rows, selected);
      case INT32 -> ints(page.bytes, page.take((long) width * count), rows, selected);
      case INT64 -> longs(page.bytes, page.take((long) width * count), rows, selected);
      default -> ValueDecoder.super.read(count, rows, selected);
    };
  }

  @Override
  public void skip(int count) {
    if (type == Type.BYTE_ARRAY) {
      stringStarts(count);
    } else {
      page.take((long) width * count);
    }
  }

  private ByteBuffer from(int start) {
    return ByteBuffer.wrap(page.bytes, start, page.position - start).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static Vector ints(byte[] bytes, int start, int[] rows, int count) {
    long[] values = new long[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.intAt(bytes, start + Integer.BYTES * rows[i]);
    }
    return LongVector.of(values);
  }

  private static Vector longs(byte[] bytes, int start, int[] rows, int count) {
    long[] values = new long[count];
    for (int i = 0; i < count; i++) {
      values[i] = Bytes.longAt(bytes, start + Long.BYTES * rows[i]);
    }
    return LongVector.of(values);
  }

  private static Vector floats(byte[] bytes, int start, int count) {
    double[] values = new double[count];
    for (int i = 0; i < count; i++) {
      values[i] = Float.intBitsToFloat(Bytes.intAt(bytes, start + Float.BYTES * i));
    }
    return new DoubleVector(values, null, count);
  }

  private Vector strings(int count, int[] rows, int selected) {
    int[] starts = stringStarts(count);
    int[] offsets = keepSelected(starts, rows, selected);
    return new TextVector(TextEntries.copyOf(page.bytes, starts, offsets), null, null, selected);
  }

  /** Moves the starts of some strings' bytes to the front, and returns their offsets end to end. */
  private static int[] keepSelected(int[] starts, int[] rows, int selected) {
    int[] offsets = new int[selected + 1];
    for (int i = 0, end = 0; i < selected; i++) {
      int start = starts[rows[i]] + Integer.BYTES;
      end += starts[rows[i] + 1] - start;
      starts[i] = start;
      offsets[i + 1] = end;
    }
    return offsets;
  }

  /** Passes over strings, and returns where each one's length is, and where the last one ends. */
  private int[] stringStarts(int count) {
    byte[] bytes = page.bytes;
    int lastStart = page.end - Integer.BYTES;
    int[] starts = new int[count + 1];
    int at = page.position;
    for (int i = 0; i < count; i++) {
      starts[i] = at;
      int length = Bytes.intAt(bytes, at);
      Bytes.check(length >= 0 && length <= lastStart - at, "a page is shorter than its values");
      at += Integer.BYTES + length;
    }
    starts[count] = at;
    page.position = at;
    return starts;
  }

  /** A dictionary may claim any count. */
  private void checkRoomForLengths(int count) {
    Bytes.check(count <= page.remaining() / Integer.BYTES, "a page is shorter than its values");
  }
}
