package dev.dovetail.planner.rewrite;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.MarkJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Intersect;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Simplifies expressions, and turns set operations into the joins and aggregates that do their
 * work, so that they too are ordered and distributed by cost.
 *
 * <p>UNION is UNION ALL and an aggregate. INTERSECT and EXCEPT are a semi or an anti join, in which
 * NULLs match, and an aggregate. INTERSECT ALL and EXCEPT ALL stay as they are.
 */
public final class Normalizer {
  private final Simplifier simplifier;
  private final RexBuilder rex;

  private Normalizer(RelOptCluster cluster) {
    this.simplifier = new Simplifier(cluster);
    this.rex = cluster.getRexBuilder();
  }

  public static RelNode normalize(RelNode root) {
    return new Normalizer(root.getCluster()).visit(root);
  }

  /** One expression as {@link #normalize} leaves it. */
  public static RexNode simplify(RelOptCluster cluster, RexNode expression) {
    return expression.accept(new Simplifier(cluster));
  }

  /** Simplifies the conditions of joins alone, which brings out their keys. */
  public static RelNode normalizeJoins(RelNode node) {
    return node instanceof Join join && !Opaque.is(join)
        ? new Normalizer(node.getCluster()).join(join, Normalizer::normalizeJoins)
        : Opaque.mapInputs(node, Normalizer::normalizeJoins);
  }

  private RelNode visit(RelNode node) {
    return Nodes.withHintsOf(node, rewrite(node));
  }

  private RelNode rewrite(RelNode node) {
    if (node instanceof Calc calc) {
      return visit(Nodes.expand(calc));
    } else if (node instanceof Project project) {
      return project(visit(project.getInput()), project.getProjects());
    } else if (node instanceof Filter filter) {
      return filter(visit(filter.getInput()), filter.getCondition());
    } else if (node instanceof Join join && !Opaque.is(join)) {
      return join(join, this::visit);
    } else if (node instanceof Aggregate aggregate) {
      return Opaque.mapInputs(guardArguments(aggregate), this::visit);
    } else if (node instanceof SetOp operation) {
      return setOperation(operation);
    } else if (node instanceof Sort sort
        && sort.getCollation().getKeys().isEmpty()
        && !Nodes.isLimit(sort)) {
      return visit(sort.getInput());
    }
    return Opaque.mapInputs(node, this::visit);
  }

  private RelNode project(RelNode input, List<RexNode> expressions) {
    return Nodes.project(input, simplifier.apply(expressions));
  }

  private RelNode filter(RelNode input, RexNode condition) {
    return Nodes.filter(input, simplifier.conjuncts(condition));
  }

