package dev.dovetail.planner.rewrite;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Rewriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Brings expressions into the few forms that later passes look for, by rules that hold under
 * three-valued logic. Constants are folded by the planner's {@link RexExecutor}, if it has one.
 */
final class Simplifier extends Rewriter {
  private final RexBuilder rex;
  private final @Nullable RexExecutor executor;

  Simplifier(RelOptCluster cluster) {
    this.rex = cluster.getRexBuilder();
    this.executor = cluster.getPlanner().getExecutor();
  }

  /** Simplifies a condition for which UNKNOWN is as good as FALSE, and splits it at AND. */
  List<RexNode> conjuncts(RexNode condition) {
    return Expressions.conjuncts(asCondition(condition.accept(this)));
  }

  @Override
  public RexNode visitCall(RexCall original) {
    RexCall call = (RexCall) super.visitCall(original);
    return switch (call.getKind()) {
      case AND, OR -> connect(call.getKind(), call.getOperands());
      case NOT -> negate(call.getOperands().get(0));
      case IS_NULL, IS_NOT_NULL ->
          call.getOperands().get(0) instanceof RexInputRef column && !column.getType().isNullable()
              ? rex.makeLiteral(call.getKind() == SqlKind.IS_NOT_NULL)
              : fold(call);
      default -> fold(call.isA(SqlKind.BINARY_COMPARISON) ? comparison(call) : call);
    };
  }

  /** Drops casts that change no value, which would hide a column from joins and statistics. */
  private RexCall comparison(RexCall call) {
    List<RexNode> operands = Each.map(call.getOperands(), Simplifier::stripIdleCast);
    return operands.equals(call.getOperands()) ? call : call.clone(call.getType(), operands);
  }

  private static RexNode stripIdleCast(RexNode node) {
    if (node.getKind() != SqlKind.CAST || ((RexCall) node).getOperands().size() != 1) {
      return node;
    }
    RexNode value = Expressions.operand(node, 0);
    RelDataType from = value.getType();
    RelDataType to = node.getType();
    boolean wideEnough =
        to.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED
            || SqlTypeUtil.comparePrecision(to.getPrecision(), from.getPrecision()) >= 0;
    boolean pads = to.getSqlTypeName() == SqlTypeName.CHAR;
    return Expressions.heldAlike(from, to) && wideEnough && !pads ? stripIdleCast(value) : node;
  }

  private RexNode connect(SqlKind kind, List<RexNode> operands) {
    boolean isAnd = kind == SqlKind.AND;
    Set<RexNode> terms = new LinkedHashSet<>();
    List<RexNode> kept = new ArrayList<>();
    for (RexNode operand : operands) {
      for (RexNode term : isAnd ? Expressions.conjuncts(operand) : Expressions.disjuncts(operand)) {
        if (term instanceof RexLiteral literal && !literal.isNull()) {
          if (literal.isAlwaysTrue() != isAnd) {
            return literal;
          }
        } else if (terms.add(term) || !Expressions.isMovable(term)) {
          kept.add(term);
        }
      }
    }
    List<RexNode> gathered = InLists.gather(rex, isAnd, kept);
    return isAnd ? Expressions.and(rex, gathered) : Expressions.or(rex, gathered);
  }

  private RexNode negate(RexNode node) {
    if (node instanceof RexLiteral literal) {
      return literal.isNull() ? literal : rex.makeLiteral(!literal.isAlwaysTrue());
    } else if (node instanceof RexCall call) {
      SqlOperator opposite = opposite(call.getKind());
      if (call.getKind() == SqlKind.NOT) {
        return call.getOperands().get(0);
      } else if (call.getKind() == SqlKind.AND || call.getKind() == SqlKind.OR) {
        return connect(
            call.getKind() == SqlKind.AND ? SqlKind.OR : SqlKind.AND,
            Each.map(call.getOperands(), this::negate));
      } else if (opposite != null && !call.getOperands().get(0).getType().isStruct()) {
        return rex.makeCall(call.getType(), opposite, call.getOperands());
      }
    }
    return Expressions.predicate(rex, SqlStdOperatorTable.NOT, List.of(node));
  }

  private static @Nullable SqlOperator opposite(SqlKind kind) {
    return switch (kind) {
      case EQUALS -> SqlStdOperatorTable.NOT_EQUALS;
      case NOT_EQUALS -> SqlStdOperatorTable.EQUALS;
      case LESS_THAN -> SqlStdOperatorTable.GREATER_THAN_OR_EQUAL;
      case LESS_THAN_OR_EQUAL -> SqlStdOperatorTable.GREATER_THAN;
      case GREATER_THAN -> SqlStdOperatorTable.LESS_THAN_OR_EQUAL;
      case GREATER_THAN_OR_EQUAL -> SqlStdOperatorTable.LESS_THAN;
      case IS_NULL -> SqlStdOperatorTable.IS_NOT_NULL;
      case IS_NOT_NULL -> SqlStdOperatorTable.IS_NULL;
      case IS_TRUE -> SqlStdOperatorTable.IS_NOT_TRUE;
      case IS_NOT_TRUE -> SqlStdOperatorTable.IS_TRUE;
      case IS_FALSE -> SqlStdOperatorTable.IS_NOT_FALSE;
      case IS_NOT_FALSE -> SqlStdOperatorTable.IS_FALSE;
      case IS_DISTINCT_FROM -> SqlStdOperatorTable.IS_NOT_DISTINCT_FROM;
      case IS_NOT_DISTINCT_FROM -> SqlStdOperatorTable.IS_DISTINCT_FROM;
      default -> null;
    };
  }

