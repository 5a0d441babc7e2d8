package dev.dovetail.exec.filter;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Sketch;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.profile.FilterProfile;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.table.ScanFilter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One thread's use of a {@link KeyFilter} on one column of a scan. When it removes too few rows to
 * pay for itself it rests, and tries again later, since a table's parts can differ.
 */
public final class AppliedFilter implements ScanFilter {
  private static final int TRIAL_ROWS = 4 * Batch.TARGET_ROWS;
  private static final double MIN_REMOVED_FRACTION = 0.3;
  private static final int RESTING_BATCHES = 64;
  private static final double MAX_RANGE_SHARE = 0.3;

  private final Map<Integer, KeyFilter> published;
  private final int id;
  private final int column;
  private final NodeProfile leaf;
  private @Nullable KeyFilter filter;
  private @Nullable FilterProfile profile;
  private int tested;
  private int removed;
  private int resting;

  /** Does nothing until {@code published} has a filter with this id. */
  public AppliedFilter(Map<Integer, KeyFilter> published, int id, int column, NodeProfile leaf) {
    this.published = published;
    this.id = id;
    this.column = column;
    this.leaf = leaf;
  }

  @Override
  public int column() {
    return column;
  }

  @Override
  public boolean skips(Bounds bounds, long rows) {
    KeyFilter keys = filter();
    boolean skips = keys != null && keys.excludes(bounds);
    if (skips) {
      requireNonNull(profile).addRemovedRowGroup(rows);
    }
    return skips;
  }

  @Override
  public boolean skipsBatch(Bounds bounds, int rows) {
    KeyFilter keys = filter();
    boolean skips = keys != null && keys.excludes(bounds);
    if (skips) {
      requireNonNull(profile).addRemovedRows(rows);
    }
    return skips;
  }

  @Override
  public boolean isActive() {
    if (resting > 0) {
      resting--;
      return false;
    }
    KeyFilter keys = filter();
    return keys != null && keys.testsRows();
  }

  @Override
  public int select(Vector values, int @Nullable [] rows, int count, int[] out) {
    KeyFilter keys = requireNonNull(filter);
    int inRange = rows == null ? selectInRange(keys, values, count, out) : -1;
    int kept =
        inRange < 0
            ? keys.select(values, rows, count, out)
            : keys.select(values, out, inRange, out);
    requireNonNull(profile).addRemovedRows(count - kept);
    tested += count;
    removed += count - kept;
    if (tested >= TRIAL_ROWS) {
      if (removed < tested * MIN_REMOVED_FRACTION) {
        resting = RESTING_BATCHES;
        profile.switchOff();
      }
      tested = 0;
      removed = 0;
    }
    return kept;
  }

  /**
   * Selects the rows between the lowest and the highest key, if a sketch can tell that they are
   * few, as for a month of a date dimension. Otherwise returns -1.
   */
  private static int selectInRange(KeyFilter keys, Vector values, int count, int[] out) {
    Sketch sketch = values instanceof LongVector longs ? longs.sketch() : null;
    if (sketch == null || keys.passesNull() || !(keys.extremes() instanceof LongVector range)) {
      return -1;
    }
    long low = range.values()[0];
    long high = range.values()[1];
    return sketch.share(low, high) > MAX_RANGE_SHARE
        ? -1
        : sketch.selectBetween(low, high, count, out);
  }

  private @Nullable KeyFilter filter() {
    if (filter == null) {
      filter = published.get(id);
      profile = filter == null ? null : leaf.filter(id);
    }
    return filter;
  }
}
