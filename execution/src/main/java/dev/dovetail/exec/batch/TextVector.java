package dev.dovetail.exec.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Text. Position {@code p} holds entry {@code codes[p]} of its entries, or entry {@code p} if there
 * are no codes. Even at a NULL that entry exists.
 *
 * <p>Gathering copies codes, never bytes, so a gathered vector keeps all of its source's entries
 * alive until it is {@linkplain #compact compacted} or appended to a builder.
 */
public final class TextVector extends Vector {
  final TextEntries entries;
  final int @Nullable [] codes;

  public TextVector(
      TextEntries entries, int @Nullable [] codes, boolean @Nullable [] nulls, int length) {
    super(nulls, length);
    this.entries = entries;
    this.codes = codes;
  }

  public TextEntries entries() {
    return entries;
  }

  public int @Nullable [] codes() {
    return codes;
  }

  /** Returns which entry a position holds. */
  public int entry(int position) {
    return codes == null ? position : codes[position];
  }

  /** Returns the string at a position that is not NULL. */
  public String string(int position) {
    return entries.string(entry(position));
  }

  /** Returns the same values without codes, in arrays that have no room to spare. */
  public TextVector flatten() {
    int[] starts = new int[length];
    int[] offsets = new int[length + 1];
    offsets[length] = VectorBuilder.grown(0, locate(starts, offsets));
    return new TextVector(TextEntries.copyOf(entries.bytes, starts, offsets), null, nulls, length);
  }

  /**
   * Writes where each text is, and where it would be if they lay end to end. Returns their bytes.
   */
  private long locate(int[] starts, int[] offsets) {
    long end = 0;
    for (int i = 0; i < length; i++) {
      starts[i] = entries.offsets[entry(i)];
      offsets[i] = (int) end;
      end += variableBytes(i);
    }
    return end;
  }

  @Override
  public Vector compact(int @Nullable [] rows, int count) {
    if (entries.dictionary || (rows == null && count >= entries.size)) {
      return super.compact(rows, count);
    }
    return ((TextVector) (rows == null ? prefix(count) : gather(rows, count))).flatten();
  }

  @Override
  public long byteSize() {
    long bytes = maskBytes() + (codes == null ? 0 : (long) Integer.BYTES * codes.length);
    return entries.dictionary
        ? bytes
        : bytes + entries.bytes.length + (long) Integer.BYTES * entries.offsets.length;
  }

  @Override
  long variableBytes(int position) {
    return isNull(position) ? 0 : entries.byteLength(entry(position));
  }

  @Override
  Vector take(int[] positions, int count, boolean @Nullable [] takenNulls) {
    int[] from = codes;
    if (from == null) {
      return new TextVector(entries, Arrays.copyOf(positions, count), takenNulls, count);
    }
    int[] taken = new int[count];
    for (int i = 0; i < count; i++) {
      taken[i] = from[positions[i]];
    }
    return new TextVector(entries, taken, takenNulls, count);
  }

  @Override
  Vector view(boolean @Nullable [] mask, int count) {
    return new TextVector(entries, codes, mask, count);
  }

  @Override
  Vector placeholder() {
    return new TextVector(TextEntries.BLANK, null, null, 1);
  }
}
