package dev.dovetail.estimate;

import com.google.common.collect.ComparisonChain;
import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** Sorts a join's conjuncts into classes of equal keys, and the rest by the inputs they need. */
final class JoinConjuncts {
  /**
   * An expression on one input that is equated with others.
   *
   * @param field its index among all inputs' fields, or -1 if it is computed
   * @param sized whether the input's size is known
   * @param dropsNulls false if it is only compared null-safely
   */
  record JoinKey(int input, int field, ColumnEstimate column, boolean sized, boolean dropsNulls) {
    JoinKey with(ColumnEstimate changed) {
      return new JoinKey(input, field, changed, sized, dropsNulls);
    }
  }

  private final List<Estimate> inputs;
  private final List<ColumnEstimate> columns = new ArrayList<>();
  private final List<Integer> inputOfField = new ArrayList<>();
  private final Map<RexNode, RexNode> parents = new LinkedHashMap<>();
  private final Set<RexNode> droppingNulls = new HashSet<>();
  private final Map<ImmutableBitSet, List<RexNode>> residuals = new LinkedHashMap<>();
  private final List<List<JoinKey>> classes;

  JoinConjuncts(List<Estimate> inputs, List<RexNode> conjuncts) {
    this.inputs = inputs;
    Set<Origin> seen = new HashSet<>();
    for (int input = 0; input < inputs.size(); input++) {
      addColumns(inputs.get(input).columns(), seen);
      while (inputOfField.size() < columns.size()) {
        inputOfField.add(input);
      }
    }
    for (RexNode conjunct : conjuncts) {
      add(conjunct);
    }
    classes = findClasses();
  }

  List<Estimate> inputs() {
    return inputs;
  }

  /** All inputs' columns, one input after the other. */
  List<ColumnEstimate> columns() {
    return columns;
  }

  Map<ImmutableBitSet, List<RexNode>> residuals() {
    return residuals;
  }

  /** The classes of equal keys, each with one key for each of its inputs, in the inputs' order. */
  List<List<JoinKey>> classes() {
    return classes;
  }

  private List<List<JoinKey>> findClasses() {
    Map<RexNode, Map<Integer, JoinKey>> byRoot = new LinkedHashMap<>();
    for (RexNode expression : new ArrayList<>(parents.keySet())) {
      JoinKey key = key(expression);
      Map<Integer, JoinKey> keys =
          byRoot.computeIfAbsent(root(expression), unused -> new TreeMap<>());
      JoinKey earlier = keys.get(key.input);
      if (earlier == null || isNarrower(key, earlier)) {
        keys.put(key.input, key);
      }
    }
    return Each.map(byRoot.values(), keys -> List.copyOf(keys.values()));
  }

  /** Of one input's keys in a class, this picks the one that says most, whatever their order. */
  private static boolean isNarrower(JoinKey key, JoinKey other) {
    return ComparisonChain.start()
            .compare(key.column.domain(), other.column.domain())
            .compare(key.column.distinct(), other.column.distinct())
            .compare(key.field, other.field)
            .result()
        < 0;
  }

  private JoinKey key(RexNode expression) {
    int input = inputsOf(expression).nth(0);
    Estimate estimate = inputs.get(input);
    return new JoinKey(
        input,
        ColumnTest.columnOf(expression),
        ExpressionEstimator.estimate(expression, columns, estimate.rows()),
        estimate.known(),
        droppingNulls.contains(expression));
  }

  /** For each equality between a column of one input and another's, those two in that order. */
  List<List<JoinKey>> semiJoinKeys(int input, List<RexNode> conjuncts) {
    List<List<JoinKey>> pairs = new ArrayList<>();
    for (RexNode conjunct : conjuncts) {
      if (conjunct instanceof RexCall call
          && call.isA(SqlKind.EQUALS)
          && Each.all(call.operands, operand -> ColumnTest.columnOf(operand) >= 0)) {
        JoinKey left = key(call.operands.get(0));
        JoinKey right = key(call.operands.get(1));
        if ((left.input == input) != (right.input == input)) {
          pairs.add(left.input == input ? List.of(left, right) : List.of(right, left));
        }
      }
    }
    return pairs;
  }

  /** One expression may be an input twice, but its two scans are not the same rows. */
  private void addColumns(List<ColumnEstimate> added, Set<Origin> seen) {
    Map<Origin, Origin> own = new HashMap<>();
    for (ColumnEstimate column : added) {
      Origin origin = column.origin();
      Origin unique = origin == null ? null : own.get(origin);
      if (origin != null && unique == null) {
        unique = seen.add(origin) ? origin : origin.select(origin.selected());
        own.put(origin, unique);
      }
      columns.add(unique == null || unique == origin ? column : column.withOrigin(unique));
    }
  }

  private void add(RexNode conjunct) {
    RexNode bare = ScalarChecks.withoutSecondRow(columns, conjunct);
    while (bare.isA(SqlKind.IS_TRUE) || bare.isA(SqlKind.IS_NOT_FALSE)) {
      bare = ((RexCall) bare).operands.get(0);
    }
    if (bare.isA(SqlKind.EQUALS) || bare.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
      RexNode left = ColumnTest.withoutCasts(((RexCall) bare).operands.get(0));
      RexNode right = ColumnTest.withoutCasts(((RexCall) bare).operands.get(1));
      ImmutableBitSet leftInputs = inputsOf(left);
      ImmutableBitSet rightInputs = inputsOf(right);
      if (leftInputs.cardinality() == 1
          && rightInputs.cardinality() == 1
          && !leftInputs.equals(rightInputs)) {
        parents.put(root(left), root(right));
        if (bare.isA(SqlKind.EQUALS)) {
          droppingNulls.add(left);
          droppingNulls.add(right);
        }
        return;
      }
    }
    ImmutableBitSet needed = inputsOf(conjunct);
    if (!needed.isEmpty()) {
      residuals.computeIfAbsent(needed, unused -> new ArrayList<>()).add(conjunct);
    }
  }

  private RexNode root(RexNode expression) {
    RexNode root = expression;
    RexNode parent = parents.computeIfAbsent(root, self -> self);
    while (!parent.equals(root)) {
      root = parent;
      parent = parents.getOrDefault(root, root);
    }
    parents.put(expression, root);
    return root;
  }

  private ImmutableBitSet inputsOf(RexNode expression) {
    if (expression instanceof RexInputRef reference) {
      return ImmutableBitSet.of(inputOfField.get(reference.getIndex()));
    }
    ImmutableBitSet.Builder needed = ImmutableBitSet.builder();
    RelOptUtil.InputFinder.bits(expression)
        .forEachInt(field -> needed.set(inputOfField.get(field)));
    return needed.build();
  }
}
