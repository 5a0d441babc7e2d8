package dev.dovetail.exec.implement;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.operator.FlatMap;
import dev.dovetail.exec.operator.TimeWindows;
import dev.dovetail.exec.operator.Unnest;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.PhysicalAggregate;
import dev.dovetail.planner.physical.PhysicalFilter;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalUnion;
import dev.dovetail.planner.physical.Size;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Minus;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Plans what turns a row into several: UNNEST, time windows, INTERSECT ALL and EXCEPT ALL. */
final class FlatMaps {
  private FlatMaps() {}

  /** The last columns of {@code input} are the collections. Those before them are passed on. */
  static PhysicalNode unnest(Uncollect uncollect, PhysicalNode input, boolean outer, Size size) {
    List<Integer> fields = new ArrayList<>();
    int column = 0;
    for (RelDataTypeField field : uncollect.getInput().getRowType().getFieldList()) {
      RelDataType element = field.getType().getComponentType();
      RelDataType first = uncollect.getRowType().getFieldList().get(column).getType();
      // Under some conformances, a row stays one value.
      boolean spreads =
          element != null
              && element.isStruct()
              && !SqlTypeUtil.equalSansNullability(
                  input.getCluster().getTypeFactory(), first, element);
      fields.add(field.getType().getKeyType() != null ? 2 : spreads ? element.getFieldCount() : 0);
      column += Math.max(1, Util.last(fields));
    }
    int kept = Nodes.width(input) - fields.size();
    Unnest generator = new Unnest(fields, uncollect.withOrdinality);
    return node("UNNEST", input, kept, generator, uncollect.getRowType(), outer, size);
  }

  /** Plans {@code t, UNNEST(t.list)}, if a correlation is that, with filters and projections. */
  static Optional<PhysicalNode> lateralUnnest(Correlate correlate, PhysicalNode left, Size size) {
    boolean outer = correlate.getJoinType() == JoinRelType.LEFT;
    Deque<RelNode> above = new ArrayDeque<>();
    RelNode node = correlate.getRight();
    while (node instanceof Filter || (node instanceof Project project && !project.containsOver())) {
      above.push(node);
      node = node.getInput(0);
    }
    if (!(node instanceof Uncollect uncollect
        && uncollect.getInput() instanceof Project collections
        && collections.getInput() instanceof Values values
        && values.getTuples().size() == 1
        && Expressions.columns(collections.getProjects()).isEmpty()
        && !collections.containsOver()
        && (outer
            ? above.stream().allMatch(FlatMaps::onlyPicks)
            : correlate.getJoinType() == JoinRelType.INNER))) {
      return Optional.empty();
    }
    int width = Nodes.width(left);
    RexShuttle toLeft =
        Loops.replacing(
            correlate.getCorrelationId(),
            access -> Nodes.column(left, access.getField().getIndex()));
    List<RexNode> arguments = Nodes.columns(left);
    arguments.addAll(toLeft.apply(collections.getProjects()));
    PhysicalNode top = unnest(uncollect, Stages.project(left, arguments), outer, size);
    for (RelNode step : above) {
      List<RexNode> moved =
          toLeft.apply(
              Nodes.expressions(step).stream().map(e -> Expressions.shift(e, width)).toList());
      top =
          step instanceof Filter
              ? new PhysicalFilter(top, moved.get(0), size)
              : Stages.project(
                  top,
                  ImmutableList.<RexNode>builder()
                      .addAll(Nodes.columns(left))
                      .addAll(moved)
                      .build());
    }
    return Optional.of(top);
  }

  private static boolean onlyPicks(RelNode node) {
    return node instanceof Project project
        && project.getProjects().stream().allMatch(RexInputRef.class::isInstance);
  }

  /**
   * Counts each distinct row in each input, and repeats it. For EXCEPT ALL there is one count, to
   * which the later inputs add -1.
   */
  static PhysicalNode setOperation(SetOp operation, List<PhysicalNode> inputs, Size size) {
    checkArgument(operation.all, "Without ALL, a set operation is a join");
    RexBuilder rex = operation.getCluster().getRexBuilder();
    RelDataType count = rex.getTypeFactory().createSqlType(SqlTypeName.BIGINT);
    boolean subtracts = operation instanceof Minus;
    int width = Nodes.width(operation);
    RelDataTypeFactory.Builder fields =
        rex.getTypeFactory().builder().addAll(operation.getRowType().getFieldList());
    List<AggregateCall> sums = new ArrayList<>();
    for (int i = 0; i < (subtracts ? 1 : inputs.size()); i++) {
      fields.add("$count" + i, count);
      sums.add(Nodes.call(SqlStdOperatorTable.SUM0, List.of(width + i), count));
    }
    RelDataType rowType = fields.build();
    List<RelNode> weighted = new ArrayList<>();
    for (PhysicalNode input : inputs) {
      List<RexNode> values = Nodes.columns(input);
      for (int i = 0; i < sums.size(); i++) {
        int weight = i == weighted.size() ? 1 : subtracts ? -1 : 0;
        values.add(rex.makeExactLiteral(BigDecimal.valueOf(weight), count));
      }
      weighted.add(new PhysicalProject(input, values, rowType, input.size()));
    }
    PhysicalNode counted =
        new PhysicalAggregate(
            new PhysicalUnion(weighted, rowType, total(inputs)),
            PhysicalAggregate.Phase.COMPLETE,
            Util.range(width),
            sums,
            rowType,
            size);
    RelDataType nothing = rex.getTypeFactory().builder().build();
    String label = subtracts ? "EXCEPT ALL" : "INTERSECT ALL";
    return node(label, counted, width, FlatMaps::fewest, nothing, false, size);
  }

