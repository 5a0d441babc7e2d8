package dev.dovetail.connector.parquet;

/** Reads DELTA_BINARY_PACKED: blocks of differences, each miniblock packed to its own bit width. */
final class DeltaDecoder {
  private DeltaDecoder() {}

  /** Reads all values, of which there may be {@code limit}, and leaves the page just after them. */
  static long[] readAll(Page page, int limit, boolean isInt) {
    long blockSize = page.readVarint();
    long miniblocks = page.readVarint();
    long count = page.readVarint();
    long value = page.readSignedVarint();
    Bytes.check(
        count >= 0
            && count <= limit
            && miniblocks > 0
            && blockSize >= miniblocks
            && blockSize <= Integer.MAX_VALUE,
        "a header of differences is wrong");
    long miniblockSize = blockSize / miniblocks;
    long[] values = new long[(int) count];
    int done = 0;
    if (count > 0) {
      values[done++] = isInt ? (int) value : value;
    }
    while (done < count) {
      long least = page.readSignedVarint();
      int widths = page.take(miniblocks);
      for (int miniblock = 0; miniblock < miniblocks && done < count; miniblock++) {
        int width = page.bytes[widths + miniblock];
        Bytes.check(width >= 0 && width <= Long.SIZE, "a bit width is out of range");
        long bit = (long) page.take(miniblockSize * width / Byte.SIZE) * Byte.SIZE;
        for (int end = (int) Math.min(count, done + miniblockSize); done < end; bit += width) {
          value += least + bitsAt(page.bytes, bit, width);
          values[done++] = isInt ? (int) value : value;
        }
      }
    }
    return values;
  }

  private static long bitsAt(byte[] bytes, long bit, int width) {
    int offset = (int) (bit >>> 3);
    int shift = (int) (bit & 7);
    long bits = Bytes.longAt(bytes, offset) >>> shift;
    if (shift + width > Long.SIZE) {
      bits |= (long) bytes[offset + Long.BYTES] << (Long.SIZE - shift);
    }
    return width == Long.SIZE ? bits : bits & ((1L << width) - 1);
  }
}
