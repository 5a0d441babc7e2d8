package dev.dovetail.planner.subquery;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Collect;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Builds logical nodes, without the simplifications of {@code RelBuilder} or the metadata queries
 * of their own {@code create} methods. An expression's references take the input's types.
 */
final class Nodes {
  private Nodes() {}

  static int width(RelNode rel) {
    return rel.getRowType().getFieldCount();
  }

  static RexNode column(RelNode rel, int index) {
    return RexInputRef.of(index, rel.getRowType());
  }

  static RexNode lastColumn(RelNode rel) {
    return column(rel, width(rel) - 1);
  }

  static List<RexNode> columns(RelNode rel) {
    return IntStream.range(0, width(rel)).mapToObj(i -> column(rel, i)).toList();
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return ImmutableList.<T>builder().addAll(first).addAll(second).build();
  }

  static RelNode filter(RelNode input, List<RexNode> conjuncts) {
    Expressions expressions = new Expressions(input);
    RexNode condition = expressions.and(fit(conjuncts, input));
    if (condition.isAlwaysTrue()) {
      return input;
    }
    RexNode bare = RexUtil.removeNullabilityCast(input.getCluster().getTypeFactory(), condition);
    return new LogicalFilter(
        input.getCluster(), logical(input), List.of(), input, bare, ImmutableSet.of());
  }

  static RelNode project(RelNode input, List<RexNode> values) {
    List<RexNode> fitted = fit(values, input);
    if (RexUtil.isIdentity(fitted, input.getRowType())) {
      return input;
    }
    List<String> inputNames = input.getRowType().getFieldNames();
    List<String> names =
        fitted.stream()
            .map(e -> e instanceof RexInputRef ref ? inputNames.get(ref.getIndex()) : "$value")
            .toList();
    RelDataType rowType =
        RexUtil.createStructType(
            input.getCluster().getTypeFactory(), fitted, names, SqlValidatorUtil.F_SUGGESTER);
    return project(input, fitted, rowType);
  }

  private static RelNode project(RelNode input, List<RexNode> values, RelDataType rowType) {
    return new LogicalProject(
        input.getCluster(), logical(input), List.of(), input, values, rowType, ImmutableSet.of());
  }

  /** The input's columns, then one more. */
  static RelNode append(RelNode input, RexNode value) {
    return project(input, concat(columns(input), List.of(value)));
  }

  /** The leading columns of a node, under the names and nullability of a row type. */
  static RelNode conform(RelNode rel, RelDataType rowType) {
    if (rel.getRowType().equals(rowType)) {
      return rel;
    }
    Expressions expressions = new Expressions(rel);
    List<RexNode> values = rel instanceof Project project ? project.getProjects() : columns(rel);
    List<RexNode> converted =
        rowType.getFieldList().stream()
            .map(field -> expressions.cast(values.get(field.getIndex()), field.getType()))
            .toList();
    return project(rel instanceof Project project ? project.getInput() : rel, converted, rowType);
  }

  static RelNode join(
      RelNode left, RelNode right, JoinRelType type, List<RexNode> conjuncts, List<RelHint> hints) {
    Expressions expressions = new Expressions(left);
    List<RexNode> pair = concat(columns(left), Expressions.shift(columns(right), width(left)));
    RexNode condition = expressions.substitute(expressions.and(conjuncts), pair);
    return LogicalJoin.create(left, right, hints, condition, ImmutableSet.of(), type);
  }

  static RelNode distinct(RelNode input) {
    ImmutableBitSet all = ImmutableBitSet.range(width(input));
    return aggregate(input, List.of(all), List.of());
  }

  /** An aggregate whose calls take their types from this input and these grouping sets. */
  static RelNode aggregate(RelNode input, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
    boolean hasEmptyGroup = sets.contains(ImmutableBitSet.of());
    List<AggregateCall> typed = new ArrayList<>();
    for (AggregateCall call : calls) {
      typed.add(
          AggregateCall.create(
              call.getParserPosition(),
              call.getAggregation(),
              call.isDistinct(),
              call.isApproximate(),
              call.ignoreNulls(),
              call.rexList,
              call.getArgList(),
              call.filterArg,
              call.distinctKeys,
              call.collation,
              hasEmptyGroup,
              input,
              null,
              call.name));
    }
    return LogicalAggregate.create(
        input,
        List.of(),
        ImmutableBitSet.union(sets),
        ImmutableBitSet.ORDERING.sortedCopy(sets),
        typed);
  }

  /** A call of an aggregate function on columns of {@code input}, without GROUP BY. */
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
        true,
        input,
        null,
        null);
  }

  /** Whether a node's structure shows that it has exactly one row. */
  static boolean hasOneRow(RelNode rel) {
    if (rel instanceof Project project) {
      return hasOneRow(project.getInput());
    }
    if (rel instanceof Aggregate aggregate) {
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
    return sort.fetch instanceof RexLiteral fetch && RexLiteral.longValue(fetch) <= 1;
  }

  /** The values, with their references typed as the columns of {@code input}. */
  static List<RexNode> fit(List<RexNode> values, RelNode input) {
    return new Expressions(input).substitute(values, columns(input));
  }

  private static RelTraitSet logical(RelNode rel) {
    return rel.getCluster().traitSetOf(Convention.NONE);
  }
}
