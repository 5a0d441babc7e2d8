package dev.dovetail.exec.foreign;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of one column whose partial states combine in any grouping, so that overlapping
 * window frames can share them. A null state stands for no values.
 *
 * @param lift the state of one value
 * @param result the result for a state
 * @param empty the result for no values
 */
record Fold(
    Function<Object, Object> lift,
    BinaryOperator<Object> merge,
    Function<Object, @Nullable Object> result,
    @Nullable Object empty) {
  /** Enough that rounding a quotient again, to 38 digits, is not rounding twice. */
  private static final MathContext QUOTIENT = new MathContext(100, RoundingMode.DOWN);

  /** The fold for a function, unless only Calcite knows the function. */
  static Optional<Fold> of(SqlKind kind, RelDataType type) {
    return Optional.ofNullable(
        switch (kind) {
          case COUNT -> new Fold(value -> 1L, (a, b) -> (Long) a + (Long) b, count -> count, 0L);
          case SUM -> sum(type, null);
          case SUM0 -> sum(type, RowValues.fit(0, type));
          case MIN -> extreme(BinaryOperator.minBy(RowValues::compare));
          case MAX -> extreme(BinaryOperator.maxBy(RowValues::compare));
          case AVG ->
              new Fold(
                  Mean::of,
                  (a, b) -> ((Mean) a).plus((Mean) b),
                  mean -> ((Mean) mean).as(type),
                  null);
          case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
              new Fold(
                  Spread::of,
                  (a, b) -> ((Spread) a).plus((Spread) b),
                  spread -> ((Spread) spread).as(kind, type),
                  null);
          default -> null;
        });
  }

  @Nullable Object combine(@Nullable Object first, @Nullable Object second) {
    if (first == null || second == null) {
      return first == null ? second : first;
    }
    return merge.apply(first, second);
  }

  /** The state of one row. A row in which an argument is NULL does not count. */
  @Nullable Object state(@Nullable Object[] row, List<Integer> arguments) {
    return state(arguments.size(), i -> row[arguments.get(i)]);
  }

  @Nullable Object state(int argumentCount, IntFunction<@Nullable Object> arguments) {
    Object value = true;
    for (int i = 0; i < argumentCount; i++) {
      value = arguments.apply(i);
      if (value == null) {
        return null;
      }
    }
    return lift.apply(value);
  }

  @Nullable Object finish(@Nullable Object state) {
    return state == null ? empty : result.apply(state);
  }

  private static Fold sum(RelDataType type, @Nullable Object empty) {
    return new Fold(Fold::addend, Fold::add, sum -> RowValues.fit((Number) sum, type), empty);
  }

  private static Fold extreme(BinaryOperator<Object> choice) {
    return new Fold(value -> value, choice, value -> value, null);
  }

  private static Number addend(Object value) {
    boolean approximate = value instanceof Double || value instanceof Float;
    return approximate ? (Number) ((Number) value).doubleValue() : RowValues.decimal(value);
  }

  private static Number add(Object first, Object second) {
    return first instanceof BigDecimal exact
        ? exact.add((BigDecimal) second)
        : (Number) ((Double) first + (Double) second);
  }

  /** The state of an average. */
  private record Mean(Number sum, long count) {
    static Mean of(Object value) {
      return new Mean(addend(value), 1);
    }

    Mean plus(Mean other) {
      return new Mean(add(sum, other.sum), count + other.count);
    }

    Object as(RelDataType type) {
      return sum instanceof BigDecimal exact && !SqlTypeUtil.isApproximateNumeric(type)
          ? RowValues.fit(exact.divide(BigDecimal.valueOf(count), QUOTIENT), type)
          : RowValues.fit(sum.doubleValue() / count, type);
    }
  }

  /** Squared distances from the mean, which unlike a sum of squares do not cancel. */
  private record Spread(long count, double mean, double squares) {
    static Spread of(Object value) {
      return new Spread(1, ((Number) value).doubleValue(), 0);
    }

    Spread plus(Spread other) {
      long total = count + other.count;
      double shift = other.mean - mean;
      double share = (double) other.count / total;
      return new Spread(
          total, mean + shift * share, squares + other.squares + shift * shift * count * share);
    }

    @Nullable Object as(SqlKind kind, RelDataType type) {
      long divisor = kind == SqlKind.VAR_SAMP || kind == SqlKind.STDDEV_SAMP ? count - 1 : count;
      if (divisor == 0) {
        return null;
      }
      double variance = squares / divisor;
      boolean root = kind == SqlKind.STDDEV_POP || kind == SqlKind.STDDEV_SAMP;
      return RowValues.fit(root ? Math.sqrt(variance) : variance, type);
    }
  }
}
