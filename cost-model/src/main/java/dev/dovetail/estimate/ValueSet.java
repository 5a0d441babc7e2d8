package dev.dovetail.estimate;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import dev.dovetail.stats.Datum;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A union of ranges of values, as the places where it starts and stops. Estimates complement and
 * intersect such sets all the time, which Guava's range sets do through trees and views.
 *
 * @param startsInside whether it has the values below the first cut
 * @param cuts ascending
 */
record ValueSet(boolean startsInside, List<ValueSet.Cut> cuts) {
  static final ValueSet ALL = new ValueSet(true, List.of());
  static final ValueSet NONE = new ValueSet(false, List.of());

  /** The place just below or just above a value. */
  record Cut(Datum value, boolean isAbove) implements Comparable<Cut> {
    @Override
    public int compareTo(Cut other) {
      int order = value.compareTo(other.value);
      return order != 0 ? order : Boolean.compare(isAbove, other.isAbove);
    }
  }

  static ValueSet of(Range<Datum> range) {
    List<Cut> cuts = new ArrayList<>(2);
    if (range.hasLowerBound()) {
      cuts.add(new Cut(range.lowerEndpoint(), range.lowerBoundType() == BoundType.OPEN));
    }
    if (range.hasUpperBound()) {
      cuts.add(new Cut(range.upperEndpoint(), range.upperBoundType() == BoundType.CLOSED));
    }
    return range.isEmpty() ? NONE : new ValueSet(!range.hasLowerBound(), cuts);
  }

  /** Unites halves, so that a long list takes no quadratic time. */
  static ValueSet union(List<ValueSet> sets) {
    if (sets.size() < 2) {
      return sets.isEmpty() ? NONE : sets.get(0);
    }
    ValueSet first = union(sets.subList(0, sets.size() / 2));
    ValueSet second = union(sets.subList(sets.size() / 2, sets.size()));
    return first.complement().intersection(second.complement()).complement();
  }

  ValueSet complement() {
    return new ValueSet(!startsInside, cuts);
  }

  ValueSet intersection(ValueSet other) {
    if (isAll()) {
      return other;
    }
    List<Cut> both = new ArrayList<>();
    boolean inThis = startsInside;
    boolean inOther = other.startsInside;
    for (int i = 0, j = 0; i < cuts.size() || j < other.cuts.size(); ) {
      int order =
          i == cuts.size()
              ? 1
              : j == other.cuts.size() ? -1 : cuts.get(i).compareTo(other.cuts.get(j));
      Cut cut = order <= 0 ? cuts.get(i) : other.cuts.get(j);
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
    return new ValueSet(startsInside && other.startsInside, both);
  }

  boolean isAll() {
    return startsInside && cuts.isEmpty();
  }

  boolean isEmpty() {
    return !startsInside && cuts.isEmpty();
  }

  /** Whether each range is a single value. */
  boolean isPoints() {
    boolean points = !startsInside && cuts.size() % 2 == 0;
    for (int i = 0; points && i < cuts.size(); i += 2) {
      points = cuts.get(i).value.compareTo(cuts.get(i + 1).value) == 0;
    }
    return points;
  }

  boolean contains(Datum value) {
    int found = Collections.binarySearch(cuts, new Cut(value, false));
    int cutsBelow = found >= 0 ? found + 1 : -found - 1;
    return startsInside == (cutsBelow % 2 == 0);
  }

  /** The ranges, ascending. No two touch. */
  List<Range<Datum>> ranges() {
    List<Range<Datum>> ranges = new ArrayList<>();
    for (int i = startsInside ? -1 : 0; i < cuts.size(); i += 2) {
      ranges.add(range(i));
    }
    return ranges;
  }

  private Range<Datum> range(int start) {
    if (start + 1 == cuts.size()) {
      return start < 0 ? Range.all() : Range.downTo(cuts.get(start).value, lowerType(start));
    }
    Cut end = cuts.get(start + 1);
    BoundType upperType = end.isAbove ? BoundType.CLOSED : BoundType.OPEN;
    return start < 0
        ? Range.upTo(end.value, upperType)
        : Range.range(cuts.get(start).value, lowerType(start), end.value, upperType);
  }

  private BoundType lowerType(int start) {
    return cuts.get(start).isAbove ? BoundType.OPEN : BoundType.CLOSED;
  }
}
