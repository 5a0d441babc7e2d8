package dev.dovetail.jdbc.catalog;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;

/** The values in statistics, as people read and write them. */
public final class ValueText {
  private static final int HEXADECIMAL = 16;

  private ValueText() {}

  /** Whether values of a type can be written and read back. */
  static boolean supports(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, FLOAT, DOUBLE -> true;
      case DATE, TIME, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> true;
      case CHAR, VARCHAR, BINARY, VARBINARY -> true;
      default -> false;
    };
  }

  /** Writes one of Calcite's internal values. */
  public static String format(Object value, RelDataType type) {
    if (!(value instanceof Number number)) {
      return value.toString();
    }
    return switch (type.getSqlTypeName()) {
      case DATE -> LocalDate.ofEpochDay(number.longValue()).toString();
      case TIME ->
          DateTimeFormatter.ISO_LOCAL_TIME.format(
              LocalTime.ofNanoOfDay(TimeUnit.MILLISECONDS.toNanos(number.longValue())));
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          DateTimeFormatter.ISO_LOCAL_DATE_TIME
              .format(Instant.ofEpochMilli(number.longValue()).atOffset(ZoneOffset.UTC))
              .replace('T', ' ');
      default -> value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    };
  }

  /** Reads one of Calcite's internal values. */
  public static Object parse(String text, RelDataType type) {
    try {
      return switch (type.getSqlTypeName()) {
        case BOOLEAN -> truth(text);
        case TINYINT -> Byte.valueOf(text);
        case SMALLINT -> Short.valueOf(text);
        case INTEGER -> Integer.valueOf(text);
        case BIGINT -> Long.valueOf(text);
        case DECIMAL -> new BigDecimal(text);
        case REAL -> Float.valueOf(text);
        case FLOAT, DOUBLE -> Double.valueOf(text);
        case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
        case TIME -> LocalTime.parse(text).get(ChronoField.MILLI_OF_DAY);
        case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
            LocalDateTime.parse(text.contains(":") ? text.replace(' ', 'T') : text + "T00:00")
                .toInstant(ZoneOffset.UTC)
                .toEpochMilli();
        case CHAR, VARCHAR -> text;
        case BINARY, VARBINARY -> ByteString.of(text, HEXADECIMAL);
        default -> throw new IllegalArgumentException("statistics keep no values of that type");
      };
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException("'" + text + "' is not a value of type " + type, e);
    }
  }

  private static Boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException("expected true or false");
    };
  }
}
