package dev.dovetail.exec.foreign;

import com.google.common.primitives.Longs;
import dev.dovetail.exec.batch.DataException;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The window functions that return another row's value: LEAD, LAG and the n-th of a frame. */
final class Navigation {
  private final RexOver call;
  private final Partition rows;

  /** The values that count, which under IGNORE NULLS are not all. */
  private final List<@Nullable Object> values = new ArrayList<>();

  /** For each row, and for the end, how many of those values come before it. */
  private final int[] before;

  Navigation(RexOver call, Partition rows) {
    this.call = call;
    this.rows = rows;
    this.before = new int[rows.size() + 1];
    for (int row = 0; row < rows.size(); row++) {
      Object value = rows.get(row, call.operands.get(0));
      if (value != null || !call.ignoreNulls()) {
        values.add(value);
      }
      before[row + 1] = values.size();
    }
  }

  @Nullable Object neighbour(int row) {
    Object given = operand(1, row, 1);
    if (given == null) {
      return null;
    }
    long offset = Longs.constrainToRange(((Number) given).longValue(), -rows.size(), rows.size());
    long ahead = call.getKind() == SqlKind.LEAD ? offset : -offset;
    if (ahead == 0) {
      return operand(0, row, null);
    }
    long index = ahead > 0 ? before[row + 1] + ahead - 1 : before[row] + ahead;
    if (index >= 0 && index < values.size()) {
      return values.get((int) index);
    }
    Object fallback = operand(2, row, null);
    return fallback instanceof Number number && SqlTypeUtil.isNumeric(call.getType())
        ? RowValues.fit(number, call.getType())
        : fallback;
  }

  @Nullable Object inFrame(int row, int[] ranges) {
    Object given = operand(1, row, 1);
    if (given == null) {
      return null;
    }
    long skip = ((Number) given).longValue() - 1;
    if (skip < 0) {
      throw new DataException("The position in NTH_VALUE must be positive: " + given);
    }
    boolean backwards = call.getKind() == SqlKind.LAST_VALUE;
    for (int step = 0; step < ranges.length; step += 2) {
      int range = backwards ? ranges.length - 2 - step : step;
      int start = before[ranges[range]];
      int count = Math.max(0, before[ranges[range + 1]] - start);
      if (skip < count) {
        return values.get((int) (backwards ? start + count - 1 : start + skip));
      }
      skip -= count;
    }
    return null;
  }

  private @Nullable Object operand(int index, int row, @Nullable Object absent) {
    return index < call.operands.size() ? rows.get(row, call.operands.get(index)) : absent;
  }
}
