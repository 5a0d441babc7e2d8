package dev.dovetail.connector.csv;

import dev.dovetail.connector.file.FileColumn;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.TimeValues;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Turns the cells at one position of a file into a column's values.
 *
 * @param reading null for text
 */
record CsvColumn(Survey survey, FileColumn column, int position, @Nullable Reading reading) {
  /** Fails if some value of the file cannot be read as the column's kind of type. */
  static CsvColumn of(Survey survey, FileColumn column, int ordinal) {
    int position = survey.layout().header.isEmpty() ? ordinal : survey.position(column.name());
    Evidence evidence = survey.columns().get(position);
    Stream<Reading> all = Reading.of(column.type().name()).stream();
    Optional<Reading> best = evidence.best(column.guessed() ? all.filter(survey::allows) : all);
    if (best.isEmpty()) {
      return new CsvColumn(survey, column, position, null);
    }
    Cell misfit = evidence.fit(best.get()).firstMisfit;
    if (misfit != null) {
      throw misfit.refuse(column.name(), best.get().misfit());
    }
    boolean integers = !column.guessed() && SqlTypeName.INT_TYPES.contains(column.type().name());
    Reading reading = survey.choose(position, column.name(), best.get(), integers);
    return new CsvColumn(survey, column, position, reading);
  }

  Vector read(List<RowReader.Row> rows, int @Nullable [] selected, int count) {
    VectorBuilder vector = VectorBuilder.of(column.type(), count);
    for (int i = 0; i < count; i++) {
      vector.appendValue(value(rows.get(selected == null ? i : selected[i])));
    }
    return vector.build();
  }

  private @Nullable Object value(RowReader.Row row) {
    String text = reading == null ? row.cells()[position] : row.trimmed(position);
    boolean quotedNull = "".equals(text) && !survey.columns().get(position).spellsNull;
    if (text == null || quotedNull || (reading != null && Reading.isMissing(text))) {
      if (!column.nullable()) {
        throw refuse(row, "is missing, but the column is NOT NULL");
      }
      return null;
    }
    Object value = reading == null ? text : reading.parse(text, survey.layout());
    if (value == null || !fits(value) || (column.guessed() && !isKeptWhole(text, value))) {
      String remedy = column.guessed() ? ". Create the table again" : ". Declare a wider type";
      throw refuse(row, "does not fit its type, " + column.type() + remedy);
    }
    boolean isTime = column.type().name() != SqlTypeName.DATE && TimeValues.isBoxed(value);
    return isTime ? keepTime(row, (Temporal) value) : value;
  }

  private Object keepTime(RowReader.Row row, Temporal time) {
    int nanos = time.get(ChronoField.NANO_OF_SECOND) % 1000;
    try {
      long micros = TimeValues.toMicros(time.minus(nanos, ChronoUnit.NANOS));
      return column.type().box(column.keepTime(micros, nanos));
    } catch (DataException e) {
      throw refuse(row, "cannot be kept. " + e.getMessage());
    }
  }

  private boolean isKeptWhole(String text, Object value) {
    if (!(value instanceof BigDecimal number)) {
      return true;
    }
    int scale = column.type().scale();
    boolean finer = number.scale() > scale && number.stripTrailingZeros().scale() > scale;
    boolean rounded = finer && column.type().name() == SqlTypeName.DECIMAL;
    return !rounded && !Evidence.isCode(text) && !(scale <= 0 && Evidence.isOrnate(text));
  }

  private boolean fits(Object value) {
    ColumnType type = column.type();
    if (value instanceof String text) {
      return type.precision() < 0 || text.codePointCount(0, text.length()) <= type.precision();
    } else if (value instanceof LocalDateTime time) {
      return type.name() != SqlTypeName.DATE || time.toLocalTime().equals(LocalTime.MIDNIGHT);
    } else if (value instanceof BigDecimal number && type.name() == SqlTypeName.DECIMAL) {
      return number.setScale(type.scale(), RoundingMode.HALF_UP).precision() <= type.precision();
    } else if (value instanceof BigDecimal number && type.layout() == ColumnType.Layout.LONG) {
      long whole = ((Number) type.box(number.longValue())).longValue();
      return BigDecimal.valueOf(whole).compareTo(number) == 0;
    } else if (value instanceof BigDecimal number) {
      return Double.isFinite(
          type.name() == SqlTypeName.REAL ? number.floatValue() : number.doubleValue());
    }
    return !(value instanceof Double) || type.layout() == ColumnType.Layout.DOUBLE;
  }

  private DataException refuse(RowReader.Row row, String cause) {
    return new Cell(survey.file(), row.line(), row.trimmed(position)).refuse(column.name(), cause);
  }
}
