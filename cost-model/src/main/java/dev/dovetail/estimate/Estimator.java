package dev.dovetail.estimate;

import static com.google.common.base.Preconditions.checkArgument;

import dev.dovetail.stats.CalciteVersion;
import dev.dovetail.stats.SampleEvaluator;
import dev.dovetail.stats.StatisticsSource;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.plan.hep.HepRelVertex;
import org.apache.calcite.plan.volcano.RelSubset;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sample;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Estimates the expressions of one query, bottom up and asks Calcite's metadata only about leaves.
 * Not safe for use by several threads.
 *
 * <p>Each {@link Estimate} carries, for each column, the values that it may hold and the sample
 * rows that it comes from. {@code Filters}, {@code GroupEstimator} and {@link JoinEstimator}
 * explain what they make of that.
 */
public final class Estimator {
  /** The share of rows that a correlated semi or anti join is taken to keep. */
  private static final double CORRELATED_MATCHES = 0.5;

  private final Scans scans;
  private final Filters filters;

  private final IdentityHashMap<RelNode, Estimate> estimates = new IdentityHashMap<>();

  public Estimator(StatisticsSource source, SampleEvaluator evaluator) {
    CalciteVersion.requireAtLeast(CalciteVersion.OLDEST, "planner");
    this.scans = new Scans(source);
    this.filters = new Filters(evaluator);
  }

  /** Estimates an expression, or returns what was found for the same object before. */
  public Estimate estimate(RelNode rel) {
    Estimate estimate = estimates.get(rel);
    if (estimate == null) {
      if (rel instanceof RelSubset) {
        // A Volcano set can be its own descendant.
        estimates.put(rel, opaque(rel, List.of()));
      }
      estimate = compute(rel);
      estimates.put(rel, estimate);
    }
    return estimate;
  }

  /**
   * Reads the foreign keys of a plan's tables, which also say something of the tables that they
   * refer to. So this must come before the estimates.
   */
  public void readForeignKeys(RelNode plan) {
    if (plan instanceof TableScan scan) {
      scans.noteForeignKeys(scan.getTable());
    }
    for (RelNode input : plan.getInputs()) {
      readForeignKeys(input);
    }
  }

  /**
   * Finds the columns that a plan's estimates depend on, for a source that samples tables. This
   * must come before the estimates, and after subqueries have become joins.
   */
  public void readColumnNeeds(RelNode plan) {
    scans.noteNeeds(plan);
  }

  /**
   * Has filters estimated as if their parameters had these values, by index. Estimates that were
   * made before are kept.
   */
  public void assumeParameters(Map<Integer, RexLiteral> values) {
    filters.assumeParameters(values);
  }

  /** Makes {@code rows} the row count of an expression, and the basis of those above it. */
  public void remember(RelNode rel, double rows) {
    checkArgument(rows >= 0, "A row count must not be negative or NaN");
    estimates.put(
        rel,
        rel instanceof Join join
            ? join(join, OptionalDouble.of(rows))
            : estimate(rel).withRows(rows));
  }

  /** As {@link #remember}, for a count that is to be trusted even where tables have none. */
  public void declare(RelNode rel, double rows) {
    remember(rel, rows);
    estimates.put(rel, new Estimate(true, rows, estimate(rel).columns()));
  }

  /** Prepares to estimate joins of {@code inputs}; conjuncts refer to their concatenated fields. */
  public JoinEstimator joins(List<Estimate> inputs, List<RexNode> conjuncts) {
    return joins(inputs, conjuncts, Map.of());
  }

  /**
   * The same, where some inputs are not joined but filter the others. The share of rows that such a
   * semi join keeps is left to the caller; which rows it keeps bears on the joins.
   *
   * @param semiJoins by such an input, the conjuncts of its join
   */
  public JoinEstimator joins(
      List<Estimate> inputs, List<RexNode> conjuncts, Map<Integer, List<RexNode>> semiJoins) {
    List<List<JoinConjuncts.JoinKey>> pairs = new ArrayList<>();
    JoinConjuncts graph = new JoinConjuncts(inputs, conjuncts);
    for (Map.Entry<Integer, List<RexNode>> join : semiJoins.entrySet()) {
      pairs.addAll(graph.semiJoinKeys(join.getKey(), join.getValue()));
    }
    return new JoinEstimator(graph, pairs, filters);
  }

  /** The share of an input's rows for which a predicate on them is TRUE. */
  public double selectivity(Estimate input, RexNode predicate) {
    return input.rows() == 0 ? 1 : filter(input, predicate).rows() / input.rows();
  }

  Estimate filter(Estimate input, RexNode predicate) {
    return filters.apply(input, predicate);
  }

  void forgetAll() {
    estimates.clear();
  }

