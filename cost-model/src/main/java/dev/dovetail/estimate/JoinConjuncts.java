package dev.dovetail.estimate;

import com.google.common.collect.ComparisonChain;
import dev.dovetail.collect.Each;
import dev.dovetail.collect.UnionFind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
  private final int[] inputOfField;

  /** The sides of the equalities between inputs, numbered in the order in which they come. */
  private final Map<RexNode, Integer> sides = new LinkedHashMap<>();

  private final UnionFind equalSides;
  private final BitSet droppingNulls = new BitSet();
  private final Map<ImmutableBitSet, List<RexNode>> residuals = new LinkedHashMap<>();
  private final List<List<JoinKey>> classes;

  JoinConjuncts(List<Estimate> inputs, List<RexNode> conjuncts) {
    this.inputs = inputs;
    Set<Origin> seen = new HashSet<>();
    for (Estimate input : inputs) {
      addColumns(input.columns(), seen);
    }
    inputOfField = new int[columns.size()];
    for (int input = 0, start = 0; input < inputs.size(); input++) {
      int end = start + inputs.get(input).columns().size();
      Arrays.fill(inputOfField, start, end, input);
      start = end;
    }
    equalSides = new UnionFind(2 * conjuncts.size());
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
    List<List<JoinKey>> found = new ArrayList<>();
    List<List<JoinKey>> ofSide = new ArrayList<>();
    for (RexNode expression : sides.keySet()) {
      int first = equalSides.classOf(ofSide.size());
      List<JoinKey> members = first < ofSide.size() ? ofSide.get(first) : new ArrayList<>();
      if (members.isEmpty()) {
        found.add(members);
      }
      ofSide.add(members);
      insert(members, key(expression));
    }
    return found;
  }

  private static void insert(List<JoinKey> members, JoinKey key) {
    int place = members.size();
    while (place > 0 && members.get(place - 1).input >= key.input) {
      place--;
    }
    if (place == members.size() || members.get(place).input != key.input) {
      members.add(place, key);
    } else if (isNarrower(key, members.get(place))) {
      members.set(place, key);
    }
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
    int input = soleInput(expression);
    Integer side = sides.get(expression);
    Estimate estimate = inputs.get(input);
    return new JoinKey(
        input,
        ColumnTest.columnOf(expression),
        ExpressionEstimator.estimate(expression, columns, estimate.rows()),
        estimate.known(),
        side != null && droppingNulls.get(side));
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
    Origin origin = null;
    Origin unique = null;
    for (ColumnEstimate column : added) {
      if (column.origin() != origin) {
        origin = column.origin();
        unique = origin == null ? null : own.get(origin);
        if (origin != null && unique == null) {
          unique = seen.add(origin) ? origin : origin.select(origin.selected());
          own.put(origin, unique);
        }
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
      int leftInput = soleInput(left);
      int rightInput = soleInput(right);
      if (leftInput >= 0 && rightInput >= 0 && leftInput != rightInput) {
        boolean dropsNulls = bare.isA(SqlKind.EQUALS);
        equalSides.merge(addSide(left, dropsNulls), addSide(right, dropsNulls));
        return;
      }
    }
    ImmutableBitSet needed = inputsOf(conjunct);
    if (!needed.isEmpty()) {
      residuals.computeIfAbsent(needed, unused -> new ArrayList<>()).add(conjunct);
    }
  }

  private int addSide(RexNode expression, boolean dropsNulls) {
    Integer known = sides.putIfAbsent(expression, sides.size());
    int side = known == null ? sides.size() - 1 : known;
    if (dropsNulls) {
      droppingNulls.set(side);
    }
    return side;
  }

  /** The input that an expression reads, or -1 if it reads none or several. */
  private int soleInput(RexNode expression) {
    if (expression instanceof RexInputRef reference) {
      return inputOfField[reference.getIndex()];
    }
    ImmutableBitSet read = inputsOf(expression);
    return read.cardinality() == 1 ? read.nth(0) : -1;
  }

  private ImmutableBitSet inputsOf(RexNode expression) {
    ImmutableBitSet.Builder needed = ImmutableBitSet.builder();
    for (int field : RelOptUtil.InputFinder.bits(expression)) {
      needed.set(inputOfField[field]);
    }
    return needed.build();
  }
}
