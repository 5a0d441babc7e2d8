package dev.dovetail.exec.expr;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.planner.logical.DialectOperators;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContexts;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/** Builds the kernels for the functions of text and numbers that are called by name. */
final class Functions {
  private Functions() {}

  /** Returns the kernel for a call with compiled operands, or null if it has none. */
  static @Nullable Kernel of(RexCall call, ColumnType type, List<Kernel> operands) {
    String shape = String.join("", Each.map(operands, Functions::letter));
    SqlOperator operator = call.getOperator();
    if (operator instanceof SqlUserDefinedFunction) {
      return null;
    } else if (operator instanceof DialectOperators.Unknown) {
      throw new DataException("The function " + operator.getName() + " is unknown");
    } else if (DialectOperators.ALL.contains(operator)) {
      return DialectFunctions.of(operator, type, operands, shape);
    } else if (Each.any(operands, operand -> !operand.type.parts().isEmpty())) {
      return Elements.of(operator.getName(), type, operands);
    } else if (Each.any(operands, operand -> operand.type.hasTimes() || Times.isPlain(operand.type))
        || type.hasTimes()
        || Times.isPlain(type)
        || operator == SqlLibraryOperators.PARSE_TIMESTAMP
        || operator == SqlLibraryOperators.FORMAT_TIMESTAMP) {
      return ofTime(call, type, operands);
    } else if (operator.getName().equals("CONCAT") && shape.matches("t+")) {
      return concat(operator, type, operands);
    } else if (operator == SqlLibraryOperators.CONCAT_WS && shape.matches("t+")) {
      return RowFunction.withNulls(type, operands, Texts::join);
    } else if (shape.contains("t") || type.layout() == ColumnType.Layout.TEXT) {
      return ofText(call, type, operands, shape);
    } else if (!Numbers.isNumber(type) || !shape.matches("[idf]+")) {
      return null;
    }
    return switch (operator.getName()) {
      case "ABS" -> Casts.of(new Absolute(operands.get(0)), type, RoundingMode.HALF_UP);
      case "BITAND", "&" -> bitwise(type, operands, shape, (x, y) -> x & y);
      case "BITOR" -> bitwise(type, operands, shape, (x, y) -> x | y);
      case "BITXOR", "^" -> bitwise(type, operands, shape, (x, y) -> x ^ y);
      case "BITNOT" ->
          bitwise(type, List.of(operands.get(0), operands.get(0)), shape + shape, (x, y) -> ~x);
      case "ROUND" -> round(type, operands, RoundingMode.HALF_UP);
      case "TRUNCATE" -> round(type, operands, RoundingMode.DOWN);
      case "FLOOR" -> round(type, operands, RoundingMode.FLOOR);
      case "CEIL" -> round(type, operands, RoundingMode.CEILING);
      default ->
          type.name() == SqlTypeName.DOUBLE ? MathFunction.of(operator.getName(), operands) : null;
    };
  }

  private static @Nullable Kernel bitwise(
      ColumnType type, List<Kernel> operands, String shape, LongFormula.Body body) {
    return shape.equals("ii")
        ? Casts.of(
            new LongFormula(ColumnType.BIGINT, operands.get(0), operands.get(1), body),
            type,
            RoundingMode.HALF_UP)
        : null;
  }

  /** Names the kind of an operand: text, integer, decimal, float or other. */
  private static String letter(Kernel operand) {
    return switch (operand.type.layout()) {
      case TEXT -> "t";
      case LONG -> Numbers.isExact(operand.type) ? "i" : "o";
      case DECIMAL -> "d";
      case DOUBLE -> "f";
      case OBJECT -> "o";
    };
  }

  private static @Nullable Kernel ofTime(RexCall call, ColumnType type, List<Kernel> operands) {
    List<RexNode> nodes = call.getOperands();
    return switch (call.getOperator().getName() + " " + operands.size()) {
      case "FLOOR 2", "DATE_TRUNC 2", "DATETIME_TRUNC 2", "TIME_TRUNC 2", "TIMESTAMP_TRUNC 2" ->
          TimeUnits.round(type, TimeUnits.of(nodes.get(1)), operands.get(0), false);
      case "CEIL 2" -> TimeUnits.round(type, TimeUnits.of(nodes.get(1)), operands.get(0), true);
      case "DATE_PART 2" -> TimeUnits.extract(type, TimeUnits.of(nodes.get(0)), operands.get(1));
      case "FORMAT_DATE 2",
          "FORMAT_DATETIME 2",
          "FORMAT_TIME 2",
          "PARSE_DATE 2",
          "PARSE_DATETIME 2",
          "PARSE_TIME 2" ->
          TimeFormats.of(type, operands.get(1), operands.get(0));
      case "FORMAT_TIMESTAMP 2" ->
          TimeFormats.of(type, Times.inUtc(operands.get(1)), operands.get(0));
      case "PARSE_TIMESTAMP 2", "PARSE_TIMESTAMP 3" -> TimeFormats.instant(type, operands);
      case "TIMESTAMPADD 3" ->
          TimeUnit.NANOSECOND.name().equals(Constant.text(operands.get(0)))
              ? Times.addNanos(type, operands.get(2), operands.get(1))
              : null;
      case "TO_CHAR 2" ->
          call.getOperator() == SqlLibraryOperators.TO_CHAR_PG
              ? TimeFormats.postgres(type, operands)
              : TimeFormats.of(type, operands.get(0), operands.get(1));
      // PostgreSQL's functions of these names have other elements.
      case "TO_DATE 2", "TO_TIMESTAMP 2" ->
          call.getOperator() == SqlLibraryOperators.TO_DATE
                  || call.getOperator() == SqlLibraryOperators.TO_TIMESTAMP
              ? TimeFormats.of(type, operands.get(0), operands.get(1))
              : null;
      case "UNIX_SECONDS 1" -> TimeUnits.extract(type, TimeUnitRange.EPOCH, operands.get(0));
      case "ABS 1" -> new Absolute(operands.get(0));
      case "UNIX_MICROS 1", "TIMESTAMP_MICROS 1" ->
          type.hasTimes() == operands.get(0).type.hasTimes()
              ? null
              : new LongFormula(type, operands.get(0), 0, (micros, unused) -> micros);
      default -> null;
    };
  }

