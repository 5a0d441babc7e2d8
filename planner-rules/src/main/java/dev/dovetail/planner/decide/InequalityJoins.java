package dev.dovetail.planner.decide;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Estimate;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.estimate.Kinds;
import dev.dovetail.planner.algorithm.Inequality;
import dev.dovetail.planner.logical.Averages;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.RankLimit;
import dev.dovetail.planner.rewrite.UniqueKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Finds the joins on an inequality whose pairs are made only to be ranked or summed up for each row
 * of one side, and has {@link OrderedPairs} make just those that matter.
 *
 * <p>That is what unnesting leaves of {@code LATERAL (... WHERE q.tick <= t.tick ORDER BY q.tick
 * DESC LIMIT 1)} and of {@code (SELECT MAX(q.price) ... WHERE q.tick <= t.tick)}. The window or
 * aggregate stays above the new join, so the outer rows need not be unique, and the same query
 * written as a join is served too.
 */
public final class InequalityJoins {
  /** Sorting this many inner rows costs too little to weigh. */
  private static final int FEW_ROWS = 10_000;

  private static final int PAIRS_PER_SORTED_ROW = 32;

  private static final boolean HAS_ASOF_JOINS =
      Arrays.stream(JoinRelType.values()).anyMatch(Kinds::isAsof);

  private final Estimator estimator;
  private final RexBuilder rex;

  /** A join, with the outer side on its left, and a node's columns as expressions over it. */
  private record Joined(Join join, List<RexNode> columns) {}

  private InequalityJoins(Estimator estimator, RexBuilder rex) {
    this.estimator = estimator;
    this.rex = rex;
  }

  /** Rewrites a plan for Dovetail's executor. Its predicates should be as low as they can go. */
  public static RelNode rewrite(RelNode plan, Estimator estimator) {
    return HAS_ASOF_JOINS && hasInequalityJoin(plan)
        ? new InequalityJoins(estimator, plan.getCluster().getRexBuilder()).visit(plan)
        : plan;
  }

  private static boolean hasInequalityJoin(RelNode node) {
    return (node instanceof Join join
            && Each.any(
                Expressions.conjuncts(join.getCondition()), term -> term.isA(Inequality.KINDS)))
        || Each.any(node.getInputs(), InequalityJoins::hasInequalityJoin);
  }

  private RelNode visit(RelNode original) {
    RelNode node = Opaque.mapInputs(original, this::visit);
    RankLimit limit = RankLimit.of(node);
    RelNode result = null;
    if (limit != null && !limit.isDense()) {
      result = ranked(node, limit);
    } else if (node instanceof Aggregate aggregate && !Opaque.is(aggregate)) {
      result = aggregated(aggregate);
    }
    return result == null ? node : result;
  }

  private @Nullable RelNode ranked(RelNode filter, RankLimit limit) {
    RelNode project = filter.getInput(0);
    RexWindow window = limit.rank().getWindow();
    Joined joined = joinBelow(project.getInput(0), window.partitionKeys);
    if (joined == null || window.partitionKeys.isEmpty()) {
      return null;
    }
    List<RexFieldCollation> order =
        Each.map(
            window.orderKeys,
            key -> new RexFieldCollation(inline(key.left, joined.columns), key.right));
    RelNode first =
        new OrderedPairs(joined.join).first(limit.rank().getAggOperator(), order, limit.rows());
    return first == null
        ? null
        : withInput(filter, withInput(project, Nodes.project(first, joined.columns)));
  }

  private @Nullable RelNode aggregated(Aggregate aggregate) {
    List<AggregateCall> calls = aggregate.getAggCallList();
    if (calls.isEmpty() || aggregate.getGroupSets().size() > 1) {
      return null;
    }
    List<Integer> keys = aggregate.getGroupSet().asList();
    RelNode input = aggregate.getInput();
    Joined joined = joinBelow(input, Util.select(Nodes.columns(input), keys));
    if (joined == null) {
      return null;
    }
    RelNode quotients = Averages.asQuotients(aggregate);
    if (quotients instanceof Project && quotients.getInput(0) instanceof Aggregate sums) {
      RelNode rewritten = aggregated(sums);
      return rewritten == null ? null : withInput(quotients, rewritten);
    } else if (!Each.all(calls, call -> canRollUp(call, aggregate))) {
      return null;
    }
    OrderedPairs pairs = new OrderedPairs(joined.join);
    SqlKind kind = calls.get(0).getAggregation().getKind();
    if (calls.size() == 1 && !keys.isEmpty() && (kind == SqlKind.MIN || kind == SqlKind.MAX)) {
      RexFieldCollation order =
          new RexFieldCollation(
              joined.columns.get(calls.get(0).getArgList().get(0)),
              kind == SqlKind.MAX ? Set.of(SqlKind.DESCENDING) : Set.of());
      RelNode first = pairs.first(SqlStdOperatorTable.ROW_NUMBER, List.of(order), 1);
      if (first != null) {
        return withInput(aggregate, Nodes.project(first, joined.columns));
      }
    }
    boolean sorts = isDomain(joined.join.getLeft()) || multipliesRows(joined.join);
    RelNode totals = sorts ? pairs.totals(calls, joined.columns) : null;
    return totals == null ? null : rollUp(aggregate, Util.select(joined.columns, keys), totals);
  }

