package dev.dovetail.exec.batch;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Builds a {@link LongVector}, or a {@link WideVector} once a decimal does not fit a long. */
public final class LongBuilder extends VectorBuilder {
  private final ColumnType type;
  private long[] values;

  /** Where set, overrides {@code values}. */
  private @Nullable BigInteger @Nullable [] wide;

  /** The first {@code filled} elements of {@code wide} are all set. */
  private int filled;

  public LongBuilder(ColumnType type, int capacity) {
    super(capacity);
    this.type = type;
    this.values = new long[capacity];
  }

  public void appendLong(long value) {
    reserve(1);
    values[size++] = value;
  }

  /** Appends an unscaled decimal of any size. */
  public void appendUnscaled(BigInteger value) {
    reserve(1);
    set(size++, value);
  }

  @Override
  @SuppressWarnings("NullAway") // The loop leaves no null among the first size elements.
  public Vector build() {
    if (wide == null) {
      return new LongVector(values, nulls, size);
    }
    for (; filled < size; filled++) {
      if (wide[filled] == null) {
        wide[filled] = BigInteger.valueOf(values[filled]);
      }
    }
    return new WideVector(wide, nulls, size);
  }

  @Override
  public long byteSize() {
    long wideBytes = wide == null ? 0 : (long) WideVector.BYTES_PER_VALUE * size;
    return (long) Long.BYTES * capacity + maskBytes() + wideBytes;
  }

  @Override
  void appendPlaceholder() {
    size++;
  }

  @Override
  void appendObject(Object value) {
    if (type.name() != SqlTypeName.DECIMAL) {
      appendLong(JavaValues.toLong(value, type));
      return;
    }
    BigDecimal decimal = JavaValues.toDecimal(value, type);
    if (decimal.precision() <= JavaValues.LONG_DIGITS) {
      appendLong(JavaValues.unscaledLong(decimal));
    } else {
      appendUnscaled(decimal.unscaledValue());
    }
  }

  @Override
  void appendOne(Vector source, int position) {
    if (source instanceof LongVector longs) {
      appendLong(longs.values[position]);
    } else {
      appendUnscaled(((WideVector) source).values[position]);
    }
  }

  @Override
  void copy(Vector source, int @Nullable [] rows, int count) {
    if (source instanceof WideVector decimals) {
      for (int i = 0; i < count; i++) {
        set(size + i, decimals.values[rows == null ? i : rows[i]]);
      }
      return;
    }
    long[] from = ((LongVector) source).values;
    long[] to = values;
    int start = size;
    if (rows == null) {
      System.arraycopy(from, 0, to, start, count);
    } else {
      for (int i = 0; i < count; i++) {
        to[start + i] = from[rows[i]];
      }
    }
  }

  @Override
  void grow() {
    values = Arrays.copyOf(values, capacity);
    if (wide != null) {
      wide = Arrays.copyOf(wide, capacity);
    }
  }

  private void set(int position, BigInteger value) {
    if (value.bitLength() < Long.SIZE) {
      values[position] = value.longValue();
      return;
    }
    if (wide == null) {
      wide = new BigInteger[capacity];
    }
    wide[position] = value;
  }
}
