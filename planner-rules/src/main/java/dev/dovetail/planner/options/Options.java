package dev.dovetail.planner.options;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of option values.
 *
 * <pre>{@code
 * Options options = Options.DEFAULT.with("EXECUTORS", "20").with("mem_limit", "4GB");
 * }</pre>
 *
 * <p>An option that was never given follows {@code PLANNER_DEFAULTS}, whichever was set first. That
 * one follows {@code SQL_DIALECT}.
 */
public final class Options {
  /** Every option at its default. */
  public static final Options DEFAULT = new Options(new EnumMap<>(Option.class));

  /** Values of {@code JOIN_DISTRIBUTION_TYPE}. */
  public enum JoinDistributionType {
    AUTOMATIC,
    BROADCAST,
    PARTITIONED
  }

  /** Values of {@code DEFAULT_JOIN_DISTRIBUTION_MODE}. */
  public enum DistributionMode {
    BROADCAST,
    SHUFFLE
  }

  /** Values of {@code JOIN_REORDERING_STRATEGY}. */
  public enum ReorderingStrategy {
    AUTOMATIC,
    ELIMINATE_CROSS_JOINS,
    NONE
  }

  /** Values of {@code JOIN_INDEX_MODE}. */
  public enum JoinIndexMode {
    AUTOMATIC,
    ALWAYS,
    NEVER
  }

  /** Values of {@code RUNTIME_FILTER_MODE}, from the narrowest to the widest. */
  public enum RuntimeFilterMode {
    OFF,
    LOCAL,
    GLOBAL
  }

  /** Values of {@code EXPLAIN_LEVEL}; each prints all that the one before it does. */
  public enum ExplainLevel {
    MINIMAL,
    STANDARD,
    EXTENDED,
    VERBOSE
  }

  /** Values of {@code PLANNER_DEFAULTS}. */
  public enum PlannerDefaults {
    IMPALA,
    TRINO
  }

  /** Values of {@code SQL_DIALECT}. */
  public enum Dialect {
    CALCITE,
    IMPALA,
    TRINO
  }

  private final Map<Option, Object> given;
  private final Object[] values;

  private Options(Map<Option, Object> given) {
    this.given = Collections.unmodifiableMap(given);
    PlannerDefaults defaults =
        (PlannerDefaults)
            given.getOrDefault(
                Option.PLANNER_DEFAULTS,
                given.get(Option.SQL_DIALECT) == Dialect.TRINO
                    ? PlannerDefaults.TRINO
                    : PlannerDefaults.IMPALA);
    values = new Object[Option.values().length];
    for (Option option : Option.values()) {
      values[option.ordinal()] = given.getOrDefault(option, option.defaultValue(defaults));
    }
  }

  /**
   * Returns a copy with one option set, as {@code SET name=value} does.
   *
   * @throws IllegalArgumentException with the nearest name, or the allowed values
   */
  public Options with(String name, String value) {
    Option option = Option.named(name);
    return replace(option, option.parse(name, value));
  }

  /** Returns a copy in which one option is as in {@code defaults}, as {@code UNSET} does. */
  public Options reset(Option option, Options defaults) {
    return replace(option, defaults.given.get(option));
  }

  private Options replace(Option option, @Nullable Object value) {
    Map<Option, Object> copy = new EnumMap<>(Option.class);
    copy.putAll(given);
    copy.compute(option, (key, old) -> value);
    return new Options(copy);
  }

  /** An option's value as {@code SET} lists it. */
  public String text(Option option) {
    return option.format(get(option));
  }

  private Object get(Option option) {
    return values[option.ordinal()];
  }

  /** How many executors the plan is made for. */
  public int executors() {
    return (Integer) get(Option.EXECUTORS);
  }

  /** How many threads a query may use in one process. */
  public int threads() {
    return (Integer) get(Option.THREADS);
  }

  public JoinDistributionType joinDistributionType() {
    return (JoinDistributionType) get(Option.JOIN_DISTRIBUTION_TYPE);
  }

  public DistributionMode defaultJoinDistributionMode() {
    return (DistributionMode) get(Option.DEFAULT_JOIN_DISTRIBUTION_MODE);
  }

  /** The largest input to broadcast, in bytes: empty is no limit, and 0 is never. */
  public OptionalLong broadcastBytesLimit() {
    return (OptionalLong) get(Option.BROADCAST_BYTES_LIMIT);
  }

  /** The speed of an executor's link for each of its cores, in bytes a second; empty if not set. */
  public OptionalDouble networkSpeed() {
    return ((LinkSpeed) get(Option.NETWORK_SPEED)).bytesPerSecond();
  }

  public ReorderingStrategy joinReorderingStrategy() {
    return (ReorderingStrategy) get(Option.JOIN_REORDERING_STRATEGY);
  }

  /** One query's memory in one process, in bytes; empty if not set. */
  public OptionalLong memLimit() {
    return (OptionalLong) get(Option.MEM_LIMIT);
  }

  /** One query's spill, in bytes: empty is no limit, and 0 forbids spilling. */
  public OptionalLong scratchLimit() {
    return (OptionalLong) get(Option.SCRATCH_LIMIT);
  }

  public boolean earlyAggregation() {
    return (Boolean) get(Option.EARLY_AGGREGATION);
  }

  public boolean autoStatistics() {
    return (Boolean) get(Option.AUTO_STATISTICS);
  }

  public JoinIndexMode joinIndexMode() {
    return (JoinIndexMode) get(Option.JOIN_INDEX_MODE);
  }

  public RuntimeFilterMode runtimeFilterMode() {
    return (RuntimeFilterMode) get(Option.RUNTIME_FILTER_MODE);
  }

  public Dialect dialect() {
    return (Dialect) get(Option.SQL_DIALECT);
  }

  public ExplainLevel explainLevel() {
    return (ExplainLevel) get(Option.EXPLAIN_LEVEL);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Options options && given.equals(options.given);
  }

  @Override
  public int hashCode() {
    return given.hashCode();
  }

  @Override
  public String toString() {
    return given.toString();
  }
}
