package dev.dovetail.planner.algorithm;

import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/** Finds the algorithms that a join's condition allows. A new one is a class and a line here. */
public final class JoinAlgorithms {
  /** A host's simplifier makes a SEARCH of a BETWEEN. A long IN list is left as one. */
  private static final int MAX_EXPANDED_RANGES = 2;

  private JoinAlgorithms() {}

  /**
   * Those that can search by some conjuncts, of which none is a key.
   *
   * @param isProbe whether a column is of the probe side
   */
  public static List<JoinAlgorithm> allowedBy(
      RexBuilder rex, List<RexNode> conjuncts, IntPredicate isProbe) {
    Sides sides = new Sides(rex, isProbe);
    List<RexNode> usable =
        conjuncts.stream()
            .map(term -> RexUtil.expandSearch(rex, null, term, MAX_EXPANDED_RANGES))
            .flatMap(term -> Sides.conjuncts(term).stream())
            .filter(term -> sides.readsBoth(term) && Expressions.isMovable(term))
            .toList();
    return Stream.of(
            MultiHashJoin.of(usable, sides),
            PatternJoin.of(usable, sides),
            RangeJoin.of(usable, sides),
            MultiIndexJoin.of(
                usable,
                conjuncts.size() == 1 && Sides.conjuncts(conjuncts.get(0)).size() == 1,
                sides))
        .flatMap(Optional::stream)
        .toList();
  }
}
