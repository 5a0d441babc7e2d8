package dev.dovetail.planner.subquery;

import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.util.ImmutableBitSet;

/** What unnesting needs of logical nodes, beyond what {@link Nodes} builds. */
final class Rels {
  private Rels() {}

  static RexNode lastColumn(RelNode rel) {
    return Nodes.column(rel, Nodes.width(rel) - 1);
  }

  /** A NULL for each column of a node. */
  static List<RexNode> nulls(RelNode rel) {
    ExpressionBuilder expressions = new ExpressionBuilder(rel);
    return Nodes.columns(rel).stream().map(e -> expressions.nullOf(e.getType())).toList();
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }

  /** The input's columns, then one more. */
  static RelNode append(RelNode input, RexNode value) {
    return Nodes.project(input, concat(Nodes.columns(input), List.of(value)));
  }

  /** The leading columns of a node, under the names and nullability of a row type. */
  static RelNode conform(RelNode rel, RelDataType rowType) {
    RelNode leading = Nodes.project(rel, Nodes.columns(rel).subList(0, rowType.getFieldCount()));
    return Nodes.convert(leading, rowType);
  }

  static RelNode aggregate(RelNode input, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
    return Nodes.aggregate(
        input, ImmutableBitSet.union(sets), ImmutableBitSet.ORDERING.sortedCopy(sets), calls);
  }

  /** A call of an aggregate function on columns of {@code input}, without GROUP BY. */
  @SuppressWarnings("deprecation") // The overload that replaces this one came with Calcite 1.41.
  static AggregateCall total(SqlAggFunction function, RelNode input, Integer... arguments) {
    return AggregateCall.create(
        function,
        false,
        false,
        false,
        List.of(),
        List.of(arguments),
        -1,
        null,
        RelCollations.EMPTY,
        0,
        input,
        null,
        null);
  }

  /** Whether a node's structure shows that it has exactly one row. */
  static boolean hasOneRow(RelNode rel) {
    if (rel instanceof Project project) {
      return hasOneRow(project.getInput());
    }
    if (rel instanceof Aggregate aggregate && !Opaque.is(aggregate)) {
      return aggregate.getGroupCount() == 0 && aggregate.getGroupSets().size() == 1;
    }
    return rel instanceof Collect || (rel instanceof Values values && values.tuples.size() == 1);
  }

  /** Whether a node's structure shows that it has no second row. */
  static boolean hasAtMostOneRow(RelNode rel) {
    return hasOneRow(rel)
        || (rel instanceof Sort sort && keepsOneRow(sort))
        || ((rel instanceof Project || rel instanceof Filter || rel instanceof Sort)
            && hasAtMostOneRow(rel.getInput(0)));
  }

  static boolean keepsOneRow(Sort sort) {
    return fetch(sort).orElse(Long.MAX_VALUE) <= 1;
  }

  /** The most rows that a sort keeps, if that is a constant. */
  static OptionalLong fetch(Sort sort) {
    return sort.fetch instanceof RexLiteral fetch && fetch.getValue() instanceof Number rows
        ? OptionalLong.of(rows.longValue())
        : OptionalLong.empty();
  }

  /** The values, with their references typed as the columns of {@code input}. */
  static List<RexNode> fit(List<RexNode> values, RelNode input) {
    return new ExpressionBuilder(input).substitute(values, Nodes.columns(input));
  }
}
