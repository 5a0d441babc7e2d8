package dev.dovetail.exec.batch;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column. A vector knows its layout but not its SQL type; see {@link ColumnType}.
 *
 * <p>Arrays may be longer than {@link #length}. What they hold at a NULL is unspecified.
 */
public abstract sealed class Vector implements Serializable
    permits LongVector, WideVector, DoubleVector, TextVector, ObjectVector {
  private static final long serialVersionUID = 1L;

  final int length;
  final boolean @Nullable [] nulls;

  Vector(boolean @Nullable [] nulls, int length) {
    this.nulls = nulls;
    this.length = length;
  }

  public final int length() {
    return length;
  }

  /** Returns which positions are NULL. No mask means no NULL; a mask need not hold any. */
  public final boolean @Nullable [] nulls() {
    return nulls;
  }

  public final boolean isNull(int position) {
    return nulls != null && nulls[position];
  }

  /** Returns the values at {@code positions[0..count)}, which may repeat and be in any order. */
  public final Vector gather(int[] positions, int count) {
    return take(positions, count, gatherNulls(positions, count));
  }

  /** As {@link #gather}, but null stands for all positions. */
  public final Vector select(int @Nullable [] positions, int count) {
    return positions == null ? this : gather(positions, count);
  }

  /** As {@link #gather}, but a position of -1 gives NULL. */
  public final Vector gatherOrNull(int[] positions, int count) {
    boolean[] padded = new boolean[count];
    int[] valid = new int[count];
    boolean any = false;
    for (int i = 0; i < count; i++) {
      int position = positions[i];
      valid[i] = Math.max(position, 0);
      padded[i] = position < 0 || isNull(position);
      any |= padded[i];
    }
    return (length == 0 ? placeholder() : this).take(valid, count, any ? padded : null);
  }

  /** Returns the first {@code count} values, without copying them. */
  public final Vector prefix(int count) {
    return count == length ? this : view(nulls, count);
  }

  /** Returns the same values, without a mask unless one of them is NULL. */
  public final Vector withoutEmptyMask() {
    for (int i = 0; nulls != null && i < length; i++) {
      if (nulls[i]) {
        return this;
      }
    }
    return nulls == null ? this : view(null, length);
  }

  /** Returns one value {@code count} times. */
  public final Vector repeat(int position, int count) {
    int[] positions = new int[count];
    Arrays.fill(positions, position);
    return gather(positions, count);
  }

  /** Returns the given rows in a vector that holds no memory that they do not need. */
  public Vector compact(int @Nullable [] rows, int count) {
    if (rows == null && count == length) {
      return this;
    }
    return gather(Selections.orAll(rows, count), count);
  }

  /** Returns the bytes of heap that keeping this vector keeps, a table's dictionary aside. */
  public abstract long byteSize();

  /** Returns the bytes of the text or object at a position; 0 for a value of fixed width. */
  long variableBytes(int position) {
    return 0;
  }

  /** Returns the bytes of the texts or objects in some rows, each counted as often as it occurs. */
  public final long variableBytes(int @Nullable [] rows, int count) {
    long bytes = 0;
    if (this instanceof TextVector || this instanceof ObjectVector) {
      for (int i = 0; i < count; i++) {
        bytes += variableBytes(rows == null ? i : rows[i]);
      }
    }
    return bytes;
  }

  /** Copies the values at the positions into a vector with the given mask. */
  abstract Vector take(int[] positions, int count, boolean @Nullable [] takenNulls);

  /** Returns a vector that shares this one's values. */
  abstract Vector view(boolean @Nullable [] mask, int count);

  /** Returns a vector of this layout with one arbitrary value. */
  abstract Vector placeholder();

  final long maskBytes() {
    return nulls == null ? 0 : nulls.length;
  }

  private boolean @Nullable [] gatherNulls(int[] positions, int count) {
    boolean[] mask = nulls;
    if (mask == null) {
      return null;
    }
    boolean[] gathered = new boolean[count];
    boolean any = false;
    for (int i = 0; i < count; i++) {
      boolean isNull = mask[positions[i]];
      gathered[i] = isNull;
      any |= isNull;
    }
    return any ? gathered : null;
  }

  /** Java serialization, which carries runtime filters to a cluster, uses {@link BatchCodec}. */
  final Object writeReplace() {
    ByteBuffer bytes = BatchCodec.encode(new Batch(new Vector[] {this}, length));
    byte[] copy = new byte[bytes.remaining()];
    bytes.get(copy);
    return new Encoded(copy);
  }

  private record Encoded(byte[] bytes) implements Serializable {
    private Object readResolve() {
      return BatchCodec.decode(ByteBuffer.wrap(bytes)).column(0);
    }
  }
}
