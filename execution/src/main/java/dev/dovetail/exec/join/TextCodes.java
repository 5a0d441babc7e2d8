package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns a text key into exact codes, so that it joins as an integer does: packed with other keys,
 * often through an array, and without comparing bytes. A text that the build side cannot have gets
 * -1.
 */
abstract sealed class TextCodes permits DictionaryText, PackedText {
  /** Null unless a build side's key is text that has such codes. */
  static @Nullable TextCodes of(Vector key, Tasks tasks) {
    if (!(key instanceof TextVector text)) {
      return null;
    }
    return text.entries().isDictionary()
        ? new DictionaryText(text.entries())
        : PackedText.of(text, tasks);
  }

  /** Sets the code at the position of each of some rows. */
  abstract void encode(TextVector text, int[] rows, int count, long[] codes);

  /** A column's codes, at the selected positions. */
  final Vector encode(Batch batch, int column) {
    TextVector text = (TextVector) batch.column(column);
    long[] codes = new long[text.length()];
    encode(text, Selections.orAll(batch.selection(), batch.size()), batch.size(), codes);
    return new LongVector(codes, text.nulls(), codes.length);
  }

  /** The codes of the build side's key itself. */
  final Vector ownCodes(Vector key, Tasks tasks) {
    long[] codes = new long[key.length()];
    tasks.inBlocks(
        codes.length,
        Tasks.blocks(codes.length),
        (block, from, to) -> {
          int[] rows = new int[to - from];
          Arrays.setAll(rows, i -> from + i);
          encode((TextVector) key, rows, rows.length, codes);
        });
    return new LongVector(codes, key.nulls(), codes.length);
  }
}
