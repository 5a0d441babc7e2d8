package dev.dovetail.planner.subquery;

import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Expressions;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Builds and rewrites row expressions, without simplifying them. */
final class ExpressionBuilder {
  private final RexBuilder rex;

  ExpressionBuilder(RelNode anyNode) {
    this.rex = anyNode.getCluster().getRexBuilder();
  }

  /** Whether an expression evaluates only some of its operands for each row. */
  static boolean isChoice(RexNode expression) {
    return expression.isA(SqlKind.CASE)
        || expression.isA(SqlKind.COALESCE)
        || expression.isA(SqlKind.AND)
        || expression.isA(SqlKind.OR);
  }

  static boolean hasSubquery(RexNode expression) {
    return Expressions.contains(
        expression,
        call ->
            call instanceof RexSubQuery
                || (call instanceof RexOver && RexUtil.SubQueryFinder.find(call) != null));
  }

  static List<RexNode> shift(List<RexNode> expressions, int offset) {
    return Each.map(expressions, e -> Expressions.shift(e, offset));
  }

  /** Whether values of two types compare without a conversion that could merge distinct ones. */
  static boolean compareExactly(RelDataType a, RelDataType b) {
    return a.getSqlTypeName() == b.getSqlTypeName()
        || (SqlTypeUtil.isExactNumeric(a) && SqlTypeUtil.isExactNumeric(b))
        || (SqlTypeUtil.isCharacter(a) && SqlTypeUtil.isCharacter(b));
  }

  /** Replaces each input reference with the value of that index. */
  RexNode substitute(RexNode expression, List<RexNode> values) {
    return replace(
        expression, e -> e instanceof RexInputRef ref ? values.get(ref.getIndex()) : null);
  }

  List<RexNode> substitute(List<RexNode> list, List<RexNode> values) {
    return Each.map(list, expression -> substitute(expression, values));
  }

