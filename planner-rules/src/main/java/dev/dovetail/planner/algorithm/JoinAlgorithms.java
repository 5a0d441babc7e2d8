package dev.dovetail.planner.algorithm;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;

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
    List<RexNode> usable = new ArrayList<>();
    for (RexNode conjunct : conjuncts) {
      for (RexNode term :
          Sides.conjuncts(RexUtil.expandSearch(rex, null, conjunct, MAX_EXPANDED_RANGES))) {
        if (sides.readsBoth(term) && Expressions.isMovable(term) && mayBeSearched(term, sides)) {
          usable.add(term);
        }
      }
    }
    List<JoinAlgorithm> allowed = new ArrayList<>();
    if (!usable.isEmpty()) {
      boolean isAlone = conjuncts.size() == 1 && Sides.conjuncts(conjuncts.get(0)).size() == 1;
      Consumer<JoinAlgorithm> add = allowed::add;
      MultiHashJoin.of(usable, sides).ifPresent(add);
      PatternJoin.of(usable, sides).ifPresent(add);
      RangeJoin.of(usable, sides).ifPresent(add);
      MultiIndexJoin.of(usable, isAlone, sides).ifPresent(add);
    }
    return allowed;
  }

  /** Every search needs a test of one row against the other, and none serves {@code a.x <> b.y}. */
  private static boolean mayBeSearched(RexNode term, Sides sides) {
    if (term.isA(SqlKind.AND) || term.isA(SqlKind.OR)) {
      return Each.any(((RexCall) term).getOperands(), part -> mayBeSearched(part, sides));
    }
    return sides.readsBoth(term)
        && !(term.isA(SqlKind.NOT_EQUALS)
            && Expressions.areColumns(((RexCall) term).getOperands()));
  }
}
