package dev.dovetail.exec.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Builds a {@link DoubleVector}. */
public final class DoubleBuilder extends VectorBuilder {
  private final ColumnType type;
  private double[] values;

  public DoubleBuilder(ColumnType type, int capacity) {
    super(capacity);
    this.type = type;
    this.values = new double[capacity];
  }

  public void appendDouble(double value) {
    reserve(1);
    values[size++] = value;
  }

  @Override
  public DoubleVector build() {
    return new DoubleVector(values, nulls, size);
  }

  @Override
  public long byteSize() {
    return (long) Double.BYTES * capacity + maskBytes();
  }

  @Override
  void appendPlaceholder() {
    size++;
  }

  @Override
  void appendObject(Object value) {
    appendDouble(JavaValues.toDouble(value, type));
  }

  @Override
  void appendOne(Vector source, int position) {
    appendDouble(((DoubleVector) source).values[position]);
  }

  @Override
  void copy(Vector source, int @Nullable [] rows, int count) {
    double[] from = ((DoubleVector) source).values;
    if (rows == null) {
      System.arraycopy(from, 0, values, size, count);
    } else {
      for (int i = 0; i < count; i++) {
        values[size + i] = from[rows[i]];
      }
    }
  }

  @Override
  void grow() {
    values = Arrays.copyOf(values, capacity);
  }
}
