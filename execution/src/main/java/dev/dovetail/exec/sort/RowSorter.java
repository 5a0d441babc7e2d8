package dev.dovetail.exec.sort;

import com.google.common.collect.AbstractIterator;
import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ObjectVector;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.WideVector;
import dev.dovetail.exec.flow.Context;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the order of the rows of one batch. It is stable.
 *
 * <p>Rows are radix-sorted by a long that stands for their first key. Each run of rows that tie is
 * then sorted in the same way by the next bytes of that key, if it is text, or by the next key.
 */
public final class RowSorter {
  private static final int MAX_INSERTION_ROWS = 48;
  private static final int MIN_ROWS_FOR_WIDE_DIGITS = 1 << 14;
  private static final int NARROW_DIGIT_BITS = 8;
  private static final int WIDE_DIGIT_BITS = 11;

  /** Texts that agree in this many bytes are compared whole, which bounds the recursion. */
  private static final int MAX_SKIPPED_BYTES = 20 * SortKey.PREFIX_BYTES;

  private final Context context;
  private final List<SortKey> keys;
  private final Batch batch;
  private final int wanted;
  private final int[] order;
  private final long[] prefixes;
  private final int[] spareOrder;
  private final long[] sparePrefixes;

  private RowSorter(Context context, List<SortKey> keys, Batch batch, int[] positions, int wanted) {
    this.context = context;
    this.keys = keys;
    this.batch = batch;
    this.wanted = wanted;
    this.order = positions;
    this.prefixes = new long[order.length];
    this.spareOrder = new int[order.length];
    this.sparePrefixes = new long[order.length];
  }

  /** The positions of a batch without a selection, of which the first {@code wanted} are sorted. */
  public static int[] order(Context context, List<SortKey> keys, Batch batch, int wanted) {
    return order(context, keys, batch, Selections.upTo(batch.size()), wanted);
  }

  /** Sorts some positions of a batch in place, and returns them. */
  static int[] order(
      Context context, List<SortKey> keys, Batch batch, int[] positions, int wanted) {
    new RowSorter(context, keys, batch, positions, wanted).sort(0, positions.length, 0);
    return positions;
  }

  /** The first {@code wanted} rows in order, in batches of about {@code maxBytes}. */
  static Iterator<Batch> sort(
      Context context, List<SortKey> keys, Batch batch, long wanted, long maxBytes) {
    int size = (int) Math.min(wanted, batch.size());
    int[] order = order(context, keys, batch, size);
    Batch ordered = batch.select(order, size);
    return new AbstractIterator<>() {
      private int from;

      @Override
      protected @Nullable Batch computeNext() {
        context.check();
        if (from == size) {
          return endOfData();
        }
        int[] rows = Arrays.copyOfRange(order, from, ordered.cut(from, maxBytes));
        from += rows.length;
        return batch.gather(rows, rows.length);
      }
    };
  }

  /** Sorts a range of rows that tie in the keys before {@code k}. */
  private void sort(int from, int to, int k) {
    if (to - from < 2 || k == keys.size() || from >= wanted) {
      return;
    }
    SortKey key = keys.get(k);
    boolean[] nulls = batch.column(key.column()).nulls();
    if (nulls == null) {
      sortValues(from, to, k, 0);
      return;
    }
    int middle = from;
    int later = 0;
    for (int i = from; i < to; i++) {
      int row = order[i];
      if (nulls[row] == key.nullsFirst()) {
        order[middle++] = row;
      } else {
        spareOrder[later++] = row;
      }
    }
    System.arraycopy(spareOrder, 0, order, middle, later);
    if (key.nullsFirst()) {
      sort(from, middle, k + 1);
      sortValues(middle, to, k, 0);
    } else {
      sortValues(from, middle, k, 0);
      sort(middle, to, k + 1);
    }
  }

