package dev.dovetail.exec.batch;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.Objects;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Reads the Java objects that adapters, parameters and generated code give for a SQL value. */
final class JavaValues {
  /** Any decimal of this many digits fits a long. */
  static final int LONG_DIGITS = 18;

  private JavaValues() {}

  /** Reads an array in one tight loop; or gives null if a decimal is unusual. */
  static @Nullable LongVector toLongs(@Nullable Object[] values, ColumnType type) {
    boolean isDecimal = type.name() == SqlTypeName.DECIMAL;
    boolean takesIntegers = !isDecimal && !TimeValues.isMicros(type.name());
    int scale = type.scale();
    long[] longs = new long[values.length];
    boolean[] nulls = null;
    for (int position = 0; position < values.length; position++) {
      Object value = values[position];
      if (value == null) {
        nulls = nulls == null ? new boolean[values.length] : nulls;
        nulls[position] = true;
      } else if (takesIntegers && value instanceof Long number) {
        longs[position] = number;
      } else if (takesIntegers && value instanceof Integer number) {
        longs[position] = number;
      } else if (!isDecimal) {
        longs[position] = toLong(value, type);
      } else if (value instanceof BigDecimal decimal
          && decimal.scale() == scale
          && decimal.precision() <= LONG_DIGITS) {
        longs[position] = unscaledLong(decimal);
      } else {
        return null;
      }
    }
    return new LongVector(longs, nulls, values.length);
  }

  /** Unlike {@code unscaledValue}, makes no BigInteger. */
  static long unscaledLong(BigDecimal decimal) {
    return decimal.scaleByPowerOfTen(decimal.scale()).longValue();
  }

  static long toLong(Object value, ColumnType type) {
    if (TimeValues.isMicros(type.name())) {
      long micros = toMicros(value, type);
      return type.name() == SqlTypeName.TIME
          ? Math.floorMod(micros, TimeValues.MICROS_PER_DAY)
          : micros;
    } else if (value instanceof Long number) {
      return number;
    } else if (value instanceof Integer number) {
      return number;
    } else if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    } else if (value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    } else if (value instanceof Number) {
      try {
        return toDecimal(value, type).longValueExact();
      } catch (ArithmeticException e) {
        throw DataException.overflow(type);
      }
    }
    long micros = toMicros(value, type);
    return switch (type.name()) {
      case DATE -> Math.floorDiv(micros, TimeValues.MICROS_PER_DAY);
      case TIME_WITH_LOCAL_TIME_ZONE -> toCalcite(micros, SqlTypeName.TIME);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> toCalcite(micros, SqlTypeName.TIMESTAMP);
      default -> throw mismatch(value, type);
    };
  }

  private static long toCalcite(long micros, SqlTypeName name) {
    return ((Number) Objects.requireNonNull(TimeValues.toCalcite(TimeValues.box(micros, name))))
        .longValue();
  }

  static double toDouble(Object value, ColumnType type) {
    if (value instanceof Number number) {
      return type.name() == SqlTypeName.REAL ? number.floatValue() : number.doubleValue();
    }
    throw mismatch(value, type);
  }

  /** Returns a number at the type's scale. */
  static BigDecimal toDecimal(Object value, ColumnType type) {
    if (value instanceof BigDecimal decimal) {
      return decimal.setScale(type.scale(), RoundingMode.HALF_UP);
    }
    try {
      return new BigDecimal(value.toString()).setScale(type.scale(), RoundingMode.HALF_UP);
    } catch (NumberFormatException e) {
      throw mismatch(value, type);
    }
  }

  /** Reads a time in any form. A number is Calcite's, of milliseconds. */
  static long toMicros(Object value, ColumnType type) {
    if (TimeValues.isBoxed(value)) {
      return TimeValues.toMicros(value);
    } else if (value instanceof Number millis) {
      try {
        return value instanceof BigDecimal exact
            ? exact.movePointRight(3).setScale(0, RoundingMode.HALF_UP).longValueExact()
            : Math.multiplyExact(millis.longValue(), TimeValues.MICROS_PER_MILLI);
      } catch (ArithmeticException e) {
        throw DataException.overflow(type);
      }
    } else if (value instanceof LocalDate date) {
      return TimeValues.toMicros(date.atStartOfDay());
    } else if (value instanceof Instant instant) {
      return TimeValues.toMicros(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
    } else if (value instanceof OffsetDateTime time) {
      return toMicros(time.toInstant(), type);
    } else if (value instanceof ZonedDateTime time) {
      return toMicros(time.toInstant(), type);
    } else if (value instanceof java.sql.Date date) {
      return toMicros(date.toLocalDate(), type);
    } else if (value instanceof Time time) {
      return toMicros(SqlFunctions.toInt(time), type);
    } else if (value instanceof Timestamp time) {
      boolean isInstant = type.name() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
      return toMicros(isInstant ? time.toInstant() : time.toLocalDateTime(), type);
    } else if (value instanceof Date date) {
      return toMicros(Timestamp.from(date.toInstant()), type);
    }
    throw mismatch(value, type);
  }

  private static DataException mismatch(Object value, ColumnType type) {
    return new DataException(
        "Cannot read the " + value.getClass().getName() + " '" + value + "' as " + type);
  }
}
