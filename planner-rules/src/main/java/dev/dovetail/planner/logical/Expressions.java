package dev.dovetail.planner.logical;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Small operations on expressions. None of them simplifies, or asks for metadata. */
public final class Expressions {
  /** Operators whose result is never NULL, whatever their operands. */
  private static final ImmutableSet<SqlKind> NEVER_NULL =
      Sets.immutableEnumSet(
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.IS_TRUE,
          SqlKind.IS_NOT_TRUE,
          SqlKind.IS_FALSE,
          SqlKind.IS_NOT_FALSE,
          SqlKind.IS_DISTINCT_FROM,
          SqlKind.IS_NOT_DISTINCT_FROM);

  /** The most nodes that inlining one projection may add to an expression as copies. */
  private static final int MAX_COPIED_NODES = 500;

  private Expressions() {}

  /** The terms of an AND, without TRUE. */
  public static List<RexNode> conjuncts(RexNode condition) {
    List<RexNode> conjuncts = new ArrayList<>();
    flatten(condition, SqlKind.AND, conjuncts);
    for (int i = conjuncts.size() - 1; i >= 0; i--) {
      if (conjuncts.get(i) instanceof RexLiteral literal && literal.isAlwaysTrue()) {
        conjuncts.remove(i);
      }
    }
    return conjuncts;
  }

  /** The terms of an OR. */
  public static List<RexNode> disjuncts(RexNode condition) {
    List<RexNode> disjuncts = new ArrayList<>();
    flatten(condition, SqlKind.OR, disjuncts);
    return disjuncts;
  }

  private static void flatten(RexNode node, SqlKind kind, List<RexNode> terms) {
    if (node.getKind() == kind) {
      List<RexNode> operands = ((RexCall) node).operands;
      for (int i = 0; i < operands.size(); i++) {
        flatten(operands.get(i), kind, terms);
      }
    } else {
      terms.add(node);
    }
  }

  public static RexNode and(RexBuilder rex, Collection<RexNode> terms) {
    return combine(rex, SqlStdOperatorTable.AND, terms);
  }

  public static RexNode or(RexBuilder rex, Collection<RexNode> terms) {
    return combine(rex, SqlStdOperatorTable.OR, terms);
  }

  private static RexNode combine(RexBuilder rex, SqlOperator operator, Collection<RexNode> terms) {
    List<RexNode> flat = new ArrayList<>();
    for (RexNode term : terms) {
      flatten(term, operator.getKind(), flat);
    }
    return switch (flat.size()) {
      case 0 -> rex.makeLiteral(operator.getKind() == SqlKind.AND);
      case 1 -> flat.get(0);
      default -> predicate(rex, operator, flat);
    };
  }

  /** A boolean call, without the cost of Calcite's type inference. */
  public static RexNode predicate(RexBuilder rex, SqlOperator operator, List<RexNode> operands) {
    boolean nullable = !NEVER_NULL.contains(operator.getKind()) && anyNullable(operands);
    RelDataTypeFactory types = rex.getTypeFactory();
    return rex.makeCall(
        types.createTypeWithNullability(types.createSqlType(SqlTypeName.BOOLEAN), nullable),
        operator,
        operands);
  }

  private static boolean anyNullable(List<RexNode> nodes) {
    for (RexNode node : nodes) {
      if (node.getType().isNullable()) {
        return true;
      }
    }
    return false;
  }

  public static boolean hasParameter(RexNode node) {
    return node instanceof RexDynamicParam
        || contains(node, call -> Each.any(call.getOperands(), RexDynamicParam.class::isInstance));
  }

  /** Whether some expressions only name columns. */
  public static boolean areColumns(List<RexNode> nodes) {
    for (RexNode node : nodes) {
      if (!(node instanceof RexInputRef)) {
        return false;
      }
    }
    return true;
  }

  public static RexNode operand(RexNode call, int index) {
    return ((RexCall) call).getOperands().get(index);
  }

  /** The value of a numeric literal, and otherwise NaN, which passes no comparison. */
  public static double number(RexNode node) {
    return node instanceof RexLiteral literal
            && SqlTypeUtil.isNumeric(literal.getType())
            && literal.getValue() instanceof Number number
        ? number.doubleValue()
        : Double.NaN;
  }

  /** The input columns that an expression reads. */
  public static ImmutableBitSet columns(RexNode node) {
    if (node instanceof RexInputRef column) {
      return ImmutableBitSet.of(column.getIndex());
    }
    ImmutableBitSet.Builder found = ImmutableBitSet.builder();
    addColumns(node, found);
    return found.build();
  }

