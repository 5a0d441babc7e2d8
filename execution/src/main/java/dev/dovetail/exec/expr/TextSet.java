package dev.dovetail.exec.expr;

import dev.dovetail.collect.ValueSet;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.TextBuilder;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of text, held as the ascending strings at which membership changes. The string just above
 * {@code s} is {@code s} and a zero byte, so every range can be made to include only its low end.
 */
final class TextSet implements Match.Matcher {
  private static final long serialVersionUID = 1L;

  private static final int SIGNATURES = 1024;
  private static final int HEAD_BYTES = 7;

  private final byte[][] changes;

  /** The {@link #head} of each change. */
  private final long[] heads;

  /** Whether the set holds all strings but some, rather than only some. */
  private final boolean holdsOthers;

  /** Marks the signatures of those "some"; a string with another needs no search. */
  private final boolean[] signatures = new boolean[SIGNATURES];

  TextSet(ValueSet<ByteString> ranges) {
    List<byte[]> ends = new ArrayList<>();
    if (ranges.startsInside()) {
      ends.add(new byte[0]);
    }
    for (ValueSet.Cut<ByteString> cut : ranges.cuts()) {
      ends.add(
          Arrays.copyOf(cut.value().getBytes(), cut.value().length() + (cut.isAbove() ? 1 : 0)));
    }
    this.changes = ends.toArray(new byte[0][]);
    this.heads = new long[changes.length];
    for (int i = 0; i < heads.length; i++) {
      heads[i] = head(TextEntries.of(changes[i], new int[] {0, changes[i].length}, 1), 0);
    }
    this.holdsOthers = changes.length % 2 == 1;
    if ((holdsOthers ? ranges.complement() : ranges).isPoints()) {
      for (int i = holdsOthers ? 1 : 0; i < changes.length; i += 2) {
        signatures[signature(changes[i], 0, changes[i].length)] = true;
      }
    } else {
      Arrays.fill(signatures, true);
    }
  }

  private static int signature(byte[] text, int from, int to) {
    return from == to
        ? 0
        : (((to - from) * 37 + text[from]) * 37 + text[to - 1]) & (SIGNATURES - 1);
  }

  @Override
  public int select(Operand values, int[] out) {
    TextEntries entries = values.text().entries();
    int count = 0;
    for (int i = 0; i < values.count(); i++) {
      int entry = values.entry(i);
      boolean contains =
          signatures[
                  signature(
                      entries.bytes(), entries.offsets()[entry], entries.offsets()[entry + 1])]
              ? changesUpTo(entries, entry) % 2 == 1
              : holdsOthers;
      out[count] = i;
      count += contains ? 1 : 0;
    }
    return count;
  }

  @Override
  public boolean mayMatch(Vector extremes) {
    TextVector text = (TextVector) extremes;
    int low = changesUpTo(text.entries(), text.entry(0));
    return low % 2 == 1 || changesUpTo(text.entries(), text.entry(1)) > low;
  }

  @Override
  public @Nullable Vector listed() {
    if (holdsOthers || changes.length / 2 > Bounds.MAX_SOUGHT_VALUES) {
      return null;
    }
    TextBuilder strings = new TextBuilder(changes.length / 2);
    for (int i = 0; i < changes.length; i += 2) {
      byte[] low = changes[i];
      if (!Arrays.equals(changes[i + 1], Arrays.copyOf(low, low.length + 1))) {
        return null;
      }
      strings.appendBytes(low, 0, low.length);
    }
    return strings.build();
  }

  /** Counts the changes at or below an entry: an odd number means that it is in the set. */
  private int changesUpTo(TextEntries entries, int entry) {
    if (heads.length == 0) {
      return 0;
    }
    long head = head(entries, entry);
    int count = 0;
    for (int length = heads.length; length > 1; length -= length / 2) {
      // Arithmetic, since a branch here would be unpredictable.
      count += length / 2 & (int) ~((head - heads[count + length / 2 - 1]) >> 63);
    }
    count += (int) (~(head - heads[count]) >>> 63);
    boolean mayTie =
        entries.byteLength(entry) > HEAD_BYTES && count > 0 && heads[count - 1] == head;
    return mayTie ? changesUpTo(entries, entry, count) : count;
  }

  /** Counts by comparing whole strings, among the first {@code most} changes. */
  private int changesUpTo(TextEntries entries, int entry, int most) {
    int from = entries.offsets()[entry];
    int to = entries.offsets()[entry + 1];
    int low = 0;
    int high = most;
    while (low < high) {
      int middle = (low + high) >>> 1;
      byte[] change = changes[middle];
      if (Arrays.compareUnsigned(change, 0, change.length, entries.bytes(), from, to) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * Returns a string's first bytes and then its length, as a number that is not negative. Strings
   * order as their heads do, and only longer ones can differ and have equal heads.
   */
  private static long head(TextEntries entries, int entry) {
    return entries.word(entry, 0) >>> 8 << 4 | Math.min(entries.byteLength(entry), HEAD_BYTES + 1);
  }
}
