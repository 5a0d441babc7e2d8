package dev.dovetail.stats;

import com.google.common.collect.MapMaker;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The outcome of joining two samples on equal columns.
 *
 * @param leftRows how many of the first sample's rows have no NULL in those columns
 * @param rightRows the same for the second sample
 * @param matches how many pairs of rows are equal in them
 */
public record SampleJoin(int leftRows, int rightRows, long matches) {
  static final long MIXER = 0x9E3779B97F4A7C15L;

  /** By the hashes of both sides, and so for as long as both samples live. */
  private static final Map<long[], Map<long[], SampleJoin>> JOINED =
      new MapMaker().weakKeys().makeMap();

  /** Joins on pairs of columns, given by ordinal. */
  public static SampleJoin of(
      RowSample left, List<Integer> leftColumns, RowSample right, List<Integer> rightColumns) {
    long[] first = left.keyHashes(leftColumns);
    return JOINED
        .computeIfAbsent(first, unused -> new MapMaker().weakKeys().makeMap())
        .computeIfAbsent(right.keyHashes(rightColumns), second -> merge(first, second));
  }

  private static SampleJoin merge(long[] first, long[] second) {
    long matches = 0;
    int from = 0;
    int to = 0;
    for (long hash : first) {
      while (from < second.length && second[from] < hash) {
        from++;
      }
      while (to < second.length && second[to] <= hash) {
        to++;
      }
      matches += to - from;
    }
    return new SampleJoin(first.length, second.length, matches);
  }

  static long[] hash(RowSample sample, List<Integer> ordinals) {
    List<SortedColumn> columns = ordinals.stream().map(sample::sorted).toList();
    long[] hashes = new long[sample.size()];
    int count = 0;
    for (int row = 0; row < hashes.length; row++) {
      long hash = 0;
      boolean present = true;
      for (SortedColumn column : columns) {
        present &= column.code(row) != SortedColumn.NULL;
        if (present) {
          Datum value = column.value(column.code(row));
          hash =
              (hash + Double.doubleToLongBits(value.number()) + Objects.hashCode(value.text()))
                  * MIXER;
          hash = (hash ^ hash >>> Integer.SIZE) * MIXER;
        }
      }
      if (present) {
        hashes[count++] = hash;
      }
    }
    Arrays.sort(hashes, 0, count);
    return Arrays.copyOf(hashes, count);
  }
}
