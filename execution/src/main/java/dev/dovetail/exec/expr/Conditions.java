package dev.dovetail.exec.expr;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dovetail.collect.ValueSet;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * Builds the kernels for comparisons, SEARCH, AND and OR.
 *
 * <p>A comparison with a literal is a test for membership of a range. Within one AND or OR the
 * ranges of the same operand are merged, so that BETWEEN and an IN list of any length each take one
 * pass.
 */
final class Conditions {
  private final Compiler compiler;

  Conditions(Compiler compiler) {
    this.compiler = compiler;
  }

  /** Returns the kernel for a comparison, or null if its operands' types have none. */
  @Nullable Kernel comparison(RexCall call) {
    Membership membership = compared(call);
    if (membership != null) {
      return membership.kernel(true);
    }
    RexNode first = call.getOperands().get(0);
    RexNode second = call.getOperands().get(1);
    Kernel left = compiler.compile(first);
    Kernel right = compiler.compile(second);
    if (Numbers.isExact(left.type) && Numbers.isExact(right.type)) {
      int scale = Math.max(left.type.scale(), right.type.scale());
      return Comparison.of(call.getKind(), Numbers.widen(left, scale), Numbers.widen(right, scale));
    } else if (Numbers.isNumber(left.type) && Numbers.isNumber(right.type)) {
      return Comparison.of(call.getKind(), Numbers.toDouble(left), Numbers.toDouble(right));
    } else if (areAlike(left.type, right.type)) {
      return Comparison.of(call.getKind(), left, right);
    }
    RelDataType common = compiler.commonType(first.getType(), second.getType());
    return common == null || ColumnType.of(common).layout() == ColumnType.Layout.OBJECT
        ? null
        : Comparison.of(
            call.getKind(), compiler.convert(first, common), compiler.convert(second, common));
  }

  /** Returns the kernel for a SEARCH. */
  Kernel search(RexCall call, RexBuilder rexBuilder) {
    Membership membership = searched(call);
    return membership == null
        ? compiler.compile(RexUtil.expandSearch(rexBuilder, null, call))
        : membership.kernel(true);
  }

  Kernel connective(RexCall call) {
    boolean isAnd = call.isA(SqlKind.AND);
    List<RexNode> written = isAnd ? Expressions.conjuncts(call) : Expressions.disjuncts(call);
    @Nullable Membership[] merged = new Membership[written.size()];
    List<RexNode> terms = new ArrayList<>();
    Map<RexNode, Membership> byOperand = new HashMap<>();
    boolean isGuarded = false;
    for (RexNode term : written) {
      isGuarded = isGuarded || (!terms.isEmpty() && !Effects.cannotFail(term));
      Membership membership = term.isA(SqlKind.SEARCH) ? searched((RexCall) term) : compared(term);
      if (membership != null && membership.operand.dependence != Kernel.Dependence.CALL) {
        Membership earlier = byOperand.putIfAbsent(membership.node, membership);
        if (earlier != null) {
          earlier.add(membership);
          continue;
        }
        merged[terms.size()] = membership;
      }
      terms.add(term);
    }
    List<Kernel> kernels = new ArrayList<>();
    for (RexNode term : terms) {
      Membership membership = merged[kernels.size()];
      kernels.add(
          membership == null
              ? compiler.condition(term)
              : compiler.finish(membership.kernel(isAnd)));
    }
    return kernels.size() == 1 ? kernels.get(0) : new Connective(isAnd, isGuarded, kernels);
  }

  /** Returns whether two types that are not numbers hold their values in the same way. */
  private static boolean areAlike(ColumnType left, ColumnType right) {
    return switch (left.name()) {
      case ANY, ROW, NULL -> false;
      case CHAR, VARCHAR, BINARY, VARBINARY -> left.name().getFamily() == right.name().getFamily();
      default ->
          left.name() == right.name()
              || (Times.isInterval(left) && left.name().getFamily() == right.name().getFamily());
    };
  }

