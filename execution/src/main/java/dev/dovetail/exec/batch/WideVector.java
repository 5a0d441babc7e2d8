package dev.dovetail.exec.batch;

import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Unscaled decimals of which some may not fit a long. One DECIMAL column may come as a {@link
 * LongVector} in one batch and as this in the next; equal values hash and compare alike in both.
 */
public final class WideVector extends Vector {
  /** A reference, a BigInteger and its digits. */
  static final int BYTES_PER_VALUE = 80;

  /** Holds no null, not even at a NULL. */
  final BigInteger[] values;

  public WideVector(BigInteger[] values, boolean @Nullable [] nulls, int length) {
    super(nulls, length);
    this.values = values;
  }

  /** Returns an unscaled value of a decimal column in either of its forms. */
  public static BigInteger unscaled(Vector decimals, int position) {
    return decimals instanceof LongVector longs
        ? BigInteger.valueOf(longs.values[position])
        : ((WideVector) decimals).values[position];
  }

  public BigInteger[] values() {
    return values;
  }

  @Override
  public long byteSize() {
    return (long) BYTES_PER_VALUE * length + maskBytes();
  }

  @Override
  Vector take(int[] positions, int count, boolean @Nullable [] takenNulls) {
    BigInteger[] taken = new BigInteger[count];
    Arrays.setAll(taken, i -> values[positions[i]]);
    return new WideVector(taken, takenNulls, count);
  }

  @Override
  Vector view(boolean @Nullable [] mask, int count) {
    return new WideVector(values, mask, count);
  }

  @Override
  Vector placeholder() {
    return LongVector.of(0);
  }
}
