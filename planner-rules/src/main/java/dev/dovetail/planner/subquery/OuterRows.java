package dev.dovetail.planner.subquery;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.subquery.Lifted.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/**
 * The input of a filter, projection or lateral join, to which subqueries are joined one by one.
 * Their columns are appended, so references to the input stay valid.
 */
final class OuterRows {
  private final Correlation correlation;
  private final ExpressionBuilder expressions;

  /** NULLIF, BETWEEN and CASE repeat their operands; each subquery is joined once. */
  private final Map<Object, RexNode> values = new HashMap<>();

  /** Hashing a subquery walks its plan, so a value waits here until another is looked up. */
  private final IdentityHashMap<Object, RexNode> latestValues = new IdentityHashMap<>();

  private RelNode rel;

  /** What holds for the rows that reach the part of a CASE or COALESCE being evaluated. */
  private List<RexNode> reached = List.of();

  /** What holds for the rows that the earlier terms of an enclosing AND or OR have left open. */
  private List<RexNode> undecided = List.of();

  OuterRows(RelNode input, Set<CorrelationId> variables) {
    this.correlation = new Correlation(variables);
    this.expressions = new ExpressionBuilder(input);
    this.rel = input;
  }

  RelNode rel() {
    return rel;
  }

  /** Keeps the rows that pass. The cheapest conjuncts go first, so that the others see fewer. */
  void filter(RexNode condition) {
    List<RexNode> plain = new ArrayList<>();
    List<RexNode> existential = new ArrayList<>();
    List<RexNode> computed = new ArrayList<>();
    for (RexNode conjunct : Expressions.conjuncts(condition)) {
      if (!ExpressionBuilder.hasSubquery(conjunct)) {
        plain.add(evaluate(conjunct));
      } else {
        (Existence.of(conjunct) == null ? computed : existential).add(conjunct);
      }
    }
    rel = Nodes.filter(rel, plain);
    for (RexNode conjunct : Rels.concat(existential, computed)) {
      Existence existence = Existence.of(conjunct);
      if (existence == null || !semiJoin(existence)) {
        RexNode value = evaluate(conjunct);
        if (Expressions.isGuarded(value) && !correlation.isReadBy(conjunct)) {
          rel = Nodes.filter(rel, List.of(ScalarGuard.relaxed(expressions, value)));
        }
        rel = Nodes.filter(rel, List.of(value));
      }
    }
  }

  /** Joins an expression's subqueries, and returns its value over {@link #rel()}. */
  RexNode evaluate(RexNode expression) {
    return expressions.replace(
        expression,
        e -> {
          if (e instanceof RexSubQuery subquery) {
            return sharedValue(subquery);
          }
          if (e instanceof RexCall choice && ExpressionBuilder.hasSubquery(choice)) {
            return switch (choice.getKind()) {
              case CASE -> evaluateCase(choice);
              case AND, OR -> evaluateConnective(choice);
              default -> evaluateCoalesce(choice);
            };
          }
          return correlation.column(e) < 0 ? null : Nodes.column(rel, correlation.column(e));
        });
  }

  private RexNode evaluateCase(RexCall choice) {
    List<RexNode> around = reached;
    List<RexNode> operands = new ArrayList<>();
    for (int i = 0; i + 1 < choice.getOperands().size(); i += 2) {
      List<RexNode> before = reached;
      RexNode condition = evaluate(choice.getOperands().get(i));
      operands.add(condition);
      reached = Rels.concat(before, List.of(condition));
      operands.add(evaluate(choice.getOperands().get(i + 1)));
      reached =
          Rels.concat(
              before, List.of(expressions.call(SqlStdOperatorTable.IS_NOT_TRUE, condition)));
    }
    operands.add(evaluate(Util.last(choice.getOperands())));
    reached = around;
    return expressions.withOperands(choice, operands);
  }

  private RexNode evaluateCoalesce(RexCall choice) {
    List<RexNode> around = reached;
    List<RexNode> operands = new ArrayList<>();
    for (RexNode operand : choice.getOperands()) {
      RexNode value = evaluate(operand);
      operands.add(value);
      reached = Rels.concat(reached, List.of(expressions.call(SqlStdOperatorTable.IS_NULL, value)));
    }
    reached = around;
    return expressions.withOperands(choice, operands);
  }

