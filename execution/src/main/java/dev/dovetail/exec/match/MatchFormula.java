package dev.dovetail.exec.match;

import com.google.common.collect.Lists;
import dev.dovetail.exec.aggregate.Aggregation;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.expr.Expression;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexPatternFieldRef;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * An expression in DEFINE or MEASURES. Its terms, which look at the rows of a match, are computed
 * here, and the kernels combine them. It holds no part of the plan, so another process can run it.
 */
@FunctionalInterface
interface MatchFormula extends Serializable {
  int NO_ROW = -1;

  /** Returns what computes the formula for one thread. */
  Evaluator open(DataContext context);

  /** Computes a value. A bare column is read from {@code row}, if a navigation has chosen one. */
  interface Evaluator {
    @Nullable Object value(MatchView view, int row);

    default @Nullable Object value(MatchView view) {
      return value(view, NO_ROW);
    }
  }

  /** Finds the row that a navigation leads to. */
  interface Navigation extends Serializable {
    int row(MatchView view);
  }

  static MatchFormula of(RexNode expression, RexBuilder rex) {
    List<MatchFormula> terms = new ArrayList<>();
    List<ColumnType> termTypes = new ArrayList<>();
    RexNode overTerms =
        expression.accept(
            new RexShuttle() {
              @Override
              public RexNode visitPatternFieldRef(RexPatternFieldRef column) {
                return add(column(column), column);
              }

              @Override
              public RexNode visitCall(RexCall call) {
                MatchFormula term = term(call, rex);
                return term == null ? super.visitCall(call) : add(term, call);
              }

              private RexNode add(MatchFormula term, RexNode node) {
                terms.add(term);
                termTypes.add(ColumnType.of(node.getType()));
                return new RexInputRef(
                    terms.size() - 1,
                    rex.getTypeFactory().createTypeWithNullability(node.getType(), true));
              }
            });
    Expression compiled = Expression.of(overTerms, rex);
    return context -> {
      List<Evaluator> values = openAll(terms, context);
      Expression.Evaluator kernels = compiled.evaluator(context);
      return (view, row) -> {
        BatchBuilder batch = new BatchBuilder(termTypes, 1);
        batch.appendRow(values.stream().map(term -> term.value(view, row)).toArray());
        return compiled.type().get(kernels.evaluate(batch.build()), 0);
      };
    };
  }

  /** A column of the input, in the row that is put out or else in the match's first. */
  static MatchFormula ofInput(int column) {
    return context ->
        (view, row) -> view.partition().get(view.start() + Math.max(0, view.running() - 1), column);
  }

  static List<Evaluator> openAll(List<MatchFormula> formulas, DataContext context) {
    return formulas.stream().map(formula -> formula.open(context)).toList();
  }

  private static MatchFormula column(RexPatternFieldRef column) {
    Navigation last = navigation(column);
    int index = column.getIndex();
    return context ->
        (view, chosen) -> {
          int row = chosen == NO_ROW ? last.row(view) : chosen;
          return row == NO_ROW ? null : view.partition().get(row, index);
        };
  }

  private static @Nullable MatchFormula term(RexCall call, RexBuilder rex) {
    switch (call.getKind()) {
      case CLASSIFIER -> {
        return context ->
            (view, chosen) -> {
              int row = chosen == NO_ROW ? view.running() - 1 : chosen - view.start();
              return row < 0 || row >= view.rows().size() ? null : view.rows().variable(row);
            };
      }
      case MATCH_NUMBER -> {
        return context -> (view, row) -> view.number();
      }
      case RUNNING, FINAL -> {
        MatchFormula operand = of(call.getOperands().get(0), rex);
        boolean isFinal = call.isA(SqlKind.FINAL);
        return context -> {
          Evaluator inner = operand.open(context);
          return (view, row) -> inner.value(isFinal ? view.whole() : view, row);
        };
      }
      case PREV, NEXT, FIRST, LAST -> {
        RexNode innermost = call;
        while (isNavigation(innermost)) {
          innermost = ((RexCall) innermost).getOperands().get(0);
        }
        MatchFormula operand = of(innermost, rex);
        Navigation navigation = navigation(call);
        return context -> {
          Evaluator inner = operand.open(context);
          return (view, outer) -> {
            int row = navigation.row(view);
            return row == NO_ROW ? null : inner.value(view, row);
          };
        };
      }
      default -> {
        return call.getOperator().isAggregator() ? aggregate(call, rex) : null;
      }
    }
  }

  private static boolean isNavigation(RexNode node) {
    return node.isA(EnumSet.of(SqlKind.PREV, SqlKind.NEXT, SqlKind.FIRST, SqlKind.LAST));
  }

  private static MatchFormula aggregate(RexCall call, RexBuilder rex) {
    SqlKind kind = call.getKind();
    List<ColumnType> types =
        call.getOperands().stream().map(operand -> ColumnType.of(operand.getType())).toList();
    ColumnType type = ColumnType.of(call.getType());
    if (!new Aggregation.Signature(kind, types, type).isSupported()) {
      throw RowPattern.unsupported(call.getOperator().getName());
    }
    List<MatchFormula> operands = call.getOperands().stream().map(each -> of(each, rex)).toList();
    String variable = variable(call);
    return context ->
        running(new Aggregation.Signature(kind, types, type), openAll(operands, context), variable);
  }

  private static Evaluator running(
      Aggregation.Signature function, List<Evaluator> arguments, String variable) {
    return new Evaluator() {
      private @Nullable Object version;
      private Aggregation sofar = new Aggregation(function, 1);
      private int added;

      /** Goes on from the last value while the match has only grown. */
      @Override
      public @Nullable Object value(MatchView view, int outer) {
        List<Integer> rows = view.rowsOf(variable);
        if (!view.rows().version().equals(version) || rows.size() < added) {
          version = view.rows().version();
          sofar = new Aggregation(function, 1);
          added = 0;
        }
        List<Integer> more = Util.skip(rows, added);
        added = rows.size();
        return sofar.extend(
            Lists.<Integer, @Nullable Object[]>transform(
                more, row -> arguments.stream().map(each -> each.value(view, row)).toArray()));
      }
    };
  }

  /** A bare column stands for its variable's last row. */
  private static Navigation navigation(RexNode node) {
    if (!isNavigation(node)) {
      String variable = variable(node);
      return view -> view.rowOf(variable, false, 0);
    }
    RexNode operand = ((RexCall) node).getOperands().get(0);
    if (!(((RexCall) node).getOperands().get(1) instanceof RexLiteral literal)) {
      throw RowPattern.unsupported("an offset that is not a number: " + node);
    }
    int offset = RexLiteral.intValue(literal);
    if (node.isA(SqlKind.FIRST) || node.isA(SqlKind.LAST)) {
      String variable = variable(operand);
      boolean fromFirst = node.isA(SqlKind.FIRST);
      return view -> view.rowOf(variable, fromFirst, offset);
    }
    Navigation origin = navigation(operand);
    long distance = node.isA(SqlKind.PREV) ? -offset : offset;
    return view -> {
      int from = origin.row(view);
      long row = from + distance;
      return from == NO_ROW || row < 0 || row >= view.partition().size() ? NO_ROW : (int) row;
    };
  }

  private static String variable(RexNode node) {
    if (node instanceof RexCall call) {
      return call.getOperands().stream()
          .map(MatchFormula::variable)
          .filter(name -> !name.equals("*"))
          .findFirst()
          .orElse("*");
    }
    return node instanceof RexPatternFieldRef column ? column.getAlpha() : "*";
  }
}
