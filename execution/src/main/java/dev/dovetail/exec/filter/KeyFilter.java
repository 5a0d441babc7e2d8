package dev.dovetail.exec.filter;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import dev.dovetail.exec.batch.WideVector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a join's finished side, as a test that a row of the other can fail before it is
 * joined.
 *
 * <p>Every filter knows the lowest and highest key, which rule out whole row groups. For single
 * rows, integers in a range that is small, or densely filled, have a {@link KeyBitmap}. Other keys
 * have a {@link BloomFilter}.
 */
public final class KeyFilter implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A bitmap of this many bits stays in a core's cache, however few are set. */
  private static final long SMALL_BITMAP_BITS = 1 << 23;

  /** This many bits cost next to nothing, and make a filter of few keys almost exact. */
  private static final int MIN_BITMAP_BITS = 1 << 16;

  private static final int BITMAP_BITS_PER_KEY = 64;

  /** With fewer bits than this for each key, a Bloom filter lets too much through to pay. */
  private static final int MIN_BLOOM_BITS_PER_KEY = 4;

  /** Up to this many rows' keys are kept as they are, for sources that take a list. */
  private static final int MAX_LISTED_ROWS = 16_384;

  private final boolean passesNull;
  private final @Nullable Vector extremes;
  private final @Nullable Vector listed;
  private final @Nullable KeyBitmap bitmap;
  private final @Nullable BloomFilter bloom;

  private KeyFilter(Summary keys, boolean nullMatches, long maxBytes, boolean mayHash) {
    passesNull = nullMatches && keys.hasNull;
    extremes = keys.ordered ? Bounds.of(keys.extremes.build()).extremes() : null;
    listed = keys.listed == null ? null : keys.listed.build();
    long maxBits = Math.min(maxBytes, Integer.MAX_VALUE) * Byte.SIZE;
    long span = extremes instanceof LongVector longs ? longs.values()[1] - longs.values()[0] : -1;
    long wantedBits = BloomFilter.BITS_PER_KEY * keys.rows;
    long maxSpan = Math.max(SMALL_BITMAP_BITS, BITMAP_BITS_PER_KEY * keys.rows);
    if (span >= 0 && span < Math.min(maxBits / 2, maxSpan)) {
      long bits = Math.min(maxBits / 2, Math.max(MIN_BITMAP_BITS, 2 * wantedBits));
      bitmap = new KeyBitmap(Math.max(span, bits));
      bloom = null;
    } else {
      long bits = mayHash ? Math.min(maxBits, wantedBits) : 0;
      bitmap = null;
      bloom = bits < MIN_BLOOM_BITS_PER_KEY * keys.rows ? null : new BloomFilter(bits);
    }
  }

  /**
   * A filter of the values in {@code keys}, which is read up to three times.
   *
   * @param nullMatches whether a NULL among the keys lets NULLs through
   * @param maxBytes the most memory to take
   */
  public static KeyFilter of(
      ColumnType type, List<Vector> keys, boolean nullMatches, long maxBytes, Tasks tasks) {
    return of(type, keys, nullMatches, maxBytes, true, tasks);
  }

  /** As that. Unless {@code mayHash}, keys that suit no bitmap are known by their range alone. */
  public static KeyFilter of(
      ColumnType type,
      List<Vector> keys,
      boolean nullMatches,
      long maxBytes,
      boolean mayHash,
      Tasks tasks) {
    int shares = tasks.shares(keys.size());
    Summary[] summaries = new Summary[shares];
    tasks.inBlocks(
        keys.size(),
        shares,
        (share, from, to) -> summaries[share] = new Summary(type, keys.subList(from, to)));
    for (int share = 1; share < shares; share++) {
      summaries[0].merge(summaries[share]);
    }
    KeyFilter filter = new KeyFilter(summaries[0], nullMatches, maxBytes, mayHash);
    if (filter.testsRows()) {
      SharedBits.fill(
          tasks,
          shares,
          (share, repairs) -> summaries[share].parts.forEach(part -> filter.add(part, repairs)));
    }
    return filter;
  }

  public long byteSize() {
    return bitmap != null ? bitmap.byteSize() : bloom != null ? bloom.byteSize() : 0;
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
    return !bounds.mayOverlap(extremes, 0, 1) || !bounds.mayHaveAny(listed);
  }

  /** False if the keys were too many, so that only their range is known. */
  boolean testsRows() {
    return bitmap != null || bloom != null;
  }

  /** The rows of a batch whose value in a column may match. */
  public Batch retain(Batch batch, int column) {
    int[] kept = new int[batch.size()];
    return batch.select(kept, select(batch.column(column), batch.selection(), kept.length, kept));
  }

  /** Writes to {@code out} those of the rows that may match, and returns how many they are. */
  int select(Vector values, int @Nullable [] rows, int count, int[] out) {
    if (values.nulls() == null) {
      return selectValues(values, rows, count, out);
    } else if (!passesNull) {
      // Whatever a vector holds at a NULL is safe to test, and few rows are left after that.
      return Selections.notNull(values, out, selectValues(values, rows, count, out), out);
    }
    int[] present = new int[count];
    int passed =
        selectValues(values, present, Selections.notNull(values, rows, count, present), present);
    int kept = 0;
    for (int i = 0, next = 0; i < count; i++) {
      int row = rows == null ? i : rows[i];
      boolean isNext = next < passed && present[next] == row;
      next += isNext ? 1 : 0;
      out[kept] = row;
      kept += isNext || values.isNull(row) ? 1 : 0;
    }
    return kept;
  }

  private int selectValues(Vector values, int @Nullable [] rows, int count, int[] out) {
    if (bitmap != null && values instanceof LongVector longs) {
      return bitmap.select(longs, rows, count, out);
    }
    int[] positions = Selections.orAll(rows, count);
    if (bloom == null) {
      // Decimals that came wide are too rare for a loop of their own.
      System.arraycopy(positions, 0, out, 0, count);
      return count;
    }
    return values instanceof LongVector longs
        ? selectByBloom(bloom, longs.values(), positions, count, out)
        : selectByBloom(bloom, values, positions, count, out);
  }

  private static int selectByBloom(
      BloomFilter bloom, long[] values, int[] rows, int count, int[] out) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      out[kept] = row;
      kept += bloom.mayHave(Keys.hash(values[row]));
    }
    return kept;
  }

  private static int selectByBloom(
      BloomFilter bloom, Vector values, int[] rows, int count, int[] out) {
    long[] hashes = new long[count];
    Keys.hash(new Vector[] {values}, rows, count, hashes);
    int kept = 0;
    for (int i = 0; i < count; i++) {
      out[kept] = rows[i];
      kept += bloom.mayHave(hashes[i]);
    }
    return kept;
  }

  private void add(Vector all, boolean repairs) {
    Vector keys = withoutNulls(all);
    int count = keys.length();
    if (bitmap != null && keys instanceof LongVector longs) {
      bitmap.add(longs.values(), count, repairs);
    } else if (bitmap != null) {
      long[] values = new long[count];
      Arrays.setAll(values, i -> WideVector.unscaled(keys, i).longValue());
      bitmap.add(values, count, repairs);
    } else if (bloom != null) {
      long[] hashes = new long[count];
      Keys.hash(new Vector[] {keys}, null, count, hashes);
      for (long hash : hashes) {
        bloom.add(hash, repairs);
      }
    }
  }

  private static Vector withoutNulls(Vector keys) {
    if (keys.nulls() == null) {
      return keys;
    }
    int[] rows = new int[keys.length()];
    return keys.gather(rows, Selections.notNull(keys, null, rows.length, rows));
  }

  /** What the first pass over the keys finds. */
  private static final class Summary {
    final boolean ordered;
    final ColumnType type;
    final List<Vector> parts;
    VectorBuilder extremes;
    @Nullable VectorBuilder listed;
    long rows;
    boolean hasNull;

    Summary(ColumnType type, List<Vector> parts) {
      ordered = type.layout() != ColumnType.Layout.OBJECT;
      this.type = type;
      this.parts = parts;
      extremes = VectorBuilder.of(type, 2);
      listed = VectorBuilder.of(type, 0);
      for (Vector keys : parts) {
        Bounds bounds = Bounds.of(keys);
        add(keys.length(), bounds.mayHaveNulls(), bounds.extremes(), keys);
      }
    }

    void merge(Summary other) {
      add(
          other.rows,
          other.hasNull,
          other.extremes.build(),
          other.listed == null ? null : other.listed.build());
    }

    private void add(long count, boolean nulls, @Nullable Vector outermost, @Nullable Vector all) {
      hasNull |= nulls;
      if (outermost != null) {
        extremes.append(outermost, null, outermost.length());
      }
      if (extremes.size() > 2 && extremes.byteSize() > Batch.TARGET_BYTES) {
        Vector both = requireNonNull(Bounds.of(extremes.build()).extremes());
        extremes = VectorBuilder.of(type, 2);
        extremes.append(both, null, 2);
      }
      rows += count;
      if (listed == null
          || all == null
          || rows > MAX_LISTED_ROWS
          || listed.byteSize() > Batch.MAX_BYTES) {
        listed = null;
      } else {
        Vector present = withoutNulls(all);
        listed.append(present, null, present.length());
      }
    }
  }
}
