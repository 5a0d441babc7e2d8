package dev.dovetail.planner.distribute;

import com.google.common.collect.Sets;
import java.util.Set;

/** Something that an engine does, and that plans may then count on. */
public enum EngineFeature {
  /**
   * Its scans leave rows where a table says that they are, as a {@link PartitionedTable} or in its
   * {@code Statistic}'s distribution, and its {@code Exchange} nodes place rows as they say.
   */
  PLACED_TABLES,
  /**
   * An aggregate leaves its rows hashed by its group keys, or by those of them that its input was
   * hashed by. A sort, VALUES and an aggregate without keys leave them on the first executor.
   */
  PLACED_AGGREGATES,
  /** It gains from aggregating below a join, and from reducing an aggregate's input by a join. */
  EARLY_AGGREGATION,
  /** It has spools, so a repeated subplan is computed once. Only physical plans show them. */
  SHARED_SUBPLANS,
  /** It leaves to Dovetail what adapters and databases run. Only physical plans show that. */
  SOURCE_PUSH_DOWN,
  /** Its scans put each bucket of a table on one executor. Only physical plans show that. */
  BUCKETED_SCANS,
  /**
   * It hashes the input of a window, a sorted aggregate or a row pattern by the partition keys,
   * rather than gather it. Only physical plans show that.
   */
  PARTITIONED_WINDOWS;

  /** What Dovetail's executor does. */
  public static final Set<EngineFeature> DOVETAIL =
      Sets.immutableEnumSet(
          PLACED_AGGREGATES,
          EARLY_AGGREGATION,
          SHARED_SUBPLANS,
          SOURCE_PUSH_DOWN,
          BUCKETED_SCANS,
          PARTITIONED_WINDOWS);

  /** What is assumed of a host's engine that names no features. */
  public static final Set<EngineFeature> HOST = Sets.immutableEnumSet(PLACED_TABLES);
}
