package dev.dovetail.estimate;

import dev.dovetail.stats.ColumnStatistics;
import java.util.OptionalDouble;
import org.apache.calcite.rel.type.RelDataType;

/** The bytes that one value of a column takes. */
public final class Widths {
  /** Text and other values of varying size, unless statistics say otherwise. */
  private static final double VARIABLE_BYTES = 16;

  private static final int MAX_SHORT_DECIMAL_DIGITS = 18;

  private Widths() {}

  static double of(RelDataType type) {
    return of(type, ColumnStatistics.UNKNOWN);
  }

  static double of(RelDataType type, ColumnStatistics statistics) {
    return fixed(type)
        .orElse(
            statistics
                .averageSize()
                .orElse(Math.min(VARIABLE_BYTES, statistics.maxSize().orElse(VARIABLE_BYTES))));
  }

  /** The width of every value of a type, or empty if it varies. */
  public static OptionalDouble fixed(RelDataType type) {
    int bytes =
        switch (type.getSqlTypeName()) {
          case BOOLEAN, TINYINT, NULL -> 1;
          case SMALLINT -> 2;
          case INTEGER, REAL, DATE, TIME, TIME_WITH_LOCAL_TIME_ZONE -> 4;
          case BIGINT, DOUBLE, FLOAT, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> 8;
          case DECIMAL -> type.getPrecision() <= MAX_SHORT_DECIMAL_DIGITS ? 8 : 16;
          default -> 0;
        };
    return bytes == 0 ? OptionalDouble.empty() : OptionalDouble.of(bytes);
  }
}
