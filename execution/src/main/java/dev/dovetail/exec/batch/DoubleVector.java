package dev.dovetail.exec.batch;

import org.jspecify.annotations.Nullable;

/** Floating-point numbers. A REAL is held as the double of the same value. */
public final class DoubleVector extends Vector {
  final double[] values;

  public DoubleVector(double[] values, boolean @Nullable [] nulls, int length) {
    super(nulls, length);
    this.values = values;
  }

  public double[] values() {
    return values;
  }

  @Override
  public long byteSize() {
    return (long) Double.BYTES * values.length + maskBytes();
  }

  @Override
  Vector take(int[] positions, int count, boolean @Nullable [] takenNulls) {
    double[] from = values;
    double[] taken = new double[count];
    for (int i = 0; i < count; i++) {
      taken[i] = from[positions[i]];
    }
    return new DoubleVector(taken, takenNulls, count);
  }

  @Override
  Vector view(boolean @Nullable [] mask, int count) {
    return new DoubleVector(values, mask, count);
  }

  @Override
  Vector placeholder() {
    return new DoubleVector(new double[1], null, 1);
  }
}
