package dev.dovetail.exec;

import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.join.AsofIndex;
import dev.dovetail.exec.join.JoinIndex;
import dev.dovetail.exec.join.JoinSpec;
import dev.dovetail.exec.join.MultiHashIndex;
import dev.dovetail.exec.join.MultiIndex;
import dev.dovetail.exec.join.PatternIndex;
import dev.dovetail.exec.join.RangeIndex;
import dev.dovetail.planner.algorithm.Inequality;
import dev.dovetail.planner.algorithm.MultiHashJoin;
import dev.dovetail.planner.algorithm.MultiIndexJoin;
import dev.dovetail.planner.algorithm.NearestRow;
import dev.dovetail.planner.algorithm.PatternJoin;
import dev.dovetail.planner.algorithm.RangeJoin;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinDecision;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Pairs each of the planner's join algorithms with the executor's {@link JoinIndex} for it. */
record IndexCompiler(RexBuilder rexBuilder, int probeWidth) {
  /** The index of a join's algorithm or of its fallback, if either has one. */
  JoinSpec.@Nullable Indexing compile(JoinDecision decision) {
    JoinAlgorithm algorithm = decision.fallback().orElse(decision.algorithm());
    return algorithm instanceof JoinAlgorithm.Basic
        ? null
        : new JoinSpec.Indexing(factory(algorithm), decision.fallback().isPresent());
  }

  private JoinIndex.Factory factory(JoinAlgorithm algorithm) {
    if (algorithm instanceof RangeJoin range) {
      return new RangeIndex.Limits(range.inequalities().stream().map(this::limit).toList());
    } else if (algorithm instanceof MultiHashJoin or) {
      return new MultiHashIndex.Branches(
          or.branches().stream().map(branch -> branch.stream().map(this::key).toList()).toList());
    } else if (algorithm instanceof PatternJoin like) {
      return new PatternIndex.Like(ofProbe(like.text()), ofBuild(like.pattern()), like.escape());
    } else if (algorithm instanceof MultiIndexJoin or) {
      return new MultiIndex.Branches(or.branches().stream().map(this::branch).toList());
    } else if (algorithm instanceof NearestRow nearest) {
      Inequality match = nearest.match();
      return new AsofIndex.Match(
          ((RexInputRef) match.probe()).getIndex(),
          ((RexInputRef) match.build()).getIndex() - probeWidth,
          match.buildIsLower(),
          match.isStrict());
    }
    throw new IllegalArgumentException("The executor has no " + algorithm.label());
  }

  /** A condition over the probe row and then the build row. */
  JoinSpec.PairTest pairTest(RexNode condition) {
    ImmutableBitSet columns = Expressions.columns(condition);
    return new JoinSpec.PairTest(
        Expression.of(Expressions.renumber(condition, columns), rexBuilder),
        JoinCompiler.within(columns, 0, probeWidth),
        JoinCompiler.within(columns, probeWidth, Integer.MAX_VALUE));
  }

  private MultiIndex.Branch branch(MultiIndexJoin.Branch of) {
    return new MultiIndex.Branch(factory(of.algorithm()), pairTest(of.isFirstPassed()));
  }

  private RangeIndex.Limit limit(Inequality of) {
    return new RangeIndex.Limit(
        ofProbe(of.probe()),
        ofBuild(of.build()),
        of.buildIsLower(),
        of.isStrict(),
        of.nullProbePasses(),
        of.nullBuildPasses());
  }

  private MultiHashIndex.Equality key(MultiHashJoin.Equality of) {
    return new MultiHashIndex.Equality(ofProbe(of.probe()), ofBuild(of.build()), of.nulls());
  }

  private Expression ofProbe(RexNode value) {
    return Expression.of(value, rexBuilder);
  }

  private Expression ofBuild(RexNode value) {
    return Expression.of(Expressions.shift(value, -probeWidth), rexBuilder);
  }
}