  private Estimate compute(RelNode rel) {
    if (rel instanceof StandIn standIn) {
      return estimate(standIn.original());
    } else if (rel instanceof HepRelVertex vertex) {
      return estimate(vertex.getCurrentRel());
    } else if (rel instanceof RelSubset subset) {
      return estimate(subset.getOriginal() == null ? subset.stripped() : subset.getOriginal());
    } else if (rel instanceof Bindables.BindableTableScan scan) {
      return estimate(HostScans.expand(scan));
    } else if (rel instanceof TableScan scan) {
      return scans.estimate(scan);
    } else if (rel instanceof Values values) {
      return Leaves.values(values);
    } else if (rel instanceof Join join) {
      return join(join, OptionalDouble.empty());
    }
    List<Estimate> inputs = new ArrayList<>();
    for (RelNode input : rel.getInputs()) {
      inputs.add(estimate(input));
    }
    if (rel instanceof Filter filter) {
      return filter(filter.getInput(), filter.getCondition());
    } else if (rel instanceof Project project) {
      return ExpressionEstimator.project(inputs.get(0), project.getProjects());
    } else if (rel instanceof Calc calc) {
      return calc(calc.getInput(), calc.getProgram());
    } else if (rel instanceof Aggregate aggregate && Kinds.isStandard(aggregate)) {
      return GroupEstimator.aggregate(inputs.get(0), aggregate);
    } else if (rel instanceof Sort sort) {
      return limit(inputs.get(0), sort);
    } else if (rel instanceof SetOp operation) {
      return SetOperations.estimate(operation, inputs);
    } else if (rel instanceof Correlate correlate) {
      return correlate(inputs.get(0), inputs.get(1), correlate);
    } else if (rel instanceof Sample sample) {
      return inputs
          .get(0)
          .withRows(inputs.get(0).rows() * sample.getSamplingParameters().sampleRate.doubleValue());
    }
    OptionalDouble rows = inputs.isEmpty() ? scans.rows(rel) : OptionalDouble.empty();
    return rows.isPresent()
        ? extend(new Estimate(true, rows.getAsDouble(), List.of()), rel)
        : opaque(rel, inputs);
  }

  private Estimate filter(RelNode input, RexNode condition) {
    Estimate rows = estimate(input);
    Estimate filtered = filters.apply(rows, condition);
    RelNode leaf = input instanceof StandIn standIn ? standIn.original() : input;
    OptionalDouble told =
        leaf instanceof TableScan scan
            ? scans.selectivity(scan, rows, condition)
            : OptionalDouble.empty();
    return told.isEmpty()
        ? filtered
        : filtered.withRows(
            Estimate.atLeastOne(rows.rows() * Math.min(1, told.getAsDouble()), rows.rows()));
  }

  private Estimate join(Join join, OptionalDouble rows) {
    return new Joins(join, estimate(join.getLeft()), estimate(join.getRight()), filters)
        .estimate(rows);
  }

  private Estimate calc(RelNode input, RexProgram program) {
    Estimate filtered =
        program.getCondition() == null
            ? estimate(input)
            : filter(input, program.expandLocalRef(program.getCondition()));
    return ExpressionEstimator.project(filtered, program.expandList(program.getProjectList()));
  }

  private static Estimate limit(Estimate input, Sort sort) {
    double rows = input.rows();
    if (sort.offset instanceof RexLiteral offset && offset.getValue() instanceof Number skipped) {
      rows = Estimate.atLeastOne(rows - skipped.doubleValue(), rows);
    }
    if (sort.fetch instanceof RexLiteral fetch && fetch.getValue() instanceof Number most) {
      rows = input.known() ? Math.min(rows, most.doubleValue()) : most.doubleValue();
      return new Estimate(true, rows, input.withRows(rows).columns());
    }
    return input.withRows(rows);
  }

  /** The right input's estimate is for one row of the left. */
  private static Estimate correlate(Estimate left, Estimate right, Correlate correlate) {
    JoinRelType type = correlate.getJoinType();
    double perRow =
        switch (type) {
          case INNER -> right.rows();
          case SEMI, ANTI -> CORRELATED_MATCHES;
          default -> Kinds.isMark(type) ? 1 : Math.max(1, right.rows());
        };
    Estimate repeated = left.withRows(left.rows() * perRow);
    return extend(
        new Estimate(left.known() && right.known(), repeated.rows(), repeated.columns()),
        correlate);
  }

  /** A window, an exchange or a node of a host: taken to pass on the rows of its largest input. */
  private static Estimate opaque(RelNode rel, List<Estimate> inputs) {
    boolean known = !inputs.isEmpty() && inputs.stream().allMatch(Estimate::known);
    double rows = inputs.stream().mapToDouble(Estimate::rows).max().orElse(Leaves.GUESSED_ROWS);
    return extend(
        new Estimate(
            known,
            rows,
            inputs.size() == 1 && startsWithInput(rel) ? inputs.get(0).columns() : List.of()),
        rel);
  }

  private static boolean startsWithInput(RelNode rel) {
    List<RelDataTypeField> input = rel.getInput(0).getRowType().getFieldList();
    List<RelDataTypeField> output = rel.getRowType().getFieldList();
    return input.size() <= output.size()
        && input.stream()
            .allMatch(
                field ->
                    SqlTypeUtil.equalSansNullability(
                        field.getType(), output.get(field.getIndex()).getType()));
  }

  /** Adds guesses for the last columns of {@code rel}, which {@code start} lacks. */
  private static Estimate extend(Estimate start, RelNode rel) {
    List<ColumnEstimate> columns = new ArrayList<>(start.columns());
    List<RelDataTypeField> fields = rel.getRowType().getFieldList();
    for (RelDataTypeField field : fields.subList(columns.size(), fields.size())) {
      columns.add(ColumnEstimate.guess(field.getType(), start.rows()));
    }
    return new Estimate(start.known(), start.rows(), columns);
  }
}
