package dev.dovetail.connector.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.dovetail.exec.batch.DataException;
import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.snappy.SnappyCompressor;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each codec on its own, without a file around it. */
class DecompressorTest {
  /** As after the levels of a page of version 2. */
  private static final int START = 3;

  private final Random random = new Random(1);

  private static byte[] decompress(CompressionCodec codec, byte[] stored, int size) {
    byte[] out = new byte[START + size + Bytes.PADDING];
    Page in = new Page(Arrays.copyOf(stored, stored.length + Bytes.PADDING), 0, stored.length);
    new Decompressor(size % 2 == 0).decompress(codec, in, out, START, size);
    return Arrays.copyOfRange(out, START, START + size);
  }

  private static byte[] compress(CompressionCodec codec, byte[] plain) {
    Compressor compressor =
        codec == CompressionCodec.SNAPPY ? new SnappyCompressor() : new Lz4Compressor();
    byte[] out = new byte[compressor.maxCompressedLength(plain.length)];
    return Arrays.copyOf(out, compressor.compress(plain, 0, plain.length, out, 0, out.length));
  }

  /** Literals and copies, whose lengths and distances are of every order of magnitude. */
  private byte[] repetitive() {
    byte[] bytes = new byte[1 + random.nextInt(1 << random.nextInt(17))];
    for (int at = 0; at < bytes.length; ) {
      int distance =
          random.nextInt(3) == 0 ? 0 : Math.min(at, random.nextInt(1 << random.nextInt(15)));
      for (int end = Math.min(bytes.length, at + 1 + random.nextInt(1 << random.nextInt(10)));
          at < end;
          at++) {
        bytes[at] = distance == 0 ? (byte) random.nextInt() : bytes[at - distance];
      }
    }
    return bytes;
  }

  @ParameterizedTest
  @EnumSource(names = {"SNAPPY", "LZ4_RAW", "LZ4"})
  void undoesTheLibrarysCompression(CompressionCodec codec) {
    int refused = 0;
    for (int i = 0; i < 500; i++) {
      byte[] plain = repetitive();
      byte[] stored = compress(codec, plain);
      assertArrayEquals(plain, decompress(codec, stored, plain.length));
      stored[random.nextInt(stored.length)] = (byte) random.nextInt();
      try {
        decompress(codec, stored, plain.length);
      } catch (DataException e) {
        assertThat(e.getMessage(), containsString("damaged"));
        refused++;
      }
    }
    assertThat(refused, greaterThan(20));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "Hadoop's framing, LZ4, 00000003 00000004 30616263 00000002 00000003 206465, abcde",
    "Hadoop's with a stretch of two blocks, LZ4, 00000005 00000004 30616263 00000003 206465, abcde",
    "LZ4's framing with linked blocks, LZ4, 04224d18 4040c0 04000080 61626364 05000000 000400 1065 00000000, abcdabcde",
    "a copy with four bytes of distance, SNAPPY, 07 08616263 0f03000000, abcabca",
    "the window of level 22, ZSTD, 28b52ffd 0088 2d0000 18616263 00, abc"
  })
  void framings(String what, CompressionCodec codec, String stored, String plain) {
    byte[] bytes = HexFormat.of().parseHex(stored.replace(" ", ""));
    assertThat(new String(decompress(codec, bytes, plain.length()), US_ASCII), is(plain));
  }
}
