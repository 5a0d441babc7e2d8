package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.hint.OneResult;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.rewrite.InLists;
import dev.dovetail.planner.sql.Correlations.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.jspecify.annotations.Nullable;

/** The expressions that {@link DovetailConverter} does not leave to Calcite. */
final class ExpressionConverter {
  /** Converts the query inside a subquery. */
  interface Queries {
    RelNode convert(SqlNode query, boolean keepOrder);
  }

  /** A larger operand of a list is not repeated for each item, where a SEARCH can hold them. */
  private static final int MAX_REPEATED_NODES = 20;

  private final RelOptCluster cluster;
  private final RexBuilder rex;
  private final Comparisons comparisons;
  private final Correlations correlations;
  private final HintBinder hints;
  private final Queries queries;

  ExpressionConverter(
      RelOptCluster cluster, Correlations correlations, HintBinder hints, Queries queries) {
    this.cluster = cluster;
    this.rex = cluster.getRexBuilder();
    this.comparisons = new Comparisons(rex);
    this.correlations = correlations;
    this.hints = hints;
    this.queries = queries;
  }

  /** Converts comparisons and subqueries; null for anything else. */
  @Nullable RexNode convert(SqlCall call, SqlRexContext context, SqlValidatorScope scope) {
    if (call.getOperator() instanceof MacroOperator macro) {
      SqlNode body = macro.expand(call, context.getValidator(), scope);
      context.getValidator().deriveType(scope, body);
      RexNode converted = context.convertExpression(body);
      cluster
          .getPlanner()
          .getContext()
          .maybeUnwrap(WrittenCalls.class)
          .ifPresent(written -> written.add(call, converted, context, cluster));
      return converted;
    }
    if (call.getOperator() == TrinoAverage.INSTANCE) {
      return rex.ensureType(
          context.getValidator().deriveType(scope, call), operand(call, 0, context), true);
    }
    if (call.isA(SqlKind.BINARY_COMPARISON)) {
      return comparisons.compare(
          standard(call.getKind()), operand(call, 0, context), operand(call, 1, context));
    }
    return switch (HiddenInList.operator(call).getKind()) {
      case AND, OR ->
          comparisons.combine(
              call.getOperator(), Each.map(call.getOperandList(), context::convertExpression));
      case COALESCE, NVL -> coalesce(call, context, scope);
      case NULLIF -> nullIf(operand(call, 0, context), operand(call, 1, context));
      case OVER -> WindowCalls.convert(call, context, scope);
      case TIMESTAMP_ADD -> TimeExpressions.sum(call, context, scope);
      case TIMESTAMP_DIFF -> TimeExpressions.difference(call, context);
      case BETWEEN -> between(call, context);
      case IN, NOT_IN, SOME, ALL -> quantified(call, context, scope);
      case EXISTS,
          UNIQUE,
          SCALAR_QUERY,
          ARRAY_QUERY_CONSTRUCTOR,
          MAP_QUERY_CONSTRUCTOR,
          MULTISET_QUERY_CONSTRUCTOR ->
          subquery(call, frame(context, scope));
      default -> marker(call, context);
    };
  }

  private @Nullable RexNode marker(SqlCall call, SqlRexContext context) {
    if (call.getOperator() instanceof OuterValues.Carrier carrier) {
      for (int i = 0; i < carrier.hoisted.size(); i++) {
        correlations.offer(carrier.hoisted.get(i), operand(call, i + 1, context));
      }
      return operand(call, 0, context);
    }
    if (call.getOperator() instanceof OuterValues.Hoisted hoisted) {
      return correlations.take(hoisted);
    }
    if (call.getOperator() instanceof OuterValues.Shadowed outer) {
      SqlValidatorNamespace table = outer.scope.fullyQualify(outer.column).namespace;
      RexNode column = correlations.outerColumn(Objects.requireNonNull(table), outer.column);
      return asValidated(
          Objects.requireNonNull(column),
          context.getValidator().deriveType(outer.scope, outer.column));
    }
    if (call.getOperator() == MeasureAggregates.DISTINCT) {
      RexNode aggregate = operand(call, 0, context);
      return rex.makeCall(aggregate.getType(), call.getOperator(), List.of(aggregate));
    }
    if (call.getOperator() == Nullability.NULLABLE) {
      return nullable(operand(call, 0, context));
    }
    if (call.getOperator() == Nullability.NULLABLE_ELEMENTS) {
      RexNode collection = operand(call, 0, context);
      return rex.makeAbstractCast(
          Nullability.withNullableElements(rex.getTypeFactory(), collection.getType()),
          collection,
          false);
    }
    return call.getOperator() instanceof Marker ? operand(call, 0, context) : null;
  }

