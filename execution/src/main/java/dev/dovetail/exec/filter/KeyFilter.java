package dev.dovetail.exec.filter;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import dev.dovetail.exec.batch.WideVector;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a finished build side, as a test that a probe row can fail before it is joined.
 *
 * <p>Every filter knows the lowest and highest key, which rule out whole row groups. For single
 * rows, integers in a range that is small, or densely filled, have an exact bitmap. Other keys have
 * a Bloom filter that sets four bits of one word, so that a test reads memory once.
 */
public final class KeyFilter {
  /** A bitmap of this many bits stays in a core's cache, however few are set. */
  private static final long SMALL_BITMAP_BITS = 1 << 23;

  private static final int BITMAP_BITS_PER_KEY = 64;
  private static final int BLOOM_BITS_PER_KEY = 16;

  /** With fewer bits than this for each key, a Bloom filter lets too much through to pay. */
  private static final int MIN_BLOOM_BITS_PER_KEY = 4;

  /** Up to this many rows' keys are kept as they are, for sources that take a list. */
  private static final int MAX_LISTED_ROWS = 16_384;

  private final boolean passesNull;
  private final @Nullable Vector extremes;
  private final @Nullable Vector listed;
  private final long low;
  private final long span;
  private final boolean exact;
  private final long[] words;

  private KeyFilter(Summary keys, boolean nullMatches, long maxBytes) {
    passesNull = nullMatches && keys.hasNull;
    extremes = keys.ordered ? Bounds.of(keys.extremes.build()).extremes() : null;
    listed = keys.rows <= MAX_LISTED_ROWS ? keys.listed.build() : null;
    long maxBits = Math.min(maxBytes, Integer.MAX_VALUE) * Byte.SIZE;
    low = extremes instanceof LongVector longs ? longs.values()[0] : 0;
    span = extremes instanceof LongVector longs ? longs.values()[1] - low : -1;
    exact =
        span >= 0
            && span
                < Math.min(maxBits, Math.max(SMALL_BITMAP_BITS, BITMAP_BITS_PER_KEY * keys.rows));
    long bits = exact ? span : Math.min(maxBits, BLOOM_BITS_PER_KEY * keys.rows);
    boolean useful = exact || bits >= MIN_BLOOM_BITS_PER_KEY * keys.rows;
    words = new long[useful ? (int) (bits / Long.SIZE) + 1 : 0];
  }

  /**
   * A filter of the values in {@code keys}, which is read twice.
   *
   * @param nullMatches whether a NULL among the keys lets NULLs through
   * @param maxBytes the most memory to take
   */
  public static KeyFilter of(
      ColumnType type, Iterable<Vector> keys, boolean nullMatches, long maxBytes) {
    Summary summary = new Summary(type);
    keys.forEach(summary::add);
    KeyFilter filter = new KeyFilter(summary, nullMatches, maxBytes);
    if (filter.testsRows()) {
      keys.forEach(filter::add);
    }
    return filter;
  }

  public long byteSize() {
    return (long) Long.BYTES * words.length;
  }

  /** Whether a probe row whose key is NULL can match. */
  public boolean passesNull() {
    return passesNull;
  }

  /** The lowest and the highest key, if there are keys and they have an order. */
  public @Nullable Vector extremes() {
    return extremes;
  }

  /** All keys but NULL, perhaps with duplicates, if they are few. */
  public @Nullable Vector listed() {
    return listed;
  }

  /** Whether no value within the bounds can match. */
  boolean excludes(Bounds bounds) {
    if (passesNull && bounds.mayHaveNulls()) {
      return false;
    } else if (extremes == null) {
      return !bounds.mayHaveValues();
    }
    return !bounds.mayOverlap(extremes, 0, 1);
  }

  /** False if the keys were too many for the memory, so that only their range is known. */
  boolean testsRows() {
    return words.length > 0;
  }

