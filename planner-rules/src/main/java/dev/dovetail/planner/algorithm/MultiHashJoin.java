package dev.dovetail.planner.algorithm;

import dev.dovetail.cost.CostModel;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * For an OR of equalities, as in {@code a.x = b.x OR a.y = b.y} or {@code a.x IN (b.x, b.y)}: one
 * hash table, and one lookup, for each branch.
 *
 * <p>A branch may instead test each side alone, as {@code OR b.x IS NULL} does. Such a test is
 * hashed as the equality of its value with TRUE.
 *
 * @param branches for each, equalities that its matches pass
 */
public record MultiHashJoin(List<List<Equality>> branches, List<RexNode> predicates)
    implements JoinAlgorithm {
  /** An equality between values, held alike, of a probe row and of a build row. */
  public record Equality(RexNode probe, RexNode build, JoinKey.Nulls nulls) {}

  static Optional<JoinAlgorithm> of(List<RexNode> conjuncts, Sides sides) {
    for (RexNode conjunct : conjuncts) {
      List<List<RexNode>> terms = Branches.of(conjunct, sides);
      if (terms.size() > 1 && terms.stream().anyMatch(term -> !equalities(term, sides).isEmpty())) {
        List<List<Equality>> branches = terms.stream().map(term -> branch(term, sides)).toList();
        if (branches.stream().noneMatch(List::isEmpty)) {
          return Optional.of(new MultiHashJoin(branches, List.of(conjunct)));
        }
      }
    }
    return Optional.empty();
  }

  static Optional<JoinAlgorithm> ofOneBranch(List<RexNode> terms, Sides sides) {
    List<Equality> equalities = branch(terms, sides);
    return equalities.isEmpty()
        ? Optional.empty()
        : Optional.of(new MultiHashJoin(List.of(equalities), terms));
  }

  private static List<Equality> branch(List<RexNode> tests, Sides sides) {
    List<Equality> equalities = equalities(tests, sides);
    if (!equalities.isEmpty() || tests.stream().anyMatch(sides::readsBoth)) {
      return equalities;
    }
    RexNode truth = sides.rex().makeLiteral(true);
    return tests.stream()
        .map(test -> Expressions.predicate(sides.rex(), SqlStdOperatorTable.IS_TRUE, List.of(test)))
        .map(
            test ->
                sides.readsBuild(test)
                    ? new Equality(truth, test, JoinKey.Nulls.NEVER_MATCH)
                    : new Equality(test, truth, JoinKey.Nulls.NEVER_MATCH))
        .toList();
  }

  private static List<Equality> equalities(List<RexNode> branch, Sides sides) {
    List<Equality> equalities = new ArrayList<>();
    for (RexNode term : branch) {
      boolean isNullSafe = term.isA(SqlKind.IS_NOT_DISTINCT_FROM);
      for (int i = 0; i < 2 && (isNullSafe || term.isA(SqlKind.EQUALS)); i++) {
        RexNode probe = Expressions.operand(term, i);
        RexNode build = Expressions.operand(term, 1 - i);
        if (sides.areProbeAndBuild(probe, build)
            && KeyTypes.canHash(probe.getType(), build.getType())) {
          equalities.add(
              new Equality(
                  KeyTypes.alike(sides.rex(), probe, build),
                  KeyTypes.alike(sides.rex(), build, probe),
                  isNullSafe ? JoinKey.Nulls.MATCH : JoinKey.Nulls.NEVER_MATCH));
        }
      }
    }
    return equalities;
  }

  @Override
  public String label() {
    return "MULTI-HASH JOIN";
  }

  @Override
  public double cost(CostModel model, JoinKind kind, RowCounts rows) {
    return model.rowCost(
        branches.size() * rows.probe(), branches.size() * rows.build(), rows.output(), false);
  }
}
