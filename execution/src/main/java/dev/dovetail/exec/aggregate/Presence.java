package dev.dovetail.exec.aggregate;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Which groups have had a value. It keeps nothing for as long as every row has had one. */
final class Presence {
  private final boolean needed;

  /** While there are no flags: how many groups there were after the last batch. */
  private int complete;

  private boolean @Nullable [] present;

  /** {@code needed} is false for a function that is not NULL for a group without values. */
  Presence(boolean needed) {
    this.needed = needed;
  }

  void add(Grouping rows) {
    if (!needed || (present == null && rows.isWhole)) {
      complete = rows.groupCount;
      return;
    }
    boolean[] flags = flags(rows.groupCount);
    int count = rows.groupCount == 1 ? Math.min(1, rows.count) : rows.count;
    for (int i = 0; i < count; i++) {
      flags[rows.groups[i]] = true;
    }
  }

  /** The NULL mask of a result. */
  boolean @Nullable [] absent(int groups) {
    if (!needed || (present == null && complete == groups)) {
      return null;
    }
    boolean[] flags = flags(groups);
    boolean[] absent = new boolean[groups];
    for (int group = 0; group < groups; group++) {
      absent[group] = !flags[group];
    }
    return absent;
  }

  private boolean[] flags(int groups) {
    if (present == null) {
      present = new boolean[groups];
      Arrays.fill(present, 0, complete, true);
    } else if (present.length < groups) {
      present = Arrays.copyOf(present, 2 * groups);
    }
    return present;
  }
}
