package dev.dovetail.planner.logical;

import org.apache.calcite.schema.Table;

/** A table that the executor reads in columns and in parallel, without an adapter's rows. */
public interface NativeTable extends Table {
  /** The word after SCAN in a plan, such as MEMORY or PARQUET. */
  String sourceName();
}
