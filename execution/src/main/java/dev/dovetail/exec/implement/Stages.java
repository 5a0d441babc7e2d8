package dev.dovetail.exec.implement;

import com.google.common.collect.ImmutableList;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.window.RowNumbers;
import dev.dovetail.exec.window.WindowCall;
import dev.dovetail.exec.window.WindowSource;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.PhysicalDelegate.Outline;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalSort;
import dev.dovetail.planner.physical.Size;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;

/** Stacks projections and windows on a physical node. Each appends columns to those below. */
final class Stages {
  private final RexBuilder rex;
  private final boolean byPartition;
  private PhysicalNode top;
  private List<Integer> hashedBy = List.of();

  /** Starts on gathered rows. */
  Stages(PhysicalNode input) {
    this(input, false);
  }

  /** With {@code byPartition} the rows may be on any executor, and each sort must have keys. */
  Stages(PhysicalNode input, boolean byPartition) {
    this.byPartition = byPartition;
    this.rex = input.getCluster().getRexBuilder();
    this.top = input;
  }

  PhysicalNode top() {
    return top;
  }

  RexInputRef column(int index) {
    return Nodes.column(top, index);
  }

  List<RexNode> columns(List<Integer> indexes) {
    return indexes.stream().<RexNode>map(this::column).toList();
  }

  static List<Integer> indexes(List<RexNode> columns) {
    return columns.stream().map(column -> ((RexInputRef) column).getIndex()).toList();
  }

  static PhysicalNode project(PhysicalNode input, List<RexNode> values) {
    return new PhysicalProject(input, values, Nodes.rowType(input, values), input.size());
  }

  /** Brings the rows that agree in some keys to one executor, unless they are there. */
  void colocate(List<Integer> keys) {
    if (byPartition && (hashedBy.isEmpty() || !keys.containsAll(hashedBy))) {
      hashedBy = keys.stream().distinct().toList();
      top = new PhysicalExchange(top, PhysicalExchange.Kind.HASH, hashedBy, top.size());
    }
  }

  /** The rows sorted by some keys, in any direction, and then in an order. */
  PhysicalNode sorted(List<Integer> keys, List<RelFieldCollation> order) {
    colocate(keys);
    PhysicalNode input = top;
    Map<Integer, RelFieldCollation> all = new LinkedHashMap<>();
    keys.forEach(key -> all.put(key, new RelFieldCollation(key)));
    order.forEach(key -> all.putIfAbsent(key.getFieldIndex(), key));
    return all.isEmpty()
        ? input
        : new PhysicalSort(
            input, RelCollations.of(List.copyOf(all.values())), null, null, input.size());
  }

  RexInputRef append(RexNode value) {
    StopCheck.current().run();
    List<RexNode> values = Nodes.columns(top);
    values.add(value);
    top = project(top, values);
    return column(values.size() - 1);
  }

  /**
   * Appends a column for each window function. They must have the same partition keys, an ORDER BY
   * with which the first one's starts, and only columns for operands, keys and offsets.
   */
  void appendWindows(List<RexOver> overs) {
    List<RexNode> columns = Nodes.columns(top);
    columns.addAll(overs);
    RexWindow window = overs.get(0).getWindow();
    List<RelFieldCollation> order = new ArrayList<>();
    for (RexFieldCollation key : window.orderKeys) {
      int index = ((RexInputRef) key.left).getIndex();
      order.add(new RelFieldCollation(index, key.getDirection(), key.getNullDirection()));
    }
    RelDataType rowType = Nodes.rowType(top, columns);
    List<WindowCall> calls = overs.stream().map(Stages::call).toList();
    Outline outline = SourceNode.outline("WINDOW", rowType, columns);
    List<Integer> keys = indexes(window.partitionKeys);
    boolean onlyNumbers = overs.size() == 1 && overs.get(0).isA(SqlKind.ROW_NUMBER);
    top =
        onlyNumbers && keys.isEmpty() && order.isEmpty()
            ? new SourceNode(List.of(top), rowType, outline, top.size(), new RowNumbers())
            : compute(keys, order, calls, false, rowType, outline, top.size());
  }

  /** Appends the value of each aggregate to the first row of its group. */
  void appendAggregates(List<Integer> keys, RelCollation order, List<AggregateCall> calls) {
    top = aggregate(keys, order, calls, false, top.size());
  }

  /** Leaves one row for each group: its keys, then the aggregates. */
  void group(List<Integer> keys, RelCollation order, List<AggregateCall> calls, Size size) {
    top = aggregate(keys, order, calls, true, size);
  }

