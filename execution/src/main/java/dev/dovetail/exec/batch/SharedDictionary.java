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
  private static final int RECENT_STRINGS = 128;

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

  /** As {@link #encode(TextVector)}, for boxed values. */
  public @Nullable TextVector encode(@Nullable Object[] strings) {
    if (outgrown) {
      return null;
    }
    int[] encoded = new int[strings.length];
    boolean[] nulls = null;
    // Adapters tend to give the very same objects again.
    String[] recent = new String[RECENT_STRINGS];
    int[] recentCodes = new int[RECENT_STRINGS];
    for (int i = 0; i < strings.length; i++) {
      Object value = strings[i];
      if (value == null) {
        nulls = nulls == null ? new boolean[strings.length] : nulls;
        nulls[i] = true;
        continue;
      }
      String string = value.toString();
      int slot = string.hashCode() & (RECENT_STRINGS - 1);
      if (!string.equals(recent[slot])) {
        recent[slot] = string;
        recentCodes[slot] = code(string);
        if (outgrown) {
          return null;
        }
      }
      encoded[i] = recentCodes[slot];
    }
    return outgrown ? null : new TextVector(entries(), encoded, nulls, strings.length);
  }

  /** Returns a string's code, which means nothing if that outgrew the dictionary. */
  private int code(String string) {
    Integer known = codes.get(string);
    if (known != null) {
      return known;
    }
    TextVector added = encode((TextVector) ColumnType.VARCHAR.vectorOf(List.of(string)));
    if (added == null) {
      return 0;
    }
    codes.put(string, added.entry(0));
    return added.entry(0);
  }

  private synchronized TextEntries entries() {
    return builder.build();
  }
}
