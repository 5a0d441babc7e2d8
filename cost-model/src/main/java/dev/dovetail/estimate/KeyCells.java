package dev.dovetail.estimate;

import com.google.common.collect.Range;
import dev.dovetail.collect.ValueSet;
import dev.dovetail.estimate.Frequencies.Span;
import dev.dovetail.stats.Datum;
import dev.dovetail.stats.SortedColumn;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts the values of a class of keys into cells on which all members agree: first one <i>point</i>
 * for each value that is common in any member, then <i>ranges</i> for all other values, cut at
 * every member's bucket boundaries. Only whole numbers have a meaningful width, so other keys get
 * one range.
 */
final class KeyCells {
  private final Datum[] points;

  /** Range r is [edges[r], edges[r + 1]). Empty if there is just one range. */
  private final double[] edges;

  KeyCells(List<Frequencies> members) {
    Datum[] merged = new Datum[0];
    int spans = 0;
    boolean integral = true;
    for (Frequencies member : members) {
      merged = union(merged, member);
      spans += member.spans().size();
      integral &= member.isIntegral();
    }
    points = merged;
    double[] cuts = new double[integral ? spans + members.size() : 0];
    int count = 0;
    for (Frequencies member : members) {
      if (integral && !member.spans().isEmpty()) {
        for (Span span : member.spans()) {
          cuts[count++] = span.low().number();
        }
        cuts[count++] = end(member.spans(), member.spans().size() - 1);
      }
    }
    Arrays.sort(cuts, 0, count);
    int distinct = 0;
    for (int i = 0; i < count; i++) {
      if (i == 0 || cuts[i] != cuts[i - 1]) {
        cuts[distinct++] = cuts[i];
      }
    }
    edges = Arrays.copyOf(cuts, distinct);
  }

  private static Datum[] union(Datum[] values, Frequencies member) {
    Datum[] merged = new Datum[values.length + member.commonCount()];
    int count = 0;
    int next = 0;
    for (int i = 0; i < member.commonCount(); i++) {
      Datum added = member.commonValue(i);
      while (next < values.length && values[next].compareTo(added) < 0) {
        merged[count++] = values[next++];
      }
      if (next == values.length || values[next].compareTo(added) != 0) {
        merged[count++] = added;
      }
    }
    System.arraycopy(values, next, merged, count, values.length - next);
    return Arrays.copyOf(merged, count + values.length - next);
  }

  /** A bucket reaches to the next, since the sample that it came from missed what lies between. */
  private static double end(List<Span> spans, int index) {
    return index + 1 < spans.size()
        ? spans.get(index + 1).low().number()
        : spans.get(index).high().number() + 1;
  }

  /** Cells below this number are points, the others ranges. */
  int points() {
    return points.length;
  }

  int size() {
    return points.length + Math.max(1, edges.length - 1);
  }

  Datum point(int cell) {
    return points[cell];
  }

  /** The range cell that a value lies in, or -1. */
  int rangeOf(Datum value) {
    if (edges.length == 0) {
      return points.length;
    }
    int found = Arrays.binarySearch(edges, value.number());
    int range = found >= 0 ? found : -found - 2;
    return range < 0 || range >= edges.length - 1 ? -1 : points.length + range;
  }

  /** The share of a cell's values that lie in {@code allowed}; 1 if that cannot be told. */
  double shareWithin(int cell, ValueSet<Datum> allowed) {
    if (cell < points.length || edges.length == 0) {
      return cell >= points.length || allowed.contains(points[cell]) ? 1 : 0;
    }
    int range = cell - points.length;
    Span span = new Span(Datum.of(edges[range]), Datum.of(edges[range + 1] - 1), 1, 1, 1);
    double share = 0;
    for (Range<Datum> part :
        allowed.intersection(ValueSet.between(span.low(), span.high())).ranges()) {
      share += span.shareWithin(part);
    }
    return share;
  }

  /** Adds a histogram's rows and distinct values to the range cells that its buckets cover. */
  void spread(List<Span> spans, double[] fractions, double[] distinct) {
    int range = 0;
    for (int index = 0; index < spans.size(); index++) {
      Span span = spans.get(index);
      if (edges.length == 0) {
        fractions[points.length] += span.fraction();
        distinct[points.length] += span.distinct();
        continue;
      }
      double low = span.low().number();
      double end = end(spans, index);
      for (; range < edges.length - 1 && edges[range] < end; range++) {
        if (edges[range] >= low) {
          double share = (edges[range + 1] - edges[range]) / (end - low);
          fractions[points.length + range] += share * span.fraction();
          distinct[points.length + range] += share * span.distinct();
        }
      }
    }
  }

  /** The cell of each dictionary entry of a sampled column, or -1. */
  int[] cellsOf(SortedColumn column) {
    int[] cells = new int[column.distinctValues()];
    if (edges.length == 0) {
      Arrays.fill(cells, points.length);
    } else {
      Arrays.fill(cells, -1);
      int from = column.rank(Datum.of(edges[0]), false);
      for (int range = 0; range < edges.length - 1; range++) {
        int to = column.rank(Datum.of(edges[range + 1]), false);
        Arrays.fill(cells, from, to, points.length + range);
        from = to;
      }
    }
    for (int cell = 0; cell < points.length; cell++) {
      int code = column.rank(points[cell], false);
      if (code < cells.length && column.value(code).compareTo(points[cell]) == 0) {
        cells[code] = cell;
      }
    }
    return cells;
  }
}
