package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.planner.logical.NativeTable;
import dev.dovetail.planner.physical.Bucketing;
import java.util.List;
import java.util.OptionalLong;
import org.apache.calcite.DataContext;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** A table that gives its rows in columns, cut into splits that threads read independently. */
public interface ColumnarTable extends NativeTable {
  /** Starts a scan of the rows that the table holds now. */
  SplitSource splits(Request request);

  /**
   * The splits from which automatic statistics are taken. A table that is too large to list may
   * give {@link Split#unopened} ones, with estimated rows, for most of it.
   */
  default SplitSource splitsToSample(Request request) {
    return splits(request);
  }

  /**
   * Cuts the rows that the table holds now into {@code count} serializable tables, which other
   * processes can scan any number of times. Returns none if only this process can read the rows.
   */
  default List<ColumnarTable> shares(int count) {
    return List.of();
  }

  /** As {@link #shares(int)}, with bucket {@code b} in share {@code b} modulo {@code count}. */
  default List<ColumnarTable> shares(int count, Bucketing bucketing) {
    throw new UnsupportedOperationException("The table has no buckets");
  }

  /** Returns the size of the files that a {@linkplain #shares share} reads, if it has files. */
  default OptionalLong storedBytes() {
    return OptionalLong.empty();
  }

  /**
   * Returns something small that stays equal until the rows change, or null. A table that has a
   * version is sampled while planning, so listing its splits must read no rows, and must give the
   * same splits each time.
   */
  default @Nullable Object version() {
    return null;
  }

  /**
   * What a scan will read.
   *
   * @param types the types of all of the table's columns
   * @param columns the only columns that will be asked for
   */
  record Request(List<ColumnType> types, ImmutableBitSet columns, DataContext context) {}
}
