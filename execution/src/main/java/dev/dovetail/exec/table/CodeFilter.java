package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Applies a predicate on one column to the codes in which a file stores it. The predicate is tested
 * once for each entry of the dictionary. If none passes, not even the codes are read.
 */
final class CodeFilter {
  private final Expression.Filter predicate;
  private final int column;
  private @Nullable Vector dictionary;
  private int passing;

  /** 1 for each entry that passes. Null if one raised an error, which no row may come to. */
  private byte @Nullable [] passes;

  private int[] scratch = new int[0];

  CodeFilter(Expression.Filter predicate, int column) {
    this.predicate = predicate;
    this.column = column;
  }

  /** Returns the rows that pass, or null if their values have to be tested. */
  @Nullable Batch apply(SelectedRows selected) {
    Batch batch = selected.batch();
    Split.Coded coded = selected.coded(column);
    if (coded == null) {
      return null;
    }
    Vector entries = coded.dictionary();
    if (entries != dictionary) {
      test(entries);
    }
    if (passes == null) {
      return null;
    } else if (passing == 0 || passing == passes.length) {
      return passing == 0 ? batch.select(scratch, 0) : batch;
    }
    int[] rows = selected.positions();
    int size = batch.size();
    scratch = scratch.length < size ? new int[size] : scratch;
    int[] codes = coded.codes(rows, size);
    int count =
        rows == null
            ? Selections.ofCodes(passes, codes, size, scratch)
            : select(passes, codes, rows, size, scratch);
    return count == size ? batch : batch.select(Arrays.copyOf(scratch, count), count);
  }

  private void test(Vector entries) {
    dictionary = entries;
    Vector[] columns = new Vector[column + 1];
    columns[column] = entries;
    try {
      Batch passed = predicate.apply(new Batch(columns, entries.length()));
      passes = flags(passed, entries.length());
      passing = passed.size();
    } catch (DataException e) {
      passes = null;
    }
  }

  private static byte[] flags(Batch passed, int size) {
    byte[] flags = new byte[size];
    for (int i = 0; i < passed.size(); i++) {
      flags[passed.position(i)] = 1;
    }
    return flags;
  }

  private static int select(byte[] passes, int[] codes, int[] rows, int size, int[] out) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      out[count] = i;
      count += passes[codes[rows[i]]];
    }
    return count;
  }
}
