package dev.dovetail.exec.batch;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A small dictionary that the threads of one scan fill together, so that a column with few values
 * comes with the same codes in all of its batches, whichever split they are from.
 */
public final class SharedDictionary {
  private static final int MAX_ENTRIES = 1024;
  private static final int MAX_BYTES = 64 << 10;

  private final DictionaryBuilder builder = new DictionaryBuilder();
  private final Map<String, Integer> codes = new ConcurrentHashMap<>();
  private volatile boolean outgrown;

  /** Returns text as codes of this dictionary, or null once the column has too many values. */
  public synchronized @Nullable TextVector encode(TextVector text) {
    if (outgrown || text.length > MAX_ENTRIES) {
      return null;
    }
    int[] encoded = builder.codes(text);
    outgrown = builder.size() > MAX_ENTRIES || builder.byteSize() > MAX_BYTES;
    return outgrown ? null : new TextVector(builder.build(), encoded, text.nulls, text.length);
  }

  /**
   * Returns a vector of the given length that holds, at the positions {@code (rows, count)}, the
   * strings that an array does; or null once the column has too many values.
   */
  public @Nullable TextVector encode(
      @Nullable Object[] strings, int length, int @Nullable [] rows, int count) {
    if (outgrown) {
      return null;
    }
    int[] positions = Selections.orAll(rows, count);
    int[] encoded = new int[length];
    boolean[] nulls = null;
    for (int i = 0; i < count; i++) {
      Object value = strings[positions[i]];
      if (value == null) {
        nulls = nulls == null ? new boolean[length] : nulls;
        nulls[positions[i]] = true;
        continue;
      }
      String string = value.toString();
      Integer code = codes.get(string);
      if (code == null) {
        TextVector added = encode((TextVector) ColumnType.VARCHAR.vectorOf(List.of(string)));
        if (added == null) {
          return null;
        }
        code = added.entry(0);
        codes.put(string, code);
      }
      encoded[positions[i]] = code;
    }
    return new TextVector(entries(), encoded, nulls, length);
  }

  private synchronized TextEntries entries() {
    return builder.build();
  }
}
