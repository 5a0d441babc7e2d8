package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.spill.Buckets;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a batch and the group of each: position {@code rows[i]} is in {@code groups[i]}.
 *
 * <p>With few groups, adding to a group's total in memory waits for the addition before it. The
 * rows are then sorted by group once, and each function totals each group in a register.
 */
final class Grouping {
  private static final int FEW_GROUPS = 16;

  final int[] rows;
  final int[] groups;
  final int count;

  /** How many groups there are, these rows' included. */
  final int groupCount;

  /** Whether these are all rows of the batch, so that every new group has one. */
  final boolean isWhole;

  private final boolean sorts;
  private @Nullable Buckets byGroup;

  /**
   * The last mask and the rows outside it, since neighbouring functions often share an argument.
   */
  private boolean @Nullable [] lastNulls;

  private @Nullable Grouping lastKept;

  /** The whole of a batch, to which {@code functions} functions will be applied. */
  Grouping(int[] rows, int[] groups, int count, int groupCount, int functions) {
    this(rows, groups, count, groupCount, true, functions > 2 && groupCount <= FEW_GROUPS);
  }

  private Grouping(
      int[] rows, int[] groups, int count, int groupCount, boolean isWhole, boolean sorts) {
    this.rows = rows;
    this.groups = groups;
    this.count = count;
    this.groupCount = groupCount;
    this.isWhole = isWhole;
    this.sorts = sorts;
  }

  /** Some rows for some of the groups. */
  static Grouping of(int[] rows, int[] groups, int count, int groupCount) {
    return new Grouping(rows, groups, count, groupCount, false, false);
  }

  /** The rows by group, if that pays. */
  @Nullable Buckets byGroup() {
    if (byGroup == null && groupCount == 1) {
      byGroup = new Buckets(rows, new int[] {0, count, count});
    } else if (byGroup == null && sorts) {
      byGroup = Buckets.of(rows, count, groups, groupCount);
    }
    return byGroup;
  }

  /** The rows at which no column is NULL. */
  Grouping whereNotNull(Vector[] columns) {
    Grouping kept = this;
    for (Vector column : columns) {
      kept = kept.whereNotNull(column);
    }
    return kept;
  }

  private Grouping whereNotNull(Vector column) {
    boolean[] nulls = column.nulls();
    if (nulls == null) {
      return this;
    }
    if (nulls != lastNulls || lastKept == null) {
      lastNulls = nulls;
      lastKept = without(nulls);
    }
    return lastKept;
  }

  private Grouping without(boolean[] nulls) {
    int[] indexes = new int[count];
    int kept = 0;
    for (int i = 0; i < count; i++) {
      indexes[kept] = i;
      kept += nulls[rows[i]] ? 0 : 1;
    }
    if (kept == count) {
      return this;
    }
    return of(
        Selections.isAll(rows) ? indexes : Selections.compose(rows, indexes, kept),
        groupCount == 1 ? groups : Selections.compose(groups, indexes, kept),
        kept,
        groupCount);
  }
}
