package dev.dovetail.exec.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How values hash and compare, in keys and in expressions alike. Both sides must be of one layout,
 * and decimals of one scale.
 *
 * <p>-0.0 equals 0.0; NaN equals NaN and is above every other number; text orders by code point.
 * NULL equals NULL here, and is highest: callers that want SQL's {@code =} remove NULLs first.
 * Hashes are the same in every process, and all 64 of their bits are good.
 */
public final class Keys {
  /** The hash of NULL. */
  public static final long NULL_HASH = 0x5851F42D4C957F2DL;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
  private static final long SECOND_MULTIPLIER = 0xD6E8FEB86659FD93L;

  private Keys() {}

  /** Returns the hash of a long. No two longs have the same one. */
  public static long hash(long value) {
    long mixed = value * MULTIPLIER;
    mixed = (mixed ^ (mixed >>> 32)) * SECOND_MULTIPLIER;
    return mixed ^ (mixed >>> 32);
  }

  /** Returns the hash of one position. */
  public static long hash(Vector key, int position) {
    if (key.isNull(position)) {
      return NULL_HASH;
    } else if (key instanceof LongVector longs) {
      return hash(longs.values[position]);
    } else if (key instanceof TextVector text) {
      return text.entries.hash(text.entry(position));
    } else if (key instanceof DoubleVector doubles) {
      return hash(sortableBits(doubles.values[position]));
    } else if (key instanceof WideVector wide) {
      return hash(wide.values[position].longValue());
    }
    return hash(ObjectValues.hash(((ObjectVector) key).get(position)));
  }

  /** Sets {@code hashes[i]} to the hash of all key columns at the {@code i}th of the rows. */
  public static void hash(Vector[] keys, int @Nullable [] rows, int count, long[] hashes) {
    int[] positions = Selections.orAll(rows, count);
    Arrays.fill(hashes, 0, count, 0);
    for (Vector key : keys) {
      if (key instanceof LongVector longs) {
        hashLongs(longs, positions, count, hashes);
      } else if (key instanceof TextVector text && text.entries.dictionary) {
        hashCodes(text, positions, count, hashes);
      } else {
        for (int i = 0; i < count; i++) {
          hashes[i] = combine(hashes[i], hash(key, positions[i]));
        }
      }
    }
  }

  /** Returns a long that orders and equals as the double does. */
  public static long sortableBits(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) >>> 1);
  }

  public static int compare(double left, double right) {
    return Double.compare(left + 0.0, right + 0.0);
  }

  /** Orders two values, with NULL highest. */
  public static int compare(Vector left, int i, Vector right, int j) {
    if (left.isNull(i) || right.isNull(j)) {
      return Boolean.compare(left.isNull(i), right.isNull(j));
    } else if (left instanceof LongVector a && right instanceof LongVector b) {
      return Long.compare(a.values[i], b.values[j]);
    } else if (left instanceof TextVector a) {
      TextVector b = (TextVector) right;
      return a.entries.compare(a.entry(i), b.entries, b.entry(j));
    } else if (left instanceof DoubleVector a) {
      return compare(a.values[i], ((DoubleVector) right).values[j]);
    } else if (left instanceof ObjectVector a) {
      return ObjectValues.compare(a.get(i), ((ObjectVector) right).get(j));
    }
    return WideVector.unscaled(left, i).compareTo(WideVector.unscaled(right, j));
  }

  /** Returns whether two values are not distinct. */
  public static boolean equal(Vector left, int i, Vector right, int j) {
    if (left.isNull(i) || right.isNull(j)) {
      return left.isNull(i) == right.isNull(j);
    } else if (left instanceof LongVector a && right instanceof LongVector b) {
      return a.values[i] == b.values[j];
    } else if (left instanceof TextVector a) {
      TextVector b = (TextVector) right;
      return a.entries.equal(a.entry(i), b.entries, b.entry(j));
    } else if (left instanceof ObjectVector a) {
      return ObjectValues.equal(a.get(i), ((ObjectVector) right).get(j));
    }
    return compare(left, i, right, j) == 0;
  }

  /** Returns whether two rows are not distinct in every column. */
  public static boolean equal(Vector[] left, int i, Vector[] right, int j) {
    for (int column = 0; column < left.length; column++) {
      if (!equal(left[column], i, right[column], j)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Keeps those of the pairs {@code (leftRows[i], rightRows[i])} whose values are not distinct,
   * moving them to the front of both arrays.
   *
   * @return how many were kept
   */
  public static int retainEqual(
      Vector left, int[] leftRows, Vector right, int[] rightRows, int count) {
    int kept = 0;
    if (left instanceof LongVector a
        && right instanceof LongVector b
        && a.nulls == null
        && b.nulls == null) {
      long[] x = a.values;
      long[] y = b.values;
      for (int pair = 0; pair < count; pair++) {
        int i = leftRows[pair];
        int j = rightRows[pair];
        leftRows[kept] = i;
        rightRows[kept] = j;
        kept += x[i] == y[j] ? 1 : 0;
      }
      return kept;
    }
    for (int pair = 0; pair < count; pair++) {
      int i = leftRows[pair];
      int j = rightRows[pair];
      leftRows[kept] = i;
      rightRows[kept] = j;
      kept += equal(left, i, right, j) ? 1 : 0;
    }
    return kept;
  }

  /** Leaves the first column's hash as it is, since the hash before it is 0. */
  private static long combine(long before, long hash) {
    return before * MULTIPLIER + hash;
  }

  private static void hashLongs(LongVector key, int[] positions, int count, long[] hashes) {
    long[] values = key.values;
    boolean[] nulls = key.nulls;
    for (int i = 0; i < count; i++) {
      int position = positions[i];
      long hash = nulls != null && nulls[position] ? NULL_HASH : hash(values[position]);
      hashes[i] = combine(hashes[i], hash);
    }
  }

  private static void hashCodes(TextVector key, int[] positions, int count, long[] hashes) {
    long[] entryHashes = key.entries.hashes();
    for (int i = 0; i < count; i++) {
      int position = positions[i];
      long hash = key.isNull(position) ? NULL_HASH : entryHashes[key.entry(position)];
      hashes[i] = combine(hashes[i], hash);
    }
  }
}
