package dev.dovetail.planner.implement;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.decide.Placement;
import dev.dovetail.planner.decide.Placements;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.PhysicalAggregate;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalExpand;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalUnion;
import dev.dovetail.planner.physical.PhysicalValues;
import dev.dovetail.planner.physical.Size;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Makes the stages of one aggregate, each a plain GROUP BY of {@link Measure}s.
 *
 * <ul>
 *   <li>A stage whose groups span several executors is partial, an exchange, then final.
 *   <li>DISTINCT is a stage that groups by the keys and the argument, then one by the keys. With
 *       different arguments, each row is first copied for each, with the others NULL.
 *   <li>Grouping sets copy each row for each set, with the set's number, and the keys that it lacks
 *       NULL. Where the measures can be merged, groups are copied rather than rows.
 * </ul>
 */
final class AggregateImplementor {
  /** A partial stage must be expected to keep no more than this share of its rows. */
  private static final double WORTHWHILE_SHARE = 0.5;

  /** The plan has an expression for each column of each copy of a row. */
  private static final int MAX_COPIED_COLUMNS = 500_000;

  /** Rows whose first columns are the keys of the next stage. */
  private record Rows(RelNode node, Placement placement, OptionalDouble count) {}

  private final Aggregate aggregate;
  private final Placements placements;
  private final RexBuilder rex;
  private final Size size;

  AggregateImplementor(Aggregate aggregate, Placements placements) {
    this.aggregate = aggregate;
    this.placements = placements;
    this.rex = aggregate.getCluster().getRexBuilder();
    this.size = placements.size(aggregate);
  }

  RelNode implement(RelNode input) {
    Measures lowered = new Measures(aggregate);
    RelNode logicalInput = aggregate.getInput();
    Size inputSize = placements.size(logicalInput);
    Rows rows =
        new Rows(
            project(input, lowered.inputs, Nodes.rowType(input, lowered.inputs), inputSize),
            placements.of(logicalInput).select(lowered.inputs),
            inputSize.rows());
    Rows grouped =
        aggregate.getGroupSets().size() > 1
            ? groupingSets(rows, lowered.measures)
            : distinctAndGroup(rows, aggregate.getGroupCount(), lowered.measures);
    return project(grouped.node, lowered.outputs, aggregate.getRowType(), size);
  }

  private static RelNode project(RelNode input, List<RexNode> values, RelDataType type, Size size) {
    return input.getRowType().equals(type) && Nodes.isIdentity(input, values)
        ? input
        : new PhysicalProject(input, values, type, size);
  }

  private Rows groupingSets(Rows input, List<Measure> measures) {
    int keyCount = aggregate.getGroupCount();
    Rows rows = input;
    List<Measure> next = measures;
    if (Each.all(measures, Measure::canMerge)) {
      rows = stage(rows, PhysicalAggregate.Phase.PARTIAL, keyCount, measures, size.rows());
      next = merging(measures, keyCount);
    }
    checkCopies(aggregate.getGroupSets().size(), rows.node);
    List<List<RexNode>> copies = new ArrayList<>();
    for (ImmutableBitSet set : aggregate.getGroupSets()) {
      List<RexNode> copy =
          keep(rows.node, i -> i >= keyCount || set.get(aggregate.getGroupSet().nth(i)));
      copy.add(keyCount, rex.makeExactLiteral(BigDecimal.valueOf(copies.size())));
      copies.add(copy);
    }
    rows = withGrandTotal(expand(rows, copies, 0), keyCount);
    List<Measure> shifted = new ArrayList<>();
    for (Measure measure : next) {
      List<Integer> arguments = Each.map(measure.arguments(), i -> i + 1);
      shifted.add(new Measure(measure.function(), arguments, measure.distinct(), measure.type()));
    }
    return distinctAndGroup(rows, keyCount + 1, shifted);
  }

  /** The empty grouping set has a row even for no input, so it gets one that no measure counts. */
  private Rows withGrandTotal(Rows rows, int setColumn) {
    int set = aggregate.getGroupSets().indexOf(ImmutableBitSet.of());
    if (set < 0) {
      return rows;
    }
    RelDataType rowType = rows.node.getRowType();
    List<RexNode> row = keep(rows.node, column -> false);
    row.set(setColumn, rex.makeExactLiteral(BigDecimal.valueOf(set)));
    RelNode seed =
        new PhysicalValues(
            aggregate.getCluster(),
            rowType,
            ImmutableList.of(ImmutableList.copyOf(Util.cast(row, RexLiteral.class))),
            size(OptionalDouble.of(1)));
    RelNode union = new PhysicalUnion(List.of(rows.node, seed), rowType, size(rows.count));
    return new Rows(union, rows.placement, rows.count);
  }

  private Rows distinctAndGroup(Rows input, int keyCount, List<Measure> measures) {
    if (Each.none(measures, Measure::distinct)) {
      return group(input, keyCount, measures, size.rows());
    }
    List<List<Integer>> distinctArguments =
        measures.stream().filter(Measure::distinct).map(Measure::arguments).distinct().toList();
    // The columns of the first stage's input: keys, each distinct argument, the other arguments.
    List<Integer> sources = new ArrayList<>(Util.range(keyCount));
    List<Integer> starts = new ArrayList<>();
    for (List<Integer> arguments : distinctArguments) {
      starts.add(sources.size());
      sources.addAll(arguments);
    }
    int firstKeyCount = sources.size();
    starts.add(firstKeyCount);
    List<Measure> first = new ArrayList<>();
    List<Measure> second = new ArrayList<>();
    for (Measure measure : measures) {
      if (measure.distinct()) {
        second.add(measure.over(starts.get(distinctArguments.indexOf(measure.arguments()))));
      } else {
        second.add(measure.merging(firstKeyCount + first.size()));
        first.add(measure.arguments().isEmpty() ? measure : measure.over(sources.size()));
        sources.addAll(measure.arguments());
      }
    }
    Rows rows = select(input, sources);
    if (distinctArguments.size() > 1) {
      rows = expand(rows, copyForEach(rows.node, keyCount, starts), keyCount);
    }
    return group(group(rows, firstKeyCount, first, rows.count), keyCount, second, size.rows());
  }