  private static Size total(List<PhysicalNode> inputs) {
    double rows =
        inputs.stream().mapToDouble(input -> input.size().rows().orElse(Double.NaN)).sum();
    return new Size(
        Double.isNaN(rows) ? OptionalDouble.empty() : OptionalDouble.of(rows),
        inputs.get(0).size().rowBytes());
  }

  private static Iterator<@Nullable Object[]> fewest(@Nullable Object[] counts) {
    long fewest = Long.MAX_VALUE;
    for (Object count : counts) {
      fewest = Math.min(fewest, (Long) requireNonNull(count));
    }
    return Stream.<@Nullable Object[]>generate(() -> counts).limit(Math.max(0, fewest)).iterator();
  }

  /** TUMBLE, HOP and SESSION, whose operands are descriptors of columns and then intervals. */
  static PhysicalNode timeWindows(
      RexCall call, RelDataType rowType, PhysicalNode input, Size size) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    RelDataTypeFactory types = rex.getTypeFactory();
    int width = Nodes.width(input);
    List<RexNode> columns = new ArrayList<>();
    List<RexNode> intervals = new ArrayList<>();
    for (RexNode operand : call.getOperands()) {
      if (operand.isA(SqlKind.DESCRIPTOR)) {
        Stages.indexes(((RexCall) operand).getOperands())
            .forEach(column -> columns.add(Nodes.column(input, column)));
      } else if (SqlTypeName.DAY_INTERVAL_TYPES.contains(operand.getType().getSqlTypeName())) {
        intervals.add(operand);
      } else if (!operand.isA(SqlKind.DEFAULT) && !RexUtil.isNullLiteral(operand, true)) {
        throw new UnsupportedOperationException(
            call.getOperator().getName()
                + " takes intervals of days to seconds, not "
                + operand.getType());
      }
    }
    List<RelDataTypeField> bounds = Util.skip(rowType.getFieldList(), width);
    RelDataType timeType = types.createTypeWithNullability(bounds.get(0).getType(), true);
    RexNode time = Expressions.cast(rex, columns.get(0), timeType);
    String name = call.getOperator().getName();
    if (name.equals(SqlKind.SESSION.name())) {
      return sessions(input, time, Util.skip(columns), intervals.get(0), rowType, size);
    } else if (name.equals(SqlKind.TUMBLE.name())) {
      intervals.add(0, intervals.get(0));
    }
    List<RexNode> arguments = Nodes.columns(input);
    arguments.add(time);
    arguments.addAll(intervals);
    TimeWindows generator =
        new TimeWindows(
            ColumnType.of(timeType),
            intervals.stream().map(interval -> ColumnType.of(interval.getType())).toList());
    RelDataType generated = types.builder().addAll(bounds).build();
    return node(name, Stages.project(input, arguments), width, generator, generated, false, size);
  }

  /** A session starts at each row that is a gap or more after the row before it. */
  private static PhysicalNode sessions(
      PhysicalNode input,
      RexNode time,
      List<RexNode> keys,
      RexNode gap,
      RelDataType rowType,
      Size size) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    RelDataType type = time.getType();
    UnaryOperator<RexNode> plusGap =
        value -> rex.makeCall(type, SqlStdOperatorTable.DATETIME_PLUS, List.of(value, gap));
    RexNode known = Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_NULL, List.of(time));
    Stages stages = new Stages(new PhysicalFilter(input, known, input.size()));
    RexNode at = stages.append(time);
    List<RexFieldCollation> order = List.of(Stages.ascending(at));
    RexNode previous =
        stages.appendWindow(
            Stages.running(rex, SqlStdOperatorTable.LAG, type, List.of(at), keys, order));
    RexNode continues =
        Expressions.predicate(
            rex, SqlStdOperatorTable.LESS_THAN, List.of(at, plusGap.apply(previous)));
    RexNode opens = Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_TRUE, List.of(continues));
    RexNode opening = stages.append(Expressions.onlyIf(rex, opens, at));
    RexNode start =
        stages.appendWindow(
            Stages.running(rex, SqlStdOperatorTable.MAX, type, List.of(opening), keys, order));
    List<RexNode> session = ImmutableList.<RexNode>builder().addAll(keys).add(start).build();
    RexNode last =
        stages.appendWindow(
            Stages.running(rex, SqlStdOperatorTable.MAX, type, List.of(at), session, List.of()));
    List<RexNode> columns = Nodes.columns(input);
    columns.add(start);
    columns.add(plusGap.apply(last));
    return new PhysicalProject(stages.top(), columns, rowType, size);
  }

  private static PhysicalNode node(
      String label,
      PhysicalNode input,
      int kept,
      FlatMap.Generator generator,
      RelDataType generated,
      boolean outer,
      Size size) {
    List<RexNode> passed = Nodes.columns(input).subList(0, kept);
    RelDataTypeFactory types = input.getCluster().getTypeFactory();
    RelDataTypeFactory.Builder fields =
        types.builder().addAll(input.getRowType().getFieldList().subList(0, kept));
    for (RelDataTypeField field : generated.getFieldList()) {
      RelDataType type = field.getType();
      fields.add(
          field.getName(), types.createTypeWithNullability(type, outer || type.isNullable()));
    }
    RelDataType rowType = fields.uniquify().build();
    Source source = new FlatMap(kept, generator, ColumnType.ofFields(generated), outer);
    return new SourceNode(
        List.of(input), rowType, SourceNode.outline(label, rowType, passed), size, source);
  }
}
