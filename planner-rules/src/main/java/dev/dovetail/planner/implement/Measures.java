package dev.dovetail.planner.implement;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.decide.NativeAggregates;
import dev.dovetail.planner.logical.Averages;
import dev.dovetail.planner.logical.CancelCheck;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Expresses an aggregate's calls in the executor's few functions: a projection before, {@link
 * Measure}s, and a projection after. AVG is a sum and a count. A FILTER becomes an argument that is
 * NULL for the other rows, since every function skips NULLs.
 */
final class Measures {
  /** The projection before: the keys, then the arguments. */
  final List<RexNode> inputs = new ArrayList<>();

  final List<Measure> measures = new ArrayList<>();

  /**
   * The projection after, over the keys, the number of the grouping set if any, and the measures.
   */
  final List<RexNode> outputs = new ArrayList<>();

  private final Aggregate aggregate;
  private final RexBuilder rex;
  private final RelDataTypeFactory types;
  private final int keyCount;
  private final boolean hasSets;

  Measures(Aggregate aggregate) {
    this.aggregate = aggregate;
    this.rex = aggregate.getCluster().getRexBuilder();
    this.types = rex.getTypeFactory();
    this.keyCount = aggregate.getGroupCount();
    this.hasSets = aggregate.getGroupSets().size() > 1;
    for (int key : aggregate.getGroupSet()) {
      outputs.add(Nodes.column(aggregate, inputs.size()));
      inputs.add(Nodes.column(aggregate.getInput(), key));
    }
    for (AggregateCall call : aggregate.getAggCallList()) {
      outputs.add(lower(call));
    }
  }

  private RexNode lower(AggregateCall call) {
    CancelCheck.run(aggregate);
    SqlAggFunction function = call.getAggregation();
    List<RexNode> arguments = new ArrayList<>();
    for (int argument : call.getArgList()) {
      arguments.add(Nodes.column(aggregate.getInput(), argument));
    }
    List<RexNode> conditions = new ArrayList<>();
    if (call.hasFilter()) {
      conditions.add(Nodes.column(aggregate.getInput(), call.filterArg));
    }
    RelDataType type = call.getType();
    return switch (function.getKind()) {
      case GROUPING -> grouping(call);
      case LITERAL_AGG -> Expressions.cast(rex, call.rexList.get(0), type);
      case COUNT, REGR_COUNT -> count(arguments, conditions, call.isDistinct());
      case COUNTIF -> {
        conditions.addAll(arguments);
        yield count(call.isDistinct() ? arguments : List.of(), conditions, call.isDistinct());
      }
      case MIN, MAX, ANY_VALUE ->
          measure(standard(function), List.of(when(conditions, arguments.get(0))), false, type);
      case ARG_MIN, ARG_MAX ->
          measure(
              function, List.of(arguments.get(0), when(conditions, arguments.get(1))), false, type);
      case SUM, SUM0, BIT_AND, BIT_OR, BIT_XOR ->
          measure(
              standard(function),
              List.of(when(conditions, arguments.get(0))),
              call.isDistinct(),
              type);
      case AVG -> average(when(conditions, arguments.get(0)), call);
      default -> {
        RelDataType real = nullable(types.createSqlType(SqlTypeName.DOUBLE));
        arguments.replaceAll(value -> Expressions.cast(rex, when(conditions, value), real));
        yield Expressions.cast(rex, measure(function, arguments, false, real), type);
      }
    };
  }

  /** BOOL_AND is MIN and BOOL_OR is MAX, under other names. */
  private static SqlAggFunction standard(SqlAggFunction function) {
    return switch (function.getKind()) {
      case MIN -> SqlStdOperatorTable.MIN;
      case MAX -> SqlStdOperatorTable.MAX;
      default -> function;
    };
  }

  private RexNode count(List<RexNode> arguments, List<RexNode> conditions, boolean distinct) {
    List<RexNode> counted = new ArrayList<>(arguments);
    List<RexNode> all = new ArrayList<>(conditions);
    for (int i = 1; i < counted.size(); i++) {
      all.add(Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_NULL, List.of(counted.get(i))));
    }
    if (!distinct && !counted.isEmpty()) {
      counted =
          new ArrayList<>(
              counted.get(0).getType().isNullable() ? counted.subList(0, 1) : List.of());
    }
    if (!counted.isEmpty()) {
      counted.set(0, when(all, counted.get(0)));
    } else if (!all.isEmpty() || addsRows()) {
      counted.add(when(all, rex.makeLiteral(true)));
    }
    return measure(
        SqlStdOperatorTable.COUNT, counted, distinct, types.createSqlType(SqlTypeName.BIGINT));
  }

  /** Whether rows that must not count may be mixed with the input, with NULL for each argument. */
  private boolean addsRows() {
    List<AggregateCall> calls = aggregate.getAggCallList();
    return Each.filter(calls, AggregateCall::isDistinct).size() > (hasSets ? 0 : 1)
        || (hasSets && Each.any(calls, c -> NativeAggregates.needsWholeGroups(c.getAggregation())));
  }

  private RexNode average(RexNode value, AggregateCall call) {
    RelDataType sumType = Averages.sumType(types, value.getType());
    RexNode sum = measure(SqlStdOperatorTable.SUM, List.of(value), call.isDistinct(), sumType);
    RexNode count = count(List.of(value), List.of(), call.isDistinct());
    return Averages.quotient(rex, sum, count, call.getType());
  }

  private RexNode grouping(AggregateCall call) {
    List<RexNode> branches = new ArrayList<>();
    RexNode setNumber = new RexInputRef(keyCount, types.createSqlType(SqlTypeName.INTEGER));
    List<ImmutableBitSet> sets = aggregate.getGroupSets();
    for (int i = 0; i < sets.size(); i++) {
      long bits = 0;
      for (int argument : call.getArgList()) {
        bits = bits << 1 | (sets.get(i).get(argument) ? 0 : 1);
      }
      if (i < sets.size() - 1) {
        RexNode number = rex.makeExactLiteral(BigDecimal.valueOf(i));
        branches.add(
            Expressions.predicate(rex, SqlStdOperatorTable.EQUALS, List.of(setNumber, number)));
      }
      branches.add(rex.makeExactLiteral(BigDecimal.valueOf(bits), call.getType()));
    }
    return hasSets
        ? rex.makeCall(call.getType(), SqlStdOperatorTable.CASE, branches)
        : branches.get(0);
  }

  private RexNode when(List<RexNode> conditions, RexNode value) {
    return conditions.isEmpty()
        ? value
        : Expressions.onlyIf(rex, Expressions.and(rex, conditions), value);
  }

  private RexNode measure(
      SqlAggFunction function, List<RexNode> arguments, boolean distinct, RelDataType type) {
    boolean neverNull = function.getKind() == SqlKind.COUNT || function.getKind() == SqlKind.SUM0;
    Measure measure =
        new Measure(
            function,
            Each.map(arguments, this::argument),
            distinct,
            types.createTypeWithNullability(type, !neverNull));
    int index = 0;
    while (index < measures.size() && !measures.get(index).isSame(measure)) {
      index++;
    }
    if (index == measures.size()) {
      measures.add(measure);
    }
    return new RexInputRef(keyCount + (hasSets ? 1 : 0) + index, measure.type());
  }

  /** An argument never shares a key's column, which grouping sets make NULL. */
  private int argument(RexNode value) {
    if (inputs.lastIndexOf(value) < keyCount) {
      inputs.add(value);
    }
    return inputs.lastIndexOf(value);
  }

  private RelDataType nullable(RelDataType type) {
    return types.createTypeWithNullability(type, true);
  }
}
