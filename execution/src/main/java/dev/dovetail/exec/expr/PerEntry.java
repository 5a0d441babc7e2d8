package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * An expression of one text column, computed once for each entry of the column's dictionary and
 * then looked up by code.
 *
 * <p>The table of results is made only after as many rows have come by as the dictionary has
 * entries, so it never much more than doubles the work. If some entry raises an error, the table is
 * given up: perhaps no selected row holds that entry.
 */
final class PerEntry extends Kernel {
  private static final long serialVersionUID = 1L;

  private final int column;

  PerEntry(Kernel expression) {
    super(expression.type, List.of(expression));
    this.column = expression.columns.nth(0);
  }

  @Override
  Vector evaluate(Batch batch, KernelState state) {
    Vector results = table(batch, state).results;
    return results == null
        ? operand(0).evaluate(batch, state)
        : results.gather(slots(batch, state), batch.size());
  }

  @Override
  Batch filter(Batch batch, KernelState state) {
    byte[] passes = table(batch, state).passes;
    if (passes == null) {
      return operand(0).filter(batch, state);
    }
    TextVector text = (TextVector) batch.column(column);
    int size = batch.size();
    int[] passed = state.indexes(size);
    int[] codes = text.codes();
    int count =
        codes != null && text.nulls() == null && batch.selection() == null
            ? Selections.ofCodes(passes, codes, size, passed)
            : select(passes, text, Selections.orAll(batch.selection(), size), size, passed);
    return count == size ? batch : batch.select(Arrays.copyOf(passed, count), count);
  }

  private static int select(byte[] passes, TextVector text, int[] rows, int size, int[] out) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      out[count] = rows[i];
      count += passes[slot(text, rows[i])];
    }
    return count;
  }

  @Override
  boolean mayPass(IntFunction<Bounds> bounds, KernelState state) {
    return operand(0).mayPass(bounds, state);
  }

  private int[] slots(Batch batch, KernelState state) {
    TextVector text = (TextVector) batch.column(column);
    int[] slots = state.indexes(batch.size());
    for (int i = 0; i < batch.size(); i++) {
      slots[i] = slot(text, batch.position(i));
    }
    return slots;
  }

  /** The result for NULL follows those for the entries. */
  private static int slot(TextVector text, int position) {
    return text.isNull(position) ? text.entries().size() : text.entry(position);
  }

  private Results table(Batch batch, KernelState state) {
    Results table = state.state(this, Results::new);
    TextEntries entries = ((TextVector) batch.column(column)).entries();
    if (!entries.isDictionary()) {
      return Results.NONE;
    } else if (entries != table.dictionary) {
      table.reset(entries);
    }
    if (!table.tried) {
      table.rowsSeen += batch.size();
      if (table.rowsSeen > entries.size()) {
        table.tried = true;
        fill(table, entries, state);
      }
    }
    return table;
  }

  private void fill(Results table, TextEntries dictionary, KernelState state) {
    int size = dictionary.size();
    int[] slots = IntStream.rangeClosed(0, size).toArray();
    slots[size] = -1;
    TextEntries plain = TextEntries.of(dictionary.bytes(), dictionary.offsets(), size);
    Vector[] columns = new Vector[column + 1];
    columns[column] = new TextVector(plain, null, null, size).gatherOrNull(slots, size + 1);
    Vector results;
    try {
      results = operand(0).evaluate(new Batch(columns, size + 1), state);
    } catch (DataException e) {
      return;
    }
    table.results = results instanceof TextVector text ? DictionaryBuilder.encode(text) : results;
    if (type.name() == SqlTypeName.BOOLEAN) {
      table.passes = new byte[size + 1];
      for (int i = 0; i <= size; i++) {
        table.passes[i] = results.isNull(i) ? 0 : (byte) ((LongVector) results).values()[i];
      }
    }
  }

  /** The results for the dictionary that was seen last. */
  private static final class Results {
    static final Results NONE = new Results();

    @Nullable TextEntries dictionary;
    long rowsSeen;
    boolean tried;
    @Nullable Vector results;
    byte @Nullable [] passes;

    void reset(TextEntries next) {
      dictionary = next;
      rowsSeen = 0;
      tried = false;
      results = null;
      passes = null;
    }
  }
}
