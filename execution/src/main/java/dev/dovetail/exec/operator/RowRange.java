package dev.dovetail.exec.operator;

import com.google.common.math.LongMath;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/** OFFSET and FETCH. Each is a constant or a parameter, and may be absent. */
public record RowRange(@Nullable Expression offset, @Nullable Expression fetch)
    implements Serializable {
  /** How many rows are skipped. */
  public long start(DataContext data) {
    return offset == null ? 0 : count("OFFSET", offset, data);
  }

  /** How many rows are read, the skipped ones included: the largest long if all are. */
  public long end(DataContext data) {
    return fetch == null
        ? Long.MAX_VALUE
        : LongMath.saturatedAdd(start(data), count("LIMIT", fetch, data));
  }

  private static long count(String clause, Expression expression, DataContext data) {
    Vector vector = expression.evaluator(data).evaluate(new Batch(new Vector[0], 1));
    Object value = expression.type().get(vector, 0);
    BigDecimal count = value == null ? null : new BigDecimal(value.toString());
    if (count == null || count.signum() < 0) {
      throw new DataException(
          clause + " needs a count of 0 or more, not " + (value == null ? "NULL" : value));
    }
    return count.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
  }
}
