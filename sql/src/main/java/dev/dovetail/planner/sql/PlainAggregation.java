package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Litmus;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The aggregation of a query block whose keys and select list are {@link PlainExpressions}, as the
 * nodes that Calcite would make: a projection of keys and arguments, the aggregate, and the select
 * list. On the way to them, Calcite writes each item out as SQL twice, expands each operand again,
 * and searches the whole plan twice for correlations.
 */
final class PlainAggregation {
  private final SqlSelect select;
  private final SqlRexContext context;
  private final RelNode input;
  private final Supplier<RelBuilder> builder;
  private final List<SqlNode> keys = new ArrayList<>();
  private final List<RexNode> arguments = new ArrayList<>();
  private final List<@Nullable String> argumentNames = new ArrayList<>();
  private final List<AggregateCall> calls = new ArrayList<>();
  private final Map<AggregateCall, RexNode> resultsByCall = new HashMap<>();
  private final IdentityHashMap<SqlNode, RexNode> results = new IdentityHashMap<>();

  /** The aggregate node. */
  final RelNode rel;

  static boolean serves(SqlSelect select, PlainExpressions plain) {
    return select.getHaving() == null
        && plain.containsItems(select)
        && Each.all(keys(select), key -> plain.contains(key) && !(key instanceof SqlLiteral));
  }

  private static List<SqlNode> keys(SqlSelect select) {
    return Objects.requireNonNullElse(select.getGroup(), SqlNodeList.EMPTY);
  }

  /** {@code builder} is for the rare projections that it would simplify. */
  PlainAggregation(
      SqlSelect select, SqlRexContext context, RelNode input, Supplier<RelBuilder> builder) {
    this.select = select;
    this.context = context;
    this.input = input;
    this.builder = builder;
    for (SqlNode key : keys(select)) {
      if (SqlUtil.indexOfDeep(keys, key, Litmus.IGNORE) < 0) {
        keys.add(key);
        addArgument(context.convertExpression(key), nameOf(key));
      }
    }
    addCalls(select.getSelectList());
    if (arguments.isEmpty()) {
      addArgument(context.getRexBuilder().makeExactLiteral(BigDecimal.ZERO), null);
    }
    RelNode projected =
        RexUtil.isIdentity(arguments, input.getRowType()) || areLiterals(arguments)
            ? builder.get().push(input).projectNamed(arguments, argumentNames, false).build()
            : LogicalProject.create(input, List.of(), arguments, argumentNames, Set.of());
    ImmutableBitSet group = ImmutableBitSet.range(keys.size());
    rel = LogicalAggregate.create(projected, List.of(), group, List.of(group), calls);
  }

  static boolean areLiterals(List<RexNode> values) {
    return Each.all(values, value -> value instanceof RexLiteral);
  }

  private void addCalls(SqlNode node) {
    if (!(node instanceof SqlCall call && call.getOperator() instanceof SqlAggFunction function)) {
      for (SqlNode child : SqlTrees.children(node)) {
        addCalls(child);
      }
      return;
    }
    List<Integer> operands = new ArrayList<>();
    if (!call.isCountStar()) {
      RexNode operand = context.convertExpression(call.operand(0));
      int index = arguments.indexOf(operand);
      operands.add(index < 0 ? addArgument(operand, null) : index);
    }
    SqlLiteral quantifier = call.getFunctionQuantifier();
    AggregateCall aggregate =
        AggregateCall.create(
            call.getParserPosition(),
            function,
            quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT,
            /* approximate= */ false,
            /* ignoreNulls= */ false,
            List.of(),
            operands,
            /* filterArg= */ -1,
            /* distinctKeys= */ null,
            RelCollations.EMPTY,
            context.getValidator().getValidatedNodeType(call),
            nameOf(call));
    IntPredicate isNullable = index -> arguments.get(index).getType().isNullable();
    results.put(
        call,
        context
            .getRexBuilder()
            .addAggCall(aggregate, keys.size(), calls, resultsByCall, isNullable));
  }

  private int addArgument(RexNode value, @Nullable String given) {
    String name =
        given == null && value instanceof RexInputRef column
            ? input.getRowType().getFieldList().get(column.getIndex()).getName()
            : given;
    argumentNames.add(argumentNames.contains(name) ? null : name);
    arguments.add(value);
    return arguments.size() - 1;
  }

  /** The name of the last item that is this expression, if any. */
  private @Nullable String nameOf(SqlNode value) {
    SqlNodeList items = select.getSelectList();
    for (int i = items.size() - 1; i >= 0; i--) {
      if (value.equalsDeep(SqlUtil.stripAs(items.get(i)), Litmus.IGNORE)) {
        return SqlValidatorUtil.alias(items.get(i), i);
      }
    }
    return null;
  }

  /** The column of {@link #rel} that a key or an aggregate is; null for any other node. */
  @Nullable RexNode column(SqlNode node) {
    int key = SqlUtil.indexOfDeep(keys, node, Litmus.IGNORE);
    return key < 0 ? results.get(node) : RexInputRef.of(key, rel.getRowType());
  }

  /** Puts the converted select list on top. */
  RelNode project(List<RexNode> items, List<String> names) {
    if (RexUtil.isIdentity(items, rel.getRowType())
        && names.equals(rel.getRowType().getFieldNames())) {
      return rel;
    }
    return areLiterals(items) || !Util.isDistinct(names)
        ? builder.get().push(rel).project(items, names).rename(names).build()
        : LogicalProject.create(rel, List.of(), items, names, Set.of());
  }
}
