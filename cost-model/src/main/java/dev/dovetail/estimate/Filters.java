package dev.dovetail.estimate;

import dev.dovetail.stats.SampleEvaluator;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.jspecify.annotations.Nullable;

/**
 * Estimates predicates.
 *
 * <p>Multiplying the conjuncts' selectivities is wrong on real data: {@code score > 10 AND views >
 * 1000} keeps nearly as much as either half. So the conjuncts are taken from the most selective on,
 * and each is measured on the sample rows that passed those before it. The fewer of those rows it
 * hits, the more its own selectivity, from the histogram or a guess, counts instead. When too few
 * rows would remain to measure the next conjunct on, rows with nearby values stand in for them (the
 * months around a week), or else the selection stays as it was.
 */
final class Filters {

  private static final int COMPARISON_STEPS = 16;
  private static final int MAX_BRANCHES_READ = 32;

  /** Bounds say little of where most values lie, so a comparison of columns keeps at least this. */
  private static final double MIN_COMPARISON = 0.05;

  /** A conjunct: its selectivity alone and, if it could be run, its rows of one scan's sample. */
  private record Term(
      double selectivity,
      @Nullable ColumnTest test,
      @Nullable Origin origin,
      @Nullable BitSet matches) {}

  private final SampleEvaluator evaluator;
  private PatternBudget patterns = new PatternBudget();
  private Map<Integer, RexLiteral> parameters = Map.of();

  Filters(SampleEvaluator evaluator) {
    this.evaluator = evaluator;
  }

  void assumeParameters(Map<Integer, RexLiteral> values) {
    parameters = values;
    patterns = new PatternBudget();
  }

  private List<RexNode> withValues(List<RexNode> conjuncts) {
    return parameters.isEmpty()
        ? conjuncts
        : new RexShuttle() {
          @Override
          public RexNode visitDynamicParam(RexDynamicParam parameter) {
            RexNode value = parameters.get(parameter.getIndex());
            return value == null ? parameter : value;
          }
        }.apply(conjuncts);
  }

  Estimate apply(Estimate input, RexNode condition) {
    if (condition.isAlwaysFalse()) {
      return input.withRows(0);
    }
    List<Term> terms = terms(input.columns(), RelOptUtil.conjunctions(condition));
    Map<Origin, BitSet> selections = new HashMap<>();
    double rows =
        Estimate.atLeastOne(
            input.rows() * selectivity(input.columns(), terms, selections), input.rows());
    double fraction = input.rows() > 0 ? rows / input.rows() : 1;

    List<ColumnEstimate> columns = input.thinned(fraction);
    for (Term term : terms) {
      if (term.test != null) {
        double own = Math.max(fraction, term.selectivity);
        ColumnEstimate before = input.columns().get(term.test.column());
        columns.set(term.test.column(), before.restricted(term.test, own).thinned(fraction / own));
      }
    }
    for (Map.Entry<Origin, BitSet> selection : selections.entrySet()) {
      selection.getKey().selectIn(columns, selection.getValue());
    }
    return new Estimate(input.known(), rows, columns);
  }

  /** The share of rows that pass all the conjuncts. */
  double selectivity(List<ColumnEstimate> columns, List<RexNode> conjuncts) {
    return selectivity(columns, terms(columns, conjuncts), new HashMap<>());
  }

  private double selectivity(
      List<ColumnEstimate> columns, List<Term> terms, Map<Origin, BitSet> selections) {
    double selectivity = 1;
    for (Term term : terms) {
      Origin origin = term.origin;
      if (origin == null || term.matches == null) {
        selectivity *= term.selectivity;
        continue;
      }
      BitSet before = selections.getOrDefault(origin, origin.selected());
      BitSet after = (BitSet) before.clone();
      after.and(term.matches);
      boolean first = before.cardinality() == origin.sample().size();
      selectivity *= first ? term.selectivity : origin.share(before, after, term.selectivity);
      int needed = origin.minSelectedRows();
      if (after.cardinality() < needed && term.test != null) {
        after =
            new SampleMatcher(origin, columns, evaluator)
                .neighbours(term.test, 2 * Origin.MIN_SELECTED_ROWS);
        after.and(before);
      }
      if (after.cardinality() >= needed) {
        selections.put(origin, after);
      }
    }
    return selectivity;
  }

  private List<Term> terms(List<ColumnEstimate> columns, List<RexNode> conjuncts) {
    Map<Integer, List<ColumnTest>> tests = new TreeMap<>();
    List<Term> terms = new ArrayList<>();
    Set<RexNode> seen = new HashSet<>();
    for (RexNode conjunct : withValues(conjuncts)) {
      ColumnTest test = ColumnTest.of(conjunct);
      if (test != null) {
        tests.computeIfAbsent(test.column(), unused -> new ArrayList<>()).add(test);
      } else if (seen.add(conjunct) && !ScalarChecks.isRepeatedComparison(columns, conjunct)) {
        terms.add(term(columns, conjunct));
      }
    }
    for (List<ColumnTest> all : tests.values()) {
      terms.add(term(columns, ColumnTest.allOf(all)));
    }
    terms.sort((a, b) -> Double.compare(a.selectivity, b.selectivity));
    return terms;
  }

  private Term term(List<ColumnEstimate> columns, ColumnTest test) {
    ColumnEstimate column = columns.get(test.column());
    double expected = column.values().selectivity(test);
    Origin origin = column.origin();
    if (origin == null || column.sample() == null) {
      return new Term(expected, test, null, null);
    }
    BitSet matches = new SampleMatcher(origin, columns, evaluator).matches(test);
    // Common values come from a far larger sample; only within a bucket does this one know more.
    boolean trusted = column.values().isRestricted() || (test.isList() && !origin.isComplete());
    return new Term(
        trusted ? expected : measureOnAll(origin, matches, expected), test, origin, matches);
  }

