package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import java.util.List;
import org.apache.calcite.avatica.util.TimeUnitRange;

/**
 * The year, quarter, month or day of a date, without a branch (Neri and Schneider, "Euclidean
 * affine functions and their application to calendar algorithms", 2023). Years are counted from
 * March, so that a leap day comes last.
 */
final class DateField extends Kernel {
  private static final long serialVersionUID = 1L;

  private static final int DAYS_PER_400_YEARS = 146_097;
  private static final int DAYS_PER_4_YEARS = 1461;

  /** Counting starts on the first of March this long before year 0, earlier than any DATE. */
  private static final long YEARS_BEFORE_ZERO = 400 * 15_000;

  private static final long DAYS_BEFORE_EPOCH =
      719_468 + YEARS_BEFORE_ZERO / 400 * DAYS_PER_400_YEARS;
  private static final int DAYS_FROM_MARCH_TO_JANUARY = 306;

  private final TimeUnitRange field;

  DateField(ColumnType type, TimeUnitRange field, Kernel date) {
    super(type, List.of(date));
    this.field = field;
  }

  @Override
  Vector evaluate(Batch batch, Scope scope) {
    Values dates = operand(0).values(batch, scope);
    long[] days = dates.longs();
    int[] rows = dates.rows();
    long[] results = new long[batch.size()];
    boolean wantsYear = field == TimeUnitRange.YEAR;
    for (int i = 0; i < results.length; i++) {
      long quarterDays = 4 * (days[rows[i]] + DAYS_BEFORE_EPOCH) + 3;
      long centuries = quarterDays / DAYS_PER_400_YEARS;
      int ofCentury = (int) (quarterDays - centuries * DAYS_PER_400_YEARS) | 3;
      int years = ofCentury / DAYS_PER_4_YEARS;
      int dayOfYear = (ofCentury - years * DAYS_PER_4_YEARS) >>> 2;
      int isNextYear = (DAYS_FROM_MARCH_TO_JANUARY - 1 - dayOfYear) >>> 31;
      results[i] =
          wantsYear
              ? 100 * centuries + years + isNextYear - YEARS_BEFORE_ZERO
              : withinYear(dayOfYear, isNextYear);
    }
    return new LongVector(results, Values.nullsOf(dates), results.length);
  }

  private int withinYear(int dayOfYear, int isNextYear) {
    // Every five months from March have 153 days.
    int monthsFromMarch = (5 * dayOfYear + 2) / 153;
    if (field == TimeUnitRange.DAY) {
      return dayOfYear - (153 * monthsFromMarch + 2) / 5 + 1;
    }
    int month = monthsFromMarch + 3 - 12 * isNextYear;
    return field == TimeUnitRange.MONTH ? month : (month + 2) / 3;
  }
}
