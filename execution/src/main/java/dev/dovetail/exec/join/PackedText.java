package dev.dovetail.exec.join;

import com.google.common.math.LongMath;
import com.google.common.primitives.Booleans;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Codes for texts that have few possible bytes at each position, as identifiers such as {@code
 * INV-20417} do. A text is read as a number with a digit for each position: which of the build
 * side's bytes for that position it has, or that it has ended. About 17 decimal digits fit a long,
 * with any constant text between them.
 *
 * <p>In a table beyond the cache, that spares each match the two misses of comparing its bytes.
 */
final class PackedText extends TextCodes {
  /** A smaller table stays in the cache, where hashing and comparing cost no more. */
  private static final int MIN_ROWS = 1 << 16;

  private static final int MAX_BYTES = 64;
  private static final int SAMPLED_ROWS = 256;

  /** What each byte adds to the code, by position and then byte; -1 if no build row has it. */
  private final long[] weights;

  private final int shortest;

  private PackedText(long[] weights, int shortest) {
    this.weights = weights;
    this.shortest = shortest;
  }

  /** Null unless a build side's key has enough rows, and its codes fit. */
  static @Nullable PackedText of(TextVector key, Tasks tasks) {
    if (key.length() < MIN_ROWS) {
      return null;
    }
    Census census = new Census(key);
    if (census.add(0, SAMPLED_ROWS).packing() == null) {
      return null;
    }
    tasks.inBlocks(key.length(), Tasks.blocks(key.length()), (b, from, to) -> census.add(from, to));
    return census.packing();
  }

  @Override
  void encode(TextVector text, int[] rows, int count, long[] codes) {
    TextEntries entries = text.entries();
    byte[] bytes = entries.bytes();
    long[] table = weights;
    for (int i = 0; i < count; i++) {
      int entry = text.entry(rows[i]);
      int start = entries.offsets()[entry];
      int length = entries.byteLength(entry);
      long code = 0;
      long unknown = length < shortest || length > MAX_BYTES ? -1 : 0;
      for (int at = unknown < 0 ? length : 0; at < length; at++) {
        long weight = table[at << Byte.SIZE | (bytes[start + at] & 0xFF)];
        code += weight;
        unknown |= weight;
      }
      codes[rows[i]] = unknown < 0 ? -1 : code;
    }
  }

  /** Which bytes and lengths occur. Threads only ever set a flag. */
  private static final class Census {
    private final TextVector key;
    private final boolean[] hasByte = new boolean[MAX_BYTES << Byte.SIZE];

    /** The last stands for all longer texts. */
    private final boolean[] hasLength = new boolean[MAX_BYTES + 2];

    Census(TextVector key) {
      this.key = key;
    }

    Census add(int from, int to) {
      TextEntries entries = key.entries();
      byte[] bytes = entries.bytes();
      for (int row = from; row < to; row++) {
        if (!key.isNull(row)) {
          int start = entries.offsets()[key.entry(row)];
          int length = entries.byteLength(key.entry(row));
          set(hasLength, Math.min(length, MAX_BYTES + 1));
          for (int at = 0; at < Math.min(length, MAX_BYTES); at++) {
            set(hasByte, at << Byte.SIZE | (bytes[start + at] & 0xFF));
          }
        }
      }
      return this;
    }

    /** Reading first keeps threads from fighting over the cache lines. */
    private static void set(boolean[] flags, int index) {
      if (!flags[index]) {
        flags[index] = true;
      }
    }

    @Nullable PackedText packing() {
      int shortest = Booleans.indexOf(hasLength, true);
      if (shortest < 0 || hasLength[MAX_BYTES + 1]) {
        return null;
      }
      long[] weights = new long[hasByte.length];
      Arrays.fill(weights, -1);
      long unit = 1;
      for (int at = MAX_BYTES - 1; at >= 0; at--) {
        int digits = at < shortest ? 0 : 1;
        for (int cell = at << Byte.SIZE; cell < (at + 1) << Byte.SIZE; cell++) {
          weights[cell] = hasByte[cell] ? unit * digits++ : -1;
        }
        unit = LongMath.saturatedMultiply(unit, digits);
      }
      return unit == Long.MAX_VALUE ? null : new PackedText(weights, shortest);
    }
  }
}
