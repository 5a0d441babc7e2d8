package dev.dovetail.estimate;

import static java.util.Objects.requireNonNull;

import dev.dovetail.stats.Datum;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the inequalities of a join that limit a value from both ends.
 *
 * <p>Each half of {@code a.start <= b.end AND b.start <= a.end} passes half of all pairs, but
 * together they pass not a quarter: only the share that the two intervals' lengths are of the whole
 * range. A length is a constant, as in {@code ABS(a.x - b.x) <= 5}, or is measured on a sample.
 */
final class Bands {
  private static final int SAMPLED_PAIRS = 256;

  /** A column plus a constant. */
  private record Shifted(int column, double offset) {}

  /** A conjunct, or half of one, as {@code low <= high}. */
  private record Half(RexNode conjunct, Shifted low, Shifted high) {}

  private final List<ColumnEstimate> columns;

  private Bands(List<ColumnEstimate> columns) {
    this.columns = columns;
  }

  /** The share of pairs that pass some conjuncts between inputs. */
  static double selectivity(
      List<ColumnEstimate> columns, List<RexNode> conjuncts, Filters filters) {
    Bands bands = new Bands(columns);
    List<Half> halves = new ArrayList<>();
    conjuncts.forEach(conjunct -> addHalves(conjunct, halves));
    List<RexNode> others = new ArrayList<>(conjuncts);
    double banded = 1;
    while (halves.size() > 1) {
      Half first = halves.remove(0);
      Half second =
          halves.stream()
              .min(Comparator.comparingDouble(other -> bands.share(first, other)))
              .orElseThrow();
      double share = bands.share(first, second);
      if (share < 1) {
        banded *= share;
        halves.remove(second);
        others.removeAll(List.of(first.conjunct, second.conjunct));
      }
    }
    double independent = filters.selectivity(columns, conjuncts);
    return banded == 1
        ? independent
        : Math.min(independent, banded * filters.selectivity(columns, others));
  }

  private static void addHalves(RexNode conjunct, List<Half> halves) {
    boolean isLess = conjunct.isA(SqlKind.LESS_THAN) || conjunct.isA(SqlKind.LESS_THAN_OR_EQUAL);
    if (!isLess
        && !conjunct.isA(SqlKind.GREATER_THAN)
        && !conjunct.isA(SqlKind.GREATER_THAN_OR_EQUAL)) {
      return;
    }
    RexNode low = operand(conjunct, isLess ? 0 : 1);
    RexNode high = operand(conjunct, isLess ? 1 : 0);
    boolean isAbs = low instanceof RexCall call && call.getOperator().getName().equals("ABS");
    RexNode difference = isAbs ? operand(low, 0) : low;
    Datum most = Constants.valueOf(high);
    Datum least = Constants.valueOf(low);
    if (most != null && isDifference(difference)) {
      add(conjunct, operand(difference, 0), operand(difference, 1), most.number(), halves);
      if (isAbs) {
        add(conjunct, operand(difference, 1), operand(difference, 0), most.number(), halves);
      }
    } else if (least != null && isDifference(high)) {
      add(conjunct, operand(high, 1), operand(high, 0), -least.number(), halves);
    } else {
      add(conjunct, low, high, 0, halves);
    }
  }

  private static boolean isDifference(RexNode node) {
    return Kinds.unchecked(node) == SqlKind.MINUS && SqlTypeUtil.isNumeric(node.getType());
  }

  private static RexNode operand(RexNode call, int index) {
    return ColumnTest.withoutCasts(((RexCall) call).operands.get(index));
  }

  /** Adds {@code low <= high + margin}, if each is a column plus a constant. */
  private static void add(
      RexNode conjunct, RexNode low, RexNode high, double margin, List<Half> halves) {
    Shifted from = shifted(low);
    Shifted to = shifted(high);
    if (from != null
        && to != null
        && low.getType().getSqlTypeName().getFamily() == high.getType().getSqlTypeName().getFamily()
        && !SqlTypeUtil.isCharacter(low.getType())) {
      // Between integers, <= reaches half a step further than it would between reals, and < half
      // less.
      boolean isDiscrete =
          SqlTypeUtil.isIntType(low.getType()) || SqlTypeUtil.isDate(low.getType());
      boolean isStrict = conjunct.isA(SqlKind.LESS_THAN) || conjunct.isA(SqlKind.GREATER_THAN);
      double step = !isDiscrete ? 0 : isStrict ? -0.5 : 0.5;
      halves.add(new Half(conjunct, from, new Shifted(to.column, to.offset + margin + step)));
    }
  }

  private static @Nullable Shifted shifted(RexNode node) {
    SqlKind kind = Kinds.unchecked(node);
    if (kind != SqlKind.PLUS && kind != SqlKind.MINUS) {
      return node instanceof RexInputRef column ? new Shifted(column.getIndex(), 0) : null;
    }
    RexNode amount = operand(node, 1);
    Datum constant = Constants.valueOf(amount);
    return constant != null && operand(node, 0) instanceof RexInputRef column
        ? new Shifted(
            column.getIndex(),
            (kind == SqlKind.PLUS ? 1 : -1)
                * constant.number()
                * Constants.unit(amount.getType(), node.getType()))
        : null;
  }

  /** The share of pairs that pass two halves, if they face each other; otherwise 1. */
  private double share(Half first, Half second) {
    ValueDistribution a = columns.get(first.low.column).values();
    ValueDistribution b = columns.get(first.high.column).values();
    double range = Math.max(a.high(), b.high()) - Math.min(a.low(), b.low());
    double[] ofOne = lengths(first.low, second.high);
    double[] ofOther = lengths(second.low, first.high);
    if (ofOne.length == 0 || ofOther.length == 0 || !(range > 0) || Double.isInfinite(range)) {
      return 1;
    }
    double sum = 0;
    int pairs = Math.max(ofOne.length, ofOther.length);
    for (int i = 0; i < pairs; i++) {
      // Read from opposite ends, the sample of a table that is joined to itself gives different
      // rows.
      sum += Math.max(0, ofOne[i % ofOne.length] + ofOther[(pairs - 1 - i) % ofOther.length]);
    }
    return sum == 0 ? 1 : sum / pairs / range;
  }

  /** How far an end lies above a start, in some rows; in none unless one row holds both. */
  private double[] lengths(Shifted start, Shifted end) {
    double constant = end.offset - start.offset;
    ColumnEstimate from = columns.get(start.column);
    ColumnEstimate to = columns.get(end.column);
    Origin origin = from.origin();
    if (start.column == end.column) {
      return new double[] {constant};
    } else if (origin == null
        || origin != to.origin()
        || Math.min(from.ordinal(), to.ordinal()) == ColumnEstimate.UNSAMPLED) {
      return new double[0];
    }
    List<@Nullable Object> starts = origin.sample().column(from.ordinal());
    List<@Nullable Object> ends = origin.sample().column(to.ordinal());
    return origin.selected().stream()
        .filter(row -> starts.get(row) != null && ends.get(row) != null)
        .limit(SAMPLED_PAIRS)
        .mapToDouble(
            row ->
                Datum.of(requireNonNull(ends.get(row))).number()
                    - Datum.of(requireNonNull(starts.get(row))).number()
                    + constant)
        .toArray();
  }
}