  private RexNode fold(RexCall call) {
    if (executor == null
        || !hasOnlyConstants(call)
        || !SqlTypeUtil.isAtomic(call.getType())
        || call.getOperator().isDynamicFunction()
        || !Expressions.isMovable(call)) {
      return call;
    }
    List<RexNode> values = new ArrayList<>();
    try {
      executor.reduce(rex, List.of(call), values);
    } catch (RuntimeException failsForEveryRow) {
      // No row may ever reach it, as under a CASE. If one does, it fails then.
      return call;
    }
    RexNode value = values.get(0);
    return isLiteral(value)
            && SqlTypeUtil.equalSansNullability(
                rex.getTypeFactory(), value.getType(), call.getType())
        ? value
        : call;
  }

  private boolean hasOnlyConstants(RexCall call) {
    for (RexNode operand : call.getOperands()) {
      if (!isConstant(operand)) {
        return false;
      }
    }
    return !call.getOperands().isEmpty();
  }

  /** The executor makes no literal of an interval, such as the product that TIMESTAMPADD adds. */
  private boolean isConstant(RexNode node) {
    return isLiteral(node)
        || (node.isA(SqlKind.TIMES)
            && SqlTypeUtil.isInterval(node.getType())
            && Each.all(((RexCall) node).getOperands(), this::isLiteral));
  }

  /** A constant of a nullable type, such as that of a TRY_CAST, is a literal within a cast. */
  private boolean isLiteral(RexNode node) {
    return RexUtil.removeNullabilityCast(rex.getTypeFactory(), node) instanceof RexLiteral;
  }

  private RexNode asCondition(RexNode node) {
    return switch (node.getKind()) {
      case IS_TRUE -> asCondition(Expressions.operand(node, 0));
      case LITERAL -> rex.makeLiteral(node.isAlwaysTrue());
      case CAST -> isLiteral(node) ? asCondition(Expressions.operand(node, 0)) : node;
      case AND -> {
        List<RexNode> terms = conditions(node);
        yield terms.equals(((RexCall) node).getOperands()) ? node : connect(SqlKind.AND, terms);
      }
      case OR -> factor(nullSafeEquality(connect(SqlKind.OR, conditions(node))));
      default -> node;
    };
  }

  private List<RexNode> conditions(RexNode call) {
    return Each.map(((RexCall) call).getOperands(), this::asCondition);
  }

  /** Recognises {@code a = b OR (a IS NULL AND b IS NULL)}, which can be a hash key. */
  private RexNode nullSafeEquality(RexNode node) {
    List<RexNode> terms = Expressions.disjuncts(node);
    for (int i = 0; terms.size() == 2 && i < 2; i++) {
      if (terms.get(i).getKind() == SqlKind.EQUALS) {
        List<RexNode> sides = ((RexCall) terms.get(i)).getOperands();
        Set<RexNode> bothNull = new HashSet<>();
        for (RexNode side : sides) {
          bothNull.add(Expressions.predicate(rex, SqlStdOperatorTable.IS_NULL, List.of(side)));
        }
        if (bothNull.equals(Set.copyOf(Expressions.conjuncts(terms.get(1 - i))))
            && !sides.get(0).getType().isStruct()
            && Expressions.isMovable(node)) {
          return Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, sides);
        }
      }
    }
    return node;
  }

  /** Turns {@code (a AND b) OR (a AND c)} into {@code a AND (b OR c)}. */
  private RexNode factor(RexNode node) {
    if (node.getKind() != SqlKind.OR || !Expressions.isMovable(node)) {
      return node;
    }
    List<List<RexNode>> branches = Each.map(Expressions.disjuncts(node), Expressions::conjuncts);
    List<RexNode> common = new ArrayList<>(branches.get(0));
    branches.forEach(common::retainAll);
    // A term that can fail, such as a division, must stay behind the terms that guard it.
    common.removeIf(term -> !Effects.cannotFail(term));
    if (common.isEmpty()) {
      return node;
    }
    branches.forEach(branch -> branch.removeAll(common));
    common.add(connect(SqlKind.OR, Each.map(branches, terms -> Expressions.and(rex, terms))));
    return connect(SqlKind.AND, common);
  }
}