  /**
   * Replaces the input references, field accesses, subqueries and choices for which {@code
   * replacement} is not null. A call becomes nullable when one of its operands does.
   */
  RexNode replace(RexNode expression, Function<RexNode, @Nullable RexNode> replacement) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef ref) {
            return Objects.requireNonNullElse(replacement.apply(ref), ref);
          }

          @Override
          public RexNode visitFieldAccess(RexFieldAccess access) {
            RexNode replaced = replacement.apply(access);
            if (replaced != null) {
              return replaced;
            }
            RexNode row = access.getReferenceExpr().accept(this);
            return row == access.getReferenceExpr()
                ? access
                : rex.makeFieldAccess(row, access.getField().getIndex());
          }

          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            RexNode replaced = replacement.apply(subquery);
            return replaced == null ? super.visitSubQuery(subquery) : replaced;
          }

          @Override
          public RexNode visitCall(RexCall call) {
            RexNode replaced = isChoice(call) ? replacement.apply(call) : null;
            return replaced == null ? withOperands(call, visitList(call.getOperands())) : replaced;
          }
        });
  }

  RexNode withOperands(RexCall call, List<RexNode> operands) {
    boolean changed = false;
    boolean widened = false;
    for (int i = 0; i < operands.size(); i++) {
      RexNode before = call.getOperands().get(i);
      changed |= operands.get(i) != before;
      widened |= operands.get(i).getType().isNullable() && !before.getType().isNullable();
    }
    if (!changed) {
      return call;
    }
    boolean passesNull = widened && Strong.policy(call.getKind()) != Strong.Policy.NOT_NULL;
    return call.clone(
        passesNull ? nullable(call.getType()) : call.getType(),
        RexUtil.flatten(operands, call.getOperator()));
  }

  RexNode call(SqlOperator operator, RexNode... operands) {
    return rex.makeCall(operator, operands);
  }

  RexNode literal(boolean value) {
    return rex.makeLiteral(value);
  }

  RexNode count(long value) {
    return rex.makeBigintLiteral(BigDecimal.valueOf(value));
  }

  RexNode nullOf(RelDataType type) {
    return rex.makeNullLiteral(nullable(type));
  }

  RexNode and(List<RexNode> conditions) {
    return RexUtil.composeConjunction(rex, conditions);
  }

  RexNode or(RexNode... conditions) {
    return RexUtil.composeDisjunction(rex, List.of(conditions));
  }

  /** Moves what all branches of an OR share in front of it. */
  RexNode factor(RexNode condition) {
    return condition.isA(SqlKind.OR) ? RexUtil.pullFactors(rex, condition) : condition;
  }

  RexNode isTrue(RexNode condition) {
    return condition.getType().isNullable()
        ? call(SqlStdOperatorTable.IS_TRUE, condition)
        : condition;
  }

  RexNode isNotFalse(RexNode condition) {
    return condition.getType().isNullable()
        ? call(SqlStdOperatorTable.IS_NOT_FALSE, condition)
        : condition;
  }

  RexNode isNotNull(RexNode value) {
    return call(SqlStdOperatorTable.IS_NOT_NULL, value);
  }

  /** Null-safe equality, as a plain equality where that keeps the same rows. */
  RexNode same(RexNode a, RexNode b) {
    boolean bothNullable = a.getType().isNullable() && b.getType().isNullable();
    return call(
        bothNullable ? SqlStdOperatorTable.IS_NOT_DISTINCT_FROM : SqlStdOperatorTable.EQUALS, a, b);
  }

  /** A comparison, with the operands converted to one type if they need it. */
  RexNode compare(SqlOperator operator, RexNode a, RexNode b) {
    if (!compareExactly(a.getType(), b.getType())) {
      RelDataType common = rex.getTypeFactory().leastRestrictive(List.of(a.getType(), b.getType()));
      if (common != null) {
        return call(operator, convert(a, common), convert(b, common));
      }
    }
    return call(operator, a, b);
  }

  private RexNode convert(RexNode value, RelDataType type) {
    return cast(
        value, rex.getTypeFactory().createTypeWithNullability(type, value.getType().isNullable()));
  }

  RexNode cast(RexNode value, RelDataType type) {
    return value.getType().equals(type) ? value : rex.makeAbstractCast(type, value, false);
  }

  /** {@code CASE WHEN condition THEN value END}. */
  RexNode when(RexNode condition, RexNode value) {
    return condition.isAlwaysTrue() ? value : Expressions.onlyIf(rex, condition, value);
  }

  /** {@code CASE WHEN condition THEN value ELSE otherwise END}, for values of one type. */
  RexNode choose(RexNode condition, RexNode value, RexNode otherwise) {
    if (condition.isAlwaysTrue()) {
      return value;
    }
    RelDataType type =
        otherwise.getType().isNullable() ? nullable(value.getType()) : value.getType();
    return rex.makeCall(type, SqlStdOperatorTable.CASE, List.of(condition, value, otherwise));
  }

  /** The value, or zero in place of NULL. */
  RexNode orZero(RexNode value) {
    RelDataType type = rex.getTypeFactory().createTypeWithNullability(value.getType(), false);
    return choose(isNotNull(value), cast(value, type), rex.makeZeroLiteral(type));
  }

  RexNode rowNumber(List<RexNode> partition, ImmutableList<RexFieldCollation> order) {
    return over(
        SqlStdOperatorTable.ROW_NUMBER, List.of(), partition, order, RexWindowBounds.CURRENT_ROW);
  }

  /** {@code COUNT(value) OVER (PARTITION BY key)}. */
  RexNode countOver(RexNode value, RexNode key) {
    return over(
        SqlStdOperatorTable.COUNT,
        List.of(value),
        List.of(key),
        ImmutableList.of(),
        RexWindowBounds.UNBOUNDED_FOLLOWING);
  }

  private RexNode over(
      SqlAggFunction function,
      List<RexNode> arguments,
      List<RexNode> partition,
      ImmutableList<RexFieldCollation> order,
      RexWindowBound end) {
    return rex.makeOver(
        count(0).getType(),
        function,
        arguments,
        partition,
        order,
        RexWindowBounds.UNBOUNDED_PRECEDING,
        end,
        true,
        true,
        false,
        false,
        false);
  }

  RelDataType nullable(RelDataType type) {
    return rex.getTypeFactory().createTypeWithNullability(type, true);
  }
}
