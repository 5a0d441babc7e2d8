package dev.dovetail.estimate;

import static java.util.Objects.requireNonNull;

import dev.dovetail.collect.Each;
import dev.dovetail.collect.ValueSet;
import dev.dovetail.stats.Datum;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.avatica.util.DateTimeUtils;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * A predicate that compares one column with constants, as the set of values that pass. {@code x > 1
 * AND x <= 5}, {@code x BETWEEN 2 AND 5} and {@code NOT (x <= 1 OR x > 5)} need no cases of their
 * own afterwards.
 *
 * @param column the column's index in the input
 * @param values the non-NULL values that pass
 * @param nullAs the predicate's result for NULL
 */
record ColumnTest(int column, ValueSet<Datum> values, RexUnknownAs nullAs) {

  /** The test that a predicate amounts to, or null if it is of another form. */
  static @Nullable ColumnTest of(RexNode predicate) {
    if (predicate instanceof RexInputRef flag) {
      return compare(flag.getIndex(), SqlKind.EQUALS, Datum.of(true));
    }
    if (!(predicate instanceof RexCall call) || call.operands.isEmpty()) {
      return null;
    }
    RexNode first = call.operands.get(0);
    int column = columnOf(first);
    return switch (call.getKind()) {
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          comparison(call);
      case IS_NULL ->
          column < 0 ? null : new ColumnTest(column, ValueSet.none(), RexUnknownAs.TRUE);
      case IS_NOT_NULL ->
          column < 0 ? null : new ColumnTest(column, ValueSet.all(), RexUnknownAs.FALSE);
      case SEARCH -> column < 0 ? null : search(column, (RexLiteral) call.operands.get(1));
      case AND, OR -> combine(call);
      case NOT, IS_TRUE, IS_NOT_TRUE, IS_FALSE, IS_NOT_FALSE ->
          truthTest(call.getKind(), of(first));
      default -> null;
    };
  }

  /** The input column that an expression is, perhaps under casts that keep its values, or -1. */
  static int columnOf(RexNode node) {
    return withoutCasts(node) instanceof RexInputRef reference ? reference.getIndex() : -1;
  }

  static RexNode withoutCasts(RexNode node) {
    if (node.isA(SqlKind.CAST)) {
      RexNode operand = ((RexCall) node).operands.get(0);
      return Constants.keepsValues(operand.getType(), node.getType())
          ? withoutCasts(operand)
          : node;
    }
    return node;
  }

  boolean passesNull() {
    return nullAs == RexUnknownAs.TRUE;
  }

  /** Whether the test lists single values, to keep or to drop. */
  boolean isList() {
    return values.isPoints() || values.complement().isPoints();
  }

  /** The AND of tests on one column: the negated OR of negations, so that it takes one pass. */
  static ColumnTest allOf(List<ColumnTest> tests) {
    return tests.size() == 1 ? tests.get(0) : anyOf(Each.map(tests, ColumnTest::negate)).negate();
  }

  private static ColumnTest anyOf(List<ColumnTest> tests) {
    RexUnknownAs nullAs = RexUnknownAs.FALSE;
    for (ColumnTest test : tests) {
      nullAs = nullAs.or(test.nullAs);
    }
    return new ColumnTest(
        tests.get(0).column, ValueSet.union(Each.map(tests, ColumnTest::values)), nullAs);
  }

  ColumnTest negate() {
    return new ColumnTest(column, values.complement(), nullAs.negate());
  }

  private static @Nullable ColumnTest comparison(RexCall call) {
    for (int side = 0; side < 2; side++) {
      int column = columnOf(call.operands.get(side));
      int dateText = column < 0 ? textReadAsDate(call.operands.get(side)) : -1;
      Datum value =
          column < 0 && dateText < 0 ? null : Constants.valueOf(call.operands.get(1 - side));
      if (value != null) {
        SqlKind kind = side == 0 ? call.getKind() : call.getKind().reverse();
        return column >= 0
            ? compare(column, kind, value)
            : compare(
                dateText, kind, Datum.of(DateTimeUtils.unixDateToString((int) value.number())));
      }
    }
    return null;
  }

  /** The column in {@code CAST(text AS DATE)}, whose texts sort as their dates do; else -1. */
  private static int textReadAsDate(RexNode node) {
    return node instanceof RexCall cast
            && cast.isA(SqlKind.CAST)
            && cast.operands.size() == 1
            && SqlTypeUtil.isDate(cast.getType())
            && SqlTypeUtil.inCharFamily(cast.operands.get(0).getType())
        ? columnOf(cast.operands.get(0))
        : -1;
  }

  private static ColumnTest compare(int column, SqlKind kind, Datum value) {
    return new ColumnTest(column, ValueSet.compared(kind, value), RexUnknownAs.UNKNOWN);
  }

  static ColumnTest search(int column, RexLiteral argument) {
    Sarg<?> sarg = requireNonNull(argument.getValueAs(Sarg.class));
    return new ColumnTest(column, ValueSet.searched(sarg, Constants::ofLiteral), sarg.nullAs);
  }

  private static @Nullable ColumnTest combine(RexCall call) {

    List<ColumnTest> tests = new ArrayList<>();
    for (RexNode operand : call.operands) {
      ColumnTest test = of(operand);
      if (test == null || (!tests.isEmpty() && test.column != tests.get(0).column)) {
        return null;
      }
      tests.add(test);
    }
    return call.isA(SqlKind.AND) ? allOf(tests) : anyOf(tests);
  }

  private static @Nullable ColumnTest truthTest(SqlKind kind, @Nullable ColumnTest operand) {
    if (operand == null) {
      return null;
    }
    ColumnTest test =
        kind == SqlKind.IS_TRUE || kind == SqlKind.IS_NOT_FALSE ? operand : operand.negate();
    if (kind == SqlKind.NOT || test.nullAs != RexUnknownAs.UNKNOWN) {
      return test;
    }
    boolean dropsNull = kind == SqlKind.IS_TRUE || kind == SqlKind.IS_FALSE;
    return new ColumnTest(
        test.column, test.values, dropsNull ? RexUnknownAs.FALSE : RexUnknownAs.TRUE);
  }
}
