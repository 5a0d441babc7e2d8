package dev.dovetail.exec.window;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DoubleVector;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.ObjectVector;
import dev.dovetail.exec.batch.TimeValues;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.WideVector;
import dev.dovetail.exec.sort.SortKey;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * One end of a RANGE frame that has an offset, such as {@code INTERVAL '3' DAY PRECEDING}. The
 * limit of an exact key is a big integer in the key's own unit, so that no offset overflows.
 */
final class RangeBound {
  /** Stands for an infinite offset: farther than any two exact keys are apart. */
  private static final BigDecimal FAR = BigDecimal.TEN.pow(1000);

  private final PagedRows.Cursor cursor;
  private final SortKey order;
  private final int keyColumn;
  private final int offsetColumn;
  private final ColumnType keyType;
  private final ColumnType offsetType;
  private final boolean isEnd;

  /** 1 if the limit is above the row's key, otherwise -1. */
  private final int sign;

  private long last;

  /** Compares a key with a limit. */
  private interface Limit {
    int compare(Vector keys, int position);
  }

  private RangeBound(
      Window window, Window.Bound bound, boolean isEnd, PagedRows rows, List<ColumnType> types) {
    this.cursor = rows.cursor();
    this.order = window.order().get(0);
    this.keyColumn = order.column();
    this.offsetColumn = bound.offset();
    this.keyType = types.get(keyColumn);
    this.offsetType = types.get(offsetColumn);
    this.isEnd = isEnd;
    this.sign = bound.isPreceding() == order.descending() ? 1 : -1;
  }

  /** The start or end of a window's frames, if it is of this kind. */
  static @Nullable RangeBound of(
      Window window, boolean isEnd, PagedRows rows, List<ColumnType> types) {
    Window.Bound bound = isEnd ? window.upper() : window.lower();
    return window.isRows() || bound.offset() < 0
        ? null
        : new RangeBound(window, bound, isEnd, rows, types);
  }

  /** The bound for each row. A row whose key is NULL has that of its peers, {@code ties}. */
  long[] of(Slice slice, Ranges partitions, long[] ties) {
    Vector keys = slice.batch().column(keyColumn);
    Vector offsets = slice.batch().column(offsetColumn);
    long[] bounds = new long[slice.size()];
    BigDecimal offset = BigDecimal.ZERO;
    BigInteger units = BigInteger.ZERO;
    for (int i = 0; i < bounds.length; i++) {
      if (i == 0 || !Keys.equal(offsets, i - 1, offsets, i)) {
        offset = offset(offsets, i);
        units = inKeyUnits(offset);
      }
      if (keys.isNull(i)) {
        last = ties[i];
      } else {
        Limit limit = limit(keys, i, offset, units);
        last =
            PagedRows.search(
                partitions.starts()[i], partitions.ends()[i], last, row -> isPast(row, limit));
      }
      bounds[i] = last;
    }
    return bounds;
  }

  private boolean isPast(long row, Limit limit) {
    int position = cursor.seek(row);
    Vector keys = cursor.batch().column(keyColumn);
    if (keys.isNull(position)) {
      return !order.nullsFirst();
    }
    int comparison = limit.compare(keys, position);
    return comparison == 0 ? !isEnd : (comparison < 0) == order.descending();
  }

  /** The offset with its sign. An interval is in months or microseconds. */
  private BigDecimal offset(Vector offsets, int row) {
    Object given = offsetType.get(offsets, row);
    BigDecimal offset;
    if (given == null || (given instanceof Number number && !(number.doubleValue() >= 0))) {
      throw Frames.badOffset(given);
    } else if (offsetType.layout() == ColumnType.Layout.LONG) {
      offset = new BigDecimal(WideVector.unscaled(offsets, row));
    } else {
      boolean infinite = Double.isInfinite(((Number) given).doubleValue());
      offset = infinite ? FAR : new BigDecimal(given.toString());
    }
    if (offset.signum() < 0) {
      throw Frames.badOffset(given);
    }
    return sign < 0 ? offset.negate() : offset;
  }

  /** Rounds an offset so that the frame has the same rows. */
  private BigInteger inKeyUnits(BigDecimal offset) {
    long perUnit =
        TimeValues.isMicros(offsetType.name()) ? TimeValues.MICROS_PER_DAY / unitsPerDay() : 1;
    boolean up = isEnd == order.descending();
    return offset
        .movePointRight(keyType.scale())
        .divide(BigDecimal.valueOf(perUnit), 0, up ? RoundingMode.CEILING : RoundingMode.FLOOR)
        .toBigInteger();
  }

  private long unitsPerDay() {
    if (keyType.name() == SqlTypeName.DATE) {
      return 1;
    }
    return TimeValues.MICROS_PER_DAY
        / (TimeValues.isMicros(keyType.name()) ? 1 : TimeValues.MICROS_PER_MILLI);
  }

  private Limit limit(Vector keys, int row, BigDecimal offset, BigInteger units) {
    if (keys instanceof DoubleVector doubles) {
      double key = doubles.values()[row];
      double sum = key + offset.doubleValue();
      double limit = Double.isNaN(sum) && !Double.isNaN(key) ? -key : sum;
      return (others, position) -> Keys.compare(((DoubleVector) others).values()[position], limit);
    } else if (keys instanceof ObjectVector) {
      BigDecimal limit = decimal(keys, row).add(offset);
      return (others, position) -> decimal(others, position).compareTo(limit);
    }
    BigInteger key = WideVector.unscaled(keys, row);
    boolean byCalendar =
        SqlTypeName.YEAR_INTERVAL_TYPES.contains(offsetType.name())
            && SqlTypeName.DATETIME_TYPES.contains(keyType.name());
    BigInteger limit = key.add(byCalendar ? months(key.longValue(), units.longValue()) : units);
    boolean isLong = limit.bitLength() < Long.SIZE;
    long small = limit.longValue();
    return (others, position) ->
        isLong && others instanceof LongVector longs
            ? Long.compare(longs.values()[position], small)
            : WideVector.unscaled(others, position).compareTo(limit);
  }

  /** How long some months are, from a date or a timestamp. */
  private BigInteger months(long key, long months) {
    long day = Math.floorDiv(key, unitsPerDay());
    long days = LocalDate.ofEpochDay(day).plusMonths(months).toEpochDay() - day;
    return BigInteger.valueOf(days).multiply(BigInteger.valueOf(unitsPerDay()));
  }

  private BigDecimal decimal(Vector keys, int row) {
    return new BigDecimal(String.valueOf(keyType.get(keys, row)));
  }
}
