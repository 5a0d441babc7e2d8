package dev.dovetail.exec.expr;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.TimeValues;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/** Converts between Calcite's literals and its run-time values. */
final class Literals {
  private Literals() {}

  /** Returns the kernel for a literal, or null if only generated code can make its value. */
  static @Nullable Kernel kernel(RexLiteral literal, ColumnType type) {
    if (literal.isNull()) {
      return new Constant.Literal(type, null);
    }
    if (type.name() == SqlTypeName.REAL) {
      // Calcite folds a cast to REAL into the literal without looking at its range.
      Kernel number = new Constant.Literal(ColumnType.DOUBLE, literal.getValueAs(Double.class));
      return Compiler.fold(requireNonNull(Casts.of(number, type, RoundingMode.HALF_UP)));
    }
    if (UnsignedCasts.isUnsigned(type)) {
      Kernel number =
          new Constant.Literal(UnsignedCasts.DECIMAL, literal.getValueAs(BigDecimal.class));
      return Compiler.fold(requireNonNull(Casts.of(number, type, RoundingMode.HALF_UP)));
    }
    if (TimeValues.isMicros(type.name())) {
      return new Constant.Literal(type, time(literal, type));
    }
    Class<?> form =
        switch (type.name()) {
          case BOOLEAN -> Boolean.class;
          case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> BigDecimal.class;
          case FLOAT, DOUBLE -> Double.class;
          case CHAR, VARCHAR -> String.class;
          case BINARY, VARBINARY -> ByteString.class;
          case DATE, TIME_WITH_LOCAL_TIME_ZONE -> Integer.class;
          case SYMBOL -> Enum.class;
          default -> type.layout() == ColumnType.Layout.LONG ? Long.class : null;
        };
    if (form == null) {
      return null;
    }
    // A literal's own number may have any class and scale; a vector gives it those of the type.
    Object value =
        Numbers.isNumber(type) && literal.getValue() instanceof Number number
            ? number
            : literal.getValueAs(form);
    return new Constant.Literal(type, type.get(type.vectorOf(new Object[] {value}), 0));
  }

  private static Object time(RexLiteral literal, ColumnType type) {
    Object value = requireNonNull(literal.getValueAs(Comparable.class));
    // An interval is a number of milliseconds, which may have a fraction.
    return type.box(
        type.unbox(value instanceof Number ? value : TimeText.parse(value.toString(), type)));
  }

  /** Returns a literal for a run-time value, or null if there is none for it. */
  static @Nullable RexNode of(@Nullable Object value, RelDataType type, RexBuilder rexBuilder) {
    if (value == null) {
      return rexBuilder.makeNullLiteral(type);
    } else if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      // Planners read literals as BigDecimals, which have no NaN, infinity or negative zero.
      boolean isPlain = Double.isFinite(number) && Double.compare(number, -0.0) != 0;
      return isPlain ? rexBuilder.makeLiteral(number, type, true) : null;
    }
    Object literal =
        switch (type.getSqlTypeName()) {
          case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, VARCHAR -> value;
          case CHAR -> ((String) value).length() == type.getPrecision() ? value : null;
          case DATE -> isInCalendar((Integer) value) ? dateString((Integer) value) : null;
          case TIME -> fitsPrecision(value, type) ? timeString((LocalTime) value) : null;
          case TIMESTAMP ->
              fitsPrecision(value, type)
                      && isInCalendar(((LocalDateTime) value).toLocalDate().toEpochDay())
                  ? new TimestampString(
                      ((LocalDateTime) value).toLocalDate()
                          + " "
                          + timeString(((LocalDateTime) value).toLocalTime()))
                  : null;
          default -> null;
        };
    return literal == null ? null : rexBuilder.makeLiteral(literal, type, true);
  }

  /** A sum with an interval may have more fraction digits than its type, and a literal may not. */
  private static boolean fitsPrecision(Object time, RelDataType type) {
    return TimeValues.toMicros(time) % TimeValues.unit(Math.max(0, type.getPrecision())) == 0;
  }

  /** Calcite's own conversion checks its result with a regular expression. */
  private static DateString dateString(int epochDay) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    return new DateString(date.getYear(), date.getMonthValue(), date.getDayOfMonth());
  }

  private static TimeString timeString(LocalTime time) {
    return new TimeString(DateTimeFormatter.ISO_LOCAL_TIME.format(time));
  }

  /** Literals span the years 1 to 9999. */
  private static boolean isInCalendar(long epochDay) {
    int year = LocalDate.ofEpochDay(epochDay).getYear();
    return year >= 1 && year <= 9999;
  }
}
