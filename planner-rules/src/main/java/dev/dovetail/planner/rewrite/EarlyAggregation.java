package dev.dovetail.planner.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.dovetail.estimate.Estimate;
import dev.dovetail.estimate.Estimator;
import dev.dovetail.planner.hint.OrderedJoin;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Failures;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.NullRejection;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Groups a join's input before the join, where that is expected to spare far more rows than it
 * reads (Yan and Larson 1995, "Eager aggregation and lazy aggregation").
 *
 * <p>In {@code SELECT COUNT(*) FROM posts p JOIN votes v ON p.user = v.user}, each side can first
 * become one row for each user, with a <em>weight</em>: the number of rows that it stands for. The
 * join then makes one row for each user instead of every pair, and the count is the sum of the
 * products of the weights. A sum is carried as a partial sum, and is multiplied by the other side's
 * weight at each join. MIN, MAX and DISTINCT calls ignore weights.
 *
 * <p>It runs on ordered joins and keeps their order and sides. An input is grouped by all the
 * columns that are still read above it, other than through a carried call.
 */
public final class EarlyAggregation {
  /**
   * Grouping pays if it merges this many rows into one, most of them would have been joined, and it
   * adds no exchange to a join that needs none.
   */
  private static final double STRONG_REDUCTION = 4;

  private static final double MOST = 0.75;

  /** It also pays for a slight reduction, if joins would have made this many of each row. */
  private static final double STRONG_FAN_OUT = 4;

  private static final double SLIGHT_REDUCTION = 1.5;

  /** Below this many joined rows, nothing is worth another operator. */
  private static final double FEW_ROWS = 10_000;

  /** A call on its way down: MIN, MAX or SUM of a value. */
  private record Carried(SqlAggFunction function, RexNode value) {
    boolean isSum() {
      return function == SqlStdOperatorTable.SUM;
    }

    Carried over(RexNode other) {
      return new Carried(function, other);
    }
  }

  /**
   * What stands for a node.
   *
   * @param columns where each column that is still read now is
   * @param carried for each call, what to aggregate further; a sum has its weight in it
   * @param weight null for 1
   */
  private record Reduced(
      RelNode node,
      Map<Integer, RexNode> columns,
      List<RexNode> carried,
      @Nullable RexNode weight) {
    boolean canInline(RexNode value) {
      return Expressions.canInline(value, i -> requireNonNull(columns.get(i)));
    }
  }

  private final Estimator estimator;
  private final Predicate<Join> leavesRowsInPlace;
  private final RexBuilder rex;
  private final RelDataType countType;
  private final boolean weighs;

