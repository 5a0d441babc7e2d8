package dev.dovetail.exec;

import dev.dovetail.exec.batch.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;
import java.util.function.LongFunction;
import org.apache.calcite.sql.type.SqlTypeName;

/** Kinds of key, chosen so that each takes another way through the hash tables. */
public enum KeyShape {
  DENSE(ColumnType.BIGINT, n -> n - 20),
  SCATTERED(ColumnType.BIGINT, n -> n * 97),
  ANY_LONG(
      ColumnType.BIGINT,
      n -> n == 1 ? Long.MIN_VALUE : n == 2 ? Long.MAX_VALUE : n * 0x9E3779B97F4A7C15L),
  DOUBLE(ColumnType.DOUBLE, n -> n == 1 ? Double.NaN : n / 4.0),
  TEXT(ColumnType.VARCHAR, n -> n == 0 ? "" : "a common beginning, é" + n),
  /** Most fit a long. Some do not, and have the hash of one that does. */
  DECIMAL(
      new ColumnType(SqlTypeName.DECIMAL, 38, 0),
      n ->
          new BigDecimal(
              BigInteger.valueOf(n % 50 == 7 ? 1 : 0)
                  .shiftLeft(64)
                  .add(BigInteger.valueOf(n % 50 == 7 ? n - 1 : n))));

  private final ColumnType type;
  private final LongFunction<Object> value;

  KeyShape(ColumnType type, LongFunction<Object> value) {
    this.type = type;
    this.value = value;
  }

  public ColumnType type() {
    return type;
  }

  /** Different numbers give different values. */
  public Object value(long number) {
    return value.apply(number);
  }

  /** One of {@code distinct} values, or now and then NULL. */
  public Object random(Random random, int distinct, double nullFraction) {
    return random.nextDouble() < nullFraction ? null : value(random.nextInt(distinct));
  }
}
