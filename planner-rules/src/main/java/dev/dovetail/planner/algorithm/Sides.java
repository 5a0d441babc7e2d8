package dev.dovetail.planner.algorithm;

import dev.dovetail.planner.logical.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** Tells which input of a join an expression reads. */
record Sides(RexBuilder rex, IntPredicate isProbe) {
  boolean readsProbe(RexNode node) {
    return reads(node, true);
  }

  boolean readsBuild(RexNode node) {
    return reads(node, false);
  }

  private boolean reads(RexNode node, boolean probe) {
    for (int column : Expressions.columns(node)) {
      if (isProbe.test(column) == probe) {
        return true;
      }
    }
    return false;
  }

  boolean readsBoth(RexNode node) {
    return readsProbe(node) && readsBuild(node);
  }

  /** Whether the first of two values reads the probe row alone, and the second the build row. */
  boolean areProbeAndBuild(RexNode probe, RexNode build) {
    return readsProbe(probe) && !readsBuild(probe) && readsBuild(build) && !readsProbe(build);
  }

  /** The terms that are all TRUE exactly if a condition is. */
  static List<RexNode> conjuncts(RexNode condition) {
    List<RexNode> terms = new ArrayList<>();
    for (RexNode term : Expressions.conjuncts(condition)) {
      terms.addAll(
          term.isA(SqlKind.IS_TRUE) ? conjuncts(Expressions.operand(term, 0)) : List.of(term));
    }
    return terms;
  }
}
