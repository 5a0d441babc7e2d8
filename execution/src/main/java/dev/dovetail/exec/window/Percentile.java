package dev.dovetail.exec.window;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** PERCENTILE_CONT and PERCENTILE_DISC, over ranges that are sorted by the value. */
final class Percentile implements FrameAggregate {
  private final WindowFunction call;
  private final List<ColumnType> types;
  private final int column;
  private final CountedRows counted;
  private final PagedRows.Cursor cursor;

  Percentile(WindowFunction call, PagedRows rows, List<ColumnType> types) {
    this.call = call;
    this.types = types;
    this.column = call.order().get(0);
    this.counted = new CountedRows(rows, column, call.filter());
    this.cursor = rows.cursor();
  }

  @Override
  public Vector over(List<Ranges> parts) {
    Ranges groups = parts.get(0);
    VectorBuilder results = VectorBuilder.of(call.type(), groups.size());
    for (int i = 0; i < groups.size(); i++) {
      long first = counted.before(groups.starts()[i]);
      long count = counted.before(groups.ends()[i]) - first;
      Object fraction = count == 0 ? null : value(call.arguments().get(0), first);
      results.appendValue(fraction == null ? null : of(first, count, decimal(fraction)));
    }
    return results.build();
  }

  private @Nullable Object of(long first, long count, BigDecimal fraction) {
    if (fraction.signum() < 0 || fraction.compareTo(BigDecimal.ONE) > 0) {
      throw new DataException("A percentile's fraction must be from 0 to 1: " + fraction);
    } else if (call.kind() == SqlKind.PERCENTILE_DISC) {
      BigDecimal rank = fraction.multiply(BigDecimal.valueOf(count));
      return value(
          column, first + Math.max(0, rank.setScale(0, RoundingMode.CEILING).longValue() - 1));
    }
    BigDecimal position = fraction.multiply(BigDecimal.valueOf(count - 1));
    long below = position.longValue();
    BigDecimal share = position.subtract(BigDecimal.valueOf(below));
    Object low = requireNonNull(value(column, first + below));
    return share.signum() == 0
        ? low
        : between(low, requireNonNull(value(column, first + below + 1)), share);
  }

  private Object between(Object low, Object high, BigDecimal share) {
    if (!(low instanceof Number from && high instanceof Number to)) {
      ColumnType type = types.get(column);
      BigDecimal mean =
          mix(BigDecimal.valueOf(type.unbox(low)), BigDecimal.valueOf(type.unbox(high)), share);
      return type.box(mean.setScale(0, RoundingMode.HALF_UP).longValue());
    }
    return Double.isFinite(from.doubleValue()) && Double.isFinite(to.doubleValue())
        ? mix(decimal(low), decimal(high), share)
        : (Object) (from.doubleValue() + to.doubleValue());
  }

  private static BigDecimal mix(BigDecimal low, BigDecimal high, BigDecimal share) {
    return low.add(high.subtract(low).multiply(share));
  }

  private static BigDecimal decimal(Object number) {
    return new BigDecimal(number.toString());
  }

  private @Nullable Object value(int of, long index) {
    int position = cursor.seek(counted.row(index));
    return types.get(of).get(cursor.batch().column(of), position);
  }
}
