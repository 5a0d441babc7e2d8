package dev.dovetail.exec.filter;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.profile.FilterProfile;
import dev.dovetail.exec.table.ScanFilter;
import org.jspecify.annotations.Nullable;

/**
 * One thread's use of a {@link KeyFilter} on one column of a scan. When it removes too few rows to
 * pay for itself it rests, and tries again later, since a table's parts can differ.
 */
public final class AppliedFilter implements ScanFilter {
  private static final int TRIAL_ROWS = 4 * Batch.TARGET_ROWS;
  private static final double MIN_REMOVED_FRACTION = 0.15;
  private static final int RESTING_BATCHES = 64;

  private final KeyFilter filter;
  private final int column;
  private final FilterProfile profile;
  private int tested;
  private int removed;
  private int resting;

  public AppliedFilter(KeyFilter filter, int column, FilterProfile profile) {
    this.filter = filter;
    this.column = column;
    this.profile = profile;
  }

  @Override
  public int column() {
    return column;
  }

  @Override
  public boolean skips(Bounds bounds, long rows) {
    boolean skips = filter.excludes(bounds);
    if (skips) {
      profile.addRemovedRowGroup(rows);
    }
    return skips;
  }

  @Override
  public boolean isActive() {
    if (resting > 0) {
      resting--;
      return false;
    }
    return filter.testsRows();
  }

  @Override
  public int select(Vector values, int @Nullable [] rows, int count, int[] out) {
    int kept = filter.select(values, rows, count, out);
    profile.addRemovedRows(count - kept);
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
}
