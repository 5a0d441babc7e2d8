package dev.dovetail.planner.algorithm;

import dev.dovetail.collect.Each;
import dev.dovetail.cost.CostModel;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * For an OR whose branches need different searches, as in {@code a.id = b.id OR a.name LIKE
 * b.pattern}: each branch has an index of its own, and a pair counts for the first branch that it
 * passes.
 */
public record MultiIndexJoin(List<Branch> branches, List<RexNode> predicates)
    implements JoinAlgorithm {
  private static final int MAX_BRANCHES = 8;

  /** A search, and the condition that a pair passes its branch and no earlier one. */
  public record Branch(JoinAlgorithm algorithm, RexNode isFirstPassed) {}

  /**
   * Branches are tested ahead of the other conjuncts, which may be their guards.
   *
   * @param isAlone whether the join has no conjunct but the one given
   */
  static Optional<JoinAlgorithm> of(List<RexNode> conjuncts, boolean isAlone, Sides sides) {
    for (RexNode conjunct : conjuncts) {
      List<RexNode> terms = Expressions.disjuncts(conjunct);
      if (terms.size() > 1
          && terms.size() <= MAX_BRANCHES
          && (isAlone || Effects.cannotFail(conjunct))) {
        List<Branch> branches = branches(terms, sides);
        if (branches.size() == terms.size()
            && !Each.all(branches, branch -> branch.algorithm instanceof MultiHashJoin)) {
          return Optional.of(new MultiIndexJoin(List.copyOf(branches), List.of(conjunct)));
        }
      }
    }
    return Optional.empty();
  }

  /** Those that can be searched. */
  private static List<Branch> branches(List<RexNode> terms, Sides sides) {
    List<Branch> branches = new ArrayList<>();
    List<RexNode> earlierFail = new ArrayList<>();
    for (RexNode term : terms) {
      List<RexNode> tests = Sides.conjuncts(term);
      List<RexNode> ofBoth = Each.filter(tests, sides::readsBoth);
      List<RexNode> all = new ArrayList<>(earlierFail);
      all.add(term);
      MultiHashJoin.ofOneBranch(tests, sides)
          .or(() -> PatternJoin.of(ofBoth, sides))
          .or(() -> RangeJoin.of(ofBoth, sides))
          .ifPresent(search -> branches.add(new Branch(search, Expressions.and(sides.rex(), all))));
      earlierFail.add(
          Expressions.predicate(sides.rex(), SqlStdOperatorTable.IS_NOT_TRUE, List.of(term)));
    }
    return branches;
  }

  @Override
  public String label() {
    return "MULTI-INDEX JOIN";
  }

  @Override
  public double cost(CostModel model, JoinKind kind, RowCounts rows) {
    return branches.stream().mapToDouble(branch -> branch.algorithm.cost(model, kind, rows)).sum();
  }
}
