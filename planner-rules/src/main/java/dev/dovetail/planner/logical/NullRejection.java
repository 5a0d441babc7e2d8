package dev.dovetail.planner.logical;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Kinds;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Sarg;

/**
 * Finds conditions that cannot be true on a row that an outer join has padded. Such a condition
 * turns the outer join into an inner one, and lets two left joins regroup. In doubt it says no.
 */
public final class NullRejection {
  private static final ImmutableSet<SqlKind> NULL_IF_ANY_OPERAND_IS =
      Sets.immutableEnumSet(
          SqlKind.NOT,
          SqlKind.EQUALS,
          SqlKind.NOT_EQUALS,
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL,
          SqlKind.LIKE,
          SqlKind.PLUS,
          SqlKind.MINUS,
          SqlKind.MINUS_PREFIX,
          SqlKind.TIMES,
          SqlKind.DIVIDE,
          SqlKind.MOD,
          SqlKind.CAST,
          SqlKind.EXTRACT);

  private static final ImmutableSet<SqlOperator> NULL_PRESERVING_FUNCTIONS =
      ImmutableSet.of(
          SqlStdOperatorTable.ABS,
          SqlStdOperatorTable.LOWER,
          SqlStdOperatorTable.UPPER,
          SqlStdOperatorTable.SUBSTRING);

  private final IntPredicate padded;

  private NullRejection(IntPredicate padded) {
    this.padded = padded;
  }

  /** Whether some conjunct fails whenever all of the {@code padded} columns are NULL. */
  public static boolean rejects(List<RexNode> conjuncts, IntPredicate padded) {
    NullRejection analysis = new NullRejection(padded);
    return Each.any(conjuncts, conjunct -> analysis.isNever(true, conjunct));
  }

  /** Whether a value is NULL whenever all of the {@code padded} columns are. */
  public static boolean isNull(RexNode value, IntPredicate padded) {
    return new NullRejection(padded).isNull(value);
  }

  private boolean isNever(boolean value, RexNode node) {
    if (!(node instanceof RexCall call) || call.getOperands().isEmpty()) {
      return isNull(node);
    }
    RexNode first = call.getOperands().get(0);
    return switch (call.getKind()) {
      case AND, OR ->
          value == (call.getKind() == SqlKind.AND)
              ? Each.any(call.getOperands(), term -> isNever(value, term))
              : Each.all(call.getOperands(), term -> isNever(value, term));
      case NOT -> isNever(!value, first);
      case IS_NOT_NULL -> value && isNull(first);
      case IS_NULL -> !value && isNull(first);
      case IS_TRUE -> value && isNever(true, first);
      case IS_FALSE -> value && isNever(false, first);
      default -> isNull(call);
    };
  }

  private boolean isNull(RexNode node) {
    if (node instanceof RexInputRef column) {
      return padded.test(column.getIndex());
    } else if (!(node instanceof RexCall call)) {
      return false;
    } else if (call.getKind() == SqlKind.CASE && call.getOperands().size() == 3) {
      return isNever(true, call.getOperands().get(0)) && RexUtil.isNull(call.getOperands().get(2));
    } else if (call.getKind() == SqlKind.SEARCH) {
      Sarg<?> ranges = ((RexLiteral) call.getOperands().get(1)).getValueAs(Sarg.class);
      return requireNonNull(ranges).nullAs == RexUnknownAs.UNKNOWN
          && isNull(call.getOperands().get(0));
    } else {
      return (NULL_IF_ANY_OPERAND_IS.contains(Kinds.unchecked(call))
              || NULL_PRESERVING_FUNCTIONS.contains(call.getOperator()))
          && Each.any(call.getOperands(), this::isNull);
    }
  }
}
