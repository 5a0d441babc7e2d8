package dev.dovetail.planner.sql;

import com.google.common.primitives.Ints;
import java.math.BigDecimal;
import java.time.Month;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.DateString;
import org.jspecify.annotations.Nullable;

/** The literals, sums and differences of times in which Calcite's conversion would lose digits. */
final class TimeExpressions {
  private static final int FIRST_GREGORIAN_YEAR = 1583;

  private static final Pattern BELOW_MILLISECONDS = Pattern.compile("\\.\\d{3}(\\d+)");
  private static final Pattern BELOW_MICROSECONDS = Pattern.compile("\\.\\d{6}0*[1-9]");

  private static final Set<TimeUnit> PARTS_OF_DAY =
      Set.of(
          TimeUnit.HOUR,
          TimeUnit.MINUTE,
          TimeUnit.SECOND,
          TimeUnit.MILLISECOND,
          TimeUnit.MICROSECOND,
          TimeUnit.NANOSECOND);

  static final Set<TimeUnitRange> WHOLE_DAYS =
      Set.of(TimeUnitRange.YEAR, TimeUnitRange.MONTH, TimeUnitRange.DAY);
  private static final int MAX_PLAIN_UNITS = 9999;
  private static final long MICROS_PER_SECOND = 1_000_000;

  private TimeExpressions() {}

