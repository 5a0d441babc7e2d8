package dev.dovetail.exec.batch;

import org.jspecify.annotations.Nullable;

/** Integers of every width, booleans (0 or 1), dates, times, intervals and unscaled decimals. */
public final class LongVector extends Vector {
  final long[] values;

  public LongVector(long[] values, boolean @Nullable [] nulls, int length) {
    super(nulls, length);
    this.values = values;
  }

  /** Creates a vector without NULLs. */
  public static LongVector of(long... values) {
    return new LongVector(values, null, values.length);
  }

  public long[] values() {
    return values;
  }

  @Override
  public long byteSize() {
    return (long) Long.BYTES * values.length + maskBytes();
  }

  @Override
  Vector take(int[] positions, int count, boolean @Nullable [] takenNulls) {
    long[] from = values;
    long[] taken = new long[count];
    for (int i = 0; i < count; i++) {
      taken[i] = from[positions[i]];
    }
    return new LongVector(taken, takenNulls, count);
  }

  @Override
  Vector view(boolean @Nullable [] mask, int count) {
    return new LongVector(values, mask, count);
  }

  @Override
  Vector placeholder() {
    return of(0);
  }
}
