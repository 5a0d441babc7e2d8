package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.TextBuilder;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The common functions of text, computed on its bytes. Most give NULL if any operand is NULL. */
final class TextFunction extends Kernel {
  private static final long serialVersionUID = 1L;

  private final Operation operation;

  /** What to compute. */
  enum Operation {
    /** Takes the text, the first position, and perhaps a length. */
    SUBSTRING,
    CONCAT,
    /** Skips NULLs, and gives NULL if there is nothing else. */
    CONCAT_OR_NULL,
    /** Skips NULLs, and never gives one. */
    CONCAT_OR_EMPTY,
    UPPER,
    LOWER,
    LENGTH
  }

  TextFunction(ColumnType type, Operation operation, List<Kernel> operands) {
    super(type, operands);
    this.operation = operation;
  }

  @Override
  Vector evaluate(Batch batch, KernelState state) {
    StopCheck.current().run();
    Operand[] values = new Operand[operands.size()];
    Arrays.setAll(values, i -> operand(i).values(batch, state));
    boolean[] nulls = Operand.nullsOf(values);
    if (operation != Operation.LENGTH) {
      checkSize(values, state);
    }
    return switch (operation) {
      case SUBSTRING -> substring(values, nulls);
      case CONCAT -> concat(values, nulls);
      case CONCAT_OR_NULL -> concat(values, nulls == null ? null : allNull(values));
      case CONCAT_OR_EMPTY -> concat(values, null);
      case UPPER, LOWER -> changeCase(values, nulls);
      case LENGTH -> length(values[0], nulls);
    };
  }

  /** No result is much larger than the operands together. */
  private void checkSize(Operand[] values, KernelState state) {
    int count = values[0].count();
    long bytes = 0;
    for (Operand value : values) {
      if (new Batch(new Vector[] {value.vector()}, count)
          .textsMayExceed(Batch.TARGET_BYTES / values.length)) {
        bytes += value.vector().variableBytes(value.rows(), count);
      }
    }
    Parts.check(bytes, count, count);
    Parts.admit(count == 1 && operation != Operation.SUBSTRING ? bytes : 0, state);
  }

  private static Vector substring(Operand[] values, boolean @Nullable [] nulls) {
    int count = values[0].count();
    TextEntries entries = values[0].text().entries();
    byte[] bytes = entries.bytes();
    int[] starts = new int[count];
    int[] offsets = new int[count + 1];
    for (int i = 0; i < count; i++) {
      int entry = values[0].entry(i);
      int end = entries.offsets()[entry + 1];
      long first = values[1].longs()[values[1].rows()[i]];
      starts[i] = Utf8.skip(bytes, entries.offsets()[entry], end, Math.max(first, 1) - 1);
      if (values.length > 2) {
        long length = values[2].longs()[values[2].rows()[i]];
        if (length < 0 && (nulls == null || !nulls[i])) {
          throw new DataException("Substring error: negative substring length not allowed");
        }
        // Positions before the first character count toward the length.
        end =
            Utf8.skip(bytes, starts[i], end, first < 1 ? Math.max(length + first, 1) - 1 : length);
      }
      offsets[i + 1] = offset((long) offsets[i] + end - starts[i]);
    }
    return new TextVector(TextEntries.copyOf(bytes, starts, offsets), null, nulls, count);
  }

  private static int offset(long offset) {
    if (offset > Integer.MAX_VALUE) {
      throw new DataException("The text of one batch of rows is larger than 2GB");
    }
    return (int) offset;
  }

  private static boolean[] allNull(Operand[] parts) {
    boolean[] nulls = new boolean[parts[0].count()];
    Arrays.fill(nulls, true);
    for (Operand part : parts) {
      for (int i = 0; i < nulls.length; i++) {
        nulls[i] &= part.isNull(i);
      }
    }
    return nulls;
  }

  private static TextVector concat(Operand[] parts, boolean @Nullable [] nulls) {
    int count = parts[0].count();
    int[] ends = new int[count + 1];
    for (Operand part : parts) {
      TextEntries entries = part.text().entries();
      for (int i = 0; i < count; i++) {
        ends[i + 1] =
            offset((long) ends[i + 1] + (part.isNull(i) ? 0 : entries.byteLength(part.entry(i))));
      }
    }
    // Each row's length becomes its start, and moves on to its end as the parts are copied.
    int total = 0;
    for (int i = 1; i <= count; i++) {
      int length = ends[i];
      ends[i] = total;
      total = offset((long) total + length);
    }
    byte[] bytes = new byte[total];
    for (Operand part : parts) {
      TextEntries entries = part.text().entries();
      for (int i = 0; i < count; i++) {
        int entry = part.entry(i);
        int length = part.isNull(i) ? 0 : entries.byteLength(entry);
        System.arraycopy(entries.bytes(), entries.offsets()[entry], bytes, ends[i + 1], length);
        ends[i + 1] += length;
      }
    }
    return new TextVector(TextEntries.of(bytes, ends, count), null, nulls, count);
  }

  private Vector changeCase(Operand[] values, boolean @Nullable [] nulls) {
    TextVector copy = concat(values, nulls);
    byte[] bytes = copy.entries().bytes();
    if (Utf8.swapAsciiCase(bytes, operation == Operation.UPPER ? 'a' : 'A')) {
      return copy;
    }
    TextBuilder result = new TextBuilder(copy.length());
    for (int i = 0; i < copy.length(); i++) {
      if (copy.isNull(i)) {
        result.appendNull();
      } else {
        String text = copy.string(i);
        result.appendString(
            operation == Operation.UPPER
                ? text.toUpperCase(Locale.ROOT)
                : text.toLowerCase(Locale.ROOT));
      }
    }
    return result.build();
  }

  private static Vector length(Operand text, boolean @Nullable [] nulls) {
    TextEntries entries = text.text().entries();
    long[] lengths = new long[text.count()];
    for (int i = 0; i < lengths.length; i++) {
      int entry = text.entry(i);
      lengths[i] =
          Utf8.length(entries.bytes(), entries.offsets()[entry], entries.offsets()[entry + 1]);
    }
    return new LongVector(lengths, nulls, lengths.length);
  }
}
