package dev.dovetail.planner.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * What stands for a node once {@link EarlyAggregation} has grouped some of its rows.
 *
 * @param columns where each column that is still read now is
 * @param carried for each call, what to aggregate further; a sum has its weight in it
 * @param weight how many rows each stands for; null for 1
 */
record Reduced(
    RelNode node, Map<Integer, RexNode> columns, List<RexNode> carried, @Nullable RexNode weight) {
  /** A call on its way down: MIN, MAX or SUM of a value. */
  record Carried(SqlAggFunction function, RexNode value) {
    boolean isSum() {
      return function == SqlStdOperatorTable.SUM;
    }

    Carried over(RexNode other) {
      return new Carried(function, other);
    }
  }

  /** A node as it is. */
  static Reduced of(RelNode node, ImmutableBitSet read, List<Carried> calls) {
    return new Reduced(
        node,
        Maps.toMap(read, i -> Nodes.column(node, i)),
        Lists.transform(calls, Carried::value),
        null);
  }

  boolean canInline(RexNode value) {
    return Expressions.canInline(value, i -> requireNonNull(columns.get(i)));
  }

  /** These rows, grouped by the columns that are read. */
  Reduced grouped(List<Carried> calls, Weights weights) {
    List<RexNode> values = values();
    List<SqlAggFunction> functions = new ArrayList<>(Lists.transform(calls, Carried::function));
    if (weights.matter()) {
      values.add(weights.orOne(weight));
      functions.add(weight == null ? SqlStdOperatorTable.COUNT : SqlStdOperatorTable.SUM0);
    }
    Reduced result = laidOutIn(group(node, values, functions, call -> false), weights.matter(), 0);
    return new Reduced(
        result.node,
        result.columns,
        result.carried,
        result.weight == null ? null : weights.asWeight(result.weight));
  }

  /** Computes everything into columns, which a join above will have from {@code offset} on. */
  Reduced materialize(int offset) {
    List<RexNode> values = values();
    if (weight != null) {
      values.add(weight);
    }
    return laidOutIn(Nodes.project(node, values), weight != null, offset);
  }

  /** Groups by the leading values, and applies a function to each of the others. */
  static RelNode group(
      RelNode input, List<RexNode> values, List<SqlAggFunction> functions, IntPredicate distinct) {
    int keyCount = values.size() - functions.size();
    List<AggregateCall> calls = new ArrayList<>();
    for (SqlAggFunction function : functions) {
      int argument = keyCount + calls.size();
      boolean all = function == SqlStdOperatorTable.COUNT && !distinct.test(calls.size());
      calls.add(
          Nodes.call(function, all ? List.of() : List.of(argument), values.get(argument).getType())
              .withDistinct(distinct.test(calls.size())));
    }
    ImmutableBitSet keys = ImmutableBitSet.range(keyCount);
    return Nodes.aggregate(Nodes.project(input, values), keys, List.of(keys), calls);
  }

  private List<RexNode> values() {
    List<RexNode> values = new ArrayList<>(columns.values());
    values.addAll(carried);
    return values;
  }

  /** Describes a node whose columns are these, then these calls, then any weight. */
  private Reduced laidOutIn(RelNode other, boolean weighted, int offset) {
    Iterator<RexNode> next =
        Nodes.columns(other).stream().map(column -> Expressions.shift(column, offset)).iterator();
    Map<Integer, RexNode> moved = new TreeMap<>();
    columns.keySet().forEach(column -> moved.put(column, next.next()));
    List<RexNode> calls = Stream.generate(next::next).limit(carried.size()).toList();
    return new Reduced(other, moved, calls, weighted ? next.next() : null);
  }
}