  /** In {@code SUM(10 / x) FILTER (WHERE x <> 0)}, the division must not see the other rows. */
  private Aggregate guardArguments(Aggregate aggregate) {
    if (!(aggregate.getInput() instanceof Project input)
        || Each.none(aggregate.getAggCallList(), AggregateCall::hasFilter)) {
      return aggregate;
    }
    List<RexNode> values = new ArrayList<>(input.getProjects());
    List<AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      // A collection's type would change with that of its elements.
      boolean guards =
          call.hasFilter()
              && Expressions.isMovable(values.get(call.filterArg))
              && SqlTypeUtil.isAtomic(call.getType());
      List<Integer> arguments = new ArrayList<>(call.getArgList());
      for (int i = 0; guards && i < arguments.size(); i++) {
        RexNode value = values.get(arguments.get(i));
        if (!Effects.cannotFail(value)) {
          arguments.set(i, values.size());
          values.add(Expressions.onlyIf(rex, values.get(call.filterArg), value));
        }
      }
      calls.add(call.withArgList(arguments));
    }
    return values.size() == Nodes.width(input)
        ? aggregate
        : Nodes.aggregate(
            Nodes.project(input.getInput(), values),
            aggregate.getGroupSet(),
            aggregate.getGroupSets(),
            calls);
  }

  private RelNode join(Join join, UnaryOperator<RelNode> visit) {
    // A mark tells UNKNOWN from FALSE.
    List<RexNode> conjuncts =
        MarkJoin.is(join)
            ? markConjuncts(join.getCondition())
            : simplifier.conjuncts(join.getCondition());
    if (join.getJoinType() == JoinRelType.ANTI && !MarkJoin.is(join)) {
      conjuncts.replaceAll(this::notIn);
    }
    RelNode left = visit.apply(join.getLeft());
    RelNode right = visit.apply(join.getRight());
    // A comma in FROM needs no new node, nor the row type of all the columns so far.
    boolean isNormal =
        conjuncts.isEmpty()
            && join.getCondition() instanceof RexLiteral
            && join instanceof LogicalJoin
            && left == join.getLeft()
            && right == join.getRight();
    return isNormal ? join : Nodes.joinLike(join, left, right, conjuncts);
  }

  /** Recognises {@code a = b OR a IS NULL OR b IS NULL}, which is how some hosts spell NOT IN. */
  private RexNode notIn(RexNode conjunct) {
    List<RexNode> terms = Expressions.disjuncts(conjunct);
    RexNode equals = Iterables.find(terms, term -> term.isA(SqlKind.EQUALS), null);
    if (equals == null || terms.size() == 1 || !Expressions.isMovable(conjunct)) {
      return conjunct;
    }
    Set<RexNode> spelled = Sets.newHashSet(equals);
    for (RexNode side : ((RexCall) equals).getOperands()) {
      if (side.getType().isStruct()) {
        return conjunct;
      } else if (side.getType().isNullable()) {
        spelled.add(Expressions.predicate(rex, SqlStdOperatorTable.IS_NULL, List.of(side)));
      }
    }
    return spelled.equals(Set.copyOf(terms))
        ? Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_FALSE, List.of(equals))
        : conjunct;
  }

  private List<RexNode> markConjuncts(RexNode condition) {
    List<RexNode> conjuncts = new ArrayList<>();
    for (RexNode conjunct : Expressions.conjuncts(condition.accept(simplifier))) {
      boolean twoValuedOr = conjunct.isA(SqlKind.OR) && !conjunct.getType().isNullable();
      if (!conjunct.isA(SqlKind.IS_TRUE) && !twoValuedOr) {
        conjuncts.add(conjunct);
        continue;
      }
      for (RexNode term : simplifier.conjuncts(conjunct)) {
        conjuncts.add(Expressions.predicate(rex, SqlStdOperatorTable.IS_TRUE, List.of(term)));
      }
    }
    return conjuncts;
  }

  private RelNode setOperation(SetOp operation) {
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode input : operation.getInputs()) {
      RelNode typed = cast(visit(input), operation.getRowType());
      if (operation instanceof Union
          && !operation.all
          && input instanceof Union
          && typed instanceof Aggregate distinct) {
        // A chain of UNIONs drops its duplicates once, at the top.
        typed = distinct.getInput();
      }
      if (operation instanceof Union && typed instanceof Union) {
        inputs.addAll(typed.getInputs());
      } else {
        inputs.add(typed);
      }
    }
    if (operation instanceof Union) {
      return operation.all ? Nodes.unionAll(inputs) : Nodes.distinct(Nodes.unionAll(inputs));
    } else if (operation.all) {
      return operation.copy(operation.getTraitSet(), inputs);
    }
    JoinRelType type = operation instanceof Intersect ? JoinRelType.SEMI : JoinRelType.ANTI;
    RelNode result = inputs.get(0);
    for (RelNode other : Util.skip(inputs)) {
      result = Nodes.join(result, other, type, sameRow(result, other), List.of());
    }
    return Nodes.distinct(result);
  }

  private RelNode cast(RelNode input, RelDataType rowType) {
    List<RexNode> values = Nodes.columns(input);
    for (RelDataTypeField field : rowType.getFieldList()) {
      int i = field.getIndex();
      values.set(i, Expressions.cast(rex, values.get(i), field.getType()));
    }
    return Nodes.project(input, values);
  }

  private List<RexNode> sameRow(RelNode left, RelNode right) {
    List<RexNode> conjuncts = new ArrayList<>();
    int width = Nodes.width(left);
    for (int i = 0; i < width; i++) {
      conjuncts.add(
          Expressions.predicate(
              rex,
              SqlStdOperatorTable.IS_NOT_DISTINCT_FROM,
              List.of(Nodes.column(left, i), Expressions.shift(Nodes.column(right, i), width))));
    }
    return conjuncts;
  }
}
