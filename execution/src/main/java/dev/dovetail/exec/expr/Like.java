package dev.dovetail.exec.expr;

import dev.dovetail.estimate.LikePattern;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** LIKE or NOT LIKE with a fixed pattern. */
record Like(LikePattern pattern, boolean negated) implements Match.Matcher {
  /** Takes the text, the pattern and perhaps an escape character. */
  static Kernel of(List<Kernel> operands, boolean negated) {
    boolean escapes = operands.size() > 2;
    String pattern = Constant.text(operands.get(1));
    String escape = escapes ? Constant.text(operands.get(2)) : null;
    if (pattern != null && (escape != null || !escapes)) {
      return new Match(operands.get(0), new Like(compile(pattern, escape), negated));
    }
    return RowFunction.strict(
        ColumnType.BOOLEAN,
        operands,
        arguments -> {
          byte[] text = ((String) arguments[0]).getBytes(StandardCharsets.UTF_8);
          return compile((String) arguments[1], escapes ? (String) arguments[2] : null)
                  .matches(text, 0, text.length, StopCheck.current())
              != negated;
        });
  }

  private static LikePattern compile(String pattern, @Nullable String escape) {
    try {
      return new LikePattern(pattern, escape);
    } catch (IllegalArgumentException e) {
      throw new DataException(String.valueOf(e.getMessage()), e);
    }
  }

  @Override
  public int select(Operand values, int[] out) {
    byte[] bytes = values.text().entries().bytes();
    int[] offsets = values.text().entries().offsets();
    Runnable stopCheck = StopCheck.current();
    // One search through texts that lie end to end costs less than one for each.
    boolean isFlat = values.isDense() && values.text().codes() == null;
    int firstEnd = -1;
    int count = 0;
    for (int i = 0; i < values.count(); i++) {
      int entry = values.entry(i);
      int from = offsets[entry];
      int to = offsets[entry + 1];
      if (isFlat && firstEnd <= from) {
        firstEnd = pattern.skipTexts(bytes, from, offsets[values.count()]);
      }
      out[count] = i;
      count += (firstEnd <= to && pattern.matches(bytes, from, to, stopCheck)) == negated ? 0 : 1;
    }
    return count;
  }

  @Override
  public boolean mayMatch(Vector extremes) {
    TextVector text = (TextVector) extremes;
    return negated || (compareStart(text, 0) <= 0 && compareStart(text, 1) >= 0);
  }

  private int compareStart(TextVector text, int position) {
    byte[] prefix = pattern.prefix();
    TextEntries entries = text.entries();
    int from = entries.offsets()[text.entry(position)];
    int length = Math.min(prefix.length, entries.byteLength(text.entry(position)));
    return Arrays.compareUnsigned(entries.bytes(), from, from + length, prefix, 0, prefix.length);
  }
}
