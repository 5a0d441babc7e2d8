package dev.dovetail.connector.parquet;

import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.SharedDictionary;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values that a column chunk's codes stand for. The code after the last stands for NULL. */
final class Dictionary {
  /** Work for each entry pays if the entries are repeated at least this often. */
  private static final int MIN_VALUES_PER_ENTRY = 4;

  private final Vector entries;
  private @Nullable Vector withNull;

  /** Takes the entries of a chunk that has so many values. */
  Dictionary(Vector stored, long values, SharedDictionary shared) {
    this.entries = stored instanceof TextVector text ? encode(text, values, shared) : stored;
  }

  static boolean isSmall(int size, long values) {
    return size <= values / MIN_VALUES_PER_ENTRY;
  }

  /** Every form has codes, so that gathering copies no text. */
  private static Vector encode(TextVector text, long values, SharedDictionary shared) {
    TextVector common = shared.encode(text);
    if (common != null) {
      return common;
    }
    return isSmall(text.length(), values)
        ? DictionaryBuilder.encode(text)
        : text.gather(Selections.orAll(null, text.length()), text.length());
  }

  int size() {
    return entries.length();
  }

  /** Returns the entries, and after them NULL if that is asked for. */
  Vector entries(boolean andNull) {
    if (!andNull) {
      return entries;
    } else if (withNull == null) {
      int[] positions = Arrays.copyOf(Selections.orAll(null, size() + 1), size() + 1);
      positions[size()] = -1;
      withNull = entries.gatherOrNull(positions, positions.length);
    }
    return withNull;
  }

  /** Checks codes that were read from a page, where none stands for NULL. */
  void check(int[] codes, int count) {
    int last = size() - 1;
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= codes[i] | (last - codes[i]);
    }
    Bytes.check(signs >= 0, "a value is not in its dictionary");
  }

  /** As {@link #check(int[], int)}, for the codes at {@code rows[0..selected)}. */
  void check(int[] codes, int[] rows, int selected) {
    int last = size() - 1;
    int signs = 0;
    for (int i = 0; i < selected; i++) {
      signs |= codes[rows[i]] | (last - codes[rows[i]]);
    }
    Bytes.check(signs >= 0, "a value is not in its dictionary");
  }
}
