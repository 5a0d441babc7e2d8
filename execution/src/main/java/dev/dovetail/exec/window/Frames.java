package dev.dovetail.exec.window;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.sort.SortKey;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexWindowExclusion;
import org.jspecify.annotations.Nullable;

/**
 * Finds each row's frame in one window. A frame is one range of rows or, with EXCLUDE, three in
 * ascending order: before the excluded rows, the row itself, and after them.
 */
final class Frames {
  private final Window window;
  private final List<ColumnType> types;
  private final Runs partitions;
  private final Runs peers;
  private final @Nullable RangeBound rangeStart;
  private final @Nullable RangeBound rangeEnd;
  private @Nullable Slice lastSlice;
  private List<Ranges> last = List.of();

  Frames(Window window, PagedRows rows, List<ColumnType> types, Runs partitions) {
    this.window = window;
    this.types = types;
    this.partitions = partitions;
    Stream<Integer> order = window.order().stream().map(SortKey::column);
    this.peers =
        new Runs(
            rows,
            Stream.concat(order, window.partitionKeys().stream()).mapToInt(key -> key).toArray());
    this.rangeStart = RangeBound.of(window, false, rows, types);
    this.rangeEnd = RangeBound.of(window, true, rows, types);
  }

  static DataException badOffset(@Nullable Object offset) {
    return new DataException("A window frame's offset must not be negative or NULL: " + offset);
  }

  Ranges peers(Slice slice) {
    return peers.of(slice);
  }

  List<Ranges> of(Slice slice) {
    if (slice != lastSlice) {
      lastSlice = slice;
      Ranges whole =
          new Ranges(
              bound(window.lower(), rangeStart, slice, false),
              bound(window.upper(), rangeEnd, slice, true));
      last =
          window.exclude() == RexWindowExclusion.EXCLUDE_NO_OTHER
              ? List.of(whole)
              : exclude(whole, slice);
    }
    return last;
  }

  private List<Ranges> exclude(Ranges whole, Slice slice) {
    Ranges ties = window.exclude() == RexWindowExclusion.EXCLUDE_CURRENT_ROW ? null : peers(slice);
    boolean keepsRow = window.exclude() == RexWindowExclusion.EXCLUDE_TIES;
    Ranges before = Ranges.allocate(slice.size());
    Ranges own = Ranges.allocate(slice.size());
    Ranges after = Ranges.allocate(slice.size());
    for (int i = 0; i < slice.size(); i++) {
      long row = slice.first() + i;
      long start = whole.starts()[i];
      long end = whole.ends()[i];
      before.set(i, start, Math.min(end, ties == null ? row : ties.starts()[i]));
      after.set(i, Math.max(start, ties == null ? row + 1 : ties.ends()[i]), end);
      if (keepsRow && start <= row && row < end) {
        own.set(i, row, row + 1);
      }
    }
    return List.of(before, own, after);
  }

  private long[] bound(
      Window.Bound bound, @Nullable RangeBound byValue, Slice slice, boolean isEnd) {
    Ranges partition = partitions.of(slice);
    if (bound.isUnbounded()) {
      return bound.isPreceding() ? partition.starts() : partition.ends();
    } else if (!window.isRows()) {
      long[] ties = isEnd ? peers(slice).ends() : peers(slice).starts();
      return byValue == null ? ties : byValue.of(slice, partition, ties);
    }
    int column = bound.offset();
    long[] bounds = new long[slice.size()];
    for (int i = 0; i < bounds.length; i++) {
      Long offset = column < 0 ? Long.valueOf(0) : slice.whole(column, types.get(column), i);
      if (offset == null || offset < 0) {
        throw badOffset(offset);
      }
      long own = slice.first() + i + (isEnd ? 1 : 0);
      bounds[i] =
          bound.isPreceding()
              ? own - Math.min(offset, own - partition.starts()[i])
              : own + Math.min(offset, partition.ends()[i] - own);
    }
    return bounds;
  }
}