  /** Writes to {@code out} those of the rows that may match, and returns how many they are. */
  int select(Vector values, int[] rows, int count, int[] out) {
    if (values.nulls() == null) {
      return selectValues(values, rows, count, out);
    } else if (!passesNull) {
      return selectValues(values, out, Selections.notNull(values, rows, count, out), out);
    }
    int[] present = new int[count];
    int passed =
        selectValues(values, present, Selections.notNull(values, rows, count, present), present);
    int kept = 0;
    for (int i = 0, next = 0; i < count; i++) {
      int row = rows[i];
      boolean isNext = next < passed && present[next] == row;
      next += isNext ? 1 : 0;
      out[kept] = row;
      kept += isNext || values.isNull(row) ? 1 : 0;
    }
    return kept;
  }

  private int selectValues(Vector values, int[] rows, int count, int[] out) {
    if (!exact) {
      return selectByBloom(values, rows, count, out);
    } else if (values instanceof LongVector longs) {
      return selectByBitmap(longs.values(), rows, count, out);
    }
    // Decimals that came wide are too rare for a loop of their own.
    System.arraycopy(rows, 0, out, 0, count);
    return count;
  }

  private int selectByBitmap(long[] values, int[] rows, int count, int[] out) {
    long[] bitmap = words;
    long first = low;
    long last = span;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long offset = values[row] - first;
      long inside = ~(offset | (last - offset)) >> 63;
      out[kept] = row;
      kept += (int) ((bitmap[(int) ((offset & inside) >>> 6)] >>> offset) & inside & 1);
    }
    return kept;
  }

  private int selectByBloom(Vector values, int[] rows, int count, int[] out) {
    long[] hashes = new long[count];
    Keys.hash(new Vector[] {values}, rows, count, hashes);
    int kept = 0;
    for (int i = 0; i < count; i++) {
      long missing = bloomBits(hashes[i]) & ~words[bloomWord(hashes[i])];
      out[kept] = rows[i];
      kept += (int) (~(missing | -missing) >>> 63);
    }
    return kept;
  }

  private void add(Vector keys) {
    int[] rows = new int[keys.length()];
    int count = Selections.notNull(keys, null, rows.length, rows);
    if (exact && keys instanceof LongVector longs) {
      long[] values = longs.values();
      for (int i = 0; i < count; i++) {
        long offset = values[rows[i]] - low;
        words[(int) (offset >>> 6)] |= 1L << offset;
      }
    } else if (exact) {
      for (int i = 0; i < count; i++) {
        long offset = WideVector.unscaled(keys, rows[i]).longValue() - low;
        words[(int) (offset >>> 6)] |= 1L << offset;
      }
    } else {
      long[] hashes = new long[count];
      Keys.hash(new Vector[] {keys}, rows, count, hashes);
      for (long hash : hashes) {
        words[bloomWord(hash)] |= bloomBits(hash);
      }
    }
  }

  private int bloomWord(long hash) {
    return (int) (((hash >>> 32) * words.length) >>> 32);
  }

  private static long bloomBits(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
  }

  /** What the first pass over the keys finds. */
  private static final class Summary {
    final boolean ordered;
    final VectorBuilder extremes;
    final VectorBuilder listed;
    long rows;
    boolean hasNull;

    Summary(ColumnType type) {
      ordered = type.layout() != ColumnType.Layout.OBJECT;
      extremes = VectorBuilder.of(type, 2);
      listed = VectorBuilder.of(type, 0);
    }

    void add(Vector keys) {
      Bounds bounds = Bounds.of(keys);
      hasNull |= bounds.mayHaveNulls();
      if (bounds.extremes() != null) {
        extremes.append(bounds.extremes(), null, 2);
      }
      rows += keys.length();
      if (rows <= MAX_LISTED_ROWS) {
        int[] present = new int[keys.length()];
        listed.append(keys, present, Selections.notNull(keys, null, present.length, present));
      }
    }
  }
}
