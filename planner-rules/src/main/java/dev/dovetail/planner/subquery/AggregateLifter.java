package dev.dovetail.planner.subquery;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.subquery.Lifted.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Lifts correlation through an aggregate, by adding the keys to each grouping set.
 *
 * <p>An empty grouping set has a row even for no input (the "COUNT bug"), which grouping by keys
 * would lose. Usually the result is marked {@link Shape#PADDED}, and its counts turn the padding
 * into zero. For other functions and for several grouping sets, the input is padded instead.
 */
final class AggregateLifter {
  private static final Set<SqlKind> ZERO_WHEN_EMPTY =
      Set.of(SqlKind.COUNT, SqlKind.SUM0, SqlKind.REGR_COUNT);
  private static final Set<SqlKind> READS_NO_ROW = Set.of(SqlKind.GROUPING, SqlKind.GROUP_ID);
  private static final List<ImmutableBitSet> TOTAL = List.of(ImmutableBitSet.of());

  private final Binder binder;
  private final ExpressionBuilder expressions;

  AggregateLifter(Binder binder, ExpressionBuilder expressions) {
    this.binder = binder;
    this.expressions = expressions;
  }

  Lifted lift(Aggregate aggregate, Lifted input) {
    List<ImmutableBitSet> sets = aggregate.getGroupSets();
    List<AggregateCall> calls = aggregate.getAggCallList();
    if (sets.equals(TOTAL) && Each.all(calls, AggregateLifter::isNullOrZeroWhenEmpty)) {
      return total(input, calls);
    }
    Lifted rows = partition(input, aggregate.getGroupSet(), calls);
    return sets.contains(ImmutableBitSet.of()) && !rows.predicates().isEmpty()
        ? groupPaddedInput(rows, sets, calls)
        : group(rows, sets, calls);
  }

  /** Aggregates without GROUP BY, with calls that are NULL or zero over no rows. */
  Lifted total(Lifted input, List<AggregateCall> calls) {
    Lifted groups = group(partition(input, ImmutableBitSet.of(), calls), TOTAL, calls);
    if (groups.predicates().isEmpty()) {
      return groups;
    }
    List<RexNode> outputs = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      RexInputRef column = (RexInputRef) groups.outputs().get(i);
      RexNode value = new RexInputRef(column.getIndex(), expressions.nullable(column.getType()));
      boolean counts = ZERO_WHEN_EMPTY.contains(calls.get(i).getAggregation().getKind());
      outputs.add(counts ? expressions.orZero(value) : value);
    }
    return groups.withOutputs(outputs).withShape(Shape.PADDED);
  }

  Lifted distinct(Lifted input) {
    ImmutableBitSet all = ImmutableBitSet.range(input.outputs().size());
    return group(partition(input, all, List.of()), List.of(all), List.of());
  }

  private static boolean isNullOrZeroWhenEmpty(AggregateCall call) {
    return call.getType().isNullable() || ZERO_WHEN_EMPTY.contains(call.getAggregation().getKind());
  }

  /** Partitions the input, and blanks the outputs that the aggregate does not read. */
  private Lifted partition(Lifted input, ImmutableBitSet group, List<AggregateCall> calls) {
    Set<Integer> used = RelOptUtil.getAllFields2(group, calls);
    Lifted rows = binder.partition(input, used);
    return rows.withOutputs(
        Each.map(
            Util.range(rows.outputs().size()),
            i -> used.contains(i) ? rows.outputs().get(i) : expressions.literal(true)));
  }

  private Lifted group(Lifted rows, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
    List<RexNode> keys = Each.map(binder.keys(rows.predicates()), Key::inner);
    List<RexNode> values = Rels.concat(rows.outputs(), keys);
    for (AggregateCall call : calls) {
      if (call.hasFilter()) {
        values.set(call.filterArg, expressions.isTrue(values.get(call.filterArg)));
      }
    }
    ImmutableBitSet keyColumns = ImmutableBitSet.range(rows.outputs().size(), values.size());
    RelNode rel =
        Rels.aggregate(Nodes.project(rows.rel(), values), Each.map(sets, keyColumns::union), calls);
    ImmutableBitSet group = ImmutableBitSet.union(sets);
    List<RexNode> columns = Nodes.columns(rel);
    List<RexNode> outputs =
        Rels.concat(columns.subList(0, group.cardinality()), Util.last(columns, calls.size()));
    boolean oneGroup = sets.size() == 1 && keys.containsAll(rows.outputs(group));
    return new Lifted(
        rel,
        binder.moveKeys(rows.predicates(), rel, group.cardinality()),
        outputs,
        oneGroup ? Shape.AT_MOST_ONE : Shape.MANY);
  }

  /**
   * Gives an outer row without input one row of padding. The calls skip it, and the groups that it
   * forms are dropped, except that of an empty grouping set.
   */
  private Lifted groupPaddedInput(
      Lifted rows, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
    List<RexNode> keys = binder.keys(rows.predicates()).stream().map(Key::inner).toList();
    List<RexNode> marked = Rels.concat(rows.outputs(), List.of(expressions.literal(true)));
    RelNode rel = Nodes.project(rows.rel(), Rels.concat(marked, keys));
    Lifted padded =
        binder.unpad(
            new Lifted(
                rel,
                binder.moveKeys(rows.predicates(), rel, marked.size()),
                Nodes.columns(rel).subList(0, marked.size()),
                Shape.PADDED));
    int real = marked.size() - 1;
    List<RexNode> values = new ArrayList<>(padded.outputs());
    values.set(real, expressions.isTrue(values.get(real)));
    List<AggregateCall> skipping = new ArrayList<>();
    for (AggregateCall call : calls) {
      if (READS_NO_ROW.contains(call.getAggregation().getKind()) || call.hasFilter()) {
        // A filter is NULL in the padding.
        skipping.add(call);
      } else {
        skipping.add(call.withFilter(real));
      }
    }
    int groupCount = ImmutableBitSet.union(sets).cardinality();
    Lifted groups =
        group(
            padded.withOutputs(values),
            sets.stream().map(set -> set.isEmpty() ? set : set.set(real)).toList(),
            skipping);
    if (groupCount == 0) {
      return groups;
    }
    List<RexNode> outputs = new ArrayList<>(groups.outputs());
    RexNode fromRealRows = expressions.isNotFalse(outputs.remove(groupCount));
    return binder.filter(groups.withOutputs(outputs), List.of(fromRealRows));
  }
}
