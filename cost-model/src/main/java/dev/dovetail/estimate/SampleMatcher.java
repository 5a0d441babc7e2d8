package dev.dovetail.estimate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import dev.dovetail.collect.Each;
import dev.dovetail.stats.Datum;
import dev.dovetail.stats.SampleEvaluator;
import dev.dovetail.stats.SortedColumn;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of one table's sample that pass a predicate. Common forms are decided once for
 * each dictionary entry; the others go to the host's {@link SampleEvaluator}.
 */
final class SampleMatcher {
  /** With fewer values than this, a number is probably a code for a category. */
  private static final int MIN_VALUES_ON_A_SCALE = 200;

  private static final int LESS = 1;
  private static final int EQUAL = 2;
  private static final int GREATER = 4;

  private final Origin origin;
  private final List<ColumnEstimate> columns;
  private final SampleEvaluator evaluator;

  /** Predicates will refer to those of {@code columns} that are sampled in {@code origin}. */
  SampleMatcher(Origin origin, List<ColumnEstimate> columns, SampleEvaluator evaluator) {
    this.origin = origin;
    this.columns = columns;
    this.evaluator = evaluator;
  }

  /** Null if nobody can run the predicate. */
  @Nullable BitSet matches(RexNode predicate) {
    BitSet rows = matches(predicate, true);
    if (rows != null || !isSelfContained(predicate) || !RexUtil.isDeterministic(predicate)) {
      return rows;
    }
    RexNode onTable =
        predicate.accept(
            new RexShuttle() {
              @Override
              public RexNode visitInputRef(RexInputRef reference) {
                int ordinal = columns.get(reference.getIndex()).ordinal();
                return new RexInputRef(ordinal, reference.getType());
              }
            });
    return evaluator.matches(onTable, origin.rowType(), origin.sample()).orElse(null);
  }

  BitSet matches(ColumnTest test) {
    return matches(test, 0);
  }

  /**
   * About {@code rows} rows whose values are nearest to those that pass a test, or none if the
   * column's values are too few, or of the wrong type, for neighbours to resemble each other.
   */
  BitSet neighbours(ColumnTest test, int rows) {
    SortedColumn column = sample(test.column());
    if (column.distinctValues() < MIN_VALUES_ON_A_SCALE || column.value(0).text() != null) {
      return new BitSet();
    }
    double codes = (double) rows * column.distinctValues() / origin.sample().size();
    return matches(test, (int) Math.ceil(codes / 2 / Math.max(1, test.values().ranges().size())));
  }

  /** Widens each range of the test by {@code margin} dictionary entries at both ends. */
  private BitSet matches(ColumnTest test, int margin) {
    SortedColumn column = sample(test.column());
    byte[] passes = new byte[column.distinctValues() + 1];
    passes[0] = (byte) (test.passesNull() ? 1 : 0);
    for (Range<Datum> range : test.values().ranges()) {
      int from =
          range.hasLowerBound()
              ? column.rank(range.lowerEndpoint(), range.lowerBoundType() == BoundType.OPEN)
              : 0;
      int to =
          range.hasUpperBound()
              ? column.rank(range.upperEndpoint(), range.upperBoundType() == BoundType.CLOSED)
              : column.distinctValues();
      Arrays.fill(
          passes,
          Math.max(0, from - margin) + 1,
          Math.min(passes.length, to + margin + 1),
          (byte) 1);
    }
    return rowsWith(column, passes);
  }

  /** The rows for which the predicate has a truth value; NULL is neither. */
  private @Nullable BitSet matches(RexNode predicate, boolean truth) {
    ColumnTest test = ColumnTest.of(predicate);
    if (test != null) {
      return matches(truth ? test : test.negate());
    }
    if (!(predicate instanceof RexCall call)) {
      return null;
    }
    return switch (call.getKind()) {
      case NOT -> matches(call.operands.get(0), !truth);
      case AND, OR -> combine(call, truth);
      case LIKE -> like(call, truth);
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          compareColumns(call, truth ? call.getKind() : call.getKind().negateNullSafe());
      default -> null;
    };
  }