  private RexNode evaluateConnective(RexCall connective) {
    List<RexNode> around = undecided;
    SqlOperator open =
        connective.isA(SqlKind.OR)
            ? SqlStdOperatorTable.IS_NOT_TRUE
            : SqlStdOperatorTable.IS_NOT_FALSE;
    List<RexNode> terms = new ArrayList<>();
    for (RexNode term : connective.getOperands()) {
      terms.add(evaluate(term));
      if (!ExpressionBuilder.hasSubquery(term)) {
        undecided = Rels.concat(undecided, List.of(expressions.call(open, Util.last(terms))));
      }
    }
    undecided = around;
    return expressions.withOperands(connective, terms);
  }

  /**
   * The left side of IN or ANY, which a join computes for every row, even one that is not asked.
   */
  private RexNode comparedValue(RexNode operand) {
    RexNode value = evaluate(operand);
    return needsGuard(operand)
        ? expressions.when(expressions.and(Rels.concat(reached, undecided)), value)
        : value;
  }

  private boolean needsGuard(RexNode operand) {
    List<RexNode> conditions = Rels.concat(reached, undecided);
    return !conditions.isEmpty()
        && !Effects.cannotFail(operand)
        && Each.all(conditions, Expressions::isMovable);
  }

  private RexNode sharedValue(RexSubQuery expression) {
    Object key = Subquery.valueKey(expression);
    values.putAll(latestValues);
    latestValues.clear();
    RexNode value = values.get(key);
    if (value == null) {
      Subquery subquery = Subquery.of(expression);
      value =
          Quantifier.isQuantified(expression)
              ? quantified(subquery, quantifier(expression))
              : scalar(subquery);
      if (!isOnlyForBranch(subquery.rel())
          && Each.none(expression.getOperands(), this::needsGuard)) {
        latestValues.put(key, value);
      }
    }
    return value;
  }

  private boolean isOnlyForBranch(RelNode subquery) {
    return !reached.isEmpty() && Hazards.needsExactDomain(subquery, rel, correlation);
  }

  /** Joins a plan that reads the outer row. The result starts with the columns of that join. */
  RelNode lateral(RelNode right, JoinRelType type, List<RelHint> hints) {
    Lifted rows;
    try {
      Binder binder = binder(right);
      rows = type.projectsRight() ? lift(right, binder) : binder.unpad(lift(right, binder));
    } catch (CannotUnnest e) {
      return PerRow.correlate(rel, correlation, right, type, hints);
    }
    List<RexNode> left = Nodes.columns(rel);
    List<RexNode> outputs;
    if (type == JoinRelType.LEFT) {
      outputs = outerJoin(rows, hints);
    } else if (rows.shape() == Shape.PADDED) {
      int offset = join(rows, JoinRelType.LEFT, List.of(), hints);
      rel = Nodes.filter(rel, place(rows.having(), offset));
      outputs = place(rows.outputs(), offset);
    } else {
      int offset = join(rows, type, List.of(), hints);
      outputs = type.projectsRight() ? place(rows.outputs(), offset) : List.of();
    }
    return Nodes.project(rel, Rels.concat(left, outputs));
  }

  /** Applies a conjunct as a semi or anti join, unless it is better computed as a value. */
  private boolean semiJoin(Existence existence) {
    Subquery subquery = Subquery.of(existence.subquery());
    Quantifier quantifier = quantifier(existence.subquery());
    Lifted rows;
    try {
      rows = lift(subquery.rel(), binder(subquery.rel()));
    } catch (CannotUnnest e) {
      return false;
    }
    if (rows.shape() == Shape.PADDED || usesExtremes(quantifier, rows)) {
      return false;
    }
    List<RexNode> match = quantifier.conjuncts(place(rows.outputs(), Nodes.width(rel)));
    if (existence.unknownMatches()) {
      match = Each.map(match, expressions::isNotFalse);
    }
    join(
        rows,
        existence.keepsMatches() ? JoinRelType.SEMI : JoinRelType.ANTI,
        match,
        subquery.hints());
    return true;
  }

  private RexNode scalar(Subquery subquery) {
    RelNode inner = subquery.rel();
    try {
      Binder binder = binder(inner);
      Lifted rows = lift(inner, binder);
      return outerJoin(ScalarGuard.single(rows, binder), subquery.hints()).get(0);
    } catch (CannotUnnest e) {
      Lifted one = ScalarGuard.single(Lifted.uncorrelated(inner), binder(inner));
      int offset = Nodes.width(rel);
      JoinRelType type = Rels.hasOneRow(one.rel()) ? JoinRelType.INNER : JoinRelType.LEFT;
      rel = PerRow.correlate(rel, correlation, one.rel(), type, subquery.hints());
      return Rels.fit(place(one.outputs(), offset), rel).get(0);
    }
  }

