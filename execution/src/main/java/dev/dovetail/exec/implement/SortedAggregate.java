package dev.dovetail.exec.implement;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.PhysicalExpand;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalUnion;
import dev.dovetail.planner.physical.PhysicalValues;
import dev.dovetail.planner.physical.Size;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlInternalOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Plans an aggregate that a hash table cannot compute, such as LISTAGG or a percentile, as sorts
 * and functions of the sorted groups, all of which spill.
 *
 * <ul>
 *   <li>Grouping sets copy each row for each set. The empty set has a row even for no input, so it
 *       gets one that no call counts.
 *   <li>DISTINCT and MODE first number the occurrences of each value in its group. DISTINCT takes
 *       the first ones, and MODE the value with the highest number.
 *   <li>Each WITHIN GROUP needs its own sort. All but the last leave their results in one row of
 *       the group, and the last picks them up.
 * </ul>
 */
final class SortedAggregate {
  private final Aggregate aggregate;
  private final RexBuilder rex;
  private final Size size;
  private final List<Integer> keys = new ArrayList<>();
  private final List<AggregateCall> calls;
  private final Stages stages;
  private final Map<List<Object>, RexInputRef> occurrences = new HashMap<>();

  SortedAggregate(Aggregate aggregate, PhysicalNode input, boolean byPartition, Size size) {
    this.aggregate = aggregate;
    this.rex = aggregate.getCluster().getRexBuilder();
    this.size = size;
    this.calls = new ArrayList<>(aggregate.getAggCallList());
    this.stages = new Stages(withSets(input), byPartition);
    stages.colocate(keys);
  }

  PhysicalNode plan() {
    calls.replaceAll(this::withoutDistinct);
    List<RelCollation> orders =
        calls.stream()
            .map(AggregateCall::getCollation)
            .filter(order -> !order.getKeys().isEmpty())
            .distinct()
            .toList();
    for (RelCollation order : orders.subList(0, Math.max(0, orders.size() - 1))) {
      List<AggregateCall> early =
          calls.stream().filter(call -> call.getCollation().equals(order)).toList();
      int first = Nodes.width(stages.top());
      stages.appendAggregates(keys, order, early);
      calls.replaceAll(
          call ->
              call.getCollation().equals(order)
                  ? pickedUp(call, first + early.indexOf(call))
                  : call);
    }
    stages.group(keys, orders.isEmpty() ? RelCollations.EMPTY : Util.last(orders), calls, size);
    List<RexNode> columns = Nodes.columns(stages.top());
    columns.subList(aggregate.getGroupCount(), keys.size()).clear();
    return new PhysicalProject(stages.top(), columns, aggregate.getRowType(), size);
  }

  /** The input's columns, then those that tell the sets apart, if there are sets or no keys. */
  private PhysicalNode withSets(PhysicalNode input) {
    List<ImmutableBitSet> sets = aggregate.getGroupSets();
    int width = Nodes.width(input);
    if (sets.size() == 1 && !sets.get(0).isEmpty() && calls.stream().noneMatch(this::isGrouping)) {
      keys.addAll(aggregate.getGroupSet().asList());
      return input;
    }
    int counts = width + aggregate.getGroupCount();
    keys.addAll(Util.range(width, counts));
    if (sets.size() > 1) {
      keys.add(counts + 1);
    }
    List<List<RexNode>> copies = new ArrayList<>();
    for (int set = 0; set < sets.size(); set++) {
      copies.add(row(input, set, true));
    }
    RelDataTypeFactory types = rex.getTypeFactory();
    RelDataTypeFactory.Builder fields = types.builder();
    for (RelDataTypeField field : Nodes.rowType(input, copies.get(0)).getFieldList()) {
      fields.add(field.getName(), types.createTypeWithNullability(field.getType(), true));
    }
    RelDataType rowType = fields.build();
    Size copied =
        new Size(
            input.size().rows().stream().map(rows -> rows * sets.size()).findFirst(),
            input.size().rowBytes());
    List<RelNode> parts = new ArrayList<>();
    parts.add(
        sets.size() == 1
            ? new PhysicalProject(input, copies.get(0), rowType, copied)
            : new PhysicalExpand(input, copies, rowType, copied));
    ImmutableList.Builder<ImmutableList<RexLiteral>> seeds = ImmutableList.builder();
    for (int set = 0; set < sets.size(); set++) {
      if (sets.get(set).isEmpty()) {
        seeds.add(ImmutableList.copyOf(Util.cast(row(input, set, false), RexLiteral.class)));
      }
    }
    for (int i = 0, grouping = counts + 2; i < calls.size(); i++) {
      AggregateCall call = calls.get(i);
      if (isGrouping(call)) {
        calls.set(i, pickedUp(call, grouping++));
      } else if (!call.hasFilter()) {
        calls.set(i, call.withFilter(counts));
      }
    }
    if (!sets.contains(ImmutableBitSet.of())) {
      return (PhysicalNode) parts.get(0);
    }
    Size one = new Size(OptionalDouble.of(1), copied.rowBytes());
    parts.add(new PhysicalValues(aggregate.getCluster(), rowType, seeds.build(), one));
    return new PhysicalUnion(parts, rowType, copied);
  }

