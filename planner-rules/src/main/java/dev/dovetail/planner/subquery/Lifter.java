package dev.dovetail.planner.subquery;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.subquery.Lifted.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Moves the correlation of a subquery to its top, giving a {@link Lifted}.
 *
 * <p>This is the unnesting of Neumann and Kemper ("Unnesting Arbitrary Queries", 2015) run from the
 * leaves up, so that the domain join comes only where an operator forces it. In
 *
 * <pre>{@code SELECT SUM(i.v) FROM i WHERE i.k = o.k}</pre>
 *
 * <p>the filter lifts {@code i.k = o.k}, and the aggregate passes it by grouping on {@code i.k}.
 * With {@code i.k < o.k} it could not: {@code i} is then joined with the distinct values of {@code
 * o.k}, the aggregate groups on those, and what is lifted is their null-safe equality with {@code
 * o.k}. Windows and LIMIT are partitioned in the same way. Projections are lifted unevaluated, so
 * they run only for rows that an outer row asks for.
 */
final class Lifter {
  private final Correlation correlation;
  private final Binder binder;
  private final ExpressionBuilder expressions;

  Lifter(RelNode outer, Correlation correlation, Binder binder) {
    this.correlation = correlation;
    this.binder = binder;
    this.expressions = new ExpressionBuilder(outer);
  }

  /** Lifts a plan without subqueries, or throws {@link CannotUnnest}. */
  Lifted lift(RelNode rel) {
    if (correlation.columns(rel).isEmpty()) {
      return Lifted.uncorrelated(rel);
    }
    if (rel instanceof Filter filter) {
      RelNode below = filter.getInput();
      Lifted input =
          Hazards.mustWait(below)
              ? project(Nodes.expressions(below), lift(below.getInput(0)))
              : lift(below);
      return binder.filter(
          input,
          Expressions.conjuncts(expressions.substitute(filter.getCondition(), input.outputs())));
    }
    if (rel instanceof Project project) {
      return project(project.getProjects(), lift(project.getInput()));
    }
    if (rel instanceof Aggregate aggregate && !Opaque.is(aggregate)) {
      Lifted groups =
          new AggregateLifter(binder, expressions).lift(aggregate, lift(aggregate.getInput()));
      return new Lifted(
          Nodes.withHintsOf(aggregate, groups.rel()),
          groups.predicates(),
          groups.outputs(),
          groups.shape(),
          groups.having());
    }
    if (rel instanceof Join join && !Opaque.is(join)) {
      return new JoinLifter(correlation, binder, join)
          .lift(lift(join.getLeft()), lift(join.getRight()));
    }
    if (rel instanceof Sort sort) {
      return limit(sort, lift(sort.getInput()));
    }
    if (rel instanceof SetOp setOp) {
      return setOperation(setOp);
    }
    throw new CannotUnnest();
  }

  private Lifted project(List<RexNode> values, Lifted input) {
    if (!Each.all(values, value -> Expressions.canInline(value, input.outputs()::get))) {
      throw new CannotUnnest();
    }
    Lifted rows = input.withOutputs(expressions.substitute(values, input.outputs()));
    return RexOver.containsOver(values, null) ? window(rows) : rows;
  }

  /** Computes outputs that have windows, over the rows of each outer row. */
  private Lifted window(Lifted input) {
    int width = input.outputs().size();
    Lifted rows = binder.partition(input, ImmutableBitSet.range(width));
    List<RexNode> keys = binder.keys(rows.predicates()).stream().map(Key::inner).toList();
    RexShuttle partitioner =
        new RexShuttle() {
          @Override
          public RexWindow visitWindow(RexWindow window) {
            return Expressions.partitionedBy(
                window, Rels.concat(keys, window.partitionKeys).stream().distinct().toList());
          }
        };
    List<RexNode> windows = partitioner.apply(rows.outputs());
    RelNode rel = Nodes.project(rows.rel(), Rels.concat(windows, keys));
    return new Lifted(
        rel,
        binder.moveKeys(rows.predicates(), rel, width),
        Nodes.columns(rel).subList(0, width),
        rows.shape());
  }

  /** Numbers the rows of each outer row, and keeps the numbers in range. */
  private Lifted limit(Sort sort, Lifted input) {
    if (!Nodes.isLimit(sort)) {
      return input;
    }
    Lifted rows = binder.partition(input, sort.getCollation().getKeys());
    List<RexNode> keys = binder.keys(rows.predicates()).stream().map(Key::inner).toList();
    ImmutableList.Builder<RexFieldCollation> order = ImmutableList.builder();
    for (RelFieldCollation field : sort.getCollation().getFieldCollations()) {
      order.add(new RexFieldCollation(rows.outputs().get(field.getFieldIndex()), flags(field)));
    }
    RexNode rowNumber = expressions.rowNumber(keys.stream().distinct().toList(), order.build());
    RelNode numbered = Rels.append(rows.rel(), rowNumber);
    RexNode position = Rels.lastColumn(numbered);
    List<RexNode> range = new ArrayList<>();
    if (sort.offset != null) {
      range.add(expressions.call(SqlStdOperatorTable.GREATER_THAN, position, sort.offset));
      position = expressions.call(SqlStdOperatorTable.MINUS, position, sort.offset);
    }
    if (sort.fetch != null) {
      range.add(expressions.call(SqlStdOperatorTable.LESS_THAN_OR_EQUAL, position, sort.fetch));
    }
    Shape shape = Rels.keepsOneRow(sort) ? Shape.AT_MOST_ONE : rows.shape();
    return new Lifted(Nodes.filter(numbered, range), rows.predicates(), rows.outputs(), shape);
  }

  private static Set<SqlKind> flags(RelFieldCollation field) {
    RelFieldCollation.NullDirection nulls =
        field.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
            ? field.direction.defaultNullDirection()
            : field.nullDirection;
    SqlKind nullFlag =
        nulls == RelFieldCollation.NullDirection.FIRST ? SqlKind.NULLS_FIRST : SqlKind.NULLS_LAST;
    return field.direction.isDescending()
        ? ImmutableSet.of(SqlKind.DESCENDING, nullFlag)
        : ImmutableSet.of(nullFlag);
  }

  /** Every branch carries the same outer columns, so rows meet only those of their outer row. */
  private Lifted setOperation(SetOp setOp) {
    ImmutableBitSet columns = correlation.columns(setOp);
    List<RelNode> branches = new ArrayList<>();
    for (RelNode input : setOp.getInputs()) {
      branches.add(binder.bind(lift(input), columns).project());
    }
    RelNode rel = setOp.copy(setOp.getCluster().traitSetOf(Convention.NONE), branches);
    int width = Nodes.width(setOp);
    return new Lifted(
        rel,
        binder.predicates(Binder.consecutive(columns, rel, width)),
        Nodes.columns(rel).subList(0, width),
        Shape.MANY);
  }
}
