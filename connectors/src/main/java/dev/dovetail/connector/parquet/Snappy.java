package dev.dovetail.connector.parquet;

/**
 * Decompresses Snappy, on which a scan of plainly encoded columns spends most of its time.
 *
 * <p>The format is a series of literals and of copies of earlier output, each led by a tag byte
 * whose lowest two bits tell its kind. In a column of numbers, each value is a literal of a few
 * bytes and then a short copy. So the inner loop takes such a pair from one word of input, and
 * writes whole words whatever the lengths are. That is over twice as fast on numbers as
 * aircompressor. Anything else leaves the loop for one step.
 */
final class Snappy {
  private static final int LITERAL = 0;
  private static final int COPY_1 = 1;
  private static final int COPY_2 = 2;
  private static final int MAX_LITERAL_IN_TAG = 60;

  /** A tag without these bits is a literal of up to four bytes. */
  private static final int NOT_SHORT_LITERAL = 0xF3;

  private static final int MAX_SHORT_COPY = 6 * Long.BYTES;

  /** The inner loop returns this often, so that it is compiled early, and as a whole method. */
  private static final int INPUT_PER_CALL = 1024;

  /**
   * For each tag of a copy with one or two bytes of distance, its length, and from bit 16 on the
   * distance's high byte. Other tags get a length that is too long for the inner loop.
   */
  private static final int[] COPIES = new int[256];

  static {
    for (int tag = 0; tag < COPIES.length; tag++) {
      COPIES[tag] =
          switch (tag & 3) {
            case COPY_1 -> (((tag >> 2) & 7) + 4) | ((tag >> 5) << 16);
            case COPY_2 -> (tag >> 2) + 1;
            default -> 0xFF;
          };
    }
  }

  private final Page in;
  private final byte[] out;
  private int written;

  private Snappy(Page in, byte[] out, int from) {
    this.in = in;
    this.out = out;
    this.written = from;
  }

  /** Writes to a padded array, starting at {@code from}, and returns where the output ends. */
  static int decompress(Page in, byte[] out, int from, boolean expectsText) {
    long size = in.readVarint();
    Snappy snappy = new Snappy(in, out, from);
    while (in.remaining() > 0) {
      snappy.shortPairs(
          Math.min(in.end - Long.BYTES, in.position + INPUT_PER_CALL),
          expectsText ? 0 : Long.BYTES);
      snappy.step();
    }
    Bytes.check(snappy.written - from == size, "its length is wrong");
    return snappy.written;
  }

  /**
   * A copy no longer than {@code usual} moves one word. In text a test of that would often be
   * mispredicted, so there it is 0.
   */
  private void shortPairs(int limit, int usual) {
    byte[] input = in.bytes;
    byte[] output = out;
    int read = in.position;
    int at = written;
    while (read < limit) {
      long word = Bytes.longAt(input, read);
      if (((int) word & NOT_SHORT_LITERAL) == 0) {
        // The tag is four times one less than the length.
        int tag = (int) word & 0xFF;
        Bytes.putLong(output, at, word >>> 8);
        word = (word >>> 16) >>> (tag << 1);
        at += (tag >> 2) + 1;
        read += (tag >> 2) + 2;
      }
      int kind = (int) word & 3;
      int copy = COPIES[(int) word & 0xFF];
      int length = copy & 0xFF;
      int distance = (((int) word >>> 8) & ~(-1 << (kind << 3))) | (copy >>> 8);
      if (distance < Long.BYTES || length > MAX_SHORT_COPY) {
        break;
      }
      int source = at - distance;
      long first = Bytes.longAt(output, source);
      Bytes.putLong(output, at, first);
      if (length > usual) {
        if (distance == Long.BYTES) {
          // A run of one value, as of a sorted key.
          Bytes.putLong(output, at + 8, first);
          Bytes.putLong(output, at + 16, first);
          Bytes.putLong(output, at + 24, first);
          Bytes.putLong(output, at + 32, first);
          Bytes.putLong(output, at + 40, first);
        } else {
          Bytes.putLong(output, at + 8, Bytes.longAt(output, source + 8));
          for (int done = 16; done < length; done += Long.BYTES) {
            Bytes.putLong(output, at + done, Bytes.longAt(output, source + done));
          }
        }
      }
      at += length;
      read += 1 + kind;
    }
    in.position = read;
    written = at;
  }

  private void step() {
    int tag = in.readUnsigned(1);
    int length = (tag >> 2) + 1;
    if ((tag & 3) == LITERAL) {
      length =
          length > MAX_LITERAL_IN_TAG ? in.readUnsigned(length - MAX_LITERAL_IN_TAG) + 1 : length;
      System.arraycopy(in.bytes, in.take(length), out, written, length);
    } else if ((tag & 3) == COPY_1) {
      length = COPIES[tag] & 0xFF;
      Bytes.repeat(out, written, (COPIES[tag] >>> 8) | in.readUnsigned(1), length);
    } else {
      Bytes.repeat(out, written, in.readUnsigned((tag & 3) == COPY_2 ? 2 : 4), length);
    }
    written += length;
  }
}
