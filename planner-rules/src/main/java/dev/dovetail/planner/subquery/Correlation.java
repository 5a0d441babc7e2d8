package dev.dovetail.planner.subquery;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * The variables that stand for one outer row. Any other variable belongs to a query further out,
 * and counts as a constant until that query's turn comes.
 */
final class Correlation {
  private final Set<CorrelationId> ids;
  private final IdentityHashMap<RelNode, ImmutableBitSet> columnsByNode = new IdentityHashMap<>();

  Correlation(Set<CorrelationId> ids) {
    this.ids = ids;
  }

  /** The outer column that an expression is, or -1 if it is anything else. */
  int column(RexNode expression) {
    return expression instanceof RexFieldAccess access
            && access.getReferenceExpr() instanceof RexCorrelVariable variable
            && ids.contains(variable.id)
        ? access.getField().getIndex()
        : -1;
  }

  /** An expression for one column of the row of {@code outer}. */
  RexNode reference(RelNode outer, int column) {
    RexBuilder rex = outer.getCluster().getRexBuilder();
    return rex.makeFieldAccess(rex.makeCorrel(outer.getRowType(), ids.iterator().next()), column);
  }

  boolean isReadBy(RexNode expression) {
    return !ids.isEmpty() && !columns(List.of(expression)).isEmpty();
  }

  /** The outer columns that expressions read, in their subqueries too. */
  ImmutableBitSet columns(List<RexNode> expressions) {
    Finder finder = new Finder();
    finder.visitEach(expressions);
    return finder.found.build();
  }

  /** The outer columns that a node and all below it read. */
  ImmutableBitSet columns(RelNode rel) {
    ImmutableBitSet known = ids.isEmpty() ? ImmutableBitSet.of() : columnsByNode.get(rel);
    if (known == null) {
      Finder finder = new Finder();
      rel.accept(finder);
      for (RelNode input : rel.getInputs()) {
        finder.found.addAll(columns(input));
      }
      known = finder.found.build();
      columnsByNode.put(rel, known);
    }
    return known;
  }

  /** Replaces the outer columns for which {@code values} is not null, outside subqueries. */
  RexNode resolve(
      ExpressionBuilder expressions, RexNode expression, IntFunction<@Nullable RexNode> values) {
    return expressions.replace(expression, e -> column(e) < 0 ? null : values.apply(column(e)));
  }

  /** Replaces every outer column, at any depth, with a field of another variable. */
  RexNode redirect(ExpressionBuilder expressions, RexNode expression, IntFunction<RexNode> fields) {
    return expression.accept(new Redirector(expressions, fields));
  }

  /** A shuttle that does so. */
  RexShuttle redirector(ExpressionBuilder expressions, IntFunction<RexNode> fields) {
    return new Redirector(expressions, fields);
  }

  /** Replaces every outer column, at any depth, with a field of another variable. */
  RelNode redirect(RelNode rel, IntFunction<RexNode> fields) {
    if (columns(rel).isEmpty()) {
      return rel;
    }
    List<RelNode> inputs = rel.getInputs().stream().map(input -> redirect(input, fields)).toList();
    RelNode copy = inputs.isEmpty() ? rel : rel.copy(rel.getTraitSet(), inputs);
    return copy.accept(new Redirector(new ExpressionBuilder(rel), fields));
  }

  /** Collects outer columns. It is a shuttle because nodes accept no visitor. */
  private final class Finder extends RexShuttle {
    private final ImmutableBitSet.Builder found = ImmutableBitSet.builder();

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      if (column(access) >= 0) {
        found.set(column(access));
      }
      return super.visitFieldAccess(access);
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery subquery) {
      found.addAll(columns(subquery.rel));
      return super.visitSubQuery(subquery);
    }
  }

  /** Replaces outer columns and keeps their types, on which the nodes above rely. */
  private final class Redirector extends RexShuttle {
    private final ExpressionBuilder expressions;
    private final IntFunction<RexNode> fields;

    Redirector(ExpressionBuilder expressions, IntFunction<RexNode> fields) {
      this.expressions = expressions;
      this.fields = fields;
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      return column(access) < 0
          ? super.visitFieldAccess(access)
          : expressions.cast(fields.apply(column(access)), access.getType());
    }

    @Override
    public RexNode visitSubQuery(RexSubQuery subquery) {
      return super.visitSubQuery(subquery.clone(redirect(subquery.rel, fields)));
    }
  }
}
