package dev.dovetail.exec.expr;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * Builds the kernels for comparisons, AND and OR.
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
    Membership membership = membership(call);
    if (membership != null) {
      return membership.kernel();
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

  Kernel connective(RexCall call) {
    boolean isAnd = call.isA(SqlKind.AND);
    List<Supplier<Kernel>> terms = new ArrayList<>();
    Map<RexNode, Membership> byOperand = new HashMap<>();
    List<RexNode> written = isAnd ? Expressions.conjuncts(call) : Expressions.disjuncts(call);
    for (RexNode term : written) {
      Membership membership = membership(term);
      if (membership == null || membership.operand.dependence == Kernel.Dependence.CALL) {
        terms.add(() -> compiler.condition(term));
        continue;
      }
      Membership earlier = byOperand.putIfAbsent(membership.node, membership);
      if (earlier == null) {
        terms.add(() -> compiler.finish(membership.kernel()));
      } else if (isAnd) {
        earlier.ranges.removeAll(membership.ranges.complement());
      } else {
        earlier.ranges.addAll(membership.ranges);
      }
    }
    List<Kernel> kernels = Each.map(terms, Supplier::get);
    boolean isGuarded = !written.stream().skip(1).allMatch(Effects::cannotFail);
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

  private @Nullable Membership membership(RexNode node) {
    if (!node.isA(SqlKind.BINARY_COMPARISON)
        || node.isA(SqlKind.IS_DISTINCT_FROM)
        || node.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
      return null;
    }
    List<RexNode> sides = ((RexCall) node).getOperands();
    int side = compiler.compile(sides.get(1)) instanceof Constant.Literal ? 0 : 1;
    Kernel operand = compiler.compile(sides.get(side));
    if (!(compiler.compile(sides.get(1 - side)) instanceof Constant.Literal literal)
        || literal.value == null) {
      return null;
    }
    Comparable<?> point = point(operand.type, literal.type, literal.value);
    if (point == null) {
      return null;
    }
    SqlKind kind = side == 0 ? node.getKind() : node.getKind().reverse();
    return new Membership(sides.get(side), operand, TreeRangeSet.create(ranges(kind, point)));
  }

  /** Returns a literal as the sets of values of an operand's type hold it, or null if none does. */
  private static @Nullable Comparable<?> point(
      ColumnType operand, ColumnType literal, Object value) {
    if (Numbers.isExact(operand) && Numbers.isExact(literal)) {
      return new BigDecimal(value.toString()).movePointRight(operand.scale());
    } else if (!areAlike(operand, literal)) {
      return null;
    } else if (operand.layout() == ColumnType.Layout.TEXT) {
      return new ByteString(((String) value).getBytes(UTF_8));
    }
    return operand.layout() == ColumnType.Layout.LONG && !(value instanceof Boolean)
        ? BigDecimal.valueOf(literal.unbox(value))
        : null;
  }

  private static RangeSet<Comparable<?>> ranges(SqlKind kind, Comparable<?> point) {
    return switch (kind) {
      case EQUALS -> ImmutableRangeSet.of(Range.singleton(point));
      case LESS_THAN -> ImmutableRangeSet.of(Range.lessThan(point));
      case GREATER_THAN -> ImmutableRangeSet.of(Range.greaterThan(point));
      default -> ranges(kind.negateNullSafe(), point).complement();
    };
  }

  /** An operand, and the values of it that pass: ByteStrings for text, otherwise BigDecimals. */
  private record Membership(RexNode node, Kernel operand, RangeSet<Comparable<?>> ranges) {
    @SuppressWarnings("unchecked")
    Kernel kernel() {
      RangeSet<?> values = ranges;
      return new Match(
          operand,
          operand.type.layout() == ColumnType.Layout.TEXT
              ? new TextSet((RangeSet<ByteString>) values)
              : new NumberSet((RangeSet<BigDecimal>) values));
    }
  }
}