  /** A row's columns, its keys in a set, whether it counts, the set's number, and each GROUPING. */
  private List<RexNode> row(PhysicalNode input, int number, boolean counts) {
    ImmutableBitSet set = aggregate.getGroupSets().get(number);
    List<RexNode> row = Nodes.columns(input);
    for (int key : aggregate.getGroupSet()) {
      row.add(set.get(key) ? row.get(key) : rex.makeNullLiteral(row.get(key).getType()));
    }
    row.replaceAll(value -> counts ? value : rex.makeNullLiteral(value.getType()));
    row.add(rex.makeLiteral(counts));
    row.add(rex.makeExactLiteral(BigDecimal.valueOf(number)));
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (isGrouping(call)) {
        long bits = 0;
        for (int argument : call.getArgList()) {
          bits = bits << 1 | (set.get(argument) ? 0 : 1);
        }
        row.add(rex.makeExactLiteral(BigDecimal.valueOf(bits), call.getType()));
      }
    }
    return row;
  }

  private boolean isGrouping(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.GROUPING;
  }

  private static AggregateCall pickedUp(AggregateCall call, int column) {
    return Nodes.call(SqlStdOperatorTable.ANY_VALUE, List.of(column), call.getType())
        .withName(Objects.requireNonNullElse(call.name, call.getAggregation().getName()));
  }

  private AggregateCall withoutDistinct(AggregateCall original) {
    AggregateCall call = original.distinctKeys == null ? original : oneForEachKey(original);
    if (call.isDistinct()) {
      call = where(call, stages.isFirst(occurrence(call))).withDistinct(false);
    }
    if (call.getAggregation().getKind() != SqlKind.MODE) {
      return call;
    }
    List<Integer> arguments = List.of(call.getArgList().get(0), occurrence(call).getIndex());
    return Nodes.call(SqlStdOperatorTable.ARG_MAX, arguments, call.getType())
        .withFilter(call.filterArg)
        .withName(call.name);
  }

  /** WITHIN DISTINCT: the rows that share its keys count once, and must agree in their values. */
  private AggregateCall oneForEachKey(AggregateCall call) {
    RelDataType type = rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT);
    List<RexNode> same = partition(call, requireNonNull(call.distinctKeys).asList());
    List<RexNode> arguments = stages.columns(call.getArgList());
    List<RexFieldCollation> order = arguments.stream().map(Stages::ascending).toList();
    int first = Nodes.width(stages.top());
    stages.appendWindows(
        Stream.of(SqlStdOperatorTable.ROW_NUMBER, SqlStdOperatorTable.RANK)
            .map(function -> Stages.running(rex, function, type, List.of(), same, order))
            .toList());
    List<RexNode> agrees = new ArrayList<>(List.of(stages.isFirst(stages.column(first + 1))));
    arguments.forEach(value -> agrees.add(test(SqlStdOperatorTable.IS_NULL, value)));
    if (call.hasFilter()) {
      agrees.add(test(SqlStdOperatorTable.IS_NOT_TRUE, stages.column(call.filterArg)));
    }
    RexNode message =
        rex.makeLiteral("WITHIN DISTINCT found more than one distinct value for one key");
    RexNode checked =
        stages.append(
            rex.makeCall(SqlInternalOperators.THROW_UNLESS, Expressions.or(rex, agrees), message));
    RexNode counts = Expressions.and(rex, List.of(checked, stages.isFirst(stages.column(first))));
    return where(call, counts).withDistinctKeys(null);
  }

  private RexNode test(SqlOperator operator, RexNode value) {
    return Expressions.predicate(rex, operator, List.of(value));
  }

  private AggregateCall where(AggregateCall call, RexNode condition) {
    RexNode both =
        call.hasFilter()
            ? Expressions.and(rex, List.of(condition, stages.column(call.filterArg)))
            : condition;
    return call.withFilter(stages.append(both).getIndex());
  }

  /** The columns in which rows agree if they are in one group, count alike, and share some more. */
  private List<RexNode> partition(AggregateCall call, List<Integer> more) {
    List<Integer> same = new ArrayList<>(keys);
    same.addAll(more);
    if (call.hasFilter()) {
      same.add(call.filterArg);
    }
    return stages.columns(same);
  }

  private RexInputRef occurrence(AggregateCall call) {
    List<RexNode> same = partition(call, call.getArgList());
    List<RexFieldCollation> order = new ArrayList<>();
    for (RelFieldCollation key : call.getCollation().getFieldCollations()) {
      boolean descending = key.direction.isDescending();
      boolean nullsFirst =
          key.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
              ? descending
              : key.nullDirection == RelFieldCollation.NullDirection.FIRST;
      order.add(Stages.orderKey(stages.column(key.getFieldIndex()), descending, nullsFirst));
    }
    return occurrences.computeIfAbsent(
        List.of(same, order), key -> stages.appendOccurrence(same, order));
  }
}