  private static boolean canRollUp(AggregateCall call, Aggregate aggregate) {
    return !call.isDistinct()
        && !call.hasFilter()
        && call.distinctKeys == null
        && switch (call.getAggregation().getKind()) {
          case MIN, MAX, COUNT -> true;
          case SUM, SUM0 ->
              SqlTypeUtil.isNumeric(call.getType())
                  && Effects.failure(aggregate) == Effects.Failure.NEVER;
          default -> false;
        };
  }

  /** Whether a node is the distinct outer values that a subquery is computed for. */
  private static boolean isDomain(RelNode node) {
    return (node instanceof Project || node instanceof Filter)
        ? isDomain(node.getInput(0))
        : node instanceof Aggregate aggregate && aggregate.getAggCallList().isEmpty();
  }

  /** Combines the last columns of {@code totals}, of which there is one for each call. */
  private static RelNode rollUp(Aggregate aggregate, List<RexNode> keys, RelNode totals) {
    List<RexNode> values = new ArrayList<>(keys);
    values.addAll(Util.last(Nodes.columns(totals), aggregate.getAggCallList().size()));
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      SqlAggFunction function = call.getAggregation();
      calls.add(
          Nodes.call(
                  function.getKind() == SqlKind.COUNT ? SqlStdOperatorTable.SUM0 : function,
                  List.of(keys.size() + calls.size()),
                  call.getType())
              .withName(call.name));
    }
    ImmutableBitSet group = ImmutableBitSet.range(keys.size());
    return Nodes.convert(
        Nodes.aggregate(Nodes.project(totals, values), group, List.of(group), calls),
        aggregate.getRowType());
  }

  /** The join below a node's projections, if the keys read one side and its pairs are many. */
  private @Nullable Joined joinBelow(RelNode input, List<RexNode> keys) {
    RelNode node = input;
    List<RexNode> columns = Nodes.columns(input);
    while (node instanceof Project project
        && Each.all(project.getProjects(), Expressions::isMovable)
        && Each.all(columns, e -> Expressions.canInline(e, project.getProjects()::get))) {
      columns.replaceAll(column -> inline(column, project.getProjects()));
      node = project.getInput();
    }
    if (!(node instanceof Join join) || Opaque.is(join) || !join.getHints().isEmpty()) {
      return null;
    }
    ImmutableBitSet read = Expressions.columns(Each.map(keys, key -> inline(key, columns)));
    int leftWidth = Nodes.width(join.getLeft());
    boolean isInner = join.getJoinType() == JoinRelType.INNER;
    Joined joined;
    if (read.length() <= leftWidth && (isInner || join.getJoinType() == JoinRelType.LEFT)) {
      joined = new Joined(join, columns);
    } else if (read.nextSetBit(0) >= leftWidth && isInner) {
      joined = swap(join, columns);
    } else {
      return null;
    }
    // One pair for each outer row leaves nothing to save. The estimate costs the most, so is last.
    return !UniqueKeys.matchesOnce(joined.join, 1)
            && new OrderedPairs(joined.join).hasInequality()
            && Opaque.isIndependent(join)
            && hasManyPairs(joined.join)
        ? joined
        : null;
  }

  private static Joined swap(Join join, List<RexNode> columns) {
    int left = Nodes.width(join.getLeft());
    int right = Nodes.width(join.getRight());
    UnaryOperator<RexNode> move =
        e -> Expressions.renumber(e, i -> i < left ? i + right : i - left);
    return new Joined(
        Nodes.joinLike(
            join,
            join.getRight(),
            join.getLeft(),
            Expressions.conjuncts(move.apply(join.getCondition()))),
        Each.map(columns, move));
  }

  /** A few outer rows find their pairs sooner than a large inner side is sorted. */
  private boolean hasManyPairs(Join join) {
    Estimate inner = estimator.estimate(join.getRight());
    Estimate pairs = estimator.estimate(join);
    return !inner.known()
        || !pairs.known()
        || inner.rows() <= FEW_ROWS
        || pairs.rows() > inner.rows();
  }

  /** Whether pairs cost more than a sort, though the outer rows have not been made distinct. */
  private boolean multipliesRows(Join join) {
    Estimate pairs = estimator.estimate(join);
    double rows =
        estimator.estimate(join.getLeft()).rows() + estimator.estimate(join.getRight()).rows();
    return pairs.known() && pairs.rows() > PAIRS_PER_SORTED_ROW * rows;
  }

  private RexNode inline(RexNode value, List<RexNode> columns) {
    return Expressions.substitute(rex, value, columns::get);
  }

  private static RelNode withInput(RelNode node, RelNode input) {
    return Nodes.withInputs(node, List.of(input));
  }
}
