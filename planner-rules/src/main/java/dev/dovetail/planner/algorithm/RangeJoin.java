package dev.dovetail.planner.algorithm;

import dev.dovetail.collect.Each;
import dev.dovetail.cost.CostModel;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * For inequalities between the sides, as in a band, an overlap of intervals or a box: a tree over
 * the build rows, which the executor arranges for whichever inequalities prove selective.
 */
public record RangeJoin(List<Inequality> inequalities, List<RexNode> predicates)
    implements JoinAlgorithm {
  /** Sorting a row into the tree costs as much as this many inserts into a hash table. */
  private static final double INSERTS_PER_ROW = 4;

  /** Halving the rows costs a probe as much as testing this many pairs. */
  private static final double PAIRS_PER_STEP = 2;

  static Optional<JoinAlgorithm> of(List<RexNode> conjuncts, Sides sides) {
    List<Inequality> inequalities = new ArrayList<>();
    List<RexNode> predicates = new ArrayList<>();
    List<List<RexNode>> implied = Each.map(conjuncts, term -> implied(term, sides));
    List<RexNode> known = new ArrayList<>();
    for (List<RexNode> terms : implied) {
      for (RexNode term : terms) {
        known.add(term);
        known.addAll(Scales.implied(term, sides));
      }
    }
    for (int i = 0; i < conjuncts.size(); i++) {
      int before = inequalities.size();
      implied.get(i).forEach(term -> inequalities.addAll(solve(term, known, sides)));
      if (inequalities.size() > before) {
        predicates.add(conjuncts.get(i));
      }
    }
    return predicates.isEmpty()
        ? Optional.empty()
        : Optional.of(new RangeJoin(List.copyOf(inequalities), List.copyOf(predicates)));
  }

  /** Simpler comparisons that hold wherever a term does, or else the term itself. */
  private static List<RexNode> implied(RexNode term, Sides sides) {
    if (!term.isA(SqlKind.EQUALS)
        || !SqlTypeUtil.isNumeric(Expressions.operand(term, 0).getType())) {
      return Extremes.implied(term, sides);
    }
    return Stream.of(
            SqlStdOperatorTable.LESS_THAN_OR_EQUAL, SqlStdOperatorTable.GREATER_THAN_OR_EQUAL)
        .map(half -> Expressions.predicate(sides.rex(), half, ((RexCall) term).operands))
        .flatMap(half -> Extremes.implied(half, sides).stream())
        .toList();
  }

  private static List<Inequality> solve(RexNode term, List<RexNode> conjuncts, Sides sides) {
    Inequality plain = Inequality.of(sides.rex(), term, sides.isProbe());
    List<Inequality> solved =
        plain == null ? Differences.solve(term, conjuncts, sides) : List.of(plain);
    if (solved.isEmpty()) {
      solved =
          Scales.implied(term, sides).stream()
              .flatMap(inner -> Differences.solve(inner, conjuncts, sides).stream())
              .toList();
    }
    return solved.isEmpty() ? Hulls.of(term, sides) : solved;
  }

  @Override
  public String label() {
    return "RANGE JOIN";
  }

  /**
   * One inequality alone passes half of all pairs as a rule, and finding those one by one costs
   * what testing all does. It pays only where a row's first match is enough.
   */
  @Override
  public double cost(CostModel model, JoinKind kind, RowCounts rows) {
    boolean findsHalf = inequalities.size() == 1 && kind.outputsProbe() && kind.outputsBuild();
    double pairsPerProbe =
        PAIRS_PER_STEP * StrictMath.log(2 + rows.build()) / StrictMath.log(2)
            + (findsHalf ? rows.build() : 0);
    return model.rowCost(
        pairsPerProbe * rows.probe(), INSERTS_PER_ROW * rows.build(), rows.output(), false);
  }
}
