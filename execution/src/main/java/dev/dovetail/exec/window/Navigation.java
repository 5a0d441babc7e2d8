package dev.dovetail.exec.window;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import java.util.List;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** The window functions that return another row's value: LEAD, LAG and the n-th of a frame. */
final class Navigation {
  private final SqlKind kind;
  private final List<Integer> arguments;
  private final List<ColumnType> types;
  private final ColumnType type;
  private final PagedRows rows;
  private final CountedRows counted;

  Navigation(WindowFunction call, PagedRows rows, List<ColumnType> types) {
    this.kind = call.kind();
    this.arguments = call.arguments();
    this.types = types;
    this.type = types.get(arguments.get(0));
    this.rows = rows;
    this.counted = new CountedRows(rows, call.ignoreNulls() ? arguments.get(0) : -1, -1);
  }

  Vector neighbours(Slice slice, Ranges partitions) {
    long[] found = new long[slice.size()];
    boolean[] missing = new boolean[found.length];
    long low = 0;
    long high = 0;
    for (int i = 0; i < found.length; i++) {
      if (i == 0 || !partitions.same(i, partitions, i - 1)) {
        low = counted.before(partitions.starts()[i]);
        high = counted.before(partitions.ends()[i]);
      }
      long row = slice.first() + i;
      Long given = count(slice, i);
      if (given == null || given == 0) {
        found[i] = given == null ? -1 : row;
        continue;
      }
      long offset = Longs.constrainToRange(given, -rows.size(), rows.size());
      long ahead = kind == SqlKind.LEAD ? offset : -offset;
      long index = ahead > 0 ? counted.before(row + 1) + ahead - 1 : counted.before(row) + ahead;
      missing[i] = index < low || index >= high;
      found[i] = missing[i] ? -1 : counted.row(index);
    }
    Vector values = rows.gather(arguments.get(0), type, found);
    if (arguments.size() < 3) {
      return values;
    }
    Vector defaults = slice.batch().column(arguments.get(2));
    VectorBuilder merged = VectorBuilder.of(type, found.length);
    for (int i = 0; i < found.length; i++) {
      merged.append(missing[i] ? defaults : values, i);
    }
    return merged.build();
  }

  Vector inFrames(Slice slice, List<Ranges> frames) {
    boolean backwards = kind == SqlKind.LAST_VALUE;
    List<Ranges> parts = backwards ? Lists.reverse(frames) : frames;
    long[] found = new long[slice.size()];
    for (int i = 0; i < found.length; i++) {
      Long position = count(slice, i);
      if (position != null && position < 1) {
        throw new DataException("The position in NTH_VALUE must be positive: " + position);
      }
      found[i] = position == null ? -1 : find(parts, i, position - 1, backwards);
    }
    return rows.gather(arguments.get(0), type, found);
  }

  private long find(List<Ranges> parts, int frame, long skipped, boolean backwards) {
    long skip = skipped;
    for (Ranges part : parts) {
      if (part.starts()[frame] < part.ends()[frame]) {
        long start = counted.before(part.starts()[frame]);
        long end = counted.before(part.ends()[frame]);
        if (skip < end - start) {
          return counted.row(backwards ? end - 1 - skip : start + skip);
        }
        skip -= end - start;
      }
    }
    return -1;
  }

  private @Nullable Long count(Slice slice, int row) {
    return arguments.size() < 2
        ? Long.valueOf(1)
        : slice.whole(arguments.get(1), types.get(arguments.get(1)), row);
  }
}
