package dev.dovetail.connector.parquet;

import dev.dovetail.exec.batch.DataException;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.Nullable;

/** Decompresses pages, for one thread at a time. */
final class Decompressor {
  private static final int GZIP_BUFFER_BYTES = 16 << 10;

  /** After the magic, a Zstandard frame has its flags, and then its window unless it is all one. */
  private static final int ZSTD_FLAGS = 4;

  private static final int ZSTD_WINDOW = 5;
  private static final int ZSTD_SINGLE_SEGMENT = 0x20;

  private final boolean expectsText;
  private @Nullable ZstdDecompressor zstd;

  /** Takes what most pages will hold, which affects only the speed. */
  Decompressor(boolean expectsText) {
    this.expectsText = expectsText;
  }

  /** Writes exactly {@code size} bytes to a padded array, starting at {@code from}. */
  void decompress(CompressionCodec codec, Page in, byte[] out, int from, int size) {
    if (codec == CompressionCodec.LZO) {
      throw new DataException("its compression, LZO, is not supported");
    }
    int end;
    try {
      end =
          switch (codec) {
            case SNAPPY -> Snappy.decompress(in, out, from, expectsText);
            case LZ4_RAW -> Lz4.block(in, out, from);
            case LZ4 -> Lz4.anyFraming(in, out, from, size);
            case ZSTD -> from + zstd(in, out, from, size);
            default -> from + stream(codec, in, out, from, size);
          };
    } catch (IOException | RuntimeException e) {
      // Most damage comes out as an index out of bounds.
      throw Bytes.damaged("a page is not valid " + codec);
    }
    Bytes.check(end == from + size, "a page decompresses to the wrong size");
  }

  private int zstd(Page in, byte[] out, int from, int size) {
    // The library refuses the windows that high levels announce, although it needs none: the
    // whole output is at hand. So the frame is made to announce the smallest.
    if ((in.bytes[in.position + ZSTD_FLAGS] & ZSTD_SINGLE_SEGMENT) == 0
        && in.remaining() > ZSTD_WINDOW) {
      in.bytes[in.position + ZSTD_WINDOW] = 0;
    }
    zstd = zstd == null ? new ZstdDecompressor() : zstd;
    return zstd.decompress(in.bytes, in.position, in.remaining(), out, from, size);
  }

  private static int stream(CompressionCodec codec, Page in, byte[] out, int from, int size)
      throws IOException {
    InputStream stored = new ByteArrayInputStream(in.bytes, in.position, in.remaining());
    try (InputStream plain =
        codec == CompressionCodec.GZIP
            ? new GZIPInputStream(stored, GZIP_BUFFER_BYTES)
            : new BrotliInputStream(stored)) {
      // Reading on to the end has the checksum tested.
      return plain.readNBytes(out, from, size + 1);
    }
  }
}