  private RexNode quantified(Subquery subquery, Quantifier quantifier) {
    int offset = Nodes.width(rel);
    Binder binder = binder(subquery.rel());
    Lifted rows;
    try {
      rows = lift(subquery.rel(), binder);
    } catch (CannotUnnest e) {
      List<RexNode> row = ExpressionBuilder.shift(Nodes.columns(subquery.rel()), offset);
      rel =
          PerRow.mark(rel, correlation, subquery.rel(), expressions.and(quantifier.conjuncts(row)));
      return Rels.lastColumn(rel);
    }
    if (rows.shape() == Shape.PADDED) {
      join(rows, JoinRelType.LEFT, List.of(), subquery.hints());
      return expressions.choose(
          expressions.and(place(rows.having(), offset)),
          expressions.and(quantifier.conjuncts(place(rows.outputs(), offset))),
          expressions.literal(false));
    }
    if (usesExtremes(quantifier, rows)) {
      RelNode input = Nodes.project(rows.rel(), rows.outputs());
      List<AggregateCall> calls =
          List.of(
              Rels.total(SqlStdOperatorTable.COUNT, input),
              Rels.total(SqlStdOperatorTable.COUNT, input, 0),
              Rels.total(SqlStdOperatorTable.MIN, input, 0),
              Rels.total(SqlStdOperatorTable.MAX, input, 0));
      Lifted total = new AggregateLifter(binder, expressions).total(rows, calls);
      List<RexNode> summary = outerJoin(total, subquery.hints());
      return quantifier.fromExtremes(
          summary.get(0), summary.get(1), summary.get(2), summary.get(3));
    }
    List<RexNode> match = quantifier.conjuncts(place(rows.outputs(), offset));
    // A row for which a predicate is unknown is not in the subquery, and leaves the mark alone.
    List<RexNode> predicates = Each.map(place(rows.predicates(), offset), expressions::isTrue);
    rel = Nodes.markJoin(rel, rows.rel(), Rels.concat(predicates, match), subquery.hints());
    return Rels.lastColumn(rel);
  }

  private boolean usesExtremes(Quantifier quantifier, Lifted rows) {
    return rows.predicates().isEmpty()
        && correlation.columns(rows.outputs()).isEmpty()
        && quantifier.isDecidedByExtremes(rows.outputs());
  }

  /** Joins rows without losing an outer row, and returns their outputs: NULL for no row. */
  private List<RexNode> outerJoin(Lifted rows, List<RelHint> hints) {
    if (rows.predicates().isEmpty() && Rels.hasOneRow(rows.rel())) {
      return place(rows.outputs(), join(rows, JoinRelType.INNER, List.of(), hints));
    }
    Lifted padded = rows.shape() == Shape.PADDED ? rows : rows.nullWhenPadded();
    int offset = join(padded, JoinRelType.LEFT, List.of(), hints);
    RexNode having = expressions.and(place(padded.having(), offset));
    List<RexNode> outputs = place(padded.outputs(), offset);
    return Rels.fit(Each.map(outputs, e -> expressions.when(having, e)), rel);
  }

  /** Joins on the lifted predicates and {@code match}; returns where the right columns start. */
  private int join(Lifted rows, JoinRelType type, List<RexNode> match, List<RelHint> hints) {
    int offset = Nodes.width(rel);
    List<RexNode> predicates = place(rows.predicates(), offset);
    rel = Nodes.join(rel, rows.rel(), type, Rels.concat(predicates, match), hints);
    return offset;
  }

  /** Rewrites lifted expressions for a joined row whose right columns start at {@code offset}. */
  private List<RexNode> place(List<RexNode> lifted, int offset) {
    return Each.map(ExpressionBuilder.shift(lifted, offset), this::evaluate);
  }

  private Quantifier quantifier(RexSubQuery subquery) {
    return new Quantifier(
        expressions, subquery, Each.map(subquery.getOperands(), this::comparedValue));
  }

  private Binder binder(RelNode subquery) {
    boolean exact = Hazards.needsExactDomain(subquery, rel, correlation);
    return new Binder(exact ? Nodes.filter(rel, reached) : rel, correlation, exact);
  }

  private Lifted lift(RelNode subquery, Binder binder) {
    if (!correlation.columns(subquery).isEmpty() && Effects.isRandom(subquery)) {
      // Each outer row draws its own random numbers.
      throw new CannotUnnest();
    }
    Lifted rows = new Lifter(rel, correlation, binder).lift(subquery);
    // The join's condition is tested for every outer row, so what can fail has to stay below it.
    return isOnlyForBranch(subquery) && rows.shape() != Shape.PADDED
        ? binder.bind(rows, correlation.columns(rows.outputs())).rows()
        : rows;
  }
}
