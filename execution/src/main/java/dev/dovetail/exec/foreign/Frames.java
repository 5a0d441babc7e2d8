package dev.dovetail.exec.foreign;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.dovetail.exec.batch.DataException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds the peers and the frame of each row of one sorted partition. Ranges of rows include their
 * start and exclude their end.
 */
final class Frames {
  private final List<@Nullable Object[]> rows;
  private final RexWindow window;
  private final int[] peersStart;
  private final int[] peersEnd;

  Frames(List<@Nullable Object[]> rows, RexWindow window) {
    this.rows = rows;
    this.window = window;
    this.peersStart = new int[rows.size()];
    this.peersEnd = new int[rows.size()];
    Comparator<@Nullable Object[]> order =
        RowValues.orderOf(window.orderKeys.stream().map(key -> RowValues.index(key.left)).toList());
    int start = 0;
    for (int end = 1; end <= rows.size(); end++) {
      if (end == rows.size() || order.compare(rows.get(start), rows.get(end)) != 0) {
        Arrays.fill(peersStart, start, end, start);
        Arrays.fill(peersEnd, start, end, end);
        start = end;
      }
    }
  }

  int peersStart(int row) {
    return peersStart[row];
  }

  int peersEnd(int row) {
    return peersEnd[row];
  }

  /** The frame as ascending pairs of start and end, any of which may be empty or reversed. */
  int[] of(int row) {
    int start = bound(window.getLowerBound(), row, false);
    int end = bound(window.getUpperBound(), row, true);
    if (window.getExclude() == RexWindowExclusion.EXCLUDE_NO_OTHER) {
      return new int[] {start, end};
    }
    boolean peers = window.getExclude() != RexWindowExclusion.EXCLUDE_CURRENT_ROW;
    boolean keepsRow =
        window.getExclude() == RexWindowExclusion.EXCLUDE_TIES && start <= row && row < end;
    return new int[] {
      start,
      Math.min(end, peers ? peersStart[row] : row),
      row,
      keepsRow ? row + 1 : row,
      Math.max(start, peers ? peersEnd[row] : row + 1),
      end
    };
  }

  private int bound(RexWindowBound bound, int row, boolean isEnd) {
    if (bound.isUnbounded()) {
      return bound.isPreceding() ? 0 : rows.size();
    }
    int own = isEnd ? row + 1 : row;
    int peers = isEnd ? peersEnd[row] : peersStart[row];
    if (bound.isCurrentRow()) {
      return window.isRows() ? own : peers;
    }
    RexNode offsetColumn = requireNonNull(bound.getOffset());
    Object given = rows.get(row)[RowValues.index(offsetColumn)];
    if (given == null || RowValues.decimal(given).signum() < 0) {
      throw new DataException("A window frame's offset must not be negative or NULL: " + given);
    }
    BigDecimal offset = RowValues.decimal(given);
    if (window.isRows()) {
      long distance = offset.min(BigDecimal.valueOf(rows.size())).longValue();
      return (int)
          Longs.constrainToRange(
              own + (bound.isPreceding() ? -distance : distance), 0, rows.size());
    }
    RexFieldCollation key = window.orderKeys.get(0);
    Object value = rows.get(row)[RowValues.index(key.left)];
    if (value == null) {
      return peers;
    }
    boolean lower = bound.isPreceding() != key.getDirection().isDescending();
    Object limit =
        shift(value, key.left.getType(), lower ? offset.negate() : offset, offsetColumn.getType());
    return search(key, limit, isEnd);
  }

  /** Returns a Double for an approximate key, and otherwise a BigDecimal, which cannot overflow. */
  private static Object shift(
      Object value, RelDataType type, BigDecimal offset, RelDataType offsetType) {
    if (SqlTypeUtil.isApproximateNumeric(type)) {
      return ((Number) value).doubleValue() + offset.doubleValue();
    }
    boolean days = SqlTypeUtil.isDate(type);
    if (offsetType.getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH) {
      return BigDecimal.valueOf(
          days
              ? DateTimeUtils.addMonths((int) value, offset.intValueExact())
              : DateTimeUtils.addMonths((long) value, offset.intValueExact()));
    }
    BigDecimal perUnit =
        BigDecimal.valueOf(
            days && SqlTypeUtil.isInterval(offsetType) ? DateTimeUtils.MILLIS_PER_DAY : 1);
    return RowValues.decimal(value).add(offset.divide(perUnit, MathContext.DECIMAL128));
  }

  /** The first row whose key comes after the limit or, for a start, is at it. */
  private int search(RexFieldCollation key, Object limit, boolean isEnd) {
    int column = RowValues.index(key.left);
    int low = rows.get(0)[column] == null ? peersEnd[0] : 0;
    int last = rows.size() - 1;
    int high = rows.get(last)[column] == null ? peersStart[last] : rows.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      Object value = requireNonNull(rows.get(middle)[column]);
      int order =
          RowValues.compare(limit instanceof Double ? value : RowValues.decimal(value), limit);
      if (order == 0 ? isEnd : (order < 0) != key.getDirection().isDescending()) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