  private EarlyAggregation(
      Estimator estimator, Predicate<Join> leavesRowsInPlace, RexBuilder rex, boolean weighs) {
    this.estimator = estimator;
    this.leavesRowsInPlace = leavesRowsInPlace;
    this.rex = rex;
    this.countType = rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT);
    this.weighs = weighs;
  }

  /**
   * Returns an aggregate over ordered joins as it is, or a plan with its columns that groups early.
   *
   * @param leavesRowsInPlace whether a join sends no probe row between executors, where grouping
   *     first would
   */
  public static RelNode apply(
      Aggregate aggregate, Estimator estimator, Predicate<Join> leavesRowsInPlace) {
    List<AggregateCall> calls = aggregate.getAggCallList();
    if (!Aggregate.isSimple(aggregate)
        || !calls.stream().allMatch(call -> isSupported(aggregate, call))) {
      return aggregate;
    }
    boolean weighs = calls.stream().anyMatch(call -> !call.isDistinct() && isAdditive(call));
    return new EarlyAggregation(
            estimator, leavesRowsInPlace, aggregate.getCluster().getRexBuilder(), weighs)
        .rewrite(aggregate);
  }

  private static boolean isAdditive(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.SUM
        || call.getAggregation().getKind() == SqlKind.COUNT;
  }

  private static boolean isSupported(Aggregate aggregate, AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    boolean plain = !call.hasFilter() && call.getArgList().size() <= 1 && call.distinctKeys == null;
    return plain
        && (kind == SqlKind.MIN
            || kind == SqlKind.MAX
            || kind == SqlKind.COUNT
            || (kind == SqlKind.SUM
                && SqlTypeUtil.isExactNumeric(
                    Nodes.column(aggregate.getInput(), call.getArgList().get(0)).getType())));
  }

  private RelNode rewrite(Aggregate aggregate) {
    RelNode input = aggregate.getInput();
    ImmutableBitSet.Builder read = aggregate.getGroupSet().rebuild();
    List<Carried> carried = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (call.isDistinct()) {
        read.addAll(call.getArgList());
      } else if (!call.getArgList().isEmpty()) {
        carried.add(carry(call, Nodes.column(input, call.getArgList().get(0))));
      }
    }
    Reduced reduced = reduce(input, read.build(), carried, 0);
    if (reduced == null) {
      return aggregate;
    }
    List<RexNode> values = new ArrayList<>();
    aggregate.getGroupSet().forEach(key -> values.add(reduced.columns.get(key)));
    Iterator<RexNode> next = reduced.carried.iterator();
    List<SqlAggFunction> functions = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      boolean counts = call.getAggregation().getKind() == SqlKind.COUNT && !call.isDistinct();
      functions.add(counts ? SqlStdOperatorTable.SUM0 : call.getAggregation());
      values.add(
          call.isDistinct()
              ? reduced.columns.get(call.getArgList().get(0))
              : call.getArgList().isEmpty() ? orOne(reduced.weight) : next.next());
    }
    RelNode grouped =
        group(reduced.node, values, functions, i -> aggregate.getAggCallList().get(i).isDistinct());
    estimator.remember(grouped, estimator.estimate(aggregate).rows());
    return Nodes.convert(grouped, aggregate.getRowType());
  }

  private Carried carry(AggregateCall call, RexNode argument) {
    return switch (call.getAggregation().getKind()) {
      case MIN -> new Carried(SqlStdOperatorTable.MIN, argument);
      case MAX -> new Carried(SqlStdOperatorTable.MAX, argument);
      // A partial sum of integers must not overflow where the whole would not.
      case SUM ->
          new Carried(
              SqlStdOperatorTable.SUM,
              SqlTypeUtil.isDecimal(argument.getType())
                  ? argument
                  : Expressions.cast(
                      rex, argument, rex.getTypeFactory().decimalOf(argument.getType())));
      default -> {
        RelDataType type = rex.getTypeFactory().createTypeWithNullability(countType, true);
        RexNode present =
            Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_NULL, List.of(argument));
        List<RexNode> branches = List.of(present, orOne(null), rex.makeNullLiteral(type));
        yield new Carried(
            SqlStdOperatorTable.SUM, rex.makeCall(type, SqlStdOperatorTable.CASE, branches));
      }
    };
  }

  /**
   * Groups early somewhere below a node, or returns null if that pays nowhere.
   *
   * @param joinedRows the most rows that any join above makes
   */
  private @Nullable Reduced reduce(
      RelNode node, ImmutableBitSet read, List<Carried> carried, double joinedRows) {
    if (node instanceof Project project
        && project.getProjects().stream().allMatch(Expressions::isMovable)) {
      List<RexNode> values = project.getProjects();
      if (!carried.stream().allMatch(call -> Expressions.canInline(call.value, values::get))) {
        return null;
      }
      Reduced input =
          reduce(
              project.getInput(),
              Expressions.columns(Util.select(values, read.asList())),
              carried.stream()
                  .map(call -> call.over(Expressions.substitute(rex, call.value, values::get)))
                  .toList(),
              joinedRows);
      return input == null
              || !Util.select(values, read.asList()).stream().allMatch(input::canInline)
          ? null
          : new Reduced(
              input.node,
              Maps.toMap(read, i -> moved(values.get(i), input.columns)),
              input.carried,
              input.weight);
    } else if (node instanceof Filter filter && Expressions.isMovable(filter.getCondition())) {
      RexNode condition = filter.getCondition();
      Reduced input =
          reduce(
              filter.getInput(), read.union(Expressions.columns(condition)), carried, joinedRows);
      return input == null
          ? null
          : new Reduced(
              Nodes.filter(input.node, List.of(moved(condition, input.columns))),
              input.columns,
              input.carried,
              input.weight);
    }
    return node instanceof Join join
            && OrderedJoin.of(join).isPresent()
            && join.getJoinType() != JoinRelType.LEFT_MARK
            && Expressions.isMovable(join.getCondition())
            && estimator.estimate(join).known()
        ? join(join, read, carried, Math.max(joinedRows, estimator.estimate(join).rows()))
        : null;
  }

  private @Nullable Reduced join(
      Join join, ImmutableBitSet read, List<Carried> carried, double joinedRows) {
    int leftWidth = Nodes.width(join.getLeft());
    int[] sideOf = carried.stream().mapToInt(call -> sideOf(join, call.value)).toArray();
    ImmutableBitSet.Builder needed =
        read.rebuild().addAll(Expressions.columns(join.getCondition()));
    List<List<Carried>> own = List.of(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < sideOf.length; i++) {
      Carried call = carried.get(i);
      if (sideOf[i] < 0) {
        needed.addAll(Expressions.columns(call.value));
      } else {
        own.get(sideOf[i]).add(call.over(Expressions.shift(call.value, -sideOf[i] * leftWidth)));
      }
    }
    ImmutableBitSet all = needed.build();
    ImmutableBitSet leftRead = all.intersect(ImmutableBitSet.range(leftWidth));
    ImmutableBitSet rightRead = all.except(leftRead).shift(-leftWidth);
    Reduced newLeft = input(join, join.getLeft(), leftRead, own.get(0), joinedRows);
    Reduced newRight =
        join.getJoinType().projectsRight()
            ? input(join, join.getRight(), rightRead, own.get(1), joinedRows)
            : null;
    if (newLeft == null && newRight == null) {
      return null;
    }
    Reduced left =
        materialize(newLeft == null ? unchanged(join.getLeft(), leftRead, own.get(0)) : newLeft, 0);
    Reduced right =
        materialize(
            newRight == null ? unchanged(join.getRight(), rightRead, own.get(1)) : newRight,
            Nodes.width(left.node));
    Map<Integer, RexNode> columns = new TreeMap<>(left.columns);
    right.columns.forEach((column, value) -> columns.put(column + leftWidth, value));
    Join joined = rejoin(join, left.node, right.node, moved(join.getCondition(), columns));
    RexNode[] weights = {padded(left.weight, joined), padded(right.weight, joined)};
    List<Iterator<RexNode>> partial = List.of(left.carried.iterator(), right.carried.iterator());
    RexNode weight = times(weights[0], weights[1]);
    List<RexNode> values = new ArrayList<>();
    for (int i = 0; i < sideOf.length; i++) {
      RexNode value =
          sideOf[i] < 0 ? moved(carried.get(i).value, columns) : partial.get(sideOf[i]).next();
      RexNode factor = sideOf[i] < 0 ? weight : weights[1 - sideOf[i]];
      values.add(carried.get(i).isSum() ? requireNonNull(times(value, factor)) : value);
    }
    return new Reduced(
        joined, Maps.toMap(read, i -> requireNonNull(columns.get(i))), values, weight);
  }

  /** The input on which a value can be computed, also for rows that find no match, or -1. */
  private static int sideOf(Join join, RexNode value) {
    ImmutableBitSet columns = Expressions.columns(value);
    int leftWidth = Nodes.width(join.getLeft());
    int side = columns.length() <= leftWidth ? 0 : columns.nth(0) >= leftWidth ? 1 : -1;
    boolean padded =
        side == 0
            ? join.getJoinType().generatesNullsOnLeft()
            : join.getJoinType().generatesNullsOnRight();
    return Failures.cannotFail(value) && (!padded || NullRejection.isNull(value, columns::get))
        ? side
        : -1;
  }

  private Join rejoin(Join old, RelNode left, RelNode right, RexNode condition) {
    List<RexNode> conjuncts = Expressions.conjuncts(condition);
    Join joined = Nodes.join(left, right, old.getJoinType(), conjuncts, old.getHints());
    estimator.remember(
        joined, Math.min(estimator.estimate(joined).rows(), estimator.estimate(old).rows()));
    return joined;
  }

  /** Reduces below a join's input, and then groups the input itself if that pays. */
  private @Nullable Reduced input(
      Join join, RelNode node, ImmutableBitSet read, List<Carried> carried, double joinedRows) {
    Reduced below = reduce(node, read, carried, joinedRows);
    Estimate estimate = estimator.estimate(node);
    double rows = below == null ? estimate.rows() : estimator.estimate(below.node).rows();
    double groups = 1;
    for (int column : read) {
      groups *= Math.max(1, estimate.distinct(column));
    }
    boolean pays =
        (rows >= STRONG_REDUCTION * groups
                && joinedRows >= MOST * rows
                && !leavesRowsInPlace.test(join))
            || (rows >= SLIGHT_REDUCTION * groups && joinedRows >= STRONG_FAN_OUT * rows);
    // Without a key, an aggregate would make a row of no rows.
    if (!pays || joinedRows < FEW_ROWS || read.isEmpty()) {
      return below;
    }
    return grouped(below == null ? unchanged(node, read, carried) : below, carried);
  }

  private static Reduced unchanged(RelNode node, ImmutableBitSet read, List<Carried> carried) {
    return new Reduced(
        node,
        Maps.toMap(read, i -> Nodes.column(node, i)),
        Lists.transform(carried, Carried::value),
        null);
  }

  private Reduced grouped(Reduced rows, List<Carried> carried) {
    List<RexNode> values = new ArrayList<>(rows.columns.values());
    values.addAll(rows.carried);
    List<SqlAggFunction> functions = new ArrayList<>(Lists.transform(carried, Carried::function));
    if (weighs) {
      values.add(orOne(rows.weight));
      functions.add(rows.weight == null ? SqlStdOperatorTable.COUNT : SqlStdOperatorTable.SUM0);
    }
    RelNode node = group(rows.node, values, functions, call -> false);
    Reduced result = layOut(node, rows, weighs, 0);
    RexNode weight = result.weight == null ? null : Expressions.cast(rex, result.weight, countType);
    return new Reduced(node, result.columns, result.carried, weight);
  }

  /** Groups by the leading values, and applies a function to each of the others. */
  private static RelNode group(
      RelNode input, List<RexNode> values, List<SqlAggFunction> functions, IntPredicate distinct) {
    int keyCount = values.size() - functions.size();
    List<AggregateCall> calls = new ArrayList<>();
    for (SqlAggFunction function : functions) {
      int argument = keyCount + calls.size();
      boolean all = function == SqlStdOperatorTable.COUNT && !distinct.test(calls.size());
      calls.add(
          AggregateCall.create(
              function,
              distinct.test(calls.size()),
              false,
              false,
              List.of(),
              all ? List.of() : List.of(argument),
              -1,
              null,
              RelCollations.EMPTY,
              values.get(argument).getType(),
              null));
    }
    ImmutableBitSet keys = ImmutableBitSet.range(keyCount);
    return Nodes.aggregate(Nodes.project(input, values), keys, List.of(keys), calls);
  }

  /** Computes everything into columns, which a join above will have from {@code offset} on. */
  private static Reduced materialize(Reduced rows, int offset) {
    List<RexNode> values = new ArrayList<>(rows.columns.values());
    values.addAll(rows.carried);
    if (rows.weight != null) {
      values.add(rows.weight);
    }
    return layOut(Nodes.project(rows.node, values), rows, rows.weight != null, offset);
  }

  /** Describes a node whose columns are those of {@code like}, then its calls, then any weight. */
  private static Reduced layOut(RelNode node, Reduced like, boolean weighted, int offset) {
    Iterator<RexNode> next =
        Nodes.columns(node).stream().map(column -> Expressions.shift(column, offset)).iterator();
    Map<Integer, RexNode> columns = new TreeMap<>();
    like.columns.keySet().forEach(column -> columns.put(column, next.next()));
    List<RexNode> carried = Stream.generate(next::next).limit(like.carried.size()).toList();
    return new Reduced(node, columns, carried, weighted ? next.next() : null);
  }

  /** A padded row stands for one row. */
  private @Nullable RexNode padded(@Nullable RexNode weight, Join join) {
    if (weight == null) {
      return null;
    }
    RexNode column = Nodes.column(join, ((RexInputRef) weight).getIndex());
    return column.getType().isNullable()
        ? rex.makeCall(countType, SqlStdOperatorTable.COALESCE, List.of(column, orOne(null)))
        : column;
  }

  private @Nullable RexNode times(@Nullable RexNode value, @Nullable RexNode weight) {
    if (value == null || weight == null) {
      return value == null ? weight : value;
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataType type =
        SqlTypeUtil.isDecimal(value.getType())
            ? types.getTypeSystem().deriveSumType(types, value.getType())
            : countType;
    return rex.makeCall(
        types.createTypeWithNullability(type, value.getType().isNullable()),
        SqlStdOperatorTable.MULTIPLY,
        List.of(Expressions.cast(rex, value, type), weight));
  }

  private RexNode orOne(@Nullable RexNode weight) {
    return weight == null ? rex.makeExactLiteral(BigDecimal.ONE, countType) : weight;
  }

  private RexNode moved(RexNode expression, Map<Integer, RexNode> columns) {
    return Expressions.substitute(rex, expression, i -> requireNonNull(columns.get(i)));
  }
}