  /** One copy for each range of columns. The plain arguments, last, go with the first range. */
  private List<List<RexNode>> copyForEach(RelNode node, int keyCount, List<Integer> starts) {
    checkCopies(starts.size() - 1, node);
    List<List<RexNode>> copies = new ArrayList<>();
    for (int i = 0; i < starts.size() - 1; i++) {
      int start = starts.get(i);
      int end = starts.get(i + 1);
      int plain = i == 0 ? Util.last(starts) : Integer.MAX_VALUE;
      copies.add(keep(node, c -> c < keyCount || (c >= start && c < end) || c >= plain));
    }
    return copies;
  }

  private static void checkCopies(long copies, RelNode rows) {
    Preconditions.checkArgument(
        copies * Nodes.width(rows) <= MAX_COPIED_COLUMNS,
        "An aggregate's grouping sets or DISTINCT arguments, times its columns, may be at most %s",
        MAX_COPIED_COLUMNS);
  }

  private Rows select(Rows rows, List<Integer> sources) {
    List<RexNode> values = Each.map(sources, i -> Nodes.column(rows.node, i));
    return new Rows(
        project(rows.node, values, Nodes.rowType(rows.node, values), size(rows.count)),
        rows.placement.select(values),
        rows.count);
  }

  /** A node's columns, with NULL for those that are not kept. */
  private List<RexNode> keep(RelNode node, IntPredicate kept) {
    List<RexNode> values = Nodes.columns(node);
    for (int i = 0; i < values.size(); i++) {
      values.set(i, kept.test(i) ? values.get(i) : rex.makeNullLiteral(values.get(i).getType()));
    }
    return values;
  }

  /** Copies each row. Only the first {@code unchanged} columns are the same in every copy. */
  private Rows expand(Rows rows, List<List<RexNode>> copies, int unchanged) {
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataTypeFactory.Builder rowType = types.builder();
    for (RexNode value : copies.get(0)) {
      rowType.add(
          "$f" + rowType.getFieldCount(), types.createTypeWithNullability(value.getType(), true));
    }
    OptionalDouble count = rows.count.stream().map(n -> n * copies.size()).findFirst();
    return new Rows(
        new PhysicalExpand(rows.node, copies, rowType.build(), size(count)),
        rows.placement.select(copies.get(0).subList(0, unchanged)),
        count);
  }

  private Rows group(Rows input, int keyCount, List<Measure> measures, OptionalDouble groups) {
    int executors = placements.decider().executors();
    if (executors == 1 || input.placement.keepsGroupsOf(Util.range(keyCount))) {
      return stage(input, PhysicalAggregate.Phase.COMPLETE, keyCount, measures, groups);
    }
    boolean shrinks =
        keyCount == 0
            || groups.isEmpty()
            || groups.getAsDouble() <= WORTHWHILE_SHARE * input.count.orElse(Double.MAX_VALUE);
    if (!shrinks || !Each.all(measures, Measure::canMerge)) {
      return stage(
          exchange(input, keyCount), PhysicalAggregate.Phase.COMPLETE, keyCount, measures, groups);
    }
    OptionalDouble sent =
        groups.stream()
            .map(n -> Math.min(n * executors, input.count.orElse(n * executors)))
            .findFirst();
    Rows partial = stage(input, PhysicalAggregate.Phase.PARTIAL, keyCount, measures, sent);
    return stage(
        exchange(partial, keyCount),
        PhysicalAggregate.Phase.FINAL,
        keyCount,
        merging(measures, keyCount),
        groups);
  }

  private static List<Measure> merging(List<Measure> measures, int keyCount) {
    return IntStream.range(0, measures.size())
        .mapToObj(i -> measures.get(i).merging(keyCount + i))
        .toList();
  }

  private Rows exchange(Rows rows, int keyCount) {
    List<Integer> keys = Util.range(keyCount);
    PhysicalExchange.Kind kind =
        keys.isEmpty() ? PhysicalExchange.Kind.UNPARTITIONED : PhysicalExchange.Kind.HASH;
    return new Rows(
        new PhysicalExchange(rows.node, kind, keys, size(rows.count)),
        keys.isEmpty() ? Placement.GATHERED : Placement.hashedBy(keys),
        rows.count);
  }

  private Rows stage(
      Rows input,
      PhysicalAggregate.Phase phase,
      int keyCount,
      List<Measure> measures,
      OptionalDouble groups) {
    List<RexNode> keys = Nodes.columns(input.node).subList(0, keyCount);
    List<RexNode> columns = new ArrayList<>(keys);
    for (Measure measure : measures) {
      columns.add(new RexLocalRef(columns.size(), measure.type()));
    }
    return new Rows(
        new PhysicalAggregate(
            input.node,
            phase,
            Util.range(keyCount),
            Each.map(measures, Measure::toCall),
            Nodes.rowType(input.node, columns),
            size(groups)),
        input.placement.select(keys),
        groups);
  }

  private Size size(OptionalDouble rows) {
    return new Size(rows, size.rowBytes());
  }
}
