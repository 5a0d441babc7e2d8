package dev.dovetail.estimate;

import dev.dovetail.stats.Datum;
import dev.dovetail.stats.SortedColumn;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlLikeOperator;

/** Bounds the work of trying one query's patterns on sampled text. Past it, they are guessed at. */
final class PatternBudget {
  private static final double MAX_STEPS = 2e8;

  /** LIKE skips through text, about this much faster than a regular expression reads it. */
  private static final double LIKE_SPEEDUP = 100;

  private double spent;

  /** Whether a predicate may be tried on the sample; if so, its steps are counted. */
  boolean allows(RexNode predicate, List<ColumnEstimate> columns) {
    double steps = steps(predicate, columns);
    boolean isAllowed = spent + steps <= MAX_STEPS;
    spent += isAllowed ? steps : 0;
    return isAllowed;
  }

  /** The length of each pattern times that of the text that it would be tried on. */
  private static double steps(RexNode node, List<ColumnEstimate> columns) {
    if (!(node instanceof RexCall call)) {
      return 0;
    }
    double steps = 0;
    for (RexNode operand : call.operands) {
      steps += steps(operand, columns);
    }
    boolean isPattern =
        call.getOperator() instanceof SqlLikeOperator
            || call.getOperator().getName().contains("REGEX");
    if (isPattern && call.operands.size() > 1) {
      Datum pattern = Constants.valueOf(call.operands.get(1));
      double length = pattern == null || pattern.text() == null ? 1 : pattern.text().length();
      double perCharacter = call.isA(SqlKind.LIKE) ? 1 + length / LIKE_SPEEDUP : length;
      for (int column : RelOptUtil.InputFinder.bits(call)) {
        SortedColumn sample = columns.get(column).sample();
        steps += sample == null ? 0 : perCharacter * sample.textLength();
      }
    }
    return steps;
  }
}