  public static ImmutableBitSet columns(List<RexNode> nodes) {
    ImmutableBitSet.Builder found = ImmutableBitSet.builder();
    for (RexNode node : nodes) {
      addColumns(node, found);
    }
    return found.build();
  }

  private static void addColumns(RexNode node, ImmutableBitSet.Builder found) {
    if (node instanceof RexInputRef column) {
      found.set(column.getIndex());
    } else if (node.getClass() == RexCall.class) {
      List<RexNode> operands = ((RexCall) node).operands;
      for (int i = 0; i < operands.size(); i++) {
        addColumns(operands.get(i), found);
      }
    } else if (!(node instanceof RexLiteral)) {
      found.addAll(RelOptUtil.InputFinder.bits(node));
    }
  }

  public static RexNode shift(RexNode node, int offset) {
    return offset == 0 ? node : renumber(node, column -> column + offset);
  }

  /** Numbers some columns from 0. A bit set's own {@code indexOf} counts up to each one anew. */
  public static IntUnaryOperator positionsIn(ImmutableBitSet columns) {
    int[] sorted = columns.toArray();
    return column -> Arrays.binarySearch(sorted, column);
  }

  /** Rewrites an expression for a row that has only some of the columns. */
  public static RexNode renumber(RexNode node, ImmutableBitSet kept) {
    return renumber(List.of(node), kept).get(0);
  }

  /** The same for several. The result may be the given list. */
  public static List<RexNode> renumber(List<RexNode> nodes, ImmutableBitSet kept) {
    if (kept.length() == kept.cardinality()) {
      return nodes;
    }
    IntUnaryOperator positions = positionsIn(kept);
    List<RexNode> renumbered = new ArrayList<>(nodes.size());
    for (RexNode node : nodes) {
      renumbered.add(renumber(node, positions));
    }
    return renumbered;
  }

