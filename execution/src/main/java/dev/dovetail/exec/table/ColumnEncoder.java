package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how a text column of a {@link MemoryTable} is stored: as codes of one dictionary for all
 * row groups, until that grows too large, and as plain bytes from then on.
 */
final class ColumnEncoder {
  private static final int MAX_ENTRIES = 1 << 17;
  private static final int MAX_BYTES = 8 << 20;
  private static final int BYTES_PER_ENTRY = 32;

  private @Nullable DictionaryBuilder dictionary = new DictionaryBuilder();

  /** The dictionary as it was after the last append that succeeded. */
  private @Nullable TextEntries committed = new DictionaryBuilder().build();

  private int committedSize;

  void commit() {
    committed = dictionary == null ? null : dictionary.build();
    committedSize = dictionary == null ? 0 : dictionary.size();
  }

  /** Forgets the strings of an append that failed. Those before it get the same codes again. */
  void rollBack() {
    dictionary = committed == null ? null : new DictionaryBuilder();
    for (int i = 0; dictionary != null && committed != null && i < committedSize; i++) {
      dictionary.code(committed, i);
    }
  }

  void discard() {
    dictionary = null;
    committed = null;
  }

  /** The heap that the dictionary holds, with the room that it keeps for growing. */
  long byteSize() {
    return dictionary == null
        ? 0
        : 2L * dictionary.byteSize() + (long) BYTES_PER_ENTRY * dictionary.size();
  }

  /** Returns a new row group's values in their stored form. */
  Vector encode(Vector values) {
    if (!(values instanceof TextVector text)) {
      return values;
    }
    if (dictionary != null
        && (dictionary.size() > MAX_ENTRIES || dictionary.byteSize() > MAX_BYTES)) {
      dictionary = null;
    }
    if (dictionary == null) {
      return text.flatten();
    }
    int[] codes = dictionary.codes(text);
    return new TextVector(dictionary.build(), codes, text.nulls(), text.length());
  }

  /** Returns values that were encoded earlier in the form that the column has now. */
  Vector update(Vector stored) {
    if (!(stored instanceof TextVector text) || text.codes() == null) {
      return stored;
    }
    return dictionary == null
        ? text.flatten()
        : new TextVector(dictionary.build(), text.codes(), text.nulls(), text.length());
  }
}