  private Term term(List<ColumnEstimate> columns, RexNode predicate) {
    Origin origin = soleSample(columns, predicate);
    BitSet matches =
        origin == null || !patterns.allows(predicate, columns)
            ? null
            : new SampleMatcher(origin, columns, evaluator).matches(predicate);
    if (origin == null || matches == null) {
      return new Term(expect(columns, predicate), null, null, null);
    }
    double expected =
        matches.cardinality() < Origin.MIN_SELECTED_ROWS
            ? expect(columns, predicate)
            : Guesses.OTHER;
    return new Term(measureOnAll(origin, matches, expected), null, origin, matches);
  }

  private static double measureOnAll(Origin origin, BitSet matches, double expected) {
    BitSet all = new BitSet();
    all.set(0, origin.sample().size());
    return origin.share(all, matches, expected);
  }

  /** The scan whose sample has all the columns of a predicate, if there is one. */
  private static @Nullable Origin soleSample(List<ColumnEstimate> columns, RexNode predicate) {
    Origin origin = null;
    for (int index : RelOptUtil.InputFinder.bits(predicate)) {
      ColumnEstimate column = columns.get(index);
      if (column.ordinal() == ColumnEstimate.UNSAMPLED
          || (origin != null && origin != column.origin())) {
        return null;
      }
      origin = column.origin();
    }
    return origin;
  }

  /** The selectivity of a predicate that is no column test, from its form. */
  private double expect(List<ColumnEstimate> columns, RexNode predicate) {
    if (!(predicate instanceof RexCall call)) {
      return predicate instanceof RexLiteral ? (predicate.isAlwaysTrue() ? 1 : 0) : Guesses.OTHER;
    }
    return switch (call.getKind()) {
      case OR -> anyOf(columns, call.operands);
      case IS_TRUE, IS_NOT_FALSE ->
          selectivity(columns, RelOptUtil.conjunctions(call.operands.get(0)));
      case NOT, IS_FALSE, IS_NOT_TRUE ->
          1 - selectivity(columns, RelOptUtil.conjunctions(call.operands.get(0)));
      case EQUALS, IS_NOT_DISTINCT_FROM -> equality(columns, call);
      case NOT_EQUALS, IS_DISTINCT_FROM -> Math.max(Guesses.EQUALS, 1 - equality(columns, call));
      case LESS_THAN, LESS_THAN_OR_EQUAL ->
          lessThan(columns, call.operands.get(0), call.operands.get(1));
      case GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          lessThan(columns, call.operands.get(1), call.operands.get(0));
      case LIKE, SIMILAR ->
          call.getOperator() instanceof SqlLikeOperator like && like.isNegated()
              ? 1 - Guesses.LIKE
              : Guesses.LIKE;
      case SEARCH ->
          ExpressionEstimator.estimate(call.operands.get(0), columns, Double.MAX_VALUE)
              .values()
              .selectivity(ColumnTest.search(0, (RexLiteral) call.operands.get(1)));
      case IS_NULL -> Guesses.IS_NULL;
      case IS_NOT_NULL -> 1 - Guesses.IS_NULL;
      default -> Guesses.OTHER;
    };
  }

  /** Each branch takes time in the length of the lists that a long OR implies, so few are read. */
  private double anyOf(List<ColumnEstimate> columns, List<RexNode> branches) {
    int read = Math.min(branches.size(), MAX_BRANCHES_READ);
    double none = 1;
    for (long i = 0; i < read; i++) {
      RexNode branch = branches.get((int) (i * branches.size() / read));
      none *=
          ScalarChecks.isSecondRow(columns, branch)
              ? 1
              : 1 - selectivity(columns, RelOptUtil.conjunctions(branch));
    }
    // Rounding can take a share just past 1, and a negative number has no fractional power.
    return 1 - StrictMath.pow(Math.max(0, none), (double) branches.size() / read);
  }

  /** For two columns, as if each were spread evenly from its lowest to its highest value. */
  private static double lessThan(List<ColumnEstimate> columns, RexNode smaller, RexNode larger) {
    ValueDistribution left =
        ExpressionEstimator.estimate(smaller, columns, Double.MAX_VALUE).values();
    ValueDistribution right =
        ExpressionEstimator.estimate(larger, columns, Double.MAX_VALUE).values();
    if (!Double.isFinite(left.high() - left.low() + right.high() - right.low())) {
      return Guesses.INEQUALITY;
    }
    double sum = 0;
    for (int step = 0; step < COMPARISON_STEPS; step++) {
      double bound = right.low() + (right.high() - right.low()) * (step + 0.5) / COMPARISON_STEPS;
      double below = (bound - left.low()) / (left.high() - left.low());
      sum += below > 0 ? Math.min(1, below) : 0;
    }
    return Math.max(sum / COMPARISON_STEPS, MIN_COMPARISON);
  }

  private static double equality(List<ColumnEstimate> columns, RexCall call) {
    double distinct = 1;
    for (RexNode operand : call.operands) {
      ColumnEstimate column = ExpressionEstimator.estimate(operand, columns, Double.MAX_VALUE);
      distinct =
          Math.max(distinct, column.values().guessed() ? 1 / Guesses.EQUALS : column.domain());
    }
    return 1 / distinct;
  }
}
