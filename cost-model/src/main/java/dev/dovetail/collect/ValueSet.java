package dev.dovetail.collect;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Sarg;

/**
 * A union of ranges of values, as the places where it starts and stops. Estimating and compiling a
 * filter complement and intersect such sets all the time, which Guava's range sets do through trees
 * and views.
 *
 * @param startsInside whether it has the values below the first cut
 * @param cuts ascending
 */
public record ValueSet<C extends Comparable<? super C>>(
    boolean startsInside, List<ValueSet.Cut<C>> cuts) implements Serializable {
  /** The place just below or just above a value. */
  public record Cut<C extends Comparable<? super C>>(C value, boolean isAbove)
      implements Comparable<Cut<C>>, Serializable {
    @Override
    public int compareTo(Cut<C> other) {
      int order = value.compareTo(other.value);
      return order != 0 ? order : Boolean.compare(isAbove, other.isAbove);
    }
  }

  public static <C extends Comparable<? super C>> ValueSet<C> all() {
    return new ValueSet<>(true, List.of());
  }

  public static <C extends Comparable<? super C>> ValueSet<C> none() {
    return new ValueSet<>(false, List.of());
  }

  /** The values from one to another, inclusive. */
  public static <C extends Comparable<? super C>> ValueSet<C> between(C low, C high) {
    return new ValueSet<>(false, List.of(new Cut<>(low, false), new Cut<>(high, true)));
  }

  /**
   * The values for which a comparison with {@code value}, such as {@code <} or {@code <>}, holds.
   */
  public static <C extends Comparable<? super C>> ValueSet<C> compared(
      SqlKind comparison, C value) {
    return switch (comparison) {
      case EQUALS -> between(value, value);
      case NOT_EQUALS -> between(value, value).complement();
      case LESS_THAN -> new ValueSet<>(true, List.of(new Cut<>(value, false)));
      case LESS_THAN_OR_EQUAL -> new ValueSet<>(true, List.of(new Cut<>(value, true)));
      case GREATER_THAN -> new ValueSet<>(false, List.of(new Cut<>(value, true)));
      case GREATER_THAN_OR_EQUAL -> new ValueSet<>(false, List.of(new Cut<>(value, false)));
      default -> throw new IllegalArgumentException(comparison + " is no comparison");
    };
  }

  /** The values other than NULL that a SEARCH keeps, converted to another type. */
  public static <C extends Comparable<? super C>> ValueSet<C> searched(
      Sarg<?> sarg, Function<Object, C> convert) {
    List<ValueSet<C>> parts = new ArrayList<>();
    // The values of NOT IN may be in another order once converted, and with them the gaps between.
    boolean isNegated = !sarg.isPoints() && sarg.isComplementedPoints();
    for (Range<?> range : (isNegated ? sarg.rangeSet.complement() : sarg.rangeSet).asRanges()) {
      List<Cut<C>> cuts = new ArrayList<>(2);
      if (range.hasLowerBound()) {
        cuts.add(
            new Cut<>(
                convert.apply(range.lowerEndpoint()), range.lowerBoundType() == BoundType.OPEN));
      }
      if (range.hasUpperBound()) {
        cuts.add(
            new Cut<>(
                convert.apply(range.upperEndpoint()), range.upperBoundType() == BoundType.CLOSED));
      }
      // A conversion that rounds can close a range up.
      if (cuts.size() < 2 || cuts.get(0).compareTo(cuts.get(1)) < 0) {
        parts.add(new ValueSet<>(!range.hasLowerBound(), cuts));
      }
    }
    return isNegated ? union(parts).complement() : union(parts);
  }

  /** Unites halves, so that a long list takes no quadratic time. */
  public static <C extends Comparable<? super C>> ValueSet<C> union(List<ValueSet<C>> sets) {
    if (sets.size() < 2) {
      return sets.isEmpty() ? none() : sets.get(0);
    }
    ValueSet<C> first = union(sets.subList(0, sets.size() / 2));
    ValueSet<C> second = union(sets.subList(sets.size() / 2, sets.size()));
    return first.complement().intersection(second.complement()).complement();
  }

  public static <C extends Comparable<? super C>> ValueSet<C> intersection(List<ValueSet<C>> sets) {
    return sets.size() == 1
        ? sets.get(0)
        : union(Each.map(sets, ValueSet::complement)).complement();
  }

  public ValueSet<C> complement() {
    return new ValueSet<>(!startsInside, cuts);
  }

  public ValueSet<C> intersection(ValueSet<C> other) {
    if (isAll()) {
      return other;
    }
    List<Cut<C>> both = new ArrayList<>();
    boolean inThis = startsInside;
    boolean inOther = other.startsInside;
    for (int i = 0, j = 0; i < cuts.size() || j < other.cuts.size(); ) {
      int order =
          i == cuts.size()
              ? 1
              : j == other.cuts.size() ? -1 : cuts.get(i).compareTo(other.cuts.get(j));
      Cut<C> cut = order <= 0 ? cuts.get(i) : other.cuts.get(j);
      boolean wasInBoth = inThis && inOther;
      if (order <= 0) {
        inThis = !inThis;
        i++;
      }
      if (order >= 0) {
        inOther = !inOther;
        j++;
      }
      if (wasInBoth != (inThis && inOther)) {
        both.add(cut);
      }
    }
    return new ValueSet<>(startsInside && other.startsInside, both);
  }

  public boolean isAll() {
    return startsInside && cuts.isEmpty();
  }

  public boolean isEmpty() {
    return !startsInside && cuts.isEmpty();
  }

  /** Whether each range is a single value. */
  public boolean isPoints() {
    boolean points = !startsInside && cuts.size() % 2 == 0;
    for (int i = 0; points && i < cuts.size(); i += 2) {
      points = cuts.get(i).value.compareTo(cuts.get(i + 1).value) == 0;
    }
    return points;
  }

  public boolean contains(C value) {
    int found = Collections.binarySearch(cuts, new Cut<>(value, false));
    int cutsBelow = found >= 0 ? found + 1 : -found - 1;
    return startsInside == (cutsBelow % 2 == 0);
  }

  /** The ranges, ascending. No two touch. */
  public List<Range<C>> ranges() {
    List<Range<C>> ranges = new ArrayList<>();
    for (int i = startsInside ? -1 : 0; i < cuts.size(); i += 2) {
      ranges.add(range(i));
    }
    return ranges;
  }

  private Range<C> range(int start) {
    if (start + 1 == cuts.size()) {
      return start < 0 ? Range.all() : Range.downTo(cuts.get(start).value, lowerType(start));
    }
    Cut<C> end = cuts.get(start + 1);
    BoundType upperType = end.isAbove ? BoundType.CLOSED : BoundType.OPEN;
    return start < 0
        ? Range.upTo(end.value, upperType)
        : Range.range(cuts.get(start).value, lowerType(start), end.value, upperType);
  }

  private BoundType lowerType(int start) {
    return cuts.get(start).isAbove ? BoundType.OPEN : BoundType.CLOSED;
  }
}