  /** Renumbers the columns that an expression reads. */
  public static RexNode renumber(RexNode node, IntUnaryOperator mapping) {
    return node.accept(
        new Rewriter() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            int index = mapping.applyAsInt(column.getIndex());
            return index == column.getIndex() ? column : new RexInputRef(index, column.getType());
          }
        });
  }

  /**
   * Puts an expression in the place of each column. A call becomes nullable when one of its
   * operands does, as happens when it moves above an outer join.
   */
  public static RexNode substitute(RexBuilder rex, RexNode node, IntFunction<RexNode> columns) {
    return node.accept(
        new Rewriter() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            RexNode replacement = columns.apply(column.getIndex());
            return replacement instanceof RexInputRef same
                    && same.equals(column)
                    && same.getType().equals(column.getType())
                ? column
                : replacement;
          }

          /** The fields of a row that has become nullable are other fields to Calcite. */
          @Override
          public RexNode visitFieldAccess(RexFieldAccess access) {
            RexNode row = access.getReferenceExpr().accept(this);
            return row == access.getReferenceExpr()
                ? access
                : rex.makeFieldAccess(row, access.getField().getIndex());
          }

          @Override
          public RexNode visitCall(RexCall call) {
            boolean[] changed = {false};
            List<RexNode> operands = visitList(call.getOperands(), changed);
            if (!changed[0]) {
              return call;
            }
            boolean padded = false;
            for (int i = 0; i < operands.size(); i++) {
              padded |=
                  operands.get(i).getType().isNullable()
                      && !call.getOperands().get(i).getType().isNullable();
            }
            return call.clone(
                padded && !NEVER_NULL.contains(call.getKind())
                    ? rex.getTypeFactory().createTypeWithNullability(call.getType(), true)
                    : call.getType(),
                operands);
          }
        });
  }

  /** The same for several expressions, with one value for each column. */
  public static List<RexNode> substitute(
      RexBuilder rex, List<RexNode> nodes, List<RexNode> values) {
    List<RexNode> results = new ArrayList<>(nodes.size());
    for (RexNode node : nodes) {
      results.add(
          node instanceof RexInputRef column
              ? values.get(column.getIndex())
              : substitute(rex, node, values::get));
    }
    return results;
  }

  /**
   * Whether {@link #substitute} would copy little. Each of many nested views that reads a computed
   * column twice would otherwise double an expression.
   */
  public static boolean canInline(RexNode node, IntFunction<RexNode> columns) {
    return copiedNodes(node, columns, new BitSet()) <= MAX_COPIED_NODES;
  }

  private static long copiedNodes(RexNode node, IntFunction<RexNode> columns, BitSet seen) {
    if (node instanceof RexInputRef column) {
      boolean again = seen.get(column.getIndex());
      seen.set(column.getIndex());
      return again ? columns.apply(column.getIndex()).nodeCount() - 1 : 0;
    } else if (node instanceof RexCall call) {
      long copied = 0;
      for (RexNode operand : call.getOperands()) {
        copied += copiedNodes(operand, columns, seen);
      }
      return copied;
    }
    return node instanceof RexFieldAccess access
        ? copiedNodes(access.getReferenceExpr(), columns, seen)
        : 0;
  }

  /**
   * Whether a rewrite may evaluate an expression on other rows, or more often, than the query says.
   * It may not if the expression is random, or holds a scalar subquery's check for a second row.
   */
  public static boolean isMovable(RexNode node) {
    return !contains(
        node, call -> call instanceof RexOver || Effects.isRandom(call) || isGuard(call));
  }

  /**
   * Whether an expression fails when a scalar subquery has more than one row. It may be evaluated
   * only for the rows that reach it: not as a join key, nor ahead of the conditions beside it.
   */
  public static boolean isGuarded(RexNode node) {
    return contains(node, Expressions::isGuard);
  }

  /** Whether a call is a scalar subquery's check for a second row. */
  private static boolean isGuard(RexCall call) {
    return Guards.isThrow(call) || Guards.isCast(call);
  }

  /** Whether any call within an expression passes a test. */
  public static boolean contains(RexNode node, Predicate<RexCall> test) {
    if (node instanceof RexCall call) {
      if (test.test(call)) {
        return true;
      }
      for (int i = 0; i < call.operands.size(); i++) {
        if (contains(call.operands.get(i), test)) {
          return true;
        }
      }
    }
    return node instanceof RexFieldAccess access && contains(access.getReferenceExpr(), test);
  }

  /**
   * A window with other partition keys. A shuttle copies even the EXCLUDE that Calcite 1.36 lacks.
   */
  public static RexWindow partitionedBy(RexWindow window, List<RexNode> keys) {
    return new RexShuttle() {
      @Override
      public RexNode visitCall(RexCall call) {
        return call;
      }

      @Override
      protected List<RexNode> visitList(List<? extends RexNode> partitionKeys, boolean[] changed) {
        changed[0] = true;
        return keys;
      }
    }.visitWindow(window);
  }

  /** A value that is computed only where a condition is true, and is NULL elsewhere. */
  public static RexNode onlyIf(RexBuilder rex, RexNode condition, RexNode value) {
    RelDataType type = rex.getTypeFactory().createTypeWithNullability(value.getType(), true);
    return rex.makeCall(
        type, SqlStdOperatorTable.CASE, List.of(condition, value, rex.makeNullLiteral(type)));
  }

  /** A cast, unless the value has the type already, NULLs apart. It is nullable if the value is. */
  public static RexNode cast(RexBuilder rex, RexNode value, RelDataType type) {
    RelDataTypeFactory types = rex.getTypeFactory();
    return SqlTypeUtil.equalSansNullability(types, value.getType(), type)
        ? value
        : rex.makeAbstractCast(
            types.createTypeWithNullability(type, value.getType().isNullable()), value, false);
  }

  /** Whether equal values of two types are held alike, so that they hash alike without a cast. */
  public static boolean heldAlike(RelDataType a, RelDataType b) {
    if (SqlTypeUtil.inCharFamily(a) && SqlTypeUtil.inCharFamily(b)) {
      return true;
    } else if (a.getSqlTypeName() != b.getSqlTypeName()) {
      return false;
    } else if (SqlTypeUtil.isDecimal(a)) {
      return a.getScale() == b.getScale();
    }
    return SqlTypeUtil.isAtomic(a) || SqlTypeUtil.equalSansNullability(a, b);
  }

  /** The two columns of {@code a = b}, if that is what a conjunct is and they are held alike. */
  public static int @Nullable [] equalColumns(RexNode conjunct) {
    return conjunct.getKind() == SqlKind.EQUALS
            && operand(conjunct, 0) instanceof RexInputRef a
            && operand(conjunct, 1) instanceof RexInputRef b
            && a.getIndex() != b.getIndex()
            && heldAlike(a.getType(), b.getType())
        ? new int[] {a.getIndex(), b.getIndex()}
        : null;
  }
}