  /** Reads a DATE literal of the usual form without Calcite's calendar; null for any other. */
  static @Nullable SqlLiteral plainDate(SqlUnknownLiteral literal) {
    String text = literal.getValue();
    if (!literal.tag.equals("DATE")
        || text.length() != "2000-01-01".length()
        || text.charAt(4) != '-'
        || text.charAt(7) != '-') {
      return null;
    }
    Integer year = Ints.tryParse(text.substring(0, 4));
    Integer month = Ints.tryParse(text.substring(5, 7));
    Integer day = Ints.tryParse(text.substring(8));
    return year != null
            && month != null
            && day != null
            && year >= FIRST_GREGORIAN_YEAR
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).minLength()
        ? SqlLiteral.createDate(new DateString(year, month, day), literal.getParserPosition())
        : null;
  }

  /**
   * Reads a few years or months as months, or days as milliseconds; null for any other literal.
   * Calcite would compile a regular expression each time.
   */
  static @Nullable BigDecimal plainInterval(SqlLiteral literal) {
    if (!(literal.getValue() instanceof SqlIntervalLiteral.IntervalValue interval)) {
      return null;
    }
    SqlIntervalQualifier unit = interval.getIntervalQualifier();
    Integer count = Ints.tryParse(interval.getIntervalLiteral());
    return count != null
            && count > 0
            && count <= MAX_PLAIN_UNITS
            && unit.timeFrameName == null
            && unit.getStartPrecisionPreservingDefault() == RelDataType.PRECISION_NOT_SPECIFIED
            && WHOLE_DAYS.contains(unit.timeUnitRange)
        ? unit.getUnit().multiplier.multiply(BigDecimal.valueOf(count * (long) interval.getSign()))
        : null;
  }

  /**
   * Converts a plain interval, and one with more than milliseconds (CALCITE-4543); null for any
   * other literal.
   */
  static @Nullable RexNode literal(SqlLiteral literal, RexBuilder rex) {
    BigDecimal plain = plainInterval(literal);
    if (plain != null) {
      return rex.makeIntervalLiteral(plain, literal.getValueAs(SqlIntervalQualifier.class));
    }
    SqlTypeName name =
        literal instanceof SqlUnknownLiteral unknown
            ? SqlTypeName.get(unknown.tag)
            : literal.getTypeName();
    boolean isInterval = SqlTypeName.DAY_INTERVAL_TYPES.contains(name);
    if (!isInterval && name != SqlTypeName.TIMESTAMP && name != SqlTypeName.TIME) {
      return null;
    }
    String text = String.valueOf(literal.getValue());
    if (BELOW_MICROSECONDS.matcher(text).find()) {
      throw new SqlTextException(
          "'" + text + "' has digits finer than microseconds", literal.getParserPosition());
    }
    Matcher digits = BELOW_MILLISECONDS.matcher(text);
    if (!isInterval || !digits.find()) {
      return null;
    }
    SqlIntervalLiteral.IntervalValue interval =
        literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
    BigDecimal millis =
        literal.getValueAs(BigDecimal.class).abs().add(new BigDecimal("0." + digits.group(1)));
    boolean isNegative = (interval.getSign() < 0) != text.strip().startsWith("-");
    return rex.makeIntervalLiteral(
        isNegative ? millis.negate() : millis, interval.getIntervalQualifier());
  }

  /** Whether a type is an interval that may end within a day, for which a DATE has no room. */
  static boolean isPartOfDay(RelDataType type) {
    return SqlTypeName.DAY_INTERVAL_TYPES.contains(type.getSqlTypeName())
        && type.getSqlTypeName() != SqlTypeName.INTERVAL_DAY;
  }

  /** Makes a DATE plus or minus a part of a day a TIMESTAMP; null for any other arithmetic. */
  static @Nullable RexNode widenDate(RexCall call, RexBuilder rex) {
    List<RexNode> operands = call.getOperands();
    if (operands.size() != 2
        || !SqlTypeUtil.isDate(operands.get(0).getType())
        || !isPartOfDay(operands.get(1).getType())) {
      return null;
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType timestamp = types.createSqlType(SqlTypeName.TIMESTAMP);
    return call.clone(
        types.createTypeWithNullability(timestamp, call.getType().isNullable()),
        List.of(rex.ensureType(timestamp, operands.get(0), true), operands.get(1)));
  }

  /**
   * Returns a TIMESTAMPADD of a part of a day with its DATE cast to TIMESTAMP; null for any other
   * call. It is a copy, since the call itself must still equal the same call in GROUP BY.
   */
  static @Nullable SqlCall addingToTimestamp(
      SqlCall call, SqlValidator validator, SqlValidatorScope scope) {
    TimeUnit unit = unit(call, SqlKind.TIMESTAMP_ADD, validator);
    if (unit == null
        || !PARTS_OF_DAY.contains(unit)
        || !SqlTypeUtil.isDate(validator.deriveType(scope, call.operand(2)))) {
      return null;
    }
    RelDataType timestamp = validator.getTypeFactory().createSqlType(SqlTypeName.TIMESTAMP);
    return call.getOperator()
        .createCall(
            call.getParserPosition(),
            call.operand(0),
            call.operand(1),
            SqlTrees.cast(call.operand(2), timestamp));
  }

  /**
   * Converts a TIMESTAMPADD that Calcite would round, to days or to microseconds; null for any
   * other. One of nanoseconds stays a call, which the executor checks.
   */
  static @Nullable RexNode sum(SqlCall call, SqlRexContext context, SqlValidatorScope scope) {
    SqlCall widened = addingToTimestamp(call, context.getValidator(), scope);
    if (widened != null) {
      context.getValidator().deriveType(scope, widened);
      return context.convertExpression(widened);
    }
    if (unit(call, SqlKind.TIMESTAMP_ADD, context.getValidator()) != TimeUnit.NANOSECOND) {
      return null;
    }
    RexBuilder rex = context.getRexBuilder();
    return rex.makeCall(
        context.getValidator().getValidatedNodeType(call),
        SqlStdOperatorTable.TIMESTAMP_ADD,
        List.of(
            rex.makeLiteral(TimeUnit.NANOSECOND.name()),
            context.convertExpression(call.operand(1)),
            context.convertExpression(call.operand(2))));
  }

  /** Whether a call is a difference in a unit below a second, which needs a BIGINT. */
  static boolean isFineDifference(SqlCall call, SqlValidator validator) {
    TimeUnit unit = unit(call, SqlKind.TIMESTAMP_DIFF, validator);
    return unit == TimeUnit.MILLISECOND
        || unit == TimeUnit.MICROSECOND
        || unit == TimeUnit.NANOSECOND;
  }

  private static @Nullable TimeUnit unit(SqlCall call, SqlKind kind, SqlValidator validator) {
    if (call.getKind() != kind || call.operandCount() != 3) {
      return null;
    }
    return validator.validateTimeFrame(call.operand(isUnitFirst(call) ? 0 : 2)).unit();
  }

  /** TIMESTAMPDIFF takes the unit, the start and the end; BigQuery's functions take the reverse. */
  private static boolean isUnitFirst(SqlCall call) {
    return call.operand(0) instanceof SqlIntervalQualifier;
  }

  /**
   * Converts a TIMESTAMPDIFF that Calcite would derive from an INTEGER of whole seconds, which has
   * no fraction and overflows after 68 years; null for any other.
   */
  static @Nullable RexNode difference(SqlCall call, SqlRexContext context) {
    TimeUnit unit = unit(call, SqlKind.TIMESTAMP_DIFF, context.getValidator());
    boolean isWeeks = unit == TimeUnit.WEEK && isUnitFirst(call);
    if (unit == null || !(isWeeks || isFineDifference(call, context.getValidator()))) {
      return null;
    }
    RexBuilder rex = context.getRexBuilder();
    RelDataTypeFactory types = rex.getTypeFactory();
    RexNode start = context.convertExpression(call.operand(1));
    RexNode end = context.convertExpression(call.operand(isUnitFirst(call) ? 2 : 0));
    boolean nullable = start.getType().isNullable() || end.getType().isNullable();
    RelDataType seconds =
        types.createSqlIntervalType(
            new SqlIntervalQualifier(TimeUnit.SECOND, null, SqlParserPos.ZERO));
    RexNode span =
        rex.makeCall(
            types.createTypeWithNullability(seconds, nullable),
            SqlStdOperatorTable.MINUS_DATE,
            List.of(end, start));
    RexNode micros =
        rex.makeCall(
            SqlStdOperatorTable.PLUS,
            apply(
                SqlStdOperatorTable.MULTIPLY,
                extract(TimeUnitRange.EPOCH, span, rex),
                MICROS_PER_SECOND,
                rex),
            apply(
                SqlStdOperatorTable.MOD,
                extract(TimeUnitRange.MICROSECOND, span, rex),
                MICROS_PER_SECOND,
                rex));
    RexNode count = rex.multiplyDivide(micros, BigDecimal.ONE, unit.multiplier.movePointRight(3));
    return isWeeks
        ? rex.makeCast(
            types.createTypeWithNullability(types.createSqlType(SqlTypeName.INTEGER), nullable),
            count)
        : count;
  }

  private static RexNode extract(TimeUnitRange field, RexNode span, RexBuilder rex) {
    return rex.makeCall(SqlStdOperatorTable.EXTRACT, rex.makeFlag(field), span);
  }

  private static RexNode apply(SqlOperator operator, RexNode left, long right, RexBuilder rex) {
    return rex.makeCall(operator, left, rex.makeBigintLiteral(BigDecimal.valueOf(right)));
  }
}
