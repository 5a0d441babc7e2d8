package dev.dovetail.exec.batch;

import org.jspecify.annotations.Nullable;

/** Integers of every width, booleans (0 or 1), dates, times, intervals and unscaled decimals. */
public final class LongVector extends Vector {
  final long[] values;
  private final @Nullable Sketch sketch;

  public LongVector(long[] values, boolean @Nullable [] nulls, int length) {
    this(values, nulls, length, null);
  }

  private LongVector(
      long[] values, boolean @Nullable [] nulls, int length, @Nullable Sketch sketch) {
    super(nulls, length);
    this.values = values;
    this.sketch = sketch;
  }

  /** Creates a vector without NULLs. */
  public static LongVector of(long... values) {
    return new LongVector(values, null, values.length);
  }

  public long[] values() {
    return values;
  }

  /** Returns the sketch of a vector that a table stores, or else null. */
  public @Nullable Sketch sketch() {
    return sketch;
  }

  /** Returns the same values with a sketch, given their exact bounds. */
  public LongVector withSketch(Bounds bounds) {
    return bounds.extremes() instanceof LongVector extremes
        ? new LongVector(
            values,
            nulls,
            length,
            new Sketch(values, length, extremes.values[0], extremes.values[1]))
        : this;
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
