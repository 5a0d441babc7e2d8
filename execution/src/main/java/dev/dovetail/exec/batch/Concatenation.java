package dev.dovetail.exec.batch;

import dev.dovetail.collect.Each;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies one column of several batches into one vector. Each batch's place is known beforehand, so
 * any thread may copy any of them.
 */
final class Concatenation {
  private final List<Batch> parts;
  private final int column;

  /** The first row of each part, and then the number of rows. */
  private final int[] starts;

  private final int size;
  private final boolean @Nullable [] nulls;
  private final Target target;

  /** How a part's values are copied, and the vector once all are. */
  private record Target(IntConsumer copy, Supplier<Vector> vector) {}

  private Concatenation(ColumnType type, List<Batch> parts, int column, int[] starts) {
    this.parts = parts;
    this.column = column;
    this.starts = starts;
    size = starts[parts.size()];
    nulls = Each.any(parts, p -> p.column(column).nulls != null) ? new boolean[size] : null;
    target = parts.isEmpty() ? built(type) : target(type);
  }

  static Batch of(List<ColumnType> types, List<Batch> batches, Tasks tasks) {
    List<Batch> parts = Each.filter(batches, batch -> batch.size() > 0);
    int[] starts = new int[parts.size() + 1];
    for (int i = 0; i < parts.size(); i++) {
      starts[i + 1] = VectorBuilder.grown(0, (long) starts[i] + parts.get(i).size());
    }
    Concatenation[] columns = new Concatenation[types.size()];
    // Clearing a new array takes as long as filling it.
    tasks.run(columns.length, c -> columns[c] = new Concatenation(types.get(c), parts, c, starts));
    tasks.inBlocks(
        parts.size(),
        tasks.shares(parts.size()),
        (share, from, to) -> {
          for (Concatenation column : columns) {
            for (int part = from; part < to; part++) {
              column.copy(part);
            }
          }
        });
    Vector[] vectors = new Vector[columns.length];
    Arrays.setAll(vectors, c -> columns[c].target.vector.get());
    return new Batch(vectors, starts[parts.size()]);
  }

  private Target target(ColumnType type) {
    if (areAll(LongVector.class)) {
      long[] values = new long[size];
      return new Target(
          part -> copyArray(((LongVector) dense(part)).values, values, part),
          () -> new LongVector(values, nulls, size));
    } else if (areAll(DoubleVector.class)) {
      double[] values = new double[size];
      return new Target(
          part -> copyArray(((DoubleVector) dense(part)).values, values, part),
          () -> new DoubleVector(values, nulls, size));
    } else if (areAll(TextVector.class)) {
      TextEntries dictionary = sharedDictionary();
      return dictionary == null ? bytes() : codes(dictionary);
    }
    return built(type);
  }

  /** Objects and wide decimals are too rare to be worth sharing out. */
  private Target built(ColumnType type) {
    VectorBuilder builder = VectorBuilder.of(type, size);
    parts.forEach(part -> builder.append(part.column(column), part.selection(), part.size()));
    return new Target(part -> {}, builder::build);
  }

  private void copy(int part) {
    Batch rows = parts.get(part);
    boolean[] from = rows.column(column).nulls;
    if (from != null && nulls != null) {
      for (int i = 0; i < rows.size(); i++) {
        nulls[starts[part] + i] = from[rows.position(i)];
      }
    }
    target.copy.accept(part);
  }

  /** The dictionary that all values but NULL come from, if there is one. */
  private @Nullable TextEntries sharedDictionary() {
    TextEntries shared = null;
    for (int part = 0; part < parts.size(); part++) {
      TextEntries entries = text(part).entries;
      if (entries != shared && hasValues(parts.get(part))) {
        if (shared != null || !entries.dictionary) {
          return null;
        }
        shared = entries;
      }
    }
    return shared;
  }

  private boolean hasValues(Batch rows) {
    for (int i = 0; i < rows.size(); i++) {
      if (!rows.column(column).isNull(rows.position(i))) {
        return true;
      }
    }
    return false;
  }

  private Target codes(TextEntries dictionary) {
    int[] codes = new int[size];
    return new Target(
        part -> {
          Batch rows = parts.get(part);
          TextVector text = text(part);
          for (int i = 0; text.entries == dictionary && i < rows.size(); i++) {
            codes[starts[part] + i] = text.entry(rows.position(i));
          }
        },
        () -> new TextVector(dictionary, codes, nulls, size));
  }

  private Target bytes() {
    int[] firstBytes = new int[parts.size() + 1];
    for (int part = 0; part < parts.size(); part++) {
      Batch rows = parts.get(part);
      int[] offsets = text(part).entries.offsets;
      long length =
          isFlat(part)
              ? offsets[rows.size()] - offsets[0]
              : text(part).variableBytes(rows.selection(), rows.size());
      firstBytes[part + 1] = VectorBuilder.grown(0, firstBytes[part] + length);
    }
    byte[] bytes = new byte[firstBytes[parts.size()]];
    int[] offsets = new int[size + 1];
    int[] longest = new int[parts.size()];
    return new Target(
        part -> longest[part] = copyBytes(part, bytes, firstBytes[part], offsets),
        () -> {
          TextEntries entries = TextEntries.of(bytes, offsets, size);
          entries.maxByteLength = Arrays.stream(longest).max().orElse(0);
          return new TextVector(entries, null, nulls, size);
        });
  }

  /** Returns the length of the part's longest text. */
  private int copyBytes(int part, byte[] bytes, int first, int[] offsets) {
    Batch rows = parts.get(part);
    TextVector text = text(part);
    TextEntries from = text.entries;
    boolean isFlat = isFlat(part);
    int end = first;
    int longest = 0;
    for (int i = 0; i < rows.size(); i++) {
      int position = rows.position(i);
      int entry = text.entry(position);
      int length = text.isNull(position) ? 0 : from.byteLength(entry);
      if (!isFlat) {
        System.arraycopy(from.bytes, from.offsets[entry], bytes, end, length);
      }
      end += length;
      offsets[starts[part] + i + 1] = end;
      longest = Math.max(longest, length);
    }
    if (isFlat) {
      System.arraycopy(from.bytes, from.offsets[0], bytes, first, end - first);
    }
    return longest;
  }

  /** Whether a part's texts lie end to end. */
  private boolean isFlat(int part) {
    TextVector text = text(part);
    return text.codes == null && text.nulls == null && parts.get(part).selection() == null;
  }

  private TextVector text(int part) {
    return (TextVector) parts.get(part).column(column);
  }

  private boolean areAll(Class<? extends Vector> layout) {
    return Each.all(parts, part -> layout.isInstance(part.column(column)));
  }

  private Vector dense(int part) {
    Batch rows = parts.get(part);
    int[] selection = rows.selection();
    return selection == null
        ? rows.column(column)
        : rows.column(column).take(selection, rows.size(), null);
  }

  private void copyArray(Object from, Object to, int part) {
    System.arraycopy(from, 0, to, starts[part], starts[part + 1] - starts[part]);
  }
}