  /** Appends the number of each row, from 1 in an order, among those that agree in some columns. */
  RexInputRef appendOccurrence(List<RexNode> same, List<RexFieldCollation> order) {
    RelDataType type = rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT);
    return appendWindow(running(rex, SqlStdOperatorTable.ROW_NUMBER, type, List.of(), same, order));
  }

  RexInputRef appendWindow(RexOver over) {
    appendWindows(List.of(over));
    return column(Nodes.width(top) - 1);
  }

  RexNode isFirst(RexNode occurrence) {
    RexNode one = rex.makeExactLiteral(BigDecimal.ONE, occurrence.getType());
    return Expressions.predicate(rex, SqlStdOperatorTable.EQUALS, List.of(occurrence, one));
  }

  /** A window function with the default frame, which ends with the row's last peer. */
  static RexOver running(
      RexBuilder rex,
      SqlAggFunction function,
      RelDataType type,
      List<RexNode> operands,
      List<RexNode> partition,
      List<RexFieldCollation> order) {
    RexWindow window =
        rex.makeWindow(
            partition.stream().distinct().toList(),
            ImmutableList.copyOf(order),
            RexWindowBounds.UNBOUNDED_PRECEDING,
            RexWindowBounds.CURRENT_ROW,
            false,
            RexWindowExclusion.EXCLUDE_NO_OTHER);
    return over(rex, function, type, operands, window, order, false);
  }

  /** A window function over a window, but in another order. */
  static RexOver over(
      RexBuilder rex,
      SqlAggFunction function,
      RelDataType type,
      List<RexNode> operands,
      RexWindow window,
      List<RexFieldCollation> order,
      boolean ignoreNulls) {
    return (RexOver)
        rex.makeOver(
            type,
            function,
            operands,
            window.partitionKeys,
            ImmutableList.copyOf(order),
            window.getLowerBound(),
            window.getUpperBound(),
            window.getExclude(),
            window.isRows(),
            true,
            false,
            false,
            ignoreNulls);
  }

  static RexFieldCollation orderKey(RexNode key, boolean descending, boolean nullsFirst) {
    Set<SqlKind> flags = EnumSet.of(nullsFirst ? SqlKind.NULLS_FIRST : SqlKind.NULLS_LAST);
    if (descending) {
      flags.add(SqlKind.DESCENDING);
    }
    return new RexFieldCollation(key, flags);
  }

  static RexFieldCollation ascending(RexNode key) {
    return new RexFieldCollation(key, Set.of());
  }

  private static WindowCall call(RexOver over) {
    List<Integer> arguments = indexes(over.operands);
    AggregateCall call =
        Nodes.call(over.getAggOperator(), arguments, over.ignoreNulls(), over.getType())
            .withDistinct(over.isDistinct());
    if (Windows.isPercentile(over)) {
      call =
          call.withArgList(Util.skip(arguments)).withCollation(RelCollations.of(arguments.get(0)));
    }
    return new WindowCall(call, over.getWindow());
  }

  private PhysicalNode aggregate(
      List<Integer> keys,
      RelCollation order,
      List<AggregateCall> calls,
      boolean grouped,
      Size size) {
    List<RexNode> kept = grouped ? columns(keys) : Nodes.columns(top);
    RelDataTypeFactory.Builder fields =
        rex.getTypeFactory().builder().addAll(Nodes.rowType(top, kept).getFieldList());
    for (AggregateCall call : calls) {
      fields.add(
          Objects.requireNonNullElse(call.name, call.getAggregation().getName()),
          rex.getTypeFactory()
              .createTypeWithNullability(call.getType(), !grouped || call.getType().isNullable()));
    }
    RelDataType rowType = fields.uniquify().build();
    List<String> functions = calls.stream().map(call -> call.getAggregation().getName()).toList();
    Outline outline =
        new Outline(
            grouped ? "AGGREGATE [SORTED]" : "WINDOW",
            List.of("functions: " + String.join(", ", functions)),
            rowType.getFieldNames(),
            kept);
    List<WindowCall> whole = calls.stream().map(call -> new WindowCall(call, null)).toList();
    return compute(keys, order.getFieldCollations(), whole, grouped, rowType, outline, size);
  }

  private PhysicalNode compute(
      List<Integer> keys,
      List<RelFieldCollation> order,
      List<WindowCall> calls,
      boolean grouped,
      RelDataType rowType,
      Outline outline,
      Size size) {
    StopCheck.current().run();
    Source source = new WindowSource(top, keys, calls, grouped);
    return new SourceNode(List.of(sorted(keys, order)), rowType, outline, size, source)
        .partitionedBy(keys);
  }
}
