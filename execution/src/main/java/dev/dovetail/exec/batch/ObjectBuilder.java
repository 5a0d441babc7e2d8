package dev.dovetail.exec.batch;

import java.util.Arrays;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Builds an {@link ObjectVector}. */
final class ObjectBuilder extends VectorBuilder {
  private @Nullable Object[] values;
  private long valueBytes;

  ObjectBuilder(int capacity) {
    super(capacity);
    this.values = new Object[capacity];
  }

  @Override
  public Vector build() {
    return new ObjectVector(values, nulls, size);
  }

  @Override
  public long byteSize() {
    return (long) Integer.BYTES * capacity + valueBytes + maskBytes();
  }

  @Override
  void appendPlaceholder() {
    size++;
  }

  @Override
  void appendObject(Object value) {
    reserve(1);
    set(size++, value instanceof byte[] bytes ? new ByteString(bytes) : value);
  }

  @Override
  void appendOne(Vector source, int position) {
    appendValue(((ObjectVector) source).get(position));
  }

  @Override
  void copy(Vector source, int @Nullable [] rows, int count) {
    for (int i = 0; i < count; i++) {
      set(size + i, ((ObjectVector) source).get(rows == null ? i : rows[i]));
    }
  }

  @Override
  void grow() {
    values = Arrays.copyOf(values, capacity);
  }

  private void set(int position, @Nullable Object value) {
    values[position] = value;
    valueBytes += ObjectValues.byteSize(value);
  }
}