  private @Nullable Membership compared(RexNode node) {
    if (!node.isA(SqlKind.BINARY_COMPARISON)
        || node.isA(SqlKind.IS_DISTINCT_FROM)
        || node.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
      return null;
    }
    List<RexNode> sides = ((RexCall) node).getOperands();
    Kernel right = compiler.compile(sides.get(1));
    Kernel left = compiler.compile(sides.get(0));
    boolean isReversed = !(right instanceof Constant.Literal);
    if (!((isReversed ? left : right) instanceof Constant.Literal literal)
        || literal.value == null) {
      return null;
    }
    Membership membership =
        new Membership(sides.get(isReversed ? 1 : 0), isReversed ? right : left);
    ColumnType type = membership.operand.type;
    SqlKind kind = isReversed ? node.getKind().reverse() : node.getKind();
    if (Numbers.isExact(type) && Numbers.isExact(literal.type)) {
      membership.numbers.add(ValueSet.compared(kind, unscaled(literal.value, type)));
    } else if (!areAlike(type, literal.type)) {
      return null;
    } else if (type.layout() == ColumnType.Layout.TEXT) {
      membership.texts.add(ValueSet.compared(kind, bytes((String) literal.value)));
    } else if (type.layout() == ColumnType.Layout.LONG && !(literal.value instanceof Boolean)) {
      membership.numbers.add(
          ValueSet.compared(kind, BigDecimal.valueOf(literal.type.unbox(literal.value))));
    } else {
      return null;
    }
    return membership;
  }

  /** Returns null unless the SEARCH is among integers or texts, and is NULL for a NULL. */
  private @Nullable Membership searched(RexCall search) {
    RexLiteral argument = (RexLiteral) search.getOperands().get(1);
    Sarg<?> sarg = requireNonNull(argument.getValueAs(Sarg.class));
    RexNode value = search.getOperands().get(0);
    Membership membership = new Membership(value, compiler.compile(value));
    ColumnType type = membership.operand.type;
    SqlTypeName items = argument.getType().getSqlTypeName();
    if (sarg.nullAs != RexUnknownAs.UNKNOWN) {
      return null;
    } else if (Numbers.isExact(type) && SqlTypeName.INT_TYPES.contains(items)) {
      membership.numbers.add(ValueSet.searched(sarg, item -> unscaled(item, type)));
    } else if (type.name() == SqlTypeName.VARCHAR && items == SqlTypeName.VARCHAR) {
      membership.texts.add(ValueSet.searched(sarg, item -> bytes(((NlsString) item).getValue())));
    } else {
      return null;
    }
    return membership;
  }

  /** Returns an exact number in units of a type's last digit. */
  private static BigDecimal unscaled(Object number, ColumnType type) {
    BigDecimal exact =
        number instanceof BigDecimal decimal
            ? decimal
            : BigDecimal.valueOf(((Number) number).longValue());
    return exact.movePointRight(type.scale());
  }

  private static ByteString bytes(String text) {
    return new ByteString(text.getBytes(UTF_8));
  }

  /** An operand, and for each of its tests the values that pass. One of the lists is empty. */
  private static final class Membership {
    final RexNode node;
    final Kernel operand;
    final List<ValueSet<BigDecimal>> numbers = new ArrayList<>();
    final List<ValueSet<ByteString>> texts = new ArrayList<>();

    Membership(RexNode node, Kernel operand) {
      this.node = node;
      this.operand = operand;
    }

    void add(Membership other) {
      numbers.addAll(other.numbers);
      texts.addAll(other.texts);
    }

    /** Returns the kernel for all of the tests, or else for any. */
    Kernel kernel(boolean needsAll) {
      return new Match(
          operand,
          numbers.isEmpty()
              ? new TextSet(needsAll ? ValueSet.intersection(texts) : ValueSet.union(texts))
              : new NumberSet(needsAll ? ValueSet.intersection(numbers) : ValueSet.union(numbers)));
    }
  }
}