  private static SqlOperator standard(SqlKind comparison) {
    return RelOptUtil.op(comparison, SqlStdOperatorTable.EQUALS);
  }

  private static RexNode operand(SqlCall call, int index, SqlRexContext context) {
    return context.convertExpression(call.operand(index));
  }

  private RexNode coalesce(SqlCall call, SqlRexContext context, SqlValidatorScope scope) {
    RelDataType type = context.getValidator().deriveType(scope, call);
    List<RexNode> values = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      values.add(rex.ensureType(type, context.convertExpression(operand), true));
    }
    boolean nullable = values.stream().allMatch(value -> value.getType().isNullable());
    return rex.makeCall(
        rex.getTypeFactory().createTypeWithNullability(type, nullable),
        SqlStdOperatorTable.COALESCE,
        values);
  }

  private RexNode nullIf(RexNode value, RexNode other) {
    RexNode equal = comparisons.compare(SqlStdOperatorTable.EQUALS, value, other);
    RexNode nothing = rex.makeNullLiteral(value.getType());
    return rex.makeCall(
        nothing.getType(), SqlStdOperatorTable.CASE, List.of(equal, nothing, value));
  }

  private RexNode between(SqlCall call, SqlRexContext context) {
    SqlBetweenOperator operator = (SqlBetweenOperator) call.getOperator();
    RexNode value = operand(call, 0, context);
    RexNode low = operand(call, 1, context);
    RexNode high = operand(call, 2, context);
    RexNode between = comparisons.between(value, low, high);
    if (operator.flag == SqlBetweenOperator.Flag.SYMMETRIC) {
      between = comparisons.or(between, comparisons.between(value, high, low));
    }
    return operator.isNegated() ? not(between) : between;
  }

  private RexNode not(RexNode condition) {
    return rex.makeCall(SqlStdOperatorTable.NOT, condition);
  }

  private @Nullable RexNode quantified(
      SqlCall call, SqlRexContext context, SqlValidatorScope scope) {
    SqlOperator operator = HiddenInList.operator(call);
    SqlKind comparison =
        operator instanceof SqlQuantifyOperator quantifier
            ? quantifier.comparisonKind
            : SqlKind.EQUALS;
    if (!(call.operand(1) instanceof SqlNodeList values)) {
      return quantifiedSubquery(call, comparison, context, scope);
    }
    RexNode left = operand(call, 0, context);
    List<RexNode> terms = new ArrayList<>();
    for (SqlNode value : values) {
      if (comparison == SqlKind.EQUALS && left.isA(SqlKind.ROW) && value.getKind() == SqlKind.ROW) {
        terms.add(equalFields((RexCall) left, (SqlCall) value, context));
        continue;
      }
      RexNode right = context.convertExpression(value);
      if (right.getType().getComponentType() != null && left.getType().getComponentType() == null) {
        // x = SOME (array) is a function of Calcite's.
        return rex.makeCall(
            context.getValidator().getValidatedNodeType(call), operator, List.of(left, right));
      }
      terms.add(comparisons.compare(standard(comparison), left, right));
    }
    boolean isAnd = operator.getKind() == SqlKind.ALL;
    RexNode combined =
        comparisons.combine(
            isAnd ? SqlStdOperatorTable.AND : SqlStdOperatorTable.OR,
            left.nodeCount() > MAX_REPEATED_NODES || HiddenInList.isLong(values)
                ? InLists.gather(rex, isAnd, terms)
                : terms);
    return operator.getKind() == SqlKind.NOT_IN ? not(combined) : combined;
  }

  /** Spares each row of a list the making of its type. */
  private RexNode equalFields(RexCall left, SqlCall right, SqlRexContext context) {
    List<RexNode> equalities = new ArrayList<>();
    for (RexNode field : left.getOperands()) {
      RexNode value = operand(right, equalities.size(), context);
      equalities.add(comparisons.compare(SqlStdOperatorTable.EQUALS, field, value));
    }
    return Expressions.and(rex, equalities);
  }

  private RexNode quantifiedSubquery(
      SqlCall call, SqlKind comparison, SqlRexContext context, SqlValidatorScope scope) {
    SqlNode left = call.operand(0);
    List<SqlNode> keys =
        left.getKind() == SqlKind.ROW ? ((SqlCall) left).getOperandList() : List.of(left);
    Frame frame = frame(context, scope);
    RelNode query = query(call.operand(1), frame, false);
    ImmutableList.Builder<RexNode> operands = ImmutableList.builder();
    List<RexNode> columns = new ArrayList<>();
    for (SqlNode key : keys) {
      RexNode value = context.convertExpression(key);
      RexNode column = rex.makeInputRef(query, columns.size());
      RelDataType common = comparisons.commonType(value.getType(), column.getType());
      operands.add(comparisons.cast(value, common));
      columns.add(comparisons.cast(column, common));
    }
    query = project(query, columns);
    // x op ALL (q) is NOT (x not-op SOME (q)), and x = SOME (q) is x IN (q).
    SqlKind some = call.getKind() == SqlKind.ALL ? comparison.negateNullSafe() : comparison;
    RexSubQuery subquery =
        some == SqlKind.EQUALS
            ? RexSubQuery.in(query, operands.build())
            : RexSubQuery.some(query, operands.build(), SqlStdOperatorTable.some(some));
    RexNode closed =
        correlations.close(hints.asJoinOfBlock(subquery), frame, call.getParserPosition());
    return call.getKind() == SqlKind.ALL || call.getKind() == SqlKind.NOT_IN ? not(closed) : closed;
  }

  /**
   * The validator takes a column for nullable even below the outer join that pads it, and the types
   * of aggregate calls follow from that.
   */
  RexNode asValidated(RexNode outerColumn, RelDataType validated) {
    return validated.isNullable() ? nullable(outerColumn) : outerColumn;
  }

  private RexNode nullable(RexNode value) {
    RelDataType type = Nullability.nullable(rex.getTypeFactory(), value.getType());
    return value.getType().isNullable() ? value : rex.makeAbstractCast(type, value, false);
  }

  private RexNode subquery(SqlCall call, Frame frame) {
    boolean keepOrder = call.getKind() == SqlKind.ARRAY_QUERY_CONSTRUCTOR;
    RelNode query = query(call.operand(0), frame, keepOrder);
    RexSubQuery subquery =
        switch (call.getKind()) {
          case EXISTS -> RexSubQuery.exists(withoutSelectList(query));
          case UNIQUE -> RexSubQuery.unique(query);
          case ARRAY_QUERY_CONSTRUCTOR -> RexSubQuery.array(query);
          case MAP_QUERY_CONSTRUCTOR -> RexSubQuery.map(query);
          case MULTISET_QUERY_CONSTRUCTOR -> RexSubQuery.multiset(query);
          default -> RexSubQuery.scalar(query);
        };
    return correlations.close(hints.asJoinOfBlock(subquery), frame, call.getParserPosition());
  }

  private static RelNode withoutSelectList(RelNode query) {
    return query instanceof Project project
            && JoinHint.of(project).isEmpty()
            && OneResult.idOf(project).isEmpty()
        ? withoutSelectList(project.getInput())
        : query;
  }

  private static Frame frame(SqlRexContext context, SqlValidatorScope scope) {
    return new Frame(
        scope instanceof ListScope tables ? tables.getChildren() : List.of(),
        context::convertExpression);
  }

  private RelNode query(SqlNode query, Frame frame, boolean keepOrder) {
    return correlations.inside(
        frame, () -> hints.inSubquery(query, () -> queries.convert(query, keepOrder)));
  }

  /** Gives each column the type of its counterpart in a row type. */
  RelNode castColumns(RelNode input, RelDataType rowType) {
    List<RexNode> columns = new ArrayList<>();
    for (int i = 0; i < rowType.getFieldCount(); i++) {
      columns.add(
          comparisons.cast(rex.makeInputRef(input, i), rowType.getFieldList().get(i).getType()));
    }
    return project(input, columns);
  }

  private static RelNode project(RelNode input, List<RexNode> columns) {
    if (RexUtil.isIdentity(columns, input.getRowType())) {
      return input;
    }
    // A subquery's hint has to stay on its root.
    List<RelHint> moved =
        JoinHint.of(input).stream()
            .filter(hint -> hint.side() == JoinHint.Side.SUBQUERY)
            .map(JoinHint::toRelHint)
            .toList();
    return LogicalProject.create(
        moved.isEmpty() ? input : ((Hintable) input).withHints(List.of()),
        moved,
        columns,
        input.getRowType().getFieldNames().subList(0, columns.size()),
        ImmutableSet.of());
  }
}