  private @Nullable BitSet combine(RexCall call, boolean truth) {
    BitSet result = null;
    for (RexNode operand : call.operands) {
      BitSet rows = matches(operand, truth);
      if (rows == null) {
        return null;
      } else if (result == null) {
        result = rows;
      } else if (call.isA(SqlKind.AND) == truth) {
        result.and(rows);
      } else {
        result.or(rows);
      }
    }
    return result;
  }

  private @Nullable BitSet like(RexCall call, boolean truth) {
    int index = ColumnTest.columnOf(call.operands.get(0));
    Datum constant = call.operands.size() == 2 ? Constants.valueOf(call.operands.get(1)) : null;
    if (index < 0
        || constant == null
        || constant.text() == null
        || !(call.getOperator() instanceof SqlLikeOperator operator)
        || !operator.isCaseSensitive()) {
      return null;
    }
    LikePattern pattern = new LikePattern(constant.text(), null);
    SortedColumn column = sample(index);
    return rowsWith(column, SampleTexts.of(column).like(pattern, truth != operator.isNegated()));
  }

  private @Nullable BitSet compareColumns(RexCall call, SqlKind kind) {
    int leftIndex = ColumnTest.columnOf(call.operands.get(0));
    int rightIndex = ColumnTest.columnOf(call.operands.get(1));
    if (leftIndex < 0 || rightIndex < 0) {
      return null;
    }
    int passingOrders =
        switch (kind) {
          case LESS_THAN -> LESS;
          case LESS_THAN_OR_EQUAL -> LESS | EQUAL;
          case EQUALS -> EQUAL;
          case NOT_EQUALS -> LESS | GREATER;
          case GREATER_THAN_OR_EQUAL -> EQUAL | GREATER;
          default -> GREATER;
        };
    int size = origin.sample().size();
    return BitSet.valueOf(rowsInOrder(sample(leftIndex), sample(rightIndex), size, passingOrders));
  }

  private static long[] rowsInOrder(SortedColumn left, SortedColumn right, int size, int orders) {
    long[] words = new long[size / Long.SIZE + 1];
    for (int row = 0; row < size; row++) {
      int first = left.code(row);
      int second = right.code(row);
      if (first != SortedColumn.NULL && second != SortedColumn.NULL) {
        int order = left.value(first).compareTo(right.value(second));
        boolean passes = (orders & (order < 0 ? LESS : order > 0 ? GREATER : EQUAL)) != 0;
        words[row / Long.SIZE] |= passes ? 1L << row : 0;
      }
    }
    return words;
  }

  /** {@code passes} holds 1 or 0 for NULL, then for each code. */
  private BitSet rowsWith(SortedColumn column, byte[] passes) {
    int size = origin.sample().size();
    long[] words = new long[(size + Long.SIZE - 1) / Long.SIZE];
    for (int start = 0; start < size; start += Long.SIZE) {
      long word = 0;
      for (int row = Math.min(size, start + Long.SIZE) - 1; row >= start; row--) {
        word = word << 1 | passes[column.code(row) + 1];
      }
      words[start / Long.SIZE] = word;
    }
    return BitSet.valueOf(words);
  }

  private SortedColumn sample(int column) {
    return requireNonNull(columns.get(column).sample());
  }

  /** Whether the sample alone decides an expression: no parameter, correlation or subquery. */
  private boolean isSelfContained(RexNode node) {
    if (node instanceof RexInputRef reference) {
      // A cast below may have changed the column's type since the scan.
      int ordinal = columns.get(reference.getIndex()).ordinal();
      return SqlTypeUtil.equalSansNullability(
          reference.getType(), origin.rowType().getFieldList().get(ordinal).getType());
    }
    return node instanceof RexLiteral
        || (node instanceof RexCall call
            && !(call instanceof RexSubQuery)
            && !call.getOperator().isDynamicFunction()
            && Each.all(call.operands, this::isSelfContained));
  }
}
