package dev.dovetail.spark;

import dev.dovetail.exec.batch.LongVector;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A column of integers in as few bits as their range needs. That is both smaller and faster than
 * what a general compressor makes of eight bytes each.
 *
 * <pre>
 * byte width, byte hasNulls, long base, then each value less the base in that many bits
 * </pre>
 *
 * <p>In a column with NULLs the base is below all values, and 0 stands for NULL.
 */
record PackedLongs(LongVector vector, int rows, long base, int width) {
  /** Returns null if the values are too far apart. */
  static @Nullable PackedLongs of(LongVector vector, int rows) {
    long[] values = vector.values();
    boolean[] nulls = vector.nulls();
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < rows; i++) {
      if (nulls == null || !nulls[i]) {
        min = Math.min(min, values[i]);
        max = Math.max(max, values[i]);
      }
    }
    if (min > max) {
      return new PackedLongs(vector, rows, 0, 0);
    } else if (max - min < 0 || max - min == Long.MAX_VALUE) {
      return null;
    }
    long base = nulls == null ? min : min - 1;
    return new PackedLongs(vector, rows, base, Long.SIZE - Long.numberOfLeadingZeros(max - base));
  }

  int byteSize() {
    return 2 + Long.BYTES * (1 + (int) (((long) rows * width + Long.SIZE - 1) / Long.SIZE));
  }

  void write(ByteBuffer out) {
    long[] values = vector.values();
    boolean[] nulls = vector.nulls();
    out.put((byte) width).put((byte) (nulls == null ? 0 : 1)).putLong(base);
    long word = 0;
    int used = 0;
    for (int i = 0; i < rows; i++) {
      long code = nulls != null && nulls[i] ? 0 : values[i] - base;
      word |= code << used;
      used += width;
      if (used >= Long.SIZE) {
        out.putLong(word);
        used -= Long.SIZE;
        word = code >>> (width - used);
      }
    }
    if (used > 0) {
      out.putLong(word);
    }
  }

  static LongVector read(ByteBuffer in, int rows) {
    int width = in.get();
    boolean[] nulls = in.get() == 0 ? null : new boolean[rows];
    long base = in.getLong();
    long mask = (1L << width) - 1;
    long[] values = new long[rows];
    long word = 0;
    int left = 0;
    for (int i = 0; i < rows; i++) {
      long code = word;
      if (left < width) {
        word = in.getLong();
        code |= word << left;
        word >>>= width - left;
        left += Long.SIZE;
      } else {
        word >>>= width;
      }
      left -= width;
      values[i] = base + (code & mask);
    }
    for (int i = 0; nulls != null && i < rows; i++) {
      nulls[i] = values[i] == base;
      values[i] = nulls[i] ? 0 : values[i];
    }
    return new LongVector(values, nulls, rows);
  }
}