  private static @Nullable Kernel ofText(
      RexCall call, ColumnType type, List<Kernel> operands, String shape) {
    SqlOperator operator = call.getOperator();
    return switch (operator.getName() + " " + shape) {
      case "SUBSTRING ti", "SUBSTRING tii" ->
          new TextFunction(type, TextFunction.Operation.SUBSTRING, operands);
      case "|| tt" -> new TextFunction(type, TextFunction.Operation.CONCAT, operands);
      case "UPPER t" -> new TextFunction(type, TextFunction.Operation.UPPER, operands);
      case "LOWER t" -> new TextFunction(type, TextFunction.Operation.LOWER, operands);
      case "CHAR_LENGTH t", "CHARACTER_LENGTH t", "LENGTH t" ->
          new TextFunction(type, TextFunction.Operation.LENGTH, operands);
      case "LIKE tt", "LIKE ttt" -> Like.of(operands, false);
      case "NOT LIKE tt", "NOT LIKE ttt" -> Like.of(operands, true);
      case "ILIKE tt", "ILIKE ttt" ->
          Like.of(
              operands.stream()
                  .map(
                      text ->
                          Compiler.fold(
                              new TextFunction(
                                  text.type, TextFunction.Operation.LOWER, List.of(text))))
                  .toList(),
              false);
      case "TRIM ott" -> {
        SqlTrimFunction.Flag flag =
            requireNonNull(
                ((RexLiteral) call.getOperands().get(0)).getValueAs(SqlTrimFunction.Flag.class));
        yield RowFunction.strict(
            type,
            operands.subList(1, 3),
            arguments ->
                Texts.trim(
                    (String) arguments[1],
                    (String) arguments[0],
                    flag.getLeft() == 1,
                    flag.getRight() == 1));
      }
      default -> {
        RowFunction.Body body = Texts.of(operator.getName() + " " + shape);
        yield body == null
            ? RegexFunctions.of(operator, type, operands, shape)
            : RowFunction.strict(type, operands, body);
      }
    };
  }

  /** The dialects agree on CONCAT, except in what a NULL does. */
  private static @Nullable Kernel concat(
      SqlOperator operator, ColumnType type, List<Kernel> operands) {
    if (operator == SqlLibraryOperators.CONCAT_FUNCTION) {
      return new TextFunction(type, TextFunction.Operation.CONCAT, operands);
    } else if (operator == SqlLibraryOperators.CONCAT2) {
      return new TextFunction(type, TextFunction.Operation.CONCAT_OR_NULL, operands);
    }
    return operator == SqlLibraryOperators.CONCAT_FUNCTION_WITH_NULL
        ? new TextFunction(type, TextFunction.Operation.CONCAT_OR_EMPTY, operands)
        : null;
  }

  private static @Nullable Kernel round(
      ColumnType type, List<Kernel> operands, RoundingMode rounding) {
    Kernel number = operands.get(0);
    Kernel digits =
        operands.size() > 1 ? operands.get(1) : new Constant.Literal(ColumnType.BIGINT, 0L);
    boolean keepsExactness = Numbers.isApproximate(number.type) || Numbers.isExact(type);
    if (!keepsExactness || !letter(digits).equals("i")) {
      return null;
    } else if (digits instanceof Constant.Literal literal
        && literal.value instanceof Number count) {
      return Numbers.round(type, number, Ints.saturatedCast(count.longValue()), rounding);
    }
    ColumnType from = number.type;
    return RowFunction.stateful(
        type,
        List.of(number, digits),
        () -> {
          Map<Integer, Kernel> byDigits = new HashMap<>();
          KernelState state = new KernelState(DataContexts.EMPTY);
          return arguments -> {
            Kernel kernel =
                byDigits.computeIfAbsent(
                    Ints.constrainToRange(
                        (int) Texts.count(arguments, 1),
                        -Numbers.INTERMEDIATE_DIGITS,
                        Numbers.INTERMEDIATE_DIGITS),
                    count -> Numbers.round(type, new Column(from, 0), count, rounding));
            Batch row = new Batch(new Vector[] {from.vectorOf(List.of(arguments[0]))}, 1);
            return type.get(kernel.evaluate(row, state), 0);
          };
        });
  }
}
