package dev.dovetail.exec.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Collects values into one vector, growing as needed. For one thread at a time. */
public abstract sealed class VectorBuilder
    permits LongBuilder, DoubleBuilder, TextBuilder, ObjectBuilder {
  /** What the budget allows an operator stays below this. It stops what nothing has counted. */
  private static final long MAX_CAPACITY =
      Math.min(Integer.MAX_VALUE - 16, Runtime.getRuntime().maxMemory() / 4);

  int size;
  int capacity;
  boolean @Nullable [] nulls;

  VectorBuilder(int capacity) {
    this.capacity = capacity;
  }

  /** Creates a builder with room for {@code capacity} values to start with. */
  public static VectorBuilder of(ColumnType type, int capacity) {
    return switch (type.layout()) {
      case LONG, DECIMAL -> new LongBuilder(type, capacity);
      case DOUBLE -> new DoubleBuilder(type, capacity);
      case TEXT -> new TextBuilder(capacity);
      case OBJECT -> new ObjectBuilder(type, capacity);
    };
  }

  public final int size() {
    return size;
  }

  public final void appendNull() {
    reserve(1);
    appendPlaceholder();
    mask()[size - 1] = true;
  }

  /**
   * Appends a boxed value, or another Java form of it, such as a LocalDate or Calcite's
   * milliseconds.
   */
  public final void appendValue(@Nullable Object value) {
    if (value == null) {
      appendNull();
    } else {
      appendObject(value);
    }
  }

  /** Appends one value of a vector of this builder's type. */
  public final void append(Vector source, int position) {
    if (source.isNull(position)) {
      appendNull();
    } else {
      appendOne(source, position);
    }
  }

  /** Appends some values, in any order, of a vector of this builder's type. */
  public final void append(Vector source, int @Nullable [] rows, int count) {
    if (count == 0) {
      return;
    }
    reserve(count);
    boolean[] sourceNulls = source.nulls;
    if (sourceNulls != null) {
      boolean[] mask = mask();
      int[] positions = Selections.orAll(rows, count);
      for (int i = 0; i < count; i++) {
        mask[size + i] = sourceNulls[positions[i]];
      }
    }
    copy(source, rows, count);
    size += count;
  }

  /**
   * Returns the values so far, without copying them. Appending may go on afterwards, and does not
   * change the vector.
   */
  public abstract Vector build();

  /** Returns the bytes of heap that this builder holds. */
  public abstract long byteSize();

  abstract void appendPlaceholder();

  abstract void appendObject(Object value);

  abstract void appendOne(Vector source, int position);

  /** Copies values to where {@code size} points, for which there is room. */
  abstract void copy(Vector source, int @Nullable [] rows, int count);

  /** Makes the arrays of values as long as {@code capacity}. */
  abstract void grow();

  final void reserve(int more) {
    if (more > capacity - size) {
      capacity = grown(capacity, (long) size + more);
      if (nulls != null) {
        nulls = Arrays.copyOf(nulls, capacity);
      }
      grow();
    }
  }

  static int grown(int current, long needed) {
    if (needed > MAX_CAPACITY) {
      throw new DataException(
          "One column of an intermediate result is larger than 2GB, or than a quarter of the heap");
    }
    return (int) Math.min(MAX_CAPACITY, Math.max(needed, 2L * current));
  }

  final long maskBytes() {
    return nulls == null ? 0 : capacity;
  }

  private boolean[] mask() {
    if (nulls == null) {
      nulls = new boolean[capacity];
    }
    return nulls;
  }
}