  private void sortValues(int from, int to, int k, int skip) {
    if (to - from < 2 || from >= wanted) {
      return;
    }
    SortKey key = keys.get(k);
    Vector values = batch.column(key.column());
    if (values instanceof WideVector
        || values instanceof ObjectVector
        || skip > MAX_SKIPPED_BYTES) {
      sortByComparing(from, to, keys.subList(k, keys.size()));
      return;
    }
    for (int i = from; i < to; i++) {
      prefixes[i] = key.prefix(values, order[i], skip);
    }
    if (to - from <= MAX_INSERTION_ROWS) {
      insertionSort(from, to);
    } else {
      Outlined.run(() -> radixSort(from, to));
    }
    if (k + 1 == keys.size() && !(values instanceof TextVector)) {
      return;
    }
    int next = skip + SortKey.PREFIX_BYTES;
    for (int start = from, end = from; start < to; start = end) {
      while (end < to && prefixes[end] == prefixes[start]) {
        end++;
      }
      if (end - start > 1) {
        sortTies(start, end, k, next);
      }
    }
  }

  /** Sorts rows whose values of key {@code k} agree in so many bytes. */
  private void sortTies(int from, int to, int k, int bytes) {
    boolean goesOn =
        batch.column(keys.get(k).column()) instanceof TextVector text
            && text.entries().byteLength(text.entry(order[from])) >= bytes;
    Outlined.run(goesOn ? () -> sortValues(from, to, k, bytes) : () -> sort(from, to, k + 1));
  }

  private void sortByComparing(int from, int to, List<SortKey> remaining) {
    Ints.asList(order)
        .subList(from, to)
        .sort(
            (a, b) -> {
              context.check();
              return SortKey.compare(remaining, batch, a, batch, b);
            });
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long prefix = prefixes[i];
      int row = order[i];
      int at = i;
      for (; at > from && prefixes[at - 1] > prefix; at--) {
        prefixes[at] = prefixes[at - 1];
        order[at] = order[at - 1];
      }
      prefixes[at] = prefix;
      order[at] = row;
    }
  }

  /** Least significant digit first, over only the bits in which the prefixes differ. */
  private void radixSort(int from, int to) {
    long varying = bitsToSort(from, to);
    int bits = to - from < MIN_ROWS_FOR_WIDE_DIGITS ? NARROW_DIGIT_BITS : WIDE_DIGIT_BITS;
    int mask = (1 << bits) - 1;
    while (varying != 0) {
      context.check();
      int shift = Long.numberOfTrailingZeros(varying);
      varying &= ~((long) mask << shift);
      scatter(from, to, shift, digitStarts(from, to, shift, mask));
      System.arraycopy(sparePrefixes, 0, prefixes, from, to - from);
      System.arraycopy(spareOrder, 0, order, from, to - from);
    }
  }

  /** The bits in which some prefixes differ; none if they are in order already. */
  private long bitsToSort(int from, int to) {
    long varying = 0;
    boolean sorted = true;
    for (int i = from + 1; i < to; i++) {
      varying |= prefixes[i] ^ prefixes[from];
      sorted &= prefixes[i - 1] <= prefixes[i];
    }
    return sorted ? 0 : varying;
  }

  private int[] digitStarts(int from, int to, int shift, int mask) {
    int[] starts = new int[mask + 2];
    for (int i = from; i < to; i++) {
      starts[digit(prefixes[i], shift, mask) + 1]++;
    }
    for (int digit = 0; digit <= mask; digit++) {
      starts[digit + 1] += starts[digit];
    }
    return starts;
  }

  private void scatter(int from, int to, int shift, int[] starts) {
    int mask = starts.length - 2;
    for (int i = from; i < to; i++) {
      int at = starts[digit(prefixes[i], shift, mask)]++;
      sparePrefixes[at] = prefixes[i];
      spareOrder[at] = order[i];
    }
  }

  private static int digit(long prefix, int shift, int mask) {
    return (int) ((prefix ^ Long.MIN_VALUE) >>> shift) & mask;
  }
}
