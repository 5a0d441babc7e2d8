package dev.dovetail.exec.expr;

import dev.dovetail.collect.ValueSet;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Sketch;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.WideVector;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ranges of integers, dates or unscaled decimals. */
final class NumberSet implements Match.Matcher {
  private static final long serialVersionUID = 1L;

  private static final int BITMAP_BITS = 1 << 16;

  private static final BigDecimal LOWEST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal PAST_HIGHEST =
      BigDecimal.valueOf(Long.MAX_VALUE).add(BigDecimal.ONE);
  private static final ValueSet<BigDecimal> BEYOND_LONGS =
      ValueSet.between(LOWEST, BigDecimal.valueOf(Long.MAX_VALUE)).complement();

  private final ValueSet<BigDecimal> ranges;

  /** The longs in the set, as ascending inclusive ranges. */
  private final long[] lows;

  private final long[] highs;
  private final long @Nullable [] bitmap;

  /** The ends of the ranges may have fractions. */
  NumberSet(ValueSet<BigDecimal> ranges) {
    this.ranges = ranges;
    List<ValueSet.Cut<BigDecimal>> cuts = ranges.cuts();
    long[] starts = new long[cuts.size() / 2 + 1];
    long[] ends = new long[starts.length];
    int count = 0;
    for (int i = ranges.startsInside() ? -1 : 0; i < cuts.size(); i += 2) {
      BigDecimal start = i < 0 ? LOWEST : firstPast(cuts.get(i)).max(LOWEST);
      BigDecimal end =
          i + 1 == cuts.size() ? PAST_HIGHEST : firstPast(cuts.get(i + 1)).min(PAST_HIGHEST);
      if (start.compareTo(end) < 0) {
        starts[count] = start.longValue();
        ends[count++] = end.subtract(BigDecimal.ONE).longValue();
      }
    }
    this.lows = Arrays.copyOf(starts, count);
    this.highs = Arrays.copyOf(ends, count);
    this.bitmap = count < 2 ? null : bitmap(lows, highs);
  }

  /** Returns the lowest integer above a cut. */
  private static BigDecimal firstPast(ValueSet.Cut<BigDecimal> cut) {
    return cut.isAbove()
        ? cut.value().setScale(0, RoundingMode.FLOOR).add(BigDecimal.ONE)
        : cut.value().setScale(0, RoundingMode.CEILING);
  }

  /** Returns a bitmap of the values' lowest bits, or null if most of it would be set. */
  private static long @Nullable [] bitmap(long[] lows, long[] highs) {
    long[] bits = new long[BITMAP_BITS / Long.SIZE];
    long set = 0;
    for (int i = 0; i < lows.length; i++) {
      long span = highs[i] - lows[i];
      set += span + 1;
      if (span < 0 || span > BITMAP_BITS || set > BITMAP_BITS / 2) {
        return null;
      }
      for (long offset = 0; offset <= span; offset++) {
        int bit = (int) (lows[i] + offset) & (BITMAP_BITS - 1);
        bits[bit / Long.SIZE] |= 1L << bit;
      }
    }
    return bits;
  }

  @Override
  public int select(Operand values, int[] out) {
    int count = 0;
    if (values.vector() instanceof WideVector wide) {
      for (int i = 0; i < values.count(); i++) {
        if (ranges.contains(new BigDecimal(wide.values()[values.rows()[i]]))) {
          out[count++] = i;
        }
      }
    } else if (lows.length == 1) {
      Sketch sketch = ((LongVector) values.vector()).sketch();
      if (sketch != null && values.isDense()) {
        return sketch.selectBetween(lows[0], highs[0], values.count(), out);
      }
      return sketch != null && sketch.isExact()
          ? sketch.selectBetween(lows[0], highs[0], values.rows(), values.count(), out)
          : selectArc(values, lows[0], highs[0], out);
    } else if (lows.length == 2 && lows[0] == Long.MIN_VALUE && highs[1] == Long.MAX_VALUE) {
      return selectArc(values, lows[1], highs[0], out);
    } else if (bitmap != null) {
      return selectInBitmap(values, bitmap, out);
    } else {
      long[] longs = values.longs();
      for (int i = 0; i < values.count(); i++) {
        long value = longs[values.rows()[i]];
        out[count] = i;
        count += overlaps(value, value) ? 1 : 0;
      }
    }
    return count;
  }

  @Override
  public boolean mayMatch(Vector extremes) {
    return !(extremes instanceof LongVector longs)
        || overlaps(longs.values()[0], longs.values()[1]);
  }

  @Override
  public @Nullable Vector listed() {
    return Arrays.equals(lows, highs) && ranges.intersection(BEYOND_LONGS).isEmpty()
        ? LongVector.of(lows)
        : null;
  }

  private boolean overlaps(long low, long high) {
    int found = Arrays.binarySearch(highs, low);
    int first = found < 0 ? -found - 1 : found;
    return first < lows.length && lows[first] <= high;
  }

  /**
   * Selects the values met in counting up from {@code first} to {@code last}, wrapping around if
   * need be. Either that arc or the rest of the circle is shorter than 2^63, and for such an arc
   * two signs tell, without a branch, whether a value is on it.
   */
  private static int selectArc(Operand values, long first, long last, int[] out) {
    boolean isShort = last - first >= 0;
    long start = isShort ? first : last + 1;
    long span = isShort ? last - first : first - last - 2;
    int flip = isShort ? 1 : 0;
    long[] longs = values.longs();
    int[] rows = values.rows();
    int size = values.count();
    int count = 0;
    boolean isDense = values.isDense();
    for (int i = 0; i < size; i++) {
      long offset = longs[isDense ? i : rows[i]] - start;
      out[count] = i;
      count += (int) ((offset | (span - offset)) >>> 63) ^ flip;
    }
    return count;
  }

  private int selectInBitmap(Operand values, long[] bits, int[] out) {
    long start = lows[0];
    long span = highs[highs.length - 1] - start;
    // Values that lie close together have a bit each. Otherwise a set bit only calls for a search.
    boolean isExact = span >= 0 && span < BITMAP_BITS;
    long[] longs = values.longs();
    int[] rows = values.rows();
    int size = values.count();
    int count = 0;
    for (int i = 0; i < size; i++) {
      long value = longs[rows[i]];
      long inside = isExact ? ~((value - start) | (span - (value - start))) >>> 63 : 1;
      out[count] = i;
      count += (int) ((bits[((int) value & (BITMAP_BITS - 1)) / Long.SIZE] >>> value) & inside);
    }
    if (isExact) {
      return count;
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      long value = longs[rows[out[i]]];
      out[kept] = out[i];
      kept += overlaps(value, value) ? 1 : 0;
    }
    return kept;
  }
}
