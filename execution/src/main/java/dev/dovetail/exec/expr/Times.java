package dev.dovetail.exec.expr;

import static org.apache.calcite.avatica.util.DateTimeUtils.MILLIS_PER_DAY;

import dev.dovetail.exec.batch.ColumnType;
import java.time.LocalDate;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Builds the kernels for dates (days), times and timestamps (milliseconds), and intervals. */
final class Times {
  static final int MILLISECOND_DIGITS = 3;

  private Times() {}

  static boolean isInterval(ColumnType type) {
    return SqlTypeName.INTERVAL_TYPES.contains(type.name());
  }

  static @Nullable Kernel cast(Kernel operand, ColumnType to) {
    SqlTypeName from = operand.type.name();
    if (from == SqlTypeName.DATE && to.name() == SqlTypeName.TIMESTAMP) {
      return new LongFormula(to, operand, MILLIS_PER_DAY, (days, millis) -> days * millis);
    } else if (from == SqlTypeName.TIMESTAMP && to.name() == SqlTypeName.DATE) {
      return new LongFormula(to, operand, MILLIS_PER_DAY, Math::floorDiv);
    } else if (from == SqlTypeName.TIMESTAMP && to.name() == SqlTypeName.TIME) {
      return truncate(
          new LongFormula(to, operand, MILLIS_PER_DAY, Math::floorMod),
          to,
          operand.type.precision());
    }
    return null;
  }

  /**
   * Drops the fraction digits that a time type lacks, from a value that has some, or -1 for any.
   */
  static Kernel truncate(Kernel value, ColumnType type, int digits) {
    boolean isTime = type.name() == SqlTypeName.TIME || type.name() == SqlTypeName.TIMESTAMP;
    int kept = type.precision();
    if (!isTime || kept < 0 || kept >= MILLISECOND_DIGITS || (digits >= 0 && digits <= kept)) {
      return value;
    }
    long unit = (long) Math.pow(10, MILLISECOND_DIGITS - kept);
    return new LongFormula(
        type, value, unit, (millis, step) -> millis - Math.floorMod(millis, step));
  }

  /** Returns a date or timestamp plus or minus an interval, or the difference of two; else null. */
  static @Nullable Kernel add(ColumnType type, Kernel left, Kernel right, boolean subtract) {
    if (!subtract && isInterval(left.type) && !isInterval(right.type)) {
      return add(type, right, left, false);
    }
    SqlTypeName name = left.type.name();
    boolean isDate = name == SqlTypeName.DATE;
    long sign = subtract ? -1 : 1;
    if (!isDate && name != SqlTypeName.TIMESTAMP) {
      return null;
    } else if (subtract
        && name == right.type.name()
        && SqlTypeName.DAY_INTERVAL_TYPES.contains(type.name())) {
      long unit = isDate ? MILLIS_PER_DAY : 1;
      return new LongFormula(type, left, right, (x, y) -> Math.subtractExact(x, y) * unit);
    } else if (name != type.name() || !isInterval(right.type)) {
      return null;
    } else if (SqlTypeName.YEAR_INTERVAL_TYPES.contains(right.type.name())) {
      return isDate
          ? new LongFormula(type, left, right, (day, months) -> addMonths(day, sign * months))
          : new LongFormula(
              type,
              left,
              right,
              (time, months) ->
                  addMonths(Math.floorDiv(time, MILLIS_PER_DAY), sign * months) * MILLIS_PER_DAY
                      + Math.floorMod(time, MILLIS_PER_DAY));
    }
    return isDate
        ? new LongFormula(
            type,
            left,
            right,
            (day, millis) -> Math.toIntExact(day + sign * (millis / MILLIS_PER_DAY)))
        : new LongFormula(type, left, right, (time, millis) -> Math.addExact(time, sign * millis));
  }

  /** Returns a field of a date, time or timestamp, or null if there is no kernel for it. */
  static @Nullable Kernel extract(ColumnType type, TimeUnitRange field, Kernel operand) {
    SqlTypeName name = operand.type.name();
    if (name != SqlTypeName.DATE && name != SqlTypeName.TIMESTAMP) {
      return null;
    }
    return switch (field) {
      case YEAR,
          QUARTER,
          MONTH,
          DAY,
          DOW,
          DOY,
          ISODOW,
          ISOYEAR,
          WEEK,
          DECADE,
          CENTURY,
          MILLENNIUM ->
          new DateField(type, field, operand);
      case HOUR, MINUTE, SECOND -> {
        long units = field == TimeUnitRange.HOUR ? 24 : 60;
        yield name == SqlTypeName.DATE
            ? null
            : new LongFormula(
                type,
                operand,
                field.startUnit.multiplier.longValue(),
                (time, unit) -> Math.floorMod(Math.floorDiv(time, unit), units));
      }
      default -> null;
    };
  }

  private static long addMonths(long epochDay, long months) {
    return Math.toIntExact(LocalDate.ofEpochDay(epochDay).plusMonths(months).toEpochDay());
  }
}
