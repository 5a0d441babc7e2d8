package dev.dovetail.planner.rewrite;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.logical.Averages;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Groups a join's input before the join, where that is expected to spare far more rows than it
 * reads (Yan and Larson 1995, "Eager aggregation and lazy aggregation").
 *
 * <p>In {@code SELECT COUNT(*) FROM posts p JOIN votes v ON p.user = v.user}, each side can first
 * become one row for each user, with a <em>weight</em>: the number of rows that it stands for. The
 * join then makes one row for each user instead of every pair, and the count is the sum of the
 * products of the weights. A sum is carried as a partial sum, and is multiplied by the other side's
 * weight at each join. AVG is a sum and a count. MIN, MAX and DISTINCT calls ignore weights.
 *
 * <p>It runs on ordered joins and keeps their order and sides. An input is grouped by all the
 * columns that are still read above it, other than through a carried call.
 */
public final class EarlyAggregation {
  private final Estimator estimator;
  private final Predicate<Join> leavesRowsInPlace;

  /**
   * Creates the rewrite for one query.
   *
   * @param leavesRowsInPlace whether a join sends no probe row between executors, where grouping
   *     first would
   */
  public EarlyAggregation(Estimator estimator, Predicate<Join> leavesRowsInPlace) {
    this.estimator = estimator;
    this.leavesRowsInPlace = leavesRowsInPlace;
  }

  /**
   * Returns an aggregate over ordered joins as it is, or a plan with its columns that groups early.
   */
  public RelNode apply(Aggregate aggregate) {
    if (!Aggregate.isSimple(aggregate)
        || !joinsManyRows(aggregate.getInput())
        || !Each.all(aggregate.getAggCallList(), call -> isSupported(aggregate, call))) {
      return aggregate;
    }
    RelNode lowered = Averages.asQuotients(aggregate);
    RelNode grouped = rewrite((Aggregate) (lowered == aggregate ? aggregate : lowered.getInput(0)));
    if (grouped == null) {
      return aggregate;
    }
    return Nodes.convert(
        lowered instanceof Project quotients
            ? Nodes.project(grouped, quotients.getProjects())
            : grouped,
        aggregate.getRowType());
  }

  private boolean joinsManyRows(RelNode node) {
    if (node instanceof Join join) {
      return estimator.estimate(join).rows() >= JoinReducer.FEW_ROWS
          || joinsManyRows(join.getLeft())
          || joinsManyRows(join.getRight());
    }
    return (node instanceof Project || node instanceof Filter) && joinsManyRows(node.getInput(0));
  }

  private static boolean isSupported(Aggregate aggregate, AggregateCall call) {
    if (call.hasFilter() || call.getArgList().size() > 1 || call.distinctKeys != null) {
      return false;
    }
    return switch (call.getAggregation().getKind()) {
      case MIN, MAX, COUNT -> true;
      case SUM, AVG ->
          SqlTypeName.NUMERIC_TYPES.contains(
              Nodes.column(aggregate.getInput(), call.getArgList().get(0))
                  .getType()
                  .getSqlTypeName());
      default -> false;
    };
  }

  private static boolean needsWeights(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    return !call.isDistinct() && (kind == SqlKind.SUM || kind == SqlKind.COUNT);
  }

  /** Returns null if nothing pays. A sum in the result may be of a wider type. */
  private @Nullable RelNode rewrite(Aggregate aggregate) {
    Weights weights =
        new Weights(
            aggregate.getCluster().getRexBuilder(),
            Each.any(aggregate.getAggCallList(), EarlyAggregation::needsWeights));
    RelNode input = aggregate.getInput();
    ImmutableBitSet.Builder read = aggregate.getGroupSet().rebuild();
    List<Reduced.Carried> carried = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (call.isDistinct()) {
        read.addAll(call.getArgList());
      } else if (!call.getArgList().isEmpty()) {
        carried.add(carry(call, Nodes.column(input, call.getArgList().get(0)), weights));
      }
    }
    Reduced reduced =
        new JoinReducer(estimator, leavesRowsInPlace, weights)
            .reduce(input, read.build(), carried, 0);
    if (reduced == null) {
      return null;
    }
    List<RexNode> values = new ArrayList<>();
    aggregate.getGroupSet().forEach(key -> values.add(reduced.columns().get(key)));
    Iterator<RexNode> next = reduced.carried().iterator();
    List<SqlAggFunction> functions = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      boolean counts = call.getAggregation().getKind() == SqlKind.COUNT && !call.isDistinct();
      functions.add(counts ? SqlStdOperatorTable.SUM0 : call.getAggregation());
      values.add(
          call.isDistinct()
              ? reduced.columns().get(call.getArgList().get(0))
              : call.getArgList().isEmpty() ? weights.orOne(reduced.weight()) : next.next());
    }
    RelNode grouped =
        Reduced.group(
            reduced.node(), values, functions, i -> aggregate.getAggCallList().get(i).isDistinct());
    estimator.remember(grouped, estimator.estimate(aggregate).rows());
    return grouped;
  }

  private static Reduced.Carried carry(AggregateCall call, RexNode argument, Weights weights) {
    RexBuilder rex = weights.rex();
    return switch (call.getAggregation().getKind()) {
      case MIN -> new Reduced.Carried(SqlStdOperatorTable.MIN, argument);
      case MAX -> new Reduced.Carried(SqlStdOperatorTable.MAX, argument);
      // A partial sum of integers must not overflow where the whole would not.
      case SUM ->
          new Reduced.Carried(
              SqlStdOperatorTable.SUM,
              !SqlTypeUtil.isIntType(argument.getType())
                  ? argument
                  : Expressions.cast(
                      rex, argument, rex.getTypeFactory().decimalOf(argument.getType())));
      default -> {
        RexNode present =
            Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_NULL, List.of(argument));
        yield new Reduced.Carried(
            SqlStdOperatorTable.SUM, Expressions.onlyIf(rex, present, weights.orOne(null)));
      }
    };
  }
}
