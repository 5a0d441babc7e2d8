package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how a text column of a {@link MemoryTable} is stored: as codes of one dictionary for all
 * row groups, until that grows too large, and as plain bytes from then on.
 */
final class ColumnEncoder {
  private static final int MAX_ENTRIES = 1 << 17;
  private static final int MAX_BYTES = 16 << 20;

  private @Nullable DictionaryBuilder dictionary = new DictionaryBuilder();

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
